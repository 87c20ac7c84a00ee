package dev.hindsight.dimension;

import static java.util.Objects.requireNonNull;

import dev.hindsight.archive.Archive;
import dev.hindsight.archive.KeyMap;
import dev.hindsight.archive.Tallies;
import dev.hindsight.archive.catalog.Gap;
import dev.hindsight.archive.catalog.OpenGap;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.cdc.SqlType;
import dev.hindsight.config.Mapping;
import dev.hindsight.report.ExitStatus;
import dev.hindsight.report.Failure;
import dev.hindsight.report.Reporter;
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.Sql;
import dev.hindsight.warehouse.Stage;
import dev.hindsight.warehouse.Stages;
import dev.hindsight.warehouse.TableDefinition;
import dev.hindsight.warehouse.Warehouse;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.ObjLongConsumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.Select;
import org.jooq.TableLike;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/** The dimensions of one warehouse. Each is a function of the archives, its definition and its key map, up to its own marks. */
public final class Dimensions {
    /** The column that numbers the keys given to {@link #infer}. */
    public static final String PLACE = "_place";

    private final Warehouse warehouse;
    private final Archive archive;
    private final Layouts layouts;
    private final Referrers referrers;
    private Tallies tallies;
    private @Nullable Map<String, Dimension> built;
    private @Nullable Archive asStored;

    /** Whoever writes a dimension must give the tables that refer to it. */
    public Dimensions(Archive archive, Referrers referrers) {
        this.archive = archive;
        this.referrers = referrers;
        warehouse = archive.warehouse();
        layouts = new Layouts(archive);
        tallies = new Tallies(warehouse, false);
    }

    /** For reading, and for the key maps. */
    public static Dimensions open(Archive archive) {
        return new Dimensions(archive, Referrers.NONE);
    }

    /** Those of a dimension's table and views. */
    public static List<String> namesTakenBy(String dimension) {
        return Stream.concat(Stream.of(dimension), DimensionViews.names(dimension).stream())
                .toList();
    }

    private Map<String, Dimension> built() {
        if (built == null) {
            Map<String, Dimension> stored = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
            Dimension.TABLE.read(warehouse).forEach(dimension -> stored.put(dimension.name(), dimension));
            built = stored;
        }
        return built;
    }

    /** Forgets what it has read and written, after commits that may have been undone. */
    public void forget() {
        built = null;
        tallies = new Tallies(warehouse, false);
    }

    public List<Dimension> all() {
        return List.copyOf(built().values());
    }

    public Optional<Dimension> find(String name) {
        return Optional.ofNullable(built().get(name));
    }

    /** Those that are built, then those that were dropped and may come back. */
    public List<Dimension> withDropped() {
        Stream<Dimension> dropped = layouts.dropped().stream()
                .map(DroppedDimension::last)
                .filter(last -> find(last.name())
                        .filter(now ->
                                now.isKeyedBy(last.tableId(), last.definition().key()))
                        .isEmpty());
        return Stream.concat(all().stream(), dropped).toList();
    }

    /** What is to be kept of a dimension that is dropped. */
    public DroppedDimension asDropped(Dimension dimension) {
        return new DroppedDimension(layouts.lineageOf(dimension).filedAs(), dimension);
    }

    /** The stored rows of a dimension that is built. */
    public Members members(String name) {
        Dimension dimension = find(name).orElseThrow();
        DimensionLayout layout = layouts.of(dimension);
        return new Members(
                dimension,
                layout,
                warehouse.dialect().table(dimension.name()),
                Openings.of(layout, dimension.numbering(), new KeyMap(archive, dimension.tableId())));
    }

    /** Lets a dimension take inferred members. Every key that it has given stays. */
    public void requireKeyMap(String name) {
        Dimension dimension = find(name).orElseThrow();
        if (dimension.numbering() == null) {
            writer(layouts.withKeyMap(dimension)).build(dimension.lastRows());
        }
    }

    /**
     * Gives an inferred row to each business key that a dimension with a key map lacks.
     *
     * @param missing gives those keys under the dimension's names, each once, with {@link #PLACE} from 1 with no hole
     * @param loose whether a version of any spelling may replace such a row
     */
    public void infer(Stages stages, String name, Supplier<Stage> missing, boolean loose) {
        writer(layouts.of(find(name).orElseThrow())).infer(stages, missing, loose);
    }

    private @Nullable Dimension builtFrom(Mapping mapping) {
        return built().get(requireNonNull(mapping.dimension()).name());
    }

    private DimensionWriter writer(DimensionLayout layout) {
        return new DimensionWriter(archive, tallies, layout, built().get(layout.name()), referrers, next -> built().put(
                        next.name(), next));
    }

    /** Fails and warns as {@link #catchUp} would over the mapping and the stored table, and writes nothing. */
    public long check(Mapping mapping, List<ArchivedTable> tables, Reporter reporter) {
        Dimension old = builtFrom(mapping);
        DimensionLayout layout = unchanged(mapping, tables, reporter);
        if (old != null && !writer(layout).isOutdated(old)) {
            // The archive of a dry run also shows what was not stored.
            asStored = asStored == null ? Archive.open(warehouse) : asStored;
            new DimensionWriter(
                            asStored,
                            new Tallies(warehouse, true),
                            new Layouts(asStored).of(old),
                            old,
                            referrers,
                            never -> {})
                    .stored()
                    .damageAt(old.lastRows())
                    .ifPresent(damage -> reporter.warn(damage + " A load builds it anew from the archive."));
        }
        return 0;
    }

    /**
     * Takes in the rows archived since the dimension's marks, and returns the number of versions written.
     *
     * @param tables the mapping's source, then the table of each join
     */
    public long catchUp(Mapping mapping, List<ArchivedTable> tables, Reporter reporter) {
        return writer(unchanged(mapping, tables, reporter)).catchUp(reporter);
    }

    private DimensionLayout unchanged(Mapping mapping, List<ArchivedTable> tables, Reporter reporter) {
        Dimension old = builtFrom(mapping);
        DimensionLayout layout = layouts.unchanged(mapping, tables, old);
        if (old == null) {
            layout.query().warningsOfErasures(mapping.places()).forEach(reporter::warn);
            warnOfReuse(layout, reporter);
        } else if (!new TableRules(old.table()).hasKeyInOrder(TableRules.keyOf(mapping, tables.get(0)))
                && referrers.referTo(old.name())) {
            // Lookups list their columns in the order of the key.
            throw TableRules.changed(mapping);
        }
        return layout;
    }

    private static void warnOfReuse(DimensionLayout layout, Reporter reporter) {
        layout.lineage()
                .warningOfReuse(layout.name(), layout.settings().firstKey())
                .ifPresent(reporter::warn);
    }

    /** Before some columns are erased in some archived rows, records the boundaries that a dimension could not derive after. */
    public void keepBoundaries(
            Dimension dimension, ArchivedTable table, List<String> columns, Function<Alias, Condition> rows) {
        if (dimension.definition().isPlain()) {
            return;
        }
        DimensionLayout layout = layouts.of(dimension);
        HiddenBoundaries boundaries = new HiddenBoundaries(layout, new KeyMap(archive, dimension.tableId()));
        try {
            // Also in the rows that it has yet to take in, which are erased just the same.
            boundaries.record(
                    layout.tables().stream()
                            .map(each -> each.position().lastRow())
                            .toList(),
                    table,
                    columns,
                    rows);
        } catch (Failure failure) {
            if (failure.status() != ExitStatus.BAD_INPUT) {
                throw failure;
            }
            boundaries.record(dimension.lastRows(), table, columns, rows);
        }
    }

    /** Gives the column and row of each adopted value that an erasure of some rows must leave. See {@link ConfirmedValues}. */
    public void forEachConfirmed(
            Stages stages,
            Dimension dimension,
            ArchivedTable table,
            Function<Alias, Condition> rows,
            ObjLongConsumer<String> action) {
        new ConfirmedValues(stages, layouts.of(dimension), table, rows).forEach(dimension.lastRows(), action);
    }

    /** Derives a dimension anew without what has been erased. Its marks stay, so trouble in later rows cannot stop this. */
    public void applyErasures(Dimension dimension) {
        writer(layouts.of(dimension)).build(dimension.lastRows());
    }

    /**
     * Builds a dimension anew from the archives, under its mapping as that is now, and swaps it in unless this is a dry run.
     *
     * @param stages hold what the result refers to
     */
    public Rebuild rebuild(Stages stages, Mapping mapping, boolean dryRun, Reporter reporter) {
        Dimension old = builtFrom(mapping);
        DimensionLayout layout = layouts.of(mapping, TableRules.tablesOf(mapping, archive), old);
        layout.query().warningsOfErasures(mapping.places()).forEach(reporter::warn);
        if (old == null) {
            layout.tables().forEach(table -> refuseAnotherDatabase(layout, table));
            warnOfReuse(layout, reporter);
        } else {
            old.refuseToBreakViews(warehouse, layout.columns());
        }
        Dimension existing = old != null && old.hasSurrogateKeys(warehouse) ? old : null;
        DimensionWriter writer = writer(layout);
        List<Long> marks = writer.nextMarks();
        Derived derived = writer.allRows(stages, marks);
        TableLike<?> before = null;
        if (existing != null) {
            existing.refuseToGoBack(layout.query(), marks);
            before = stages.of(surrogateKeys(
                            warehouse.dialect().table(existing.name()), existing.housekeeping("surrogate_key")))
                    .table();
        }
        if (!dryRun) {
            writer.replace(stages, marks, derived);
        }
        Members after = dryRun ? writer.staged(stages, marks, derived) : members(layout.name());
        Openings openings = derived.newKeys() == null ? null : derived.newKeys().openings();
        RebuildCounts counts = RebuildCounts.of(
                stages,
                layout,
                openings,
                before,
                existing == null ? 0 : existing.lastRow(),
                surrogateKeys(after.rows(), layout.surrogateKey()));
        return new Rebuild(
                counts, after, dryRun && existing != null ? movedKeys(existing, after, layout, openings) : null);
    }

    private Select<?> movedKeys(Dimension old, Members after, DimensionLayout layout, @Nullable Openings openings) {
        Alias next = Alias.of(after.rows(), "n");
        Alias g = Alias.of(old.keysMissingFrom(warehouse.dialect(), next, layout.surrogateKey()), "g");
        Alias c = Alias.of(new DimensionViews(layout, warehouse, openings).covering(next), "c");
        Field<Long> oldKey = g.number(Rebuild.OLD_KEY);
        Field<Long> unknown = DSL.when(
                oldKey.eq(DSL.inline(members(old.name()).unknownKey().orElse(null), Long.class)),
                warehouse
                        .dialect()
                        .literal(after.unknownKey().orElse(null), SqlType.BIGINT)
                        .coerce(Long.class));
        return DSL.select(
                        oldKey, DSL.coalesce(c.number(Rebuild.NEW_KEY), unknown).as(Rebuild.NEW_KEY))
                .from(g.table())
                .leftJoin(c.table())
                .on(c.number(Rebuild.OLD_KEY).eq(oldKey));
    }

    /** Fails as a build of the mapping would, before any row is read. */
    public Adoptable adoptable(Mapping mapping) {
        return Adoptable.of(layouts.of(mapping, TableRules.tablesOf(mapping, archive), builtFrom(mapping), null));
    }

    /** Of a dimension as it was built. */
    public Adoptable adoptable(Dimension dimension) {
        return Adoptable.of(layouts.of(dimension));
    }

    /**
     * The rows that a dimension would have after an adoption. It writes nothing.
     *
     * @param adopted a table that is not stored yet, whose position counts the rows
     */
    public Stage previewAdoption(Stages stages, Mapping mapping, ArchivedTable adopted, TableLike<?> rows) {
        DimensionWriter writer = writer(layouts.of(
                mapping,
                TableRules.tablesOf(mapping, archive),
                builtFrom(mapping),
                new AdoptedRows(warehouse.dialect(), adopted, rows)));
        return stages.of(
                writer.derive(stages, writer.nextMarks(), Long.MAX_VALUE).rows());
    }

    private static void refuseAnotherDatabase(DimensionLayout layout, ArchivedTable table) {
        OpenGap gap = table.openGap();
        if (gap != null && gap.cause() == Gap.Cause.NEW_DATABASE) {
            throw Failure.historyAtRisk(layout.name() + " is not built, since it may be meant for another"
                    + " database than the archive's. The last load of " + table.name() + " found that "
                    + gap.description() + " Load from the archive's database first.");
        }
    }

    private static Select<?> surrogateKeys(TableLike<?> versions, String column) {
        Alias v = Alias.of(versions, "v");
        return DSL.select(v.get(column).as(RebuildCounts.KEY))
                .from(v.table())
                .where(v.number(column).gt(Sql.ZERO));
    }

    /**
     * The rows that a dimension should have at its marks, under the names of {@link Dimension#columns}. Empty if a table
     * has gained, changed or erased a column since, so that its next load builds it anew.
     */
    public Optional<Select<?>> expectedRows(Stages stages, Dimension dimension) {
        DimensionLayout layout = layouts.of(dimension);
        return layout.columns().equals(dimension.columns())
                        && (layout.definition().isPlain()
                                || layout.definition()
                                        .readings()
                                        .equals(dimension.definition().readings()))
                        && !dimension.lacksAnErasure(archive)
                ? Optional.of(writer(layout)
                        .derive(
                                stages,
                                dimension.lastRows(),
                                dimension.numbering() == null
                                        ? 0
                                        : dimension.numbering().entries())
                        .rows())
                : Optional.empty();
    }

    public TableDefinition tableDefinition(Dimension dimension) {
        return layouts.of(dimension).tableDefinition();
    }
}
