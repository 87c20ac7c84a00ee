package dev.hindsight.dimension;

import dev.hindsight.archive.Archive;
import dev.hindsight.archive.ArchiveDamage;
import dev.hindsight.archive.KeyMap;
import dev.hindsight.archive.Tallies;
import dev.hindsight.archive.Tally;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.report.ExitStatus;
import dev.hindsight.report.Failure;
import dev.hindsight.report.Reporter;
import dev.hindsight.warehouse.Stage;
import dev.hindsight.warehouse.Stages;
import dev.hindsight.warehouse.Warehouse;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Brings one dimension's table, views and marks up to the archives. The marks move in the same commit as the rows. */
final class DimensionWriter {
    private final Archive archive;
    private final Warehouse warehouse;
    private final Tallies tallies;
    private final DimensionLayout layout;
    private final KeyMap map;
    private final StoredDimension stored;
    private final Consumer<Dimension> committed;
    private @Nullable Dimension old;

    /** @param committed is told of the dimension after each commit */
    DimensionWriter(
            Archive archive,
            Tallies tallies,
            DimensionLayout layout,
            @Nullable Dimension old,
            Consumer<Dimension> committed) {
        this.archive = archive;
        this.tallies = tallies;
        this.layout = layout;
        this.old = old;
        this.committed = committed;
        warehouse = archive.warehouse();
        map = new KeyMap(archive, layout.table().id());
        stored = new StoredDimension(warehouse, tallies, layout, (stages, marks) -> allRows(stages, marks)
                .rows());
    }

    /** Whether a dimension must be built anew: a column that a table has gained or retyped changes every version, and so may an erasure. */
    boolean isOutdated(Dimension built) {
        return (built.lastRow() == 0 && layout.table().position().lastRow() > 0)
                || !built.columns().equals(layout.columns())
                || !built.definition().readings().equals(layout.definition().readings())
                || built.lacksAnErasure(archive);
    }

    StoredDimension stored() {
        return stored;
    }

    /** For each table, the last row that the dimension may take in now. */
    List<Long> nextMarks() {
        List<Long> reached = old != null && old.hasTables(layout.tables())
                ? old.lastRows()
                : Collections.nCopies(layout.tables().size(), 0L);
        return layout.query().order().reach(warehouse, reached);
    }

    /** Takes in the rows archived since the marks, and returns the number of versions written. */
    long catchUp(Reporter reporter) {
        Dimension built = old;
        refuseShorterArchive();
        if (built == null || isOutdated(built)) {
            return build(nextMarks());
        }
        Optional<String> damage = stored.damageAt(built.lastRows());
        if (damage.isPresent()) {
            return mend(damage.get(), reporter);
        }
        int viewEdition = renewViews(built, reporter);
        List<Long> marks = nextMarks();
        if (marks.equals(built.lastRows())) {
            return 0;
        }
        for (int i = 0; i < marks.size(); i++) {
            if (!marks.get(i).equals(built.lastRows().get(i))) {
                ArchiveDamage.requireRowsAfter(
                        warehouse, layout.tables().get(i), built.lastRows().get(i));
            }
        }
        return layout.definition().isPlain()
                ? takeInStates(built, marks, viewEdition, reporter)
                : takeInKeys(built, marks, viewEdition);
    }

    private long takeInStates(Dimension built, List<Long> marks, int viewEdition, Reporter reporter) {
        try (Stages stages = new Stages(warehouse)) {
            Stage rows = stages.of(new TableDerivation(stages, layout).changedRows(built.lastRow(), marks.get(0)));
            Optional<String> damage = stored.damageShownBy(rows);
            if (damage.isPresent()) {
                return mend(damage.get(), reporter);
            }
            commit(marks, null, viewEdition, stored.tallyWith(rows), () -> {
                warehouse.upsert(layout.tableDefinition(), rows);
                if (layout.key().columns().stream()
                        .anyMatch(column -> column.archiveColumns().size() > 1)) {
                    new DimensionViews(layout, warehouse, null).define();
                }
            });
            return rows.size();
        }
    }

    private long takeInKeys(Dimension built, List<Long> marks, int viewEdition) {
        // A batch reads old rows too, so one that is lost would change versions that are sound.
        ArchiveDamage damage = new ArchiveDamage(warehouse, false);
        layout.tables()
                .forEach(table -> damage.check(table, loss -> {
                    throw loss;
                }));
        map.requireWhole(tallies);
        try (Stages stages = new Stages(warehouse)) {
            QueryDerivation.Batch batch = new QueryDerivation(stages, layout, map, built)
                    .batch(built.lastRows(), marks)
                    .orElse(null);
            if (batch == null) {
                commit(marks, built.numbering(), viewEdition, stored.tallyAt(marks, 0, null), () -> {});
                return 0;
            }
            if (!batch.removes()) {
                commit(
                        marks,
                        batch.newKeys() == null ? null : batch.newKeys().store(),
                        viewEdition,
                        stored.tallyAt(marks, batch.added(), batch.rows()),
                        () -> warehouse.upsert(layout.tableDefinition(), batch.rows()));
                return batch.rows().size();
            }
        }
        return build(marks);
    }

    private long mend(String damage, Reporter reporter) {
        reporter.warn(damage + " It is built anew from the archive, with the same surrogate keys.");
        return build(nextMarks());
    }

    /** Defines them anew if they are gone or of an earlier edition, and returns the edition that they then have. */
    private int renewViews(Dimension built, Reporter reporter) {
        if (built.viewEdition() >= DimensionViews.EDITION
                && DimensionViews.names(built.name()).stream().allMatch(warehouse::exists)) {
            return built.viewEdition();
        }
        ArchiveDamage.requireColumns(warehouse, layout.table());
        try {
            commit(
                    built.lastRows(),
                    built.numbering(),
                    DimensionViews.EDITION,
                    tallies.of(built.name()),
                    views(built.numbering())::define);
            return DimensionViews.EDITION;
        } catch (Failure failure) {
            reporter.warn("The views of " + built.name() + " were not defined anew, and each load tries again. "
                    + failure.getMessage());
            return built.viewEdition();
        }
    }

    private DimensionViews views(@Nullable Numbering numbering) {
        return new DimensionViews(
                layout,
                warehouse,
                numbering == null ? null : new Openings(layout.dialect(), layout, numbering.inherited(), map, null));
    }

    /** Returns the number of versions. */
    long build(List<Long> marks) {
        try (Stages stages = new Stages(warehouse)) {
            return replace(marks, allRows(stages, marks));
        }
    }

    /** The rows that the table should have at some marks. From an archive that lacks rows, sound versions would go and false ones come. */
    Derived allRows(Stages stages, List<Long> marks) {
        refuseShorterArchive();
        for (ArchivedTable table : layout.tables()) {
            ArchiveDamage.requireColumns(warehouse, table);
            ArchiveDamage.requireWhole(warehouse, table);
        }
        if (!layout.definition().isPlain()) {
            map.requireWhole(Tallies.counting(warehouse));
        }
        return derive(stages, marks);
    }

    /** The same, from archives that are known to be whole. */
    Derived derive(Stages stages, List<Long> marks) {
        Derived versions = layout.definition().isPlain()
                ? new Derived(new TableDerivation(stages, layout).versions(marks.get(0)), null)
                : new QueryDerivation(stages, layout, map, old).versions(marks);
        return new Derived(UnknownMember.addedTo(versions.rows(), stages, layout), versions.newKeys());
    }

    private void refuseShorterArchive() {
        for (Dimension.Mark mark : old == null ? List.<Dimension.Mark>of() : old.marks()) {
            ArchivedTable table = archive.find(mark.tableId()).orElse(null);
            if (table != null && mark.lastRow() > table.position().lastRow() && warehouse.exists(layout.name())) {
                throw new Failure(
                        ExitStatus.FAULT_FOUND,
                        layout.name() + " was built from more rows than the archive of " + table.name()
                                + " now has, so it is left as it is. Restore the archive from a later backup, or load"
                                + " those changes again. To give up the later versions, drop " + layout.name() + ".",
                        null);
            }
        }
    }

    /** Returns the number of versions. */
    long replace(List<Long> marks, Derived derived) {
        Numbering numbering =
                derived.newKeys() == null ? null : derived.newKeys().store();
        // A transaction does not read what it wrote, so the rows are counted after it.
        commit(marks, numbering, DimensionViews.EDITION, Tally.none(layout.name()), () -> {
            warehouse.replace(layout.tableDefinition(), derived.rows());
            views(numbering).define();
        });
        return stored.takeTally(marks);
    }

    private void commit(List<Long> marks, @Nullable Numbering numbering, int viewEdition, Tally tally, Runnable write) {
        List<ArchivedTable> tables = layout.tables();
        Dimension next = new Dimension(
                layout.definition(),
                IntStream.range(0, tables.size())
                        .mapToObj(i -> new Dimension.Mark(
                                tables.get(i).id(),
                                marks.get(i),
                                tables.get(i).erasures().size()))
                        .toList(),
                layout.columns(),
                viewEdition,
                numbering);
        tallies.commit(tally, () -> {
            write.run();
            Dimension.TABLE.put(warehouse, List.of(next));
        });
        old = next;
        committed.accept(next);
    }
}
