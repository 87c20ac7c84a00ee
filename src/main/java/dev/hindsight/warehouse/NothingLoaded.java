package dev.hindsight.warehouse;

import dev.hindsight.report.ExitStatus;
import dev.hindsight.report.Failure;

/** A warehouse that no load has written to cannot be opened for reading. */
public final class NothingLoaded extends Failure {
    private static final long serialVersionUID = 1;

    public NothingLoaded(String message) {
        super(ExitStatus.BAD_INPUT, message, null);
    }
}
