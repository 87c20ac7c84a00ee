package dev.hindsight.warehouse.duckdb;

import dev.hindsight.report.Failure;
import org.apache.arrow.c.jni.JniWrapper;

/** Libraries that their jars unpack into the temporary folder when they are first used, and whose failure is an {@link Error}. */
final class NativeLibraries {
    private interface Loading {
        void run() throws ClassNotFoundException;
    }

    private NativeLibraries() {}

    static void loadEngine() {
        load("DuckDB", () -> Class.forName("org.duckdb.DuckDBNative"));
    }

    static void loadArrow() {
        load("Arrow, which carries large writes to DuckDB,", JniWrapper::get);
    }

    private static void load(String library, Loading loading) {
        try {
            loading.run();
        } catch (ClassNotFoundException | LinkageError | IllegalStateException e) {
            Throwable root = e;
            while (root.getCause() != null) {
                root = root.getCause();
            }
            throw Failure.tryAgain(
                    library + " could not be unpacked into " + System.getProperty("java.io.tmpdir") + " and started: "
                            + root.getMessage()
                            + ". Make room there, or name a folder that programs may run from, as in"
                            + " HINDSIGHT_OPTS=-Djava.io.tmpdir=/var/tmp.",
                    e);
        }
    }
}
