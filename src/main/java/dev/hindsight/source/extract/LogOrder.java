package dev.hindsight.source.extract;

import dev.hindsight.cdc.Change;
import dev.hindsight.cdc.Operation;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Passes changes on, and checks that they are in log order, that none is listed twice and that no update lacks an image. */
final class LogOrder implements Consumer<ChangeRow> {
    private final Path file;
    private final boolean sorted;
    private final Consumer<Change> changes;
    /** Passed on only after the next row has been compared with it, since the receiver may alter its values. */
    private @Nullable ChangeRow previous;

    /** The file's lines are not in log order, and some may have been handed on. */
    static final class NeedsSorting extends RuntimeException {
        private static final long serialVersionUID = 1;

        NeedsSorting() {
            super("the file is not in log order", null, true, false);
        }
    }

    /** Until the rows are {@code sorted}, the missing half of an update may yet turn up. */
    LogOrder(Path file, boolean sorted, Consumer<Change> changes) {
        this.file = file;
        this.sorted = sorted;
        this.changes = changes;
    }

    @Nullable
    ChangeRow previous() {
        return previous;
    }

    @Override
    public void accept(ChangeRow row) {
        ChangeRow before = previous;
        if (before != null) {
            checkOrder(before, row);
        }
        boolean closes = row.change().operation() == Operation.AFTER_UPDATE;
        if (before != null && before.change().operation() == Operation.BEFORE_UPDATE) {
            if (!closes || !sameCommand(before.change(), row.change())) {
                throw half(before);
            }
        } else if (closes) {
            throw half(row);
        }
        previous = row;
        if (before != null) {
            changes.accept(before.change());
        }
    }

    void finish() {
        if (previous != null) {
            if (previous.change().operation() == Operation.BEFORE_UPDATE) {
                throw half(previous);
            }
            changes.accept(previous.change());
        }
    }

    private void checkOrder(ChangeRow before, ChangeRow row) {
        int order = before.compareInLog(row);
        if (order > 0) {
            throw new NeedsSorting();
        }
        Change change = row.change();
        // Only the command id makes a position unique, so without it rows that differ may share one.
        if (order == 0
                && change.seqval() != null
                && (change.commandId() != null
                        || Arrays.deepEquals(before.change().values(), change.values()))) {
            throw CsvFile.refusal(
                    file,
                    row.line(),
                    "the change at LSN " + row.lsn() + " stands on line " + before.line()
                            + " too, and would be archived twice. Export each row once.");
        }
    }

    private static boolean sameCommand(Change before, Change after) {
        return before.commit().lsn().equals(after.commit().lsn())
                && Objects.equals(before.seqval(), after.seqval())
                && Objects.equals(before.commandId(), after.commandId());
    }

    private RuntimeException half(ChangeRow row) {
        if (!sorted) {
            return new NeedsSorting();
        }
        String missing = row.change().operation() == Operation.BEFORE_UPDATE
                ? "after image (operation 4)"
                : "before image (operation 3)";
        return CsvFile.refusal(
                file,
                row.line(),
                "the update at LSN " + row.lsn() + " is half a pair: it has no " + missing
                        + ". Export the whole change table, or the all-changes function with N'all update old'.");
    }
}
