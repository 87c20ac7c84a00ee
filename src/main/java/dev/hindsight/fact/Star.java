package dev.hindsight.fact;

import static java.util.Objects.requireNonNull;

import dev.hindsight.archive.Archive;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.config.FactSettings;
import dev.hindsight.config.Mapping;
import dev.hindsight.dimension.DerivedTable;
import dev.hindsight.dimension.Dimension;
import dev.hindsight.dimension.Dimensions;
import dev.hindsight.dimension.Rebuild;
import dev.hindsight.dimension.TableRules;
import dev.hindsight.query.LogOrder;
import dev.hindsight.report.Failure;
import dev.hindsight.report.Reporter;
import dev.hindsight.report.Suggestions;
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.Stage;
import dev.hindsight.warehouse.Stages;
import dev.hindsight.warehouse.TableDefinition;
import dev.hindsight.warehouse.Warehouse;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jooq.impl.DSL;

/** The dimensions and fact tables of one warehouse. Whatever changes a dimension through here also gives its facts their keys. */
public final class Star {
    private final Archive archive;
    private final Warehouse warehouse;
    private final StoredFacts facts;
    private final Rekeying rekeying;
    private final Dimensions dimensions;

    public Star(Archive archive) {
        this.archive = archive;
        warehouse = archive.warehouse();
        facts = new StoredFacts(warehouse);
        rekeying = new Rekeying(archive, facts, this::dimensions);
        dimensions = new Dimensions(archive, rekeying);
    }

    public Dimensions dimensions() {
        return dimensions;
    }

    public List<Fact> facts() {
        return facts.all();
    }

    public Optional<Fact> fact(String name) {
        return facts.find(name);
    }

    /** The dimensions, then the fact tables. */
    public List<DerivedTable> all() {
        return Stream.<DerivedTable>concat(dimensions.all().stream(), facts.all().stream())
                .toList();
    }

    public Optional<DerivedTable> find(String name) {
        return dimensions.find(name).map(DerivedTable.class::cast).or(() -> facts.find(name));
    }

    /** The dimension or fact table that a person named. */
    public DerivedTable named(String name) {
        return find(name)
                .orElseThrow(
                        () -> Failure.badInput("The warehouse has no dimension or fact " + name + "." + hintFor(name)));
    }

    private String hintFor(String missing) {
        if (dimensions.withDropped().stream().anyMatch(each -> each.name().equalsIgnoreCase(missing))) {
            return " It was dropped.";
        }
        List<String> names = all().stream().map(DerivedTable::name).toList();
        return names.isEmpty()
                ? " A load builds those that the mappings name."
                : Suggestions.didYouMean(missing, names);
    }

    /** The table itself and, for a fact, the dimensions whose keys it has. */
    public List<DerivedTable> withDimensions(DerivedTable table) {
        Stream<String> names = table instanceof Fact fact ? fact.dimensions().stream() : Stream.empty();
        return Stream.<DerivedTable>concat(Stream.of(table), names.flatMap(name -> dimensions.find(name).stream()))
                .toList();
    }

    /** The source tables that it rests on, each once. */
    public List<ArchivedTable> tablesUnder(DerivedTable table) {
        return withDimensions(table).stream()
                .flatMap(each -> each.tables(archive).stream())
                .map(ArchivedTable::id)
                .distinct()
                .flatMap(id -> archive.find(id).stream())
                .toList();
    }

    /** The names of what holds it back: tables that have come less far than the others, and its dimensions that are behind. */
    public List<String> waitsFor(DerivedTable table) {
        List<ArchivedTable> tables = tablesUnder(table);
        Stream<String> laggards = tables.isEmpty()
                ? Stream.empty()
                : new LogOrder(tables)
                        .laggards().stream().map(each -> each.name().toString());
        Stream<String> behind = withDimensions(table).stream()
                .skip(1)
                .filter(dimension -> table.rowsBehind(archive) > 0 && dimension.rowsBehind(archive) > 0)
                .map(DerivedTable::name);
        return Stream.concat(laggards, behind).toList();
    }

    /** Whether catching a dimension up writes no other table's rows: neither a key map nor a fact. */
    public boolean standsAlone(Dimension dimension) {
        return dimension.isPlain()
                && facts.all().stream()
                        .allMatch(fact -> fact.lookupsInto(dimension.name()).isEmpty());
    }

    /** By fact table, how often a stored row has been given another key through this object. */
    public Map<String, Long> rekeyed() {
        return rekeying.rekeyed();
    }

    private FactWriter writer(FactLayout layout, Reporter reporter) {
        return new FactWriter(archive, dimensions, facts, layout, reporter);
    }

    private FactLayout layoutOf(Mapping mapping, List<ArchivedTable> tables) {
        FactSettings given = requireNonNull(mapping.fact());
        String name = given.name();
        FactLayout layout = new FactLayout(
                new FactSettings(
                        given.table().withKey(TableRules.keyOf(mapping, tables.get(0))),
                        given.keepsDeleted(),
                        given.lookups()),
                warehouse.dialect(),
                tables,
                mapping.places());
        Fact old = facts.find(name).orElse(null);
        if (old == null
                ? warehouse.exists(name) || dimensions.find(name).isPresent()
                : !old.name().equals(name)) {
            throw mapping.places()
                    .fault(
                            old == null
                                    ? "the warehouse already has a table, view or dimension named " + name
                                            + ", which is not this fact's. Choose another name, or rename that one."
                                    : "the warehouse has this fact as " + old.name()
                                            + ". Write it so, or choose a name that differs in more than letter case.",
                            "fact");
        }
        return layout;
    }

    /** For a load, which changes no fact's definition. */
    private FactLayout unchanged(Mapping mapping, FactLayout layout) {
        Fact old = facts.find(layout.settings().name()).orElse(null);
        if (old != null && !(old.hasTables(layout.tables()) && layout.givesTheRowsOf(old.settings()))) {
            throw TableRules.changed(mapping);
        }
        return old == null ? layout : FactLayout.of(old, archive);
    }

    /** Fails as {@link #catchUp} would over a mapping, and writes nothing. A fact's dimension that is not built is not asked. */
    public long check(Mapping mapping, List<ArchivedTable> tables, Reporter reporter) {
        if (mapping.fact() == null) {
            return dimensions.check(mapping, tables, reporter);
        }
        FactLayout layout = layoutOf(mapping, tables);
        layout.query().requireConditionsRecorded(mapping.places());
        unchanged(mapping, layout);
        layout.lookups().stream()
                .filter(lookup -> dimensions.find(lookup.dimension()).isPresent())
                .forEach(lookup -> new Link(warehouse.dialect(), lookup, dimensions.members(lookup.dimension()))
                        .requireFit(mapping.places()));
        return 0;
    }

    /**
     * Takes in the rows archived since a dimension's or fact's marks, and returns the number of rows written or removed.
     *
     * @param tables the mapping's source, then the table of each join
     */
    public long catchUp(Mapping mapping, List<ArchivedTable> tables, Reporter reporter) {
        if (mapping.fact() == null) {
            return dimensions.catchUp(mapping, tables, reporter);
        }
        FactLayout mapped = layoutOf(mapping, tables);
        mapped.requireDerivable();
        FactLayout layout = unchanged(mapping, mapped);
        FactWriter writer = writer(layout, reporter);
        Fact old = facts.find(layout.settings().name()).orElse(null);
        if (old == null) {
            layout.query().warningsOfErasures(mapping.places()).forEach(reporter::warn);
        }
        if (old == null || old.asksAgain() || layout.outdates(old, archive) || isDamaged(old, reporter)) {
            return writer.build(writer.nextMarks());
        }
        old.refuseShorterArchive(archive);
        rekeying.catchUp(old.name());
        List<Long> marks = writer.nextMarks();
        return old.lastRow() == 0 && marks.get(0) > 0 ? writer.build(marks) : writer.takeIn(marks);
    }

    private boolean isDamaged(Fact fact, Reporter reporter) {
        Optional<String> damage = facts.damageTo(fact);
        damage.ifPresent(why -> {
            DerivedTable.refuseToLoseColumns(fact.name(), warehouse.alterations(fact.tableDefinition()), why);
            reporter.warn(why + " It is built anew from the archive.");
        });
        return damage.isPresent();
    }

    /**
     * Builds a dimension anew and gives its facts their keys or, in a dry run, only counts those.
     *
     * @param stages hold what the result refers to
     */
    public DimensionRebuild rebuildDimension(Stages stages, Mapping mapping, boolean dryRun, Reporter reporter) {
        Rebuild rebuild = dimensions.rebuild(stages, mapping, dryRun, reporter);
        String name = rebuild.after().dimension().name();
        if (dryRun) {
            return new DimensionRebuild(
                    rebuild,
                    rekeying.dryRun(stages, rebuild.after()),
                    ForeignKeys.stopping(stages, dimensions.find(name).orElse(null), rebuild, facts.all()));
        }
        for (Fact fact : facts.all()) {
            if (fact.asksAgain() && !fact.lookupsInto(name).isEmpty() && warehouse.exists(fact.name())) {
                rederive(fact, reporter);
            }
        }
        return new DimensionRebuild(rebuild, rekeyed(), List.of());
    }

    /** Builds a fact table anew under its mapping as that is now, unless this is a dry run. */
    public FactCounts rebuildFact(Mapping mapping, boolean dryRun, Reporter reporter) {
        FactLayout layout = layoutOf(mapping, TableRules.tablesOf(mapping, archive));
        layout.requireDerivable();
        layout.query().warningsOfErasures(mapping.places()).forEach(reporter::warn);
        String name = layout.settings().name();
        facts.find(name).ifPresent(old -> old.refuseToBreakViews(warehouse, layout.columns()));
        FactWriter writer = writer(layout, reporter);
        List<Long> marks = writer.nextMarks();
        facts.find(name).ifPresent(old -> old.refuseToGoBack(layout.query(), marks));
        if (!dryRun) {
            writer.build(marks);
            return facts.find(name).orElseThrow().counts();
        }
        writer.requireWholeArchives();
        try (Stages stages = new Stages(warehouse)) {
            Alias rows = Alias.of(writer.rowsAt(stages, marks).table(), "r");
            return FactCounts.of(warehouse, layout.lookups(), rows.table(), rows, DSL.noCondition());
        }
    }

    /** Derives a table anew without what has been erased. Its marks stay, so trouble in later rows cannot stop this. */
    public void applyErasures(DerivedTable table) {
        if (table instanceof Dimension dimension) {
            dimensions.applyErasures(dimension);
        } else {
            rederive((Fact) table, Reporter.SILENT);
        }
    }

    private void rederive(Fact fact, Reporter reporter) {
        writer(FactLayout.of(fact, archive), reporter).build(fact.lastRows());
    }

    public TableDefinition tableDefinition(DerivedTable table) {
        return table instanceof Dimension dimension
                ? dimensions.tableDefinition(dimension)
                : ((Fact) table).tableDefinition();
    }

    /**
     * The rows that a table should have at its marks, under the names of its columns. Empty if a table's columns have
     * changed since, or a fact has yet to take its keys, so that its next load writes it anew.
     */
    public Optional<Stage> expectedRows(Stages stages, DerivedTable table) {
        if (!(table instanceof Fact fact)) {
            return dimensions.expectedRows(stages, (Dimension) table).map(stages::of);
        }
        FactLayout layout = FactLayout.of(fact, archive);
        FactWriter writer = writer(layout, Reporter.SILENT);
        return layout.outdates(fact, archive)
                        || !fact.dimensions().stream()
                                .allMatch(name ->
                                        fact.hasKeysOf(dimensions.find(name).orElseThrow()))
                ? Optional.empty()
                : Optional.of(writer.rowsAt(stages, fact.lastRows()));
    }
}
