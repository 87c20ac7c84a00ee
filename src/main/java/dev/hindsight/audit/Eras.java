package dev.hindsight.audit;

import dev.hindsight.archive.catalog.Gap;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.cdc.Lsn;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The stretches of a table's archive in each of which LSNs rise, numbered from 0. A restore or a new database starts the
 * next one.
 */
final class Eras {
    private final ArchivedTable table;
    private final List<Gap> restarts;

    Eras(ArchivedTable table) {
        this.table = table;
        restarts = table.restarts();
    }

    int latest() {
        return restarts.size();
    }

    /** The gap that ended an era other than the latest. */
    Gap endOf(int era) {
        return restarts.get(era);
    }

    long firstRow(int era) {
        return era == 0 ? 1 : endOf(era - 1).firstRow();
    }

    long lastRow(int era) {
        return era == latest() ? table.position().lastRow() : endOf(era).firstRow() - 1;
    }

    int ofRow(long row) {
        return (int) restarts.stream().filter(gap -> gap.firstRow() <= row).count();
    }

    /** The era of a gap's near side. */
    int before(Gap gap) {
        return (int) restarts.stream()
                .filter(restart -> restart.number() < gap.number())
                .count();
    }

    /** The era of a gap's far side. */
    int after(Gap gap) {
        return before(gap) + (gap.cause().restartsLog() ? 1 : 0);
    }

    /** Those whose part of the log an LSN lies in, oldest first. */
    List<Integer> passing(Lsn lsn) {
        return IntStream.rangeClosed(0, latest())
                .filter(era -> !lsn.isBefore(
                        era == 0
                                ? table.registration().startLsn()
                                : endOf(era - 1).beforeLsn()))
                .filter(era -> !lsn.isAfter(
                        era == latest() ? table.position().lsn() : endOf(era).afterLsn()))
                .boxed()
                .toList();
    }

    /** What ended an era, as a clause. */
    String whatEnded(int era) {
        return endOf(era).cause() == Gap.Cause.NEW_DATABASE
                ? "another database took the source's place"
                : "the source was restored";
    }

    /** Ends a sentence about something that lies in an era other than the latest. */
    String isFromBeforeTheEndOf(int era) {
        return " is from before " + whatEnded(era)
                + (endOf(era).cause() == Gap.Cause.RESTORED ? ", which may have undone it." : ".");
    }
}
