package dev.hindsight.load;

import dev.hindsight.archive.Archive;
import dev.hindsight.archive.RowScreen;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.dimension.Dimensions;
import dev.hindsight.dimension.SplitRecords;
import dev.hindsight.output.Text;
import dev.hindsight.report.Failure;
import dev.hindsight.report.Reporter;
import dev.hindsight.states.BlankKey;
import dev.hindsight.states.Contradictions;
import dev.hindsight.states.KeyObstacle;
import dev.hindsight.states.Seam;
import dev.hindsight.warehouse.Stages;
import dev.hindsight.warehouse.Warehouse;
import java.util.List;
import java.util.Optional;

/** Warns of what a load has archived that does not fit the archive. It runs once all is committed, and writes nothing. */
final class BatchCheck {
    private final Archive archive;
    private final Reporter reporter;
    private final List<ArchivedTable> atStart;
    private final Dimensions dimensions;

    /** Before the load. */
    BatchCheck(Archive archive, Reporter reporter) {
        this.archive = archive;
        this.reporter = reporter;
        atStart = archive.tables();
        dimensions = Dimensions.open(archive);
    }

    /** @param faults takes each failure, which stops no other table's check */
    void run(List<ArchivedTable> tables, List<Failure> faults) {
        HeadStart<ArchivedTable, ArchivedTable> early = new HeadStart<>();
        early.run(
                archive.warehouse(),
                tables.stream().filter(this::hasASmallBatch).toList(),
                this::checker);
        for (ArchivedTable table : tables) {
            Load.attempt(() -> warnOfSplitRecords(early.finish(table, reporter, checker(archive.warehouse()))), faults);
        }
    }

    private boolean hasASmallBatch(ArchivedTable table) {
        long rows = table.position().lastRow() - lastRowAtStart(table);
        return rows > 0 && HeadStart.suits(table, rows);
    }

    private HeadStart.Worker<ArchivedTable, ArchivedTable> checker(Warehouse session) {
        return (table, heard) -> {
            try (Stages stages = new Stages(session)) {
                if (!table.registration().key().isEmpty()) {
                    compare(stages, table, heard);
                }
            }
            return table;
        };
    }

    /** Returns the table. */
    private ArchivedTable warnOfSplitRecords(ArchivedTable table) {
        if (table.shapes().size() == 1) {
            return table;
        }
        try (Stages stages = new Stages(archive.warehouse())) {
            dimensions.all().stream()
                    .filter(dimension -> dimension.tableId() == table.id())
                    .forEach(dimension -> SplitRecords.describe(stages, table, dimension)
                            .ifPresent(split -> reporter.warn(split + " Bringing it up to date joins them, and "
                                    + dimension.name()
                                    + "_keys then leads from each surrogate key that goes to its successor.")));
        }
        return table;
    }

    private Optional<ArchivedTable> before(ArchivedTable table) {
        return atStart.stream().filter(old -> old.id() == table.id()).findFirst();
    }

    private long lastRowAtStart(ArchivedTable table) {
        return before(table).map(old -> old.position().lastRow()).orElse(0L);
    }

    private void compare(Stages stages, ArchivedTable table, Reporter heard) {
        Optional<ArchivedTable> before = before(table);
        long lastRow = lastRowAtStart(table);
        int shapes = before.map(old -> old.shapes().size()).orElse(0);
        if (table.shapes().size() > shapes) {
            Optional<KeyObstacle> obstacle = KeyObstacle.find(stages, table, table.key());
            if (obstacle.isPresent()) {
                heard.warn(obstacle.get().refusal().getMessage());
                return;
            }
        }
        if (table.position().lastRow() == lastRow || isPlainlySound(stages, table, lastRow)) {
            return;
        }
        Contradictions found = Contradictions.since(
                stages,
                table,
                lastRow,
                before.map(old -> old.position().snapshotTaken()).orElse(false));
        Optional<BlankKey> blank =
                found.hasNullKeys() ? BlankKey.find(archive.warehouse(), table, table.key()) : Optional.empty();
        List<Contradictions.Tally> tallies = found.tallies();
        if (blank.isPresent()) {
            heard.warn(blank.get().describe(table));
        } else if (!tallies.isEmpty()
                && KeyObstacle.find(stages, table, table.key()).isEmpty()) {
            tallies.forEach(tally -> heard.warn(table.name() + ": " + describe(table, tally)
                    + " Then run load --repair " + table.name() + ". verify lists the rows."));
        }
    }

    private boolean isPlainlySound(Stages stages, ArchivedTable table, long afterRow) {
        return archive.screened(table, afterRow) != RowScreen.Verdict.IN_DOUBT
                && (afterRow == 0
                        || (stages.warehouse().findsOldRowsCheaply() && new Seam(stages, table, afterRow).fits()));
    }

    private static String describe(ArchivedTable table, Contradictions.Tally tally) {
        String changes = Text.count(tally.count(), "change") + ", first at archive row " + tally.firstRow() + ",";
        String undelivered =
                " Most likely the table changed without CDC, as in a partition switch, or a file was cut short.";
        return switch (tally.kind()) {
            case DIFFERS ->
                "in " + changes + " the before image of " + tally.column()
                        + " disagrees with the archive, so its history may be wrong."
                        + " If the column is computed, CDC records only NULL: export captured_columns.csv with is_computed, or exclude it."
                        + " If it was added with a default, CDC may record NULL for older rows: have the table's clustered index rebuilt."
                        + " If it is char or varchar with a collation of its own, CDC may garble it: have it made nvarchar."
                        + " Otherwise the table changed without CDC, as in a partition switch.";
            case CHANGES_DELETED ->
                "in " + changes + " a row was changed that the archive has as deleted." + undelivered;
            case INSERTS_EXISTING ->
                "in " + changes + " a row was inserted that the archive already has." + undelivered;
            case CHANGES_UNKNOWN ->
                "in " + changes + " a row was changed that the archive has never had." + undelivered
                        + " If instead its key ("
                        + String.join(", ", table.registration().key())
                        + ") was retyped or has a collation of its own, the record may now be there twice.";
        };
    }
}
