package dev.hindsight.warehouse;

import dev.hindsight.report.ExitStatus;
import dev.hindsight.report.Failure;
import org.jspecify.annotations.Nullable;

/** Another process holds the warehouse's lock. */
public final class WarehouseBusy extends Failure {
    private static final long serialVersionUID = 1;

    public WarehouseBusy(String message, @Nullable Throwable cause) {
        super(ExitStatus.FAILED, message, cause);
    }
}
