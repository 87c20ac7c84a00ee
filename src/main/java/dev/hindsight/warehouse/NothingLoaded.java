package dev.hindsight.warehouse;

import dev.hindsight.report.ExitStatus;
import dev.hindsight.report.Failure;

/** A warehouse that no load has written to cannot be opened for reading. */
public final class NothingLoaded extends Failure {
    private static final long serialVersionUID = 1;

    /** @param place starts the message, as in "The warehouse at db:5432/dw" */
    public NothingLoaded(String place) {
        super(
                ExitStatus.BAD_INPUT,
                place
                        + " holds no history yet. Run `hindsight load` first, or check warehouse.url and warehouse.schema in the configuration.",
                null);
    }
}
