package dev.hindsight.dimension;

import static java.util.Objects.requireNonNull;

import dev.hindsight.archive.Archive;
import dev.hindsight.archive.ArchiveDamage;
import dev.hindsight.archive.KeyMap;
import dev.hindsight.archive.Tallies;
import dev.hindsight.archive.Tally;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.cdc.SqlType;
import dev.hindsight.report.Failure;
import dev.hindsight.report.Reporter;
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.Sql;
import dev.hindsight.warehouse.Stage;
import dev.hindsight.warehouse.Stages;
import dev.hindsight.warehouse.Warehouse;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jooq.Field;
import org.jooq.Select;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/** Brings one dimension's table, views and marks up to the archives. The marks move in the same commit as the rows. */
final class DimensionWriter {
    private final Archive archive;
    private final Warehouse warehouse;
    private final Tallies tallies;
    private final DimensionLayout layout;
    private final KeyMap map;
    private final StoredDimension stored;
    private final Referrers referrers;
    private final Consumer<Dimension> committed;
    private @Nullable Dimension old;

    /** @param committed is told of the dimension after each commit */
    DimensionWriter(
            Archive archive,
            Tallies tallies,
            DimensionLayout layout,
            @Nullable Dimension old,
            Referrers referrers,
            Consumer<Dimension> committed) {
        this.referrers = referrers;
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
        return layout.query().order().reach(warehouse, reached, List.of());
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
            Stage rows =
                    stages.of(new TableDerivation(stages, layout, archive).changedRows(built.lastRow(), marks.get(0)));
            Optional<String> damage = stored.damageShownBy(rows);
            if (damage.isPresent()) {
                return mend(damage.get(), reporter);
            }
            Tally tally = stored.tallyWith(rows);
            referrers.aroundBatch(
                    built,
                    rows,
                    () -> commit(marks, null, viewEdition, tally, () -> {
                        warehouse.upsert(layout.tableDefinition(), rows);
                        if (layout.key().columns().stream()
                                .anyMatch(column -> column.archiveColumns().size() > 1)) {
                            views(null).define();
                        }
                    }));
            return rows.size();
        }
    }

    private long takeInKeys(Dimension built, List<Long> marks, int viewEdition) {
        // A batch reads old rows too, so one that is lost would change versions that are sound.
        ArchiveDamage.requireNone(warehouse, layout.sealedTables());
        map.requireWhole(tallies);
        try (Stages stages = new Stages(warehouse)) {
            QueryDerivation.Batch batch = new QueryDerivation(stages, layout, map, built)
                    .batch(built.lastRows(), marks)
                    .orElse(null);
            if (batch == null) {
                Tally tally = stored.tallyAt(marks, 0, null);
                referrers.aroundBatch(
                        built, null, () -> commit(marks, built.numbering(), viewEdition, tally, () -> {}));
                return 0;
            }
            SurrogateKeys.Given newKeys = batch.newKeys();
            if (!batch.removes() && (newKeys == null || showsAllInferred(built, newKeys.numbering()))) {
                upsert(
                        built,
                        marks,
                        newKeys == null ? null : newKeys.store(),
                        viewEdition,
                        batch.rows(),
                        batch.added());
                return batch.rows().size();
            }
        }
        return build(marks);
    }

    /** It does not if a load was killed between the key map's commit and its own. */
    private static boolean showsAllInferred(Dimension built, Numbering now) {
        return requireNonNull(built.numbering()).inferred() == now.inferred();
    }

    private void upsert(
            Dimension built, List<Long> marks, @Nullable Numbering numbering, int viewEdition, Stage rows, long added) {
        Tally tally = stored.tallyAt(marks, added, rows);
        referrers.aroundBatch(
                built,
                rows,
                () -> commit(
                        marks, numbering, viewEdition, tally, () -> warehouse.upsert(layout.tableDefinition(), rows)));
    }

    /**
     * Gives an inferred row to each of some business keys.
     *
     * @param missing gives the keys that the table lacks, as {@link Dimensions#infer} describes them
     */
    void infer(Stages stages, Supplier<Stage> missing, boolean loose) {
        Dimension built = requireNonNull(old);
        Stage keys = missing.get();
        if (keys.size() == 0) {
            return;
        }
        map.requireWhole(tallies);
        SurrogateKeys numbers = new SurrogateKeys(stages, layout, map, built);
        Numbering before = numbers.numbering();
        if (!showsAllInferred(built, before)) {
            build(built.lastRows());
            infer(stages, missing, loose);
            return;
        }
        Alias k = Alias.of(keys.table(), "k");
        Map<String, Field<?>> fields = layout.loneRow(
                layout.dialect().literal(numbers.last(), SqlType.BIGINT).plus(k.get(Dimensions.PLACE)),
                Members.INFERRED);
        layout.keyAttributes().forEach(attribute -> fields.put(attribute.name(), k.get(attribute.name())));
        Stage rows = stages.of(Sql.select(fields).from(k.table()));
        long entries = InferredMembers.record(stages, layout, map, rows, loose);
        Numbering after = new Numbering(
                before.entries() + entries,
                before.inherited(),
                numbers.last() + rows.size(),
                before.inferred() + entries);
        upsert(built, built.lastRows(), after, built.viewEdition(), rows, rows.size());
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
        return new DimensionViews(layout, warehouse, numbering == null ? null : Openings.of(layout, numbering, map));
    }

    /** Returns the number of versions. */
    long build(List<Long> marks) {
        try (Stages stages = new Stages(warehouse)) {
            return replace(stages, marks, allRows(stages, marks));
        }
    }

    /** The rows that the table should have at some marks. From an archive that lacks rows, sound versions would go and false ones come. */
    Derived allRows(Stages stages, List<Long> marks) {
        refuseShorterArchive();
        for (ArchivedTable table : layout.sealedTables()) {
            ArchiveDamage.requireColumns(warehouse, table);
            ArchiveDamage.requireWhole(warehouse, table);
        }
        if (!layout.definition().isPlain()) {
            map.requireWhole(Tallies.counting(warehouse));
        }
        return derive(stages, marks, Long.MAX_VALUE);
    }

    /** The same, from archives that are known to be whole, and without the members inferred after an entry of the key map. */
    Derived derive(Stages stages, List<Long> marks, long lastEntry) {
        Derived versions = layout.definition().isPlain()
                ? new Derived(new TableDerivation(stages, layout, archive).versions(marks.get(0)), null)
                : new QueryDerivation(stages, layout, map, old).versions(marks, lastEntry);
        return new Derived(UnknownMember.addedTo(versions.rows(), stages, layout), versions.newKeys());
    }

    private void refuseShorterArchive() {
        if (old != null) {
            old.refuseShorterArchive(archive);
        }
    }

    /** Returns the number of versions. */
    long replace(Stages stages, List<Long> marks, Derived derived) {
        Members next = referrers.referTo(layout.name()) ? staged(stages, marks, derived) : null;
        Numbering numbering =
                derived.newKeys() == null ? null : derived.newKeys().store();
        Alias n = Alias.of(next == null ? derived.rows() : next.rows(), "n");
        Select<?> rows = next == null
                ? derived.rows()
                : DSL.select(n.all(Sql.names(layout.columns()))).from(n.table());
        // A transaction does not read what it wrote, so the rows are counted after it.
        Runnable commit = () -> commit(marks, numbering, DimensionViews.EDITION, Tally.none(layout.name()), () -> {
            if (old == null) {
                DerivedTable.requireStillFree(warehouse, layout.name());
            }
            warehouse.replace(layout.tableDefinition(), rows);
            views(numbering).define();
        });
        if (next == null) {
            commit.run();
        } else {
            referrers.aroundReplacement(next, losesKeys(n), commit);
        }
        return stored.takeTally(marks);
    }

    /** The dimension as it would be, with its rows in a stage. */
    Members staged(Stages stages, List<Long> marks, Derived derived) {
        SurrogateKeys.Given newKeys = derived.newKeys();
        return new Members(
                dimension(marks, newKeys == null ? null : newKeys.numbering(), DimensionViews.EDITION),
                layout,
                stages.of(derived.rows()).table(),
                newKeys == null ? Openings.of(layout, null, map) : newKeys.openings());
    }

    private boolean losesKeys(Alias next) {
        if (old == null
                || !old.hasSurrogateKeys(warehouse)
                || !old.keyColumns()
                        .equals(layout.columns()
                                .subList(1, 1 + layout.keyAttributes().size()))
                || (layout.adopted() != null && !old.restsOn(layout.adopted().table()))) {
            return true;
        }
        return Sql.count(warehouse, Alias.of(old.keysMissingFrom(layout.dialect(), next, layout.surrogateKey()), "g"))
                > 0;
    }

    private Dimension dimension(List<Long> marks, @Nullable Numbering numbering, int viewEdition) {
        ArchivedTable adopted =
                layout.adopted() == null ? null : layout.adopted().table();
        return new Dimension(
                layout.definition(),
                Dimension.Mark.of(layout.tables(), marks),
                layout.columns(),
                viewEdition,
                numbering,
                adopted == null
                        ? null
                        : Dimension.Mark.of(
                                        List.of(adopted),
                                        List.of(adopted.position().lastRow()))
                                .get(0));
    }

    private void commit(List<Long> marks, @Nullable Numbering numbering, int viewEdition, Tally tally, Runnable write) {
        Dimension next = dimension(marks, numbering, viewEdition);
        tallies.commit(tally, () -> {
            write.run();
            Dimension.TABLE.put(warehouse, List.of(next));
        });
        old = next;
        committed.accept(next);
    }
}
