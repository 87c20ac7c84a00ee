package dev.hindsight.cli;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.jar.Attributes;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.stream.Collectors;

/**
 * Makes the launcher a copy of Hindsight's jar that takes the place of two drivers' jars, and so starts faster. SQL Server's is
 * signed, so Java checks it at each start and records none of its classes. DuckDB's inflates its engine into a temporary file at
 * each start, unless the engine lies beside the jar and not in it.
 */
public final class StartJar {
    private static final String ENGINES = "libduckdb_java.so_";

    private StartJar() {}

    /** Takes Hindsight's jar, and a folder for {@code start.jar} and the engine. They work once they are moved beside that jar. */
    public static void main(String[] arguments) throws IOException {
        Path own = Path.of(arguments[0]);
        Path folder = Path.of(arguments[1]);
        Manifest manifest;
        try (JarFile jar = new JarFile(own.toFile())) {
            manifest = jar.getManifest();
        }
        Attributes attributes = manifest.getMainAttributes();
        Map<Boolean, List<String>> areDrivers = Arrays.stream(
                        attributes.getValue(Attributes.Name.CLASS_PATH).split(" "))
                .collect(Collectors.partitioningBy(library -> library.matches("lib/(mssql-jdbc|duckdb_jdbc)-.*")));
        attributes.put(Attributes.Name.CLASS_PATH, String.join(" ", areDrivers.getOrDefault(false, List.of())));
        try (JarOutputStream start =
                new JarOutputStream(Files.newOutputStream(folder.resolve("start.jar")), manifest)) {
            copy(own, start, folder);
            for (String driver : areDrivers.getOrDefault(true, List.of())) {
                copy(own.resolveSibling(driver), start, folder);
            }
        }
        if (!Files.exists(folder.resolve(engine()))) {
            throw new NoSuchFileException(engine());
        }
    }

    /** Reading a signed jar checks it. Hindsight names its drivers' classes, so they need not be listed as services. */
    private static void copy(Path from, JarOutputStream start, Path folder) throws IOException {
        try (JarFile jar = new JarFile(from.toFile())) {
            for (JarEntry entry : Collections.list(jar.entries())) {
                String name = entry.getName();
                if (name.equals(engine())) {
                    Files.copy(jar.getInputStream(entry), folder.resolve(name));
                } else if (!entry.isDirectory()
                        && !name.startsWith(ENGINES)
                        && (!name.startsWith("META-INF/") || name.startsWith("META-INF/services/dev.hindsight."))) {
                    start.putNextEntry(new JarEntry(name));
                    jar.getInputStream(entry).transferTo(start);
                }
            }
        }
    }

    /** As DuckDB's driver names it. */
    private static String engine() {
        String processor =
                System.getProperty("os.arch").replace("aarch64", "arm64").replace("x86_64", "amd64");
        String system = System.getProperty("os.name").toLowerCase(Locale.ROOT);
        return ENGINES + (system.startsWith("mac") ? "osx_universal" : system + "_" + processor);
    }
}
