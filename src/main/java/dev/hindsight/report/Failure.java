package dev.hindsight.report;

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

    public ExitStatus status() {
        return status;
    }

    @Override
    public String getMessage() {
        return String.valueOf(super.getMessage());
    }
}
