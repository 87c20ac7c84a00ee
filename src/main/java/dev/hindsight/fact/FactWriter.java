package dev.hindsight.fact;

import dev.hindsight.archive.Archive;
import dev.hindsight.archive.ArchiveDamage;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.config.LookupSettings.At;
import dev.hindsight.dimension.DerivedTable;
import dev.hindsight.dimension.Dimension;
import dev.hindsight.dimension.Dimensions;
import dev.hindsight.dimension.Members;
import dev.hindsight.fact.FactLayout.Question;
import dev.hindsight.output.Text;
import dev.hindsight.query.LogOrder;
import dev.hindsight.query.Reach;
import dev.hindsight.report.Failure;
import dev.hindsight.report.Reporter;
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.Dialect;
import dev.hindsight.warehouse.Sql;
import dev.hindsight.warehouse.Stage;
import dev.hindsight.warehouse.Stages;
import dev.hindsight.warehouse.Warehouse;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import org.jooq.Condition;
import org.jooq.impl.DSL;

/** Brings one fact table up to the archives, as far as its dimensions have come. Its marks move in one commit with its rows. */
final class FactWriter {
    private final Archive archive;
    private final Warehouse warehouse;
    private final Dialect dialect;
    private final Dimensions dimensions;
    private final StoredFacts facts;
    private final FactLayout layout;
    private final Reporter reporter;
    private final String name;

    /** Fails if a dimension is not built, or cannot answer its lookup. */
    FactWriter(Archive archive, Dimensions dimensions, StoredFacts facts, FactLayout layout, Reporter reporter) {
        this.archive = archive;
        this.dimensions = dimensions;
        this.facts = facts;
        this.layout = layout;
        this.reporter = reporter;
        warehouse = archive.warehouse();
        dialect = warehouse.dialect();
        name = layout.settings().name();
        for (Lookup lookup : layout.lookups()) {
            dimensions
                    .find(lookup.dimension())
                    .orElseThrow(() -> Failure.badInput(
                            name + " looks up " + lookup.dimension() + ", which is not built yet. Run load first."))
                    .requireReadable(warehouse);
            link(lookup).requireFit(layout.places());
        }
    }

    private Members members(Lookup lookup) {
        return dimensions.members(lookup.dimension());
    }

    private Link link(Lookup lookup) {
        return new Link(dialect, lookup, members(lookup));
    }

    /** For each table, the last row that the fact may take in now. */
    List<Long> nextMarks() {
        Map<Integer, Long> reached = new HashMap<>();
        facts.find(name).ifPresent(old -> old.marks()
                .forEach(mark -> reached.merge(mark.tableId(), mark.lastRow(), Math::min)));
        boolean sameTables = layout.tables().stream().allMatch(table -> reached.containsKey(table.id()));
        List<ArchivedTable> tables = new ArrayList<>(layout.tables());
        List<Long> leaders = new ArrayList<>();
        layout.lookups().stream().map(Lookup::dimension).distinct().forEach(each -> {
            Dimension dimension = dimensions.find(each).orElseThrow();
            tables.addAll(dimension.inputs(archive));
            leaders.addAll(dimension.lastRows());
        });
        List<Long> floor = layout.tables().stream()
                .map(table -> sameTables
                        ? Math.min(
                                reached.getOrDefault(table.id(), 0L),
                                table.position().lastRow())
                        : 0L)
                .toList();
        return new LogOrder(tables).reach(warehouse, floor, leaders);
    }

    /** Takes in the rows archived since its marks, and returns the number of rows written or removed. */
    long takeIn(List<Long> marks) {
        Fact old = facts.find(name).orElseThrow();
        if (marks.equals(old.lastRows())) {
            return 0;
        }
        // A batch reads old rows too, so one that is lost would change facts that are sound.
        ArchiveDamage.requireNone(warehouse, layout.tables());
        try (Stages stages = new Stages(warehouse)) {
            Reach reach = new Reach(stages, layout.query(), marks);
            reach.expectSearches();
            Stage changes = reach.touchedAfter(old.lastRows())
                    .map(touched -> changes(stages, new FactDerivation(stages, layout, touched.rows()), marks))
                    .orElse(null);
            // Inferring may have given its stored rows new keys.
            Fact latest = facts.find(name).orElseThrow();
            facts.change(latest.with(DerivedTable.Mark.of(layout.tables(), marks), latest.counts()), changes);
            return changes == null ? 0 : changes.size();
        }
    }

    private Stage changes(Stages stages, FactDerivation derivation, List<Long> marks) {
        layout.lookups().forEach(lookup -> link(lookup).expectSearchesOfMembers(warehouse));
        infer(stages, derivation);
        Fact fact = layout.at(marks);
        Alias n = Alias.of(answered(stages, fact, derivation).table(), "n");
        Alias k = Alias.of(derivation.numbers(), "k");
        Alias f = Alias.of(dialect.table(name), "f");
        Alias s = Alias.of(
                stages.of(DSL.select(f.all(Sql.names(fact.columns()))).from(StoredFacts.paired(dialect, k, f)))
                        .table(),
                "s");
        BiFunction<Alias, Alias, Condition> lacks = (rows, row) -> DSL.notExists(
                DSL.selectOne().from(rows.table()).where(rows.get(Fact.ROW).eq(row.get(Fact.ROW))));
        warnOfUndatedRows(n, lacks.apply(s, n));
        return stages.of(Sql.select(StoredFacts.changeOf(fact, n, false))
                .from(n.table())
                .where(Sql.hasEqualIn(dialect, fact.tableDefinition(), s, n, DSL.noCondition())
                        .not())
                .unionAll(Sql.select(StoredFacts.changeOf(fact, s, true))
                        .from(s.table())
                        .where(lacks.apply(n, s))));
    }

    /** Derives the whole table anew, and returns the number of its rows. */
    long build(List<Long> marks) {
        requireWholeArchives();
        try (Stages stages = new Stages(warehouse)) {
            FactDerivation derivation = all(stages, marks);
            infer(stages, derivation);
            Fact next = layout.at(marks);
            Stage rows = answered(stages, next, derivation);
            warnOfUndatedRows(Alias.of(rows.table(), "n"), DSL.noCondition());
            for (String dimension : next.dimensions()) {
                next = next.keyedBy(
                        dimension, dimensions.find(dimension).orElseThrow().stamp(), false);
            }
            facts.replace(next, rows);
            return rows.size();
        }
    }

    /** From an archive that lacks rows, sound facts would go and false ones come. */
    void requireWholeArchives() {
        facts.find(name).ifPresent(old -> old.refuseShorterArchive(archive));
        for (ArchivedTable table : layout.tables()) {
            ArchiveDamage.requireColumns(warehouse, table);
            ArchiveDamage.requireWhole(warehouse, table);
        }
    }

    /** The rows that the table should have at some marks, by the dimensions as they are. It writes nothing. */
    Stage rowsAt(Stages stages, List<Long> marks) {
        return answered(stages, layout.at(marks), all(stages, marks));
    }

    private FactDerivation all(Stages stages, List<Long> marks) {
        return new FactDerivation(stages, layout, new Reach(stages, layout.query(), marks).all());
    }

    private Stage answered(Stages stages, Fact fact, FactDerivation derivation) {
        return stages.of(
                VersionFinder.answered(stages, archive, fact, fact.lookups(), this::members, derivation.rows()));
    }

    private void infer(Stages stages, FactDerivation derivation) {
        for (Question question : layout.questions()) {
            Lookup lookup = question.lookup();
            if (lookup.settings().infers()) {
                dimensions.requireKeyMap(lookup.dimension());
                // A dimension with a loose key has no room for a second spelling.
                Link link = new Link(
                        dialect,
                        lookup,
                        members(lookup),
                        lookup.loose() || link(lookup).theirsIsLoose());
                dimensions.infer(
                        stages,
                        lookup.dimension(),
                        () -> stages.of(MissingKeys.among(stages, link, derivation.asked(question))),
                        link.loose());
            }
        }
    }

    private void warnOfUndatedRows(Alias rows, Condition isNew) {
        List<Lookup> undated = layout.lookups().stream()
                .filter(lookup -> lookup.isAt(At.COMMIT) && lookup.settings().time() == null)
                .toList();
        if (undated.isEmpty()) {
            return;
        }
        Condition older = DSL.or(undated.stream()
                .map(lookup -> rows.number(lookup.phase()).eq(LogOrder.INITIAL))
                .toList());
        long count = Sql.numbers(
                warehouse,
                DSL.select(DSL.count().as("found")).from(rows.table()).where(older, isNew))[0];
        if (count > 0) {
            reporter.warn(name + " has " + Text.count(count, "row") + " older than the archive, so "
                    + undated.stream().map(Lookup::column).collect(Collectors.joining(" and "))
                    + " can only be looked up at the archive's start. To date such rows, add initial_at: COLUMN"
                    + " and run rebuild " + name + ".");
        }
    }
}
