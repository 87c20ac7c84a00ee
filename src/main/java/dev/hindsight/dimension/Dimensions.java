package dev.hindsight.dimension;

import static java.util.Objects.requireNonNull;

import dev.hindsight.archive.Archive;
import dev.hindsight.archive.KeyMap;
import dev.hindsight.archive.Tallies;
import dev.hindsight.archive.catalog.Gap;
import dev.hindsight.archive.catalog.OpenGap;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.config.Mapping;
import dev.hindsight.report.ExitStatus;
import dev.hindsight.report.Failure;
import dev.hindsight.report.Reporter;
import dev.hindsight.report.Suggestions;
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.Column;
import dev.hindsight.warehouse.Sql;
import dev.hindsight.warehouse.Stages;
import dev.hindsight.warehouse.TableDefinition;
import dev.hindsight.warehouse.Warehouse;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jooq.Condition;
import org.jooq.Select;
import org.jooq.TableLike;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/** The dimensions of one warehouse. Each is a function of the archives, its definition and its key map, up to its own marks. */
public final class Dimensions {
    private final Warehouse warehouse;
    private final Archive archive;
    private final Layouts layouts;
    private final Tallies tallies;
    private final Map<String, Dimension> built = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    private @Nullable Archive asStored;

    private Dimensions(Archive archive, List<Dimension> stored) {
        this.archive = archive;
        warehouse = archive.warehouse();
        layouts = new Layouts(archive);
        tallies = new Tallies(warehouse, false);
        stored.forEach(dimension -> built.put(dimension.name(), dimension));
    }

    /** Reads the definitions and marks of those in an archive's warehouse. */
    public static Dimensions open(Archive archive) {
        return new Dimensions(archive, Dimension.TABLE.read(archive.warehouse()));
    }

    public List<Dimension> all() {
        return List.copyOf(built.values());
    }

    public Optional<Dimension> find(String name) {
        return Optional.ofNullable(built.get(name));
    }

    /** The dimension that a person named. */
    public Dimension named(String name) {
        return find(name)
                .orElseThrow(() -> Failure.badInput("The warehouse has no dimension " + name + "."
                        + (built.isEmpty() ? " Run load first." : Suggestions.didYouMean(name, built.keySet()))));
    }

    private @Nullable Dimension builtFrom(Mapping mapping) {
        return built.get(requireNonNull(mapping.dimension()).name());
    }

    private DimensionWriter writer(DimensionLayout layout) {
        return new DimensionWriter(
                archive, tallies, layout, built.get(layout.name()), next -> built.put(next.name(), next));
    }

    /** Fails and warns as {@link #catchUp} would over the mapping and the stored table, and writes nothing. */
    public long check(Mapping mapping, List<ArchivedTable> tables, Reporter reporter) {
        Dimension old = builtFrom(mapping);
        DimensionLayout layout = unchanged(mapping, tables, reporter);
        if (old != null && !writer(layout).isOutdated(old)) {
            // The archive of a dry run also shows what was not stored.
            asStored = asStored == null ? Archive.open(warehouse) : asStored;
            new DimensionWriter(asStored, new Tallies(warehouse, true), new Layouts(asStored).of(old), old, never -> {})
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
        }
        return layout;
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

    /** Derives a dimension anew without what has been erased. Its marks stay, so trouble in later rows cannot stop this. */
    public void applyErasures(Dimension dimension) {
        writer(layouts.of(dimension)).build(dimension.lastRows());
    }

    /** Builds a dimension anew from the archives, under its mapping as that is now, and swaps it in unless this is a dry run. */
    public RebuildCounts rebuild(Mapping mapping, boolean dryRun, Reporter reporter) {
        Dimension old = builtFrom(mapping);
        DimensionLayout layout = layouts.of(mapping, tablesOf(mapping), old);
        layout.query().warningsOfErasures(mapping.places()).forEach(reporter::warn);
        if (old == null) {
            layout.tables().forEach(table -> refuseAnotherDatabase(layout, table));
        } else if (warehouse.exists(old.name())) {
            refuseToBreakViews(old, layout);
        }
        Dimension existing = old != null && hasSurrogateKeys(old) ? old : null;
        DimensionWriter writer = writer(layout);
        List<Long> marks = writer.nextMarks();
        try (Stages stages = new Stages(warehouse)) {
            Derived derived = writer.allRows(stages, marks);
            TableLike<?> before = null;
            if (existing != null) {
                refuseToGoBack(existing, layout, marks);
                before = stages.of(surrogateKeys(
                                warehouse.dialect().table(existing.name()), existing.housekeeping("surrogate_key")))
                        .table();
            }
            if (!dryRun) {
                writer.replace(marks, derived);
            }
            TableLike<?> after = dryRun
                    ? stages.of(surrogateKeys(derived.rows(), layout.surrogateKey()))
                            .table()
                    : surrogateKeys(warehouse.dialect().table(layout.name()), layout.surrogateKey());
            return RebuildCounts.of(
                    stages,
                    layout,
                    derived.newKeys() == null ? null : derived.newKeys().openings(),
                    before,
                    existing == null ? 0 : existing.lastRow(),
                    after);
        }
    }

    private List<ArchivedTable> tablesOf(Mapping mapping) {
        return mapping.tables().stream()
                .map(name -> name.equals(mapping.source())
                        ? archive.table(name)
                        : archive.find(name)
                                .orElseThrow(() -> Failure.badInput(mapping.file() + " joins " + name
                                        + ", which is not archived yet. Run load first: it archives the table, and leaves"
                                        + " the dimension for the rebuild.")))
                .toList();
    }

    private static void refuseAnotherDatabase(DimensionLayout layout, ArchivedTable table) {
        OpenGap gap = table.openGap();
        if (gap != null && gap.cause() == Gap.Cause.NEW_DATABASE) {
            throw Failure.historyAtRisk(layout.name() + " is not built, since it may be meant for another"
                    + " database than the archive's. The last load of " + table.name() + " found that "
                    + gap.description() + " Load from the archive's database first.");
        }
    }

    /** A newly joined table that lags would take away versions that facts may refer to. */
    private static void refuseToGoBack(Dimension old, DimensionLayout layout, List<Long> marks) {
        for (int i = 0; i < marks.size(); i++) {
            int tableId = layout.tables().get(i).id();
            long next = marks.get(i);
            if (old.marks().stream().anyMatch(mark -> mark.tableId() == tableId && mark.lastRow() > next)) {
                throw Failure.badInput(old.name() + " has come further than "
                        + layout.query().order().laggards().stream()
                                .map(table -> table.name().toString())
                                .distinct()
                                .collect(Collectors.joining(" and "))
                        + ", so a rebuild would take its latest versions away. Run load first.");
            }
        }
    }

    private boolean hasSurrogateKeys(Dimension dimension) {
        // The surrogate key is the first column.
        return damageTo(dimension, dimension.columns().subList(0, 1)).isEmpty();
    }

    /** Fails if someone has dropped a dimension's table, or a column that people see. */
    public void requireReadable(Dimension dimension) {
        damageTo(dimension, dimension.shownColumns()).ifPresent(damage -> {
            throw Failure.badInput(damage + " Run rebuild " + dimension.name() + ".");
        });
    }

    private Optional<String> damageTo(Dimension dimension, List<Column> columns) {
        return warehouse
                .alterations(new TableDefinition(
                        dimension.name(), TableDefinition.Role.DIMENSION, columns, List.of(), List.of()))
                .fault();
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
                ? Optional.of(
                        writer(layout).derive(stages, dimension.lastRows()).rows())
                : Optional.empty();
    }

    public TableDefinition tableDefinition(Dimension dimension) {
        return layouts.of(dimension).tableDefinition();
    }

    private void refuseToBreakViews(Dimension old, DimensionLayout layout) {
        Set<String> going = new TreeSet<>(Sql.names(old.shownColumns()));
        Sql.names(layout.columns()).forEach(going::remove);
        List<String> views = going.isEmpty()
                ? List.of()
                : warehouse.viewsNeeding(old.name(), DimensionViews.names(old.name()), going);
        if (!views.isEmpty()) {
            throw Failure.badInput("Rebuilding " + old.name() + " would remove " + String.join(", ", going)
                    + ", and these views need that: " + String.join(", ", views)
                    + ". Change or drop them first, or keep the column in the mapping.");
        }
    }
}
