package dev.hindsight.fact;

import static java.util.Objects.requireNonNull;

import dev.hindsight.archive.Archive;
import dev.hindsight.cdc.Lsn;
import dev.hindsight.cdc.SqlType;
import dev.hindsight.config.Places;
import dev.hindsight.dimension.Dimension;
import dev.hindsight.dimension.Dimensions;
import dev.hindsight.dimension.Members;
import dev.hindsight.dimension.Referrers;
import dev.hindsight.query.LogOrder;
import dev.hindsight.report.ExitStatus;
import dev.hindsight.report.Failure;
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.Dialect;
import dev.hindsight.warehouse.Sql;
import dev.hindsight.warehouse.Stage;
import dev.hindsight.warehouse.Stages;
import dev.hindsight.warehouse.Warehouse;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.Select;
import org.jooq.Table;
import org.jooq.TableLike;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/**
 * Gives facts their new keys as a dimension changes. It reads the fact table and the dimension, and no archive.
 *
 * <p>A batch only adds versions, so the facts follow in a commit of their own. A replacement may take versions away, so it is one
 * transaction of three steps, after each of which a foreign key from the facts holds:
 *
 * <pre>
 * 1  facts let go of the keys that go      fact: key 12, then unknown
 * 2  the dimension is replaced             version 12 merges into 7
 * 3  facts take their keys anew            fact: key 7
 * </pre>
 */
final class Rekeying implements Referrers {
    private static final String SINCE_LSN = "_since_lsn";
    private static final String SINCE_TIME = "_since_time";

    private final Archive archive;
    private final Warehouse warehouse;
    private final Dialect dialect;
    private final StoredFacts facts;
    private final Supplier<Dimensions> dimensions;
    private final Map<String, Long> rekeyed = new TreeMap<>();

    Rekeying(Archive archive, StoredFacts facts, Supplier<Dimensions> dimensions) {
        this.archive = archive;
        this.facts = facts;
        this.dimensions = dimensions;
        warehouse = archive.warehouse();
        dialect = warehouse.dialect();
    }

    /** By fact table, how often a stored row has been given another key so far. */
    Map<String, Long> rekeyed() {
        return rekeyed;
    }

    /** A table that is gone or lacks a column is built anew by its own load. */
    private List<Fact> referringTo(String dimension) {
        return facts.all().stream()
                .filter(fact -> !fact.lookupsInto(dimension).isEmpty())
                .filter(fact -> fact.damage(warehouse, fact.columns()).isEmpty())
                .toList();
    }

    @Override
    public boolean referTo(String dimension) {
        return !referringTo(dimension).isEmpty();
    }

    @Override
    public void aroundBatch(Dimension old, @Nullable Stage rows, Runnable commit) {
        List<Fact> referring = referringTo(old.name());
        try (Stages stages = new Stages(warehouse)) {
            Stage touched = rows == null || referring.isEmpty() ? null : stages.of(touchedKeys(old, rows));
            commit.run();
            for (Fact fact : referring) {
                // One that had fallen behind takes all its keys anew in its own load.
                if (fact.hasKeysOf(old)) {
                    follow(stages, fact, dimensions.get().members(old.name()), touched);
                }
            }
        }
    }

    private void follow(Stages stages, Fact fact, Members members, @Nullable Stage touched) {
        try {
            Stage rows = touched == null || touched.size() == 0 ? null : rowsAskingFor(stages, fact, members, touched);
            store(stages, fact, members, rows == null || rows.size() == 0 ? null : rows.table());
        } catch (Failure failure) {
            // The fact's own load meets it again and reports it, so it is not the dimension's.
            if (failure.status() == ExitStatus.FAILED) {
                throw failure;
            }
        }
    }

    /** The business keys whose answers a batch can change, each with the earliest moment at which it can. */
    private Select<?> touchedKeys(Dimension dimension, Stage rows) {
        Alias c = Alias.of(rows.table(), "c");
        Alias s = Alias.of(dialect.table(dimension.name()), "s");
        UnaryOperator<String> own = dimension::housekeeping;
        Function<String, Condition> stays = usual -> dialect.same(c.get(own.apply(usual)), s.get(own.apply(usual)));
        Condition opensAsBefore = dimension.keyColumns().stream()
                .map(key -> Sql.same(dialect, key, c, s))
                .reduce(stays.apply("valid_from"), Condition::and)
                .and(stays.apply("version_number"))
                .and(stays.apply("opened_by"));
        Condition closes = opensAsBefore.and(s.get(own.apply("closed_by")).isNull());
        // A first version is also the answer for all earlier moments.
        Condition follows = s.get(own.apply("surrogate_key"))
                .isNull()
                .and(c.number(own.apply("version_number")).gt(Sql.ONE));
        Map<String, Field<?>> fields = Sql.fields(c, Sql.names(dimension.keyColumns()));
        fields.put(
                SINCE_LSN,
                DSL.coalesce(
                        DSL.when(closes, c.get(own.apply("closed_lsn"))).when(follows, c.get(own.apply("opened_lsn"))),
                        dialect.literal(Lsn.ZERO.bytes(), SqlType.LSN)));
        fields.put(
                SINCE_TIME,
                DSL.when(closes, c.get(own.apply("valid_to")))
                        .when(follows, c.get(own.apply("valid_from")))
                        .otherwise(dialect.literal(LocalTimes.EARLIEST.minusDays(2), SqlType.TIMESTAMP)));
        return Sql.select(fields)
                .from(c.table())
                .leftJoin(s.table())
                .on(s.get(own.apply("surrogate_key")).eq(c.get(own.apply("surrogate_key"))))
                .where(dialect.likely(opensAsBefore.and(stays.apply("valid_to")).not()));
    }

    private Stage rowsAskingFor(Stages stages, Fact fact, Members members, Stage touched) {
        Alias t = Alias.of(touched.table(), "t");
        Alias f = Alias.of(dialect.table(fact.name()), "f");
        boolean lsnsRepeat = new LogOrder(Stream.concat(fact.tables(archive).stream(), members.tables().stream())
                        .toList())
                .hasRestarts();
        Select<org.jooq.Record1<Object>> numbers = null;
        for (Lookup lookup : fact.lookupsInto(members.dimension().name())) {
            new Link(dialect, lookup, members).expectSearchesOfMembers(warehouse);
            // A row of the dimension may have had another spelling, which an exact lookup found.
            Link link = new Link(dialect, lookup, members, true);
            link.expectSearchesOf(fact, warehouse);
            Condition byTime = f.get(lookup.time()).ge(t.get(SINCE_TIME));
            Condition since =
                    switch (lookup.settings().at()) {
                        case CURRENT -> DSL.noCondition();
                        case TIME -> byTime;
                        case COMMIT ->
                            lsnsRepeat
                                    ? DSL.noCondition()
                                    : f.get(lookup.lsn())
                                            .ge(t.get(SINCE_LSN))
                                            .or(f.get(lookup.lsn()).isNull().and(byTime));
                    };
            Select<org.jooq.Record1<Object>> asking = DSL.selectDistinct(f.get(Fact.ROW))
                    .from(t.table())
                    .join(f.table())
                    .on(Sql.pairwise(link.ofFact(f), link.ofMember(t), dialect::finds))
                    // To an exact lookup, a later version may be the first of its spelling.
                    .where(link.theirsIsLoose() && !lookup.loose() ? DSL.noCondition() : since);
            numbers = numbers == null ? asking : numbers.union(asking);
        }
        Stage found = stages.of(requireNonNull(numbers));
        Alias n = Alias.of(found.table(), "n");
        return found.size() == 0
                ? found
                : stages.of(DSL.select(f.all(Sql.names(fact.columns()))).from(StoredFacts.paired(dialect, n, f)));
    }

    @Override
    public void aroundReplacement(Members next, boolean losesKeys, Runnable commit) {
        String name = next.dimension().name();
        try (Stages stages = new Stages(warehouse)) {
            List<Runnable> letGo = new ArrayList<>();
            List<Runnable> takeAnew = new ArrayList<>();
            Map<String, Long> moved = new TreeMap<>();
            for (Fact fact : referringTo(name)) {
                Stage changes = changes(stages, fact, next, dialect.table(fact.name()));
                moved.put(fact.name(), withOtherKeys(fact, name, changes));
                Stage interim = stages.of(interim(fact, next, changes));
                letGo.add(() -> facts.change(fact.keyedBy(name, "", losesKeys), interim));
                takeAnew.add(() -> facts.change(
                        facts.find(fact.name())
                                .orElseThrow()
                                .keyedBy(name, next.dimension().stamp(), false),
                        changes));
            }
            warehouse.atomically(() -> {
                letGo.forEach(Runnable::run);
                commit.run();
                takeAnew.forEach(Runnable::run);
            });
            moved.forEach((fact, rows) -> rekeyed.merge(fact, rows, Long::sum));
        } catch (RuntimeException | Error e) {
            facts.forget();
            dimensions.get().forget();
            throw e;
        }
    }

    /** The stored rows that are about to change, without the keys that the dimension is about to lose. */
    private Select<?> interim(Fact fact, Members next, Stage changes) {
        String name = next.dimension().name();
        Alias c = Alias.of(changes.table(), "c");
        Alias f = Alias.of(dialect.table(fact.name()), "f");
        Long unknown = next.unknownKey()
                .filter(key -> dimensions.get().find(name).isPresent()
                        && dimensions.get().members(name).unknownKey().equals(Optional.of(key)))
                .orElse(null);
        Map<String, Field<?>> fields = StoredFacts.changeOf(fact, f, false);
        Table<?> from = StoredFacts.paired(dialect, c, f);
        List<Condition> losses = new ArrayList<>();
        for (Lookup lookup : fact.lookupsInto(name)) {
            Alias d = Alias.of(next.rows(), "next" + lookup.index());
            Field<Object> kept = d.get(next.dimension().housekeeping("surrogate_key"));
            from = from.leftJoin(d.table()).on(kept.eq(f.get(lookup.column())));
            fields.put(lookup.column(), DSL.coalesce(kept, dialect.literal(unknown, SqlType.BIGINT)));
            losses.add(kept.isNull());
        }
        return Sql.select(fields).from(from).where(DSL.or(losses));
    }

    /** By fact table, how many rows would get another key from a dimension's next rows. */
    Map<String, Long> dryRun(Stages stages, Members next) {
        String name = next.dimension().name();
        Map<String, Long> counts = new TreeMap<>();
        referringTo(name)
                .forEach(fact -> counts.put(
                        fact.name(),
                        withOtherKeys(fact, name, changes(stages, fact, next, dialect.table(fact.name())))));
        return counts;
    }

    /** Answers every row's lookups anew from each dimension that has changed without it, as before a kill. */
    void catchUp(String name) {
        for (String dimension : facts.find(name).orElseThrow().dimensions()) {
            Fact fact = facts.find(name).orElseThrow();
            Members members = dimensions.get().members(dimension);
            if (!fact.hasKeysOf(members.dimension())) {
                try (Stages stages = new Stages(warehouse)) {
                    store(stages, fact, members, dialect.table(name));
                }
            }
        }
    }

    private void store(Stages stages, Fact fact, Members members, @Nullable TableLike<?> rows) {
        Dimension dimension = members.dimension();
        Stage changes = rows == null ? null : changes(stages, fact, members, rows);
        long moved = changes == null ? 0 : withOtherKeys(fact, dimension.name(), changes);
        facts.change(fact.keyedBy(dimension.name(), dimension.stamp(), false), changes);
        rekeyed.merge(fact.name(), moved, Long::sum);
    }

    /** Those of some stored rows that a dimension now answers otherwise. */
    private Stage changes(Stages stages, Fact fact, Members members, TableLike<?> rows) {
        String name = members.dimension().name();
        List<Lookup> lookups = fact.lookupsInto(name);
        if (members.unknownKey().isEmpty()) {
            throw Failure.badInput(name + " would have no unknown member, and the lookups of " + fact.name()
                    + " need one. Keep unknown_member in its mapping, or first take those lookups out and run rebuild "
                    + fact.name() + ".");
        }
        lookups.forEach(lookup -> new Link(dialect, lookup, members).requireFit(Places.within(fact.name())));
        Alias n = Alias.of(VersionFinder.answered(stages, archive, fact, lookups, any -> members, rows), "n");
        Alias s = Alias.of(rows, "s");
        return stages.of(Sql.select(StoredFacts.changeOf(fact, n, false))
                .from(StoredFacts.paired(dialect, n, s))
                .where(differs(lookups, Lookup::column, n, s).or(differs(lookups, Lookup::found, n, s))));
    }

    private long withOtherKeys(Fact fact, String dimension, Stage changes) {
        Alias c = Alias.of(changes.table(), "c");
        Alias f = Alias.of(dialect.table(fact.name()), "f");
        return changes.size() == 0
                ? 0
                : Sql.numbers(
                        warehouse,
                        DSL.select(DSL.count().as("found"))
                                .from(StoredFacts.paired(dialect, c, f))
                                .where(differs(fact.lookupsInto(dimension), Lookup::column, c, f)))[0];
    }

    private Condition differs(List<Lookup> lookups, Function<Lookup, String> column, Alias one, Alias other) {
        return DSL.or(lookups.stream()
                .map(column)
                .map(name -> dialect.same(one.get(name), other.get(name)).not())
                .toList());
    }
}
