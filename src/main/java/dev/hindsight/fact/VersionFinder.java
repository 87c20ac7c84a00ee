package dev.hindsight.fact;

import dev.hindsight.archive.Archive;
import dev.hindsight.archive.catalog.Adoption;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.cdc.Lsn;
import dev.hindsight.cdc.SqlType;
import dev.hindsight.config.LookupSettings.At;
import dev.hindsight.dimension.Members;
import dev.hindsight.query.LogOrder;
import dev.hindsight.states.States;
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.Dialect;
import dev.hindsight.warehouse.Sql;
import dev.hindsight.warehouse.Stages;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.OrderField;
import org.jooq.Select;
import org.jooq.Table;
import org.jooq.TableLike;
import org.jooq.WindowSpecification;
import org.jooq.impl.DSL;

/**
 * Answers one lookup for some rows of a fact table. Each version is set beside the next one of its key, so a row finds just one:
 * that which had opened by its moment while the next had not, or else the first.
 *
 * <pre>
 * version  opens at  next opens at     a moment of
 *    5      LSN 20      LSN 60         LSN 10, 20 or 59
 *    9      LSN 60        never        LSN 60 and later
 * </pre>
 *
 * <p>A loose lookup may find several spellings of a key in that way. Then one that has opened comes first, then one that is still
 * live, among those the exact one, and then the one that opened last.
 */
final class VersionFinder {
    static final String KEY = "member_key";
    static final String FOUND = "member_found";

    private static final String FROM = "member_from";
    private static final String ERA = "member_era";
    private static final String LSN = "member_lsn";
    private static final String PHASE = "member_phase";
    private static final List<String> OPENING = List.of(ERA, LSN, PHASE, FROM);
    private static final String NEXT = "next_";
    private static final String FIRST = "member_first";
    private static final String NUMBER = "member_number";
    private static final String UNTIL = "member_until";
    private static final String CLOSED_BY = "member_closed_by";
    private static final String CLOSED_LSN = "member_closed_lsn";

    private final Stages stages;
    private final Dialect dialect;
    private final Lookup lookup;
    private final Members members;
    private final Link link;
    private final Link exact;
    private final ArchivedTable source;
    private final LogOrder order;

    /** @param tables the fact's */
    VersionFinder(Stages stages, List<ArchivedTable> tables, Lookup lookup, Members members) {
        this.stages = stages;
        this.lookup = lookup;
        this.members = members;
        dialect = stages.dialect();
        link = new Link(dialect, lookup, members);
        exact = new Link(dialect, lookup, members, false);
        source = tables.get(0);
        order = new LogOrder(
                Stream.concat(tables.stream(), members.tables().stream()).toList());
    }

    /** The versions of the keys that some rows ask for in any of some lookups, which read like this one. */
    private Table<?> candidates(List<VersionFinder> sharers, TableLike<?> rows) {
        List<Link> links = sharers.stream().map(sharer -> sharer.link).toList();
        return stages.of(withNext(versions(link.askedFor(links, Alias.of(rows, "f")))))
                .table();
    }

    /** Whether a row may find several versions. */
    private boolean ranks() {
        return !link.findsOneKey() || order.hasRestarts();
    }

    /** The {@link Fact#ROW} of each of the rows that finds a version, with its {@link #KEY} and {@link #FOUND}. */
    private Table<?> answers(TableLike<?> rows, Table<?> candidates) {
        Alias f = Alias.of(rows, "f");
        Alias v = Alias.of(candidates, "v");
        Condition opened = hadOpened(f, v, "");
        Condition covers = opened.and(
                        v.get(NEXT + FROM).isNull().or(hadOpened(f, v, NEXT).not()))
                .or(v.has(FIRST).and(opened.not()));
        Map<String, Field<?>> fields = Sql.fields(v, List.of(KEY, FOUND));
        fields.put(Fact.ROW, f.get(Fact.ROW));
        List<String> names = List.copyOf(fields.keySet());
        if (ranks()) {
            fields.put(
                    "place",
                    DSL.rowNumber().over(DSL.partitionBy(f.get(Fact.ROW)).orderBy(bestFirst(f, v, opened))));
        }
        Select<?> found = Sql.select(fields)
                .from(f.table())
                .join(v.table())
                .on(Sql.pairwise(link.ofFact(f), v.all(link.names()), Sql::equal))
                .where(hasMoment(f), dialect.likely(covers));
        Alias r = Alias.of(found, "r");
        return stages.of(
                        ranks()
                                ? DSL.select(r.all(names)).from(r.table()).where(dialect.likely(r.has("place")))
                                : found)
                .table();
    }

    private Select<?> versions(Select<?> keys) {
        Alias k = Alias.of(stages.of(keys).table(), "k");
        Alias d = Alias.of(members.rows(), "d");
        Function<String, Field<Object>> own = usual -> d.get(members.dimension().housekeeping(usual));
        Field<Long> key = own.apply("surrogate_key").coerce(Long.class);
        Field<String> openedBy = own.apply("opened_by").coerce(String.class);
        Field<Object> lsn = own.apply("opened_lsn");
        Table<?> from =
                k.table().join(d.table()).on(Sql.pairwise(link.ofMember(d), k.all(link.names()), dialect::finds));
        Field<Long> era = Sql.ZERO;
        if (order.hasRestarts()) {
            Alias e = Alias.of(members.eras(KEY), "e");
            from = from.leftJoin(e.table()).on(e.number(KEY).eq(key));
            era = DSL.when(lsn.isNull(), Sql.ZERO)
                    .otherwise(order.eraOf(
                            dialect, members.tables().get(0), e.number(LogOrder.ERA), own.apply("valid_from")));
        }
        Adoption adoption = members.adoption();
        Map<String, Field<?>> fields = Sql.fields(k, link.names());
        Sql.putAll(fields, spellingNames(), exact.ofMember(d));
        fields.put(KEY, key);
        fields.put(
                FOUND,
                DSL.when(openedBy.eq(DSL.inline(Members.INFERRED)), Lookup.INFERRED)
                        .otherwise(Lookup.VERSION));
        fields.put(NUMBER, own.apply("version_number"));
        fields.put(FROM, own.apply("valid_from"));
        fields.put(ERA, era);
        fields.put(LSN, DSL.coalesce(lsn, lsn(Lsn.ZERO)));
        fields.put(
                PHASE,
                DSL.when(lsn.isNull(), LogOrder.INITIAL)
                        .when(openedBy.ne(DSL.inline("repair")), LogOrder.COMMIT)
                        .when(
                                adoption == null ? Sql.ONE.eq(Sql.ZERO) : lsn.eq(lsn(adoption.cutover())),
                                LogOrder.COMMIT)
                        .otherwise(LogOrder.phaseOfRepair(dialect, members.tables(), lsn)));
        if (ranks()) {
            fields.put(UNTIL, own.apply("valid_to"));
            fields.put(CLOSED_BY, own.apply("closed_by"));
            fields.put(CLOSED_LSN, own.apply("closed_lsn"));
        }
        return Sql.select(fields).from(from).where(key.gt(Sql.ZERO));
    }

    private List<String> spellingNames() {
        return exact.names().stream().map(name -> "exact_" + name).toList();
    }

    private Select<?> withNext(Select<?> versions) {
        Alias v = Alias.of(versions, "v");
        List<Field<?>> key = v.all(link.theirsIsLoose() && link.loose() ? link.names() : spellingNames());
        Supplier<WindowSpecification> inOrder = () -> DSL.partitionBy(key).orderBy(v.get(NUMBER), v.get(KEY));
        Map<String, Field<?>> fields = Sql.fields(v, States.namesOf(versions));
        OPENING.forEach(name -> fields.put(NEXT + name, DSL.lead(v.get(name)).over(inOrder.get())));
        fields.put(FIRST, Sql.flag(DSL.lag(v.get(KEY)).over(inOrder.get()).isNull()));
        return Sql.select(fields).from(v.table());
    }

    private Condition hasMoment(Alias fact) {
        return switch (lookup.settings().at()) {
            case CURRENT -> DSL.noCondition();
            case TIME -> fact.get(lookup.time()).isNotNull();
            case COMMIT ->
                fact.get(lookup.time()).isNotNull().or(fact.get(lookup.lsn()).isNotNull());
        };
    }

    /** @param prefix of the columns of the version, or of the next one */
    private Condition hadOpened(Alias fact, Alias version, String prefix) {
        Field<Object> from = version.get(prefix + FROM);
        if (!lookup.isAt(At.COMMIT)) {
            return lookup.isAt(At.CURRENT) ? Sql.ONE.eq(Sql.ONE) : byColumn(fact, from);
        }
        Condition byLog =
                reached(fact, version.number(prefix + ERA), version.get(prefix + LSN), version.number(prefix + PHASE));
        Adoption adoption = members.adoption();
        if (adoption != null) {
            // Adopted versions have no place in the log, only before the cutover.
            Field<Long> era = order.eraOf(
                    dialect,
                    members.tables().get(0),
                    DSL.inline(adoption.restores()),
                    dialect.literal(
                            LocalDateTime.ofInstant(adoption.cutoverTime(), ZoneOffset.UTC), SqlType.TIMESTAMP));
            Field<Object> time = fact.get(lookup.time());
            byLog = byLog.and(reached(fact, era, lsn(adoption.cutover()), LogOrder.COMMIT)
                    .or(time.isNull())
                    .or(from.le(time)));
        }
        Field<Object> lsn = fact.get(lookup.lsn());
        return lookup.settings().time() == null
                ? byLog
                : lsn.isNull().and(byColumn(fact, from)).or(lsn.isNotNull().and(byLog));
    }

    private Condition byColumn(Alias fact, Field<Object> boundary) {
        return lookup.wholeDay() ? boundary.lt(fact.get(lookup.time())) : boundary.le(fact.get(lookup.time()));
    }

    /** Whether a fact's commit lies at a point or after it. The archive's start follows a repair before its first commit. */
    private Condition reached(Alias fact, Field<Long> era, Field<Object> lsn, Field<Long> phase) {
        Field<Object> own = fact.get(lookup.lsn());
        Condition inEra = own.gt(lsn)
                .or(own.eq(lsn)
                        .and(phase.le(LogOrder.REPAIR_BEFORE)
                                .or(fact.number(lookup.phase()).ge(phase))));
        return order.hasRestarts() ? eraOf(fact).gt(era).or(eraOf(fact).eq(era).and(inEra)) : inEra;
    }

    private Field<Long> eraOf(Alias fact) {
        return order.eraOf(dialect, source, fact.number(lookup.era()), fact.get(lookup.time()));
    }

    private Condition hadClosed(Alias fact, Alias version) {
        Condition closed = version.get(CLOSED_BY).isNotNull();
        if (lookup.isAt(At.CURRENT)) {
            return closed;
        }
        Condition byTime = byColumn(fact, version.get(UNTIL));
        if (lookup.isAt(At.TIME)) {
            return closed.and(byTime);
        }
        Field<Object> lsn = version.get(CLOSED_LSN);
        // Only the time tells in which era a version closed.
        Condition comparable = lsn.isNotNull()
                .and(fact.get(lookup.lsn()).isNotNull())
                .and(eraOf(fact).eq(version.number(ERA)));
        Field<Long> phase = DSL.when(version.text(CLOSED_BY).eq(DSL.inline("repair")), LogOrder.REPAIR_BEFORE)
                .otherwise(LogOrder.COMMIT);
        return closed.and(comparable
                .and(reached(fact, version.number(ERA), lsn, phase))
                .or(comparable.not().and(byTime)));
    }

    private List<OrderField<?>> bestFirst(Alias fact, Alias version, Condition opened) {
        Condition spelledAlike = Sql.pairwise(exact.ofFact(fact), version.all(spellingNames()), Sql::equal);
        Condition live = opened.and(Sql.flag(hadClosed(fact, version)).eq(Sql.ZERO));
        List<OrderField<?>> best = new ArrayList<>();
        best.add(DSL.when(live.and(spelledAlike), Sql.ZERO)
                .when(live, Sql.ONE)
                .when(opened, DSL.inline(2L))
                .otherwise(DSL.inline(3L)));
        OPENING.forEach(name -> best.add(DSL.when(opened, version.get(name)).desc()));
        best.addAll(version.all(OPENING));
        best.add(Sql.flag(spelledAlike).desc());
        best.add(version.get(KEY));
        return best;
    }

    private Field<Object> lsn(Lsn lsn) {
        return dialect.literal(lsn.bytes(), SqlType.LSN);
    }

    /**
     * Some rows of a fact table with the answers to some of its lookups.
     *
     * @param members gives a lookup's dimension, which has an unknown member
     */
    static Select<org.jooq.Record> answered(
            Stages stages,
            Archive archive,
            Fact fact,
            List<Lookup> lookups,
            Function<Lookup, Members> members,
            TableLike<?> rows) {
        Alias f = Alias.of(rows, "fact");
        Map<String, Field<?>> fields = Sql.fields(f, Sql.names(fact.columns()));
        Table<?> from = f.table();
        List<VersionFinder> finders = lookups.stream()
                .map(lookup -> new VersionFinder(stages, fact.tables(archive), lookup, members.apply(lookup)))
                .toList();
        Map<List<VersionFinder>, Table<?>> candidates = new HashMap<>();
        for (VersionFinder finder : finders) {
            Lookup lookup = finder.lookup;
            List<VersionFinder> alike = finders.stream()
                    .filter(other -> other.link.readsLike(finder.link))
                    .toList();
            Table<?> versions = candidates.computeIfAbsent(alike, sharers -> finder.candidates(sharers, rows));
            Alias a = Alias.of(finder.answers(rows, versions), "answer" + lookup.index());
            from = from.leftJoin(a.table()).on(a.get(Fact.ROW).eq(f.get(Fact.ROW)));
            fields.put(
                    lookup.column(),
                    DSL.coalesce(
                            a.get(KEY),
                            stages.dialect().literal(finder.members.unknownKey().orElseThrow(), SqlType.BIGINT)));
            fields.put(lookup.found(), DSL.coalesce(a.number(FOUND), Lookup.UNKNOWN));
        }
        return Sql.select(fields).from(from);
    }
}
