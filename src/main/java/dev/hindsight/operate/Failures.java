package dev.hindsight.operate;

import dev.hindsight.report.Failure;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;

/** Turns whatever ended a command into a message and an exit status. */
public final class Failures {
    private Failures() {}

    public static Failure of(Throwable trouble) {
        if (trouble instanceof Failure failure) {
            return failure;
        }
        if (trouble instanceof UncheckedIOException unchecked && unchecked.getCause() != null) {
            return Failure.tryAgain(
                    "A file could not be read or written: " + describe(unchecked.getCause()) + ".", trouble);
        }
        if (trouble instanceof OutOfMemoryError) {
            return Failure.tryAgain(
                    "Java ran out of memory. Nothing is half written. Run again with more, as in HINDSIGHT_OPTS=-Xmx2g.",
                    trouble);
        }
        StringWriter trace = new StringWriter();
        trouble.printStackTrace(new PrintWriter(trace));
        return Failure.tryAgain(
                "This is a fault in Hindsight. Please report it, with these lines:\n"
                        + trace.toString().replace("\t", "  "),
                trouble);
    }

    static String describe(IOException e) {
        if (e instanceof AccessDeniedException) {
            return "permission is denied for " + e.getMessage();
        }
        if (e instanceof NoSuchFileException) {
            return e.getMessage() + " does not exist";
        }
        return e.getMessage() == null ? e.getClass().getSimpleName() : e.getMessage();
    }
}
