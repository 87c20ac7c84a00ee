package dev.hindsight.audit;

import dev.hindsight.archive.catalog.Gap;
import dev.hindsight.archive.catalog.GapText;
import dev.hindsight.archive.catalog.OpenGap;
import dev.hindsight.archive.layout.ArchivedTable;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Consumer;

/** Words the notices of one question, and gives each once. */
final class Notices {
    private final Consumer<Notice> reader;
    private final Set<Notice> given = new HashSet<>();

    Notices(Consumer<Notice> reader) {
        this.reader = reader;
    }

    void give(Notice.Kind kind, String text) {
        Notice notice = new Notice(kind, text);
        if (given.add(notice)) {
            reader.accept(notice);
        }
    }

    void give(Notice.Kind kind, ArchivedTable table, String text) {
        give(kind, table.name() + ": " + text);
    }

    void erased(ArchivedTable table, String column) {
        give(Notice.Kind.ERASURE, table, "values of " + column + " in this answer were erased.");
    }

    void gap(ArchivedTable table, Gap gap) {
        String repair = gap.cause() == Gap.Cause.DISAGREED
                ? " They stay as they were archived, and a repair at the gap's end sets the table right."
                : " Only the net effect is known, as a repair at the gap's end.";
        give(
                Notice.Kind.GAP,
                table,
                "this answer touches a gap. " + GapText.of(gap)
                        + (table.registration().key().isEmpty() ? "" : repair));
    }

    /** @param reached whether the answer goes beyond the near side. A restore bears on earlier answers too. */
    void openGap(ArchivedTable table, OpenGap gap, boolean reached) {
        if (reached) {
            give(Notice.Kind.GAP, table, "this answer touches a gap that is not repaired yet. " + GapText.of(gap));
        } else if (gap.cause() == Gap.Cause.RESTORED) {
            give(
                    Notice.Kind.GAP,
                    table,
                    "the source has since been restored, which may have undone changes in this answer."
                            + " hindsight status says more.");
        }
    }

    void beforeArchive(ArchivedTable table) {
        give(
                Notice.Kind.BEFORE_ARCHIVE,
                table,
                "this answer touches the time before the archive began, at "
                        + GapText.commit(
                                table.registration().startLsn(),
                                table.registration().startTime())
                        + ". Earlier changes are unknown: rows appear as they were then.");
    }

    void afterArchive(ArchivedTable table) {
        give(
                Notice.Kind.AFTER_ARCHIVE,
                table,
                "the archive has only reached "
                        + GapText.commit(
                                table.position().lsn(), table.position().commitTime())
                        + ". Later changes are not in this answer.");
    }

    /** For an answer as of an archive row. The snapshot that fixes a gap says nothing of the time before it. */
    void ifNoSnapshot(ArchivedTable table, long row) {
        if (!table.position().snapshotTaken()
                || table.gaps().stream().anyMatch(gap -> !gap.afterSnapshot() && row < gap.firstRow())) {
            give(
                    Notice.Kind.NO_SNAPSHOT,
                    table,
                    "the table had had no snapshot by then, so rows from before the archive began are missing"
                            + " unless they have changed since.");
        }
    }
}
