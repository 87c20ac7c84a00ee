package dev.hindsight.audit;

import dev.hindsight.archive.Archive;
import dev.hindsight.archive.catalog.Gap;
import dev.hindsight.archive.catalog.GapExtent;
import dev.hindsight.archive.catalog.OpenGap;
import dev.hindsight.archive.catalog.Position;
import dev.hindsight.archive.catalog.Registration;
import dev.hindsight.archive.layout.ArchiveLayout;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.audit.Timeline.Cut;
import dev.hindsight.cdc.SqlType;
import dev.hindsight.warehouse.Alias;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.stream.Stream;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/** What a table's archive does not cover: the time before its start, its gaps, and the time after its position. */
record Uncovered(Archive archive, ArchivedTable table, Eras eras, Notices notices) {
    /** @param saidUndone whether a notice has already said that a restore may have undone the moment */
    void note(@Nullable Cut from, @Nullable Cut to, boolean saidUndone) {
        if (Stream.of(from, to)
                .anyMatch(cut -> cut != null && isBeforeArchive(cut) && !isJustBeforeArchive(cut.moment()))) {
            notices.beforeArchive(table);
        }
        for (Gap gap : table.gaps()) {
            if (from != null && isPast(from, gap)) {
                continue;
            }
            if (reaches(to, GapExtent.of(gap), eras.before(gap))) {
                notices.gap(table, gap);
            } else if (gap.cause() == Gap.Cause.RESTORED && !saidUndone) {
                notices.restoredLater(table, gap);
            }
        }
        OpenGap open = table.openGap();
        if (open != null) {
            notices.openGap(table, open, reaches(to, GapExtent.of(open), eras.latest()));
        }
        Position position = table.position();
        if (Stream.of(from, to)
                .anyMatch(cut -> cut != null
                        && cut.era() == eras.latest()
                        && cut.moment().isAfter(position.lsn(), position.commitTime()))) {
            notices.afterArchive(table);
        }
    }

    /** A later era may have lower LSNs than the archive's first. */
    boolean isBeforeArchive(Cut cut) {
        return cut.era() == 0 && isBeforeArchive(cut.moment());
    }

    boolean isBeforeArchive(Moment moment) {
        Registration start = table.registration();
        if (moment instanceof Moment.AtTime && start.startTime() == null) {
            Alias a = Alias.of(archive.warehouse().dialect().table(start.archiveTable()), "a");
            Object first = archive.warehouse()
                    .first(
                            DSL.select(DSL.min(a.get(ArchiveLayout.COMMIT_TIME)).as("earliest"))
                                    .from(a.table()),
                            List.of(SqlType.TIMESTAMP))
                    .orElseThrow()[0];
            return moment.isBefore(
                    start.startLsn(),
                    first instanceof LocalDateTime time
                            ? time.toInstant(ZoneOffset.UTC)
                            : table.position().commitTime());
        }
        return moment.isBefore(start.startLsn(), start.startTime());
    }

    /** A period that starts with the archive is cut just before it. */
    private boolean isJustBeforeArchive(Moment moment) {
        Registration start = table.registration();
        return moment.equals(new Moment.AtLsn(start.startLsn()).previous())
                || (start.startTime() != null && moment.equals(new Moment.AtTime(start.startTime()).previous()));
    }

    private boolean isPast(Cut cut, Gap gap) {
        // Another database may have changes from the time when the first was still the source.
        boolean overlaps = gap.cause() == Gap.Cause.NEW_DATABASE
                && cut.moment() instanceof Moment.AtTime
                && !cut.moment().isAfter(gap.afterLsn(), gap.afterTime());
        boolean byMoment = !overlaps && !cut.moment().isBefore(gap.beforeLsn(), gap.beforeTime());
        return cut.era() == eras.after(gap) ? byMoment : cut.era() > eras.after(gap);
    }

    /** Whether an answer up to a cut, or with none up to the present, goes beyond a gap's near side in that era. */
    private boolean reaches(@Nullable Cut to, GapExtent gap, int era) {
        if (to == null || to.era() != era) {
            return to == null || to.era() > era;
        }
        if (gap.cause() != Gap.Cause.DISAGREED) {
            return to.moment().isAfter(gap.afterLsn(), gap.afterTime());
        }
        // The first rows in doubt may lie on the near side itself, and a snapshot's stand in for all earlier times.
        return !to.moment().isBefore(gap.afterLsn(), gap.afterTime())
                || gap.isEmpty()
                || gap.afterLsn().isBefore(table.registration().startLsn());
    }
}
