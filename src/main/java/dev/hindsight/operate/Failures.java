package dev.hindsight.operate;

import dev.hindsight.report.Failure;

/** Turns whatever ended a command into a message and an exit status. */
public final class Failures {
    private Failures() {}

    public static Failure of(Throwable trouble) {
        return Failure.of(trouble);
    }
}
