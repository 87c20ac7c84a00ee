package dev.hindsight.audit;

import dev.hindsight.archive.catalog.Gap;
import dev.hindsight.archive.catalog.GapText;
import dev.hindsight.archive.catalog.OpenGap;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.output.Text;
import java.time.ZoneId;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Words the notices of one question, and gives each once. */
final class Notices {
    private final Consumer<Notice> reader;
    private final ZoneId zone;
    private final Set<Notice> given = new HashSet<>();

    Notices(ZoneId zone, Consumer<Notice> reader) {
        this.zone = zone;
        this.reader = reader;
    }

    ZoneId zone() {
        return zone;
    }

    void give(Notice.Kind kind, String text, Notice.Lead... leads) {
        Notice notice = new Notice(kind, text, leads);
        if (given.add(notice)) {
            reader.accept(notice);
        }
    }

    void give(Notice.Kind kind, ArchivedTable table, String text, Notice.Lead... leads) {
        give(kind, table.name() + ": " + text, leads);
    }

    /** For the moment at which an answer ends. */
    void ifDayAlone(@Nullable Moment end) {
        if (end instanceof Moment.AtTime at && at.endOfDay() != null) {
            Moment whole = new Moment.AtTime(at.endOfDay());
            give(
                    Notice.Kind.DAY_ALONE,
                    "A day alone means its first instant, " + at.spoken(zone)
                            + ", so that day's changes are not in this answer. To include them, give "
                            + whole.spoken(zone) + ".",
                    new Notice.Lead.WholeDay(whole));
        }
    }

    void noSuchKey(ArchivedTable table, RecordKey key) {
        boolean text = key.values().stream().anyMatch(String.class::isInstance);
        give(
                Notice.Kind.NOT_FOUND,
                table,
                "the archive has no row with " + key + "." + (text ? " Letter case and trailing spaces count." : ""));
        ifNoSnapshot(table, 0);
    }

    /** States do not show which rows came from a repair, so this names the repairs that bear on an answer. */
    void repairs(ArchivedTable table, List<Activity.Repaired> repairs, String consequence) {
        if (!repairs.isEmpty()) {
            Activity.Repaired last = repairs.get(repairs.size() - 1);
            boolean one = repairs.size() == 1;
            give(
                    Notice.Kind.AFTER_REPAIR,
                    table,
                    (one ? "a repair at " : Text.count(repairs.size(), "repair") + ", the last at ")
                            + GapText.commit(last.lsn(), last.time(), zone) + (one ? "" : ",")
                            + " took values from a snapshot of the source. " + consequence,
                    new Notice.Lead.Repaired(table.name(), one ? last.firstRow() : null));
        }
    }

    /** Nothing tells how far back a restore went. */
    void restoredLater(ArchivedTable table, Gap restore) {
        give(
                Notice.Kind.RESTORE,
                table,
                "the source was later restored, after " + GapText.commit(restore.afterLsn(), restore.afterTime(), zone)
                        + ", which may have undone values in this answer.",
                new Notice.Lead.Repaired(table.name(), restore.firstRow()));
    }

    void erased(ArchivedTable table, String column) {
        give(Notice.Kind.ERASURE, table, "values of " + column + " in this answer were erased.");
    }

    void gap(ArchivedTable table, Gap gap) {
        String repair = gap.cause() == Gap.Cause.DISAGREED
                ? " They stay as they were archived, and a repair at the gap's end sets the table right."
                : " Only the net effect is known, as a repair at the gap's end.";
        String text = "this answer touches a gap. " + GapText.of(gap, zone);
        if (table.registration().key().isEmpty()) {
            give(Notice.Kind.GAP, table, text);
        } else {
            give(Notice.Kind.GAP, table, text + repair, new Notice.Lead.Repaired(table.name(), gap.firstRow()));
        }
    }

    /** @param reached whether the answer goes beyond the near side. A restore bears on earlier answers too. */
    void openGap(ArchivedTable table, OpenGap gap, boolean reached) {
        if (reached) {
            give(
                    Notice.Kind.GAP,
                    table,
                    "this answer touches a gap that is not repaired yet. " + GapText.of(gap, zone));
        } else if (gap.cause() == Gap.Cause.RESTORED) {
            give(
                    Notice.Kind.GAP,
                    table,
                    "the source has since been restored, which may have undone changes in this answer.");
        }
    }

    void beforeArchive(ArchivedTable table) {
        give(
                Notice.Kind.BEFORE_ARCHIVE,
                table,
                "this answer touches the time before the archive began, at "
                        + GapText.commit(
                                table.registration().startLsn(),
                                table.registration().startTime(),
                                zone)
                        + ". Earlier changes are unknown: rows appear as they were then.");
    }

    void afterArchive(ArchivedTable table) {
        give(
                Notice.Kind.AFTER_ARCHIVE,
                table,
                "the archive has only reached "
                        + GapText.commit(
                                table.position().lsn(), table.position().commitTime(), zone)
                        + ". Later changes are not in this answer.");
    }

    /** For an answer as of an archive row. The snapshot that fixes a gap says nothing of the time before it. */
    void ifNoSnapshot(ArchivedTable table, long row) {
        if (!table.position().snapshotTaken()
                || table.gaps().stream().anyMatch(gap -> !gap.afterSnapshot() && row < gap.firstRow())) {
            give(
                    Notice.Kind.NO_SNAPSHOT,
                    table,
                    table.rangedSnapshot() == null
                            ? "the table had had no snapshot by then, so rows from before the archive began are missing"
                                    + " unless they have changed since."
                            : "the table had had only part of its snapshot by then, so rows from before the archive began may be missing.");
        }
    }
}
