package dev.hindsight.cli;

import java.io.IOException;
import java.util.Collections;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;

/** The run whose classes the launcher records: every class of a jar, since no server is at hand to use them on, a first load, and a later one. */
public final class Rehearsal {
    private Rehearsal() {}

    /** Takes the jar. */
    public static void main(String[] arguments) throws IOException {
        try (JarFile jar = new JarFile(arguments[0])) {
            for (JarEntry entry : Collections.list(jar.entries())) {
                if (entry.getName().endsWith(".class")) {
                    load(entry.getName().replaceFirst("\\.class$", "").replace('/', '.'));
                }
            }
        }
        Main.runOnStandardStreams("load");
        Main.main(new String[] {"load"});
    }

    private static void load(String name) {
        try {
            Class.forName(name, false, Rehearsal.class.getClassLoader());
        } catch (ClassNotFoundException | LinkageError needsAnOptionalLibrary) {
            // No start can use it either.
        }
    }
}
