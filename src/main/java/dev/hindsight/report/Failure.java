package dev.hindsight.report;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import org.jspecify.annotations.Nullable;

/** An expected failure. Its message names the place, the cause and the remedy, and is shown without a stack trace. */
public class Failure extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final ExitStatus status;

    public Failure(ExitStatus status, String message, @Nullable Throwable cause) {
        super(message, cause);
        this.status = status;
    }

    public static Failure badInput(String message) {
        return new Failure(ExitStatus.BAD_INPUT, message, null);
    }

    public static Failure tryAgain(String message, @Nullable Throwable cause) {
        return new Failure(ExitStatus.FAILED, message, cause);
    }

    public static Failure historyAtRisk(String message) {
        return new Failure(ExitStatus.HISTORY_AT_RISK, message, null);
    }

    /** Gives whatever ended a step a message and an exit status. */
    public static Failure of(Throwable trouble) {
        if (trouble instanceof Failure failure) {
            return failure;
        }
        if (trouble instanceof UncheckedIOException unchecked && unchecked.getCause() != null) {
            IOException cause = unchecked.getCause();
            // A message of its own names the place, which "No space left on device" does not.
            String what = cause.toString().equals(unchecked.getMessage()) ? describe(cause) : unchecked.getMessage();
            return tryAgain("A file could not be read or written: " + what + ". Fix that, and run again.", trouble);
        }
        if (trouble instanceof OutOfMemoryError) {
            return tryAgain(
                    "Java ran out of memory. Nothing is half written. Run again with more, as in HINDSIGHT_OPTS=-Xmx2g.",
                    trouble);
        }
        StringWriter trace = new StringWriter();
        trouble.printStackTrace(new PrintWriter(trace));
        return tryAgain(
                "This is a fault in Hindsight. Please report it, with these lines:\n"
                        + trace.toString().replace("\t", "  "),
                trouble);
    }

    /** The cause as part of a sentence. */
    public static String describe(IOException e) {
        if (e instanceof AccessDeniedException) {
            return "permission is denied for " + e.getMessage();
        }
        if (e instanceof NoSuchFileException) {
            return e.getMessage() + " does not exist";
        }
        return e.getMessage() == null ? e.getClass().getSimpleName() : e.getMessage();
    }

    public ExitStatus status() {
        return status;
    }

    @Override
    public String getMessage() {
        return String.valueOf(super.getMessage());
    }
}
