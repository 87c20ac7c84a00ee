package dev.hindsight.auditor;

/** The first thing found that the format does not allow. */
public final class Fault extends RuntimeException {
    private static final long serialVersionUID = 1;

    Fault(String message) {
        super(message);
    }

    static void unless(boolean holds, String message, Object... arguments) {
        if (!holds) {
            throw new Fault(message.formatted(arguments));
        }
    }
}
