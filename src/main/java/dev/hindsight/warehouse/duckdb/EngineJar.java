package dev.hindsight.warehouse.duckdb;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;

/**
 * The driver inflates its engine into a temporary file at each start, from the first jar on the class path that has it. The
 * launcher runs this once, for a jar from which the engine need only be copied.
 */
public final class EngineJar {
    private EngineJar() {}

    /** Takes the driver's jar, and the jar to write. */
    public static void main(String[] arguments) throws IOException {
        String name = nameOfEngine();
        try (ZipFile driver = new ZipFile(arguments[0]);
                ZipOutputStream jar = new ZipOutputStream(Files.newOutputStream(Path.of(arguments[1])))) {
            ZipEntry packed =
                    Optional.ofNullable(driver.getEntry(name)).orElseThrow(() -> new NoSuchFileException(name));
            ZipEntry plain = new ZipEntry(name);
            plain.setMethod(ZipEntry.STORED);
            plain.setSize(packed.getSize());
            plain.setCrc(packed.getCrc());
            jar.putNextEntry(plain);
            driver.getInputStream(packed).transferTo(jar);
        }
    }

    /** A wrong guess does no harm: the driver then finds the one that it wants in its own jar. */
    private static String nameOfEngine() {
        String linux = System.getProperty("os.arch").equals("aarch64") ? "linux_arm64" : "linux_amd64";
        return "libduckdb_java.so_" + (System.getProperty("os.name").startsWith("Mac") ? "osx_universal" : linux);
    }
}
