package dev.hindsight.dimension;

import static dev.hindsight.archive.KeyMap.ENTRY;
import static dev.hindsight.archive.KeyMap.OCCURRENCE;
import static dev.hindsight.archive.KeyMap.READING;
import static dev.hindsight.archive.KeyMap.SOURCE_ROW;
import static dev.hindsight.archive.KeyMap.SURROGATE_KEY;
import static java.util.Objects.requireNonNull;

import dev.hindsight.archive.KeyMap;
import dev.hindsight.cdc.SqlType;
import dev.hindsight.cdc.TypeChanges;
import dev.hindsight.cdc.ValueText;
import dev.hindsight.encoding.RowSpool;
import dev.hindsight.states.States;
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.Column;
import dev.hindsight.warehouse.Dialect;
import dev.hindsight.warehouse.Sql;
import dev.hindsight.warehouse.Stage;
import dev.hindsight.warehouse.Stages;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.Select;
import org.jooq.Table;
import org.jooq.TableLike;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/**
 * The business keys that lookups asked for while they had no version. Each has a number in the {@link KeyMap}, and a row in the
 * dimension until a version takes that number over.
 */
final class InferredMembers {
    /** Beside the key's columns, under the dimension's names, which never start so. */
    static final String NUMBER = "_number";

    static final String TAKER = "_taker";
    private static final String LOOSE = "_loose";

    private final Stages stages;
    private final Dialect dialect;
    private final DimensionLayout layout;
    private final Select<?> entries;
    private final Table<?> members;

    /** @param lastEntry the key map's later entries do not count */
    InferredMembers(Stages stages, DimensionLayout layout, KeyMap map, long lastEntry) {
        this.stages = stages;
        this.layout = layout;
        dialect = stages.dialect();
        Select<?> all = layout.entriesIn(map);
        Alias m = Alias.of(all, "entry");
        entries = DSL.select(m.all(States.namesOf(all)))
                .from(m.table())
                .where(m.number(ENTRY).le(DSL.inline(lastEntry)));
        members = read();
    }

    static Condition isEntry(Alias entry) {
        return KeyMap.Kind.INFERRED.isOf(entry).or(KeyMap.Kind.INFERRED_LOOSELY.isOf(entry));
    }

    /** The values are text, which the key's type of today reads. */
    private Table<?> read() {
        List<Attribute> key = layout.keyAttributes();
        List<Column> columns =
                new ArrayList<>(List.of(new Column(NUMBER, SqlType.BIGINT), new Column(LOOSE, SqlType.BIGINT)));
        key.forEach(attribute -> columns.add(new Column(attribute.name(), attribute.type())));
        Alias m = Alias.of(entries, "m");
        Select<?> query = DSL.select(
                        m.get(SURROGATE_KEY),
                        Sql.flag(KeyMap.Kind.INFERRED_LOOSELY.isOf(m)).as(LOOSE),
                        m.get(OCCURRENCE),
                        m.get(READING))
                .from(m.table())
                .where(dialect.sameInJoin(m.get(SOURCE_ROW), dialect.literal(0L, SqlType.BIGINT)), isEntry(m))
                .orderBy(m.get(ENTRY));
        List<Integer> places = placesInEntries(layout);
        @Nullable Object[] member = new Object[columns.size()];
        try (RowSpool found = new RowSpool(columns.stream().map(Column::type).toList())) {
            Sql.forEach(
                    stages.warehouse(),
                    query,
                    List.of(SqlType.BIGINT, SqlType.BIGINT, SqlType.BIGINT, SqlType.TEXT),
                    entry -> {
                        int occurrence = Math.toIntExact((Long) requireNonNull(entry[2]));
                        int place = places.get(occurrence - 1);
                        System.arraycopy(entry, 0, member, 0, 2);
                        member[2 + place] = TypeChanges.parsed(
                                        (String) requireNonNull(entry[3]),
                                        key.get(place).type())
                                .orElse(null);
                        if (occurrence == key.size() && Arrays.stream(member).allMatch(Objects::nonNull)) {
                            found.add(member);
                        }
                    });
            return stages.of(columns, found::forEach).table();
        }
    }

    /** A member's entries are in the order of its key's source names, since a mapping may list them in any. */
    private static List<Integer> placesInEntries(DimensionLayout layout) {
        List<String> names = layout.key().sourceNames();
        return IntStream.range(0, names.size())
                .boxed()
                .sorted(Comparator.comparing(names::get, String.CASE_INSENSITIVE_ORDER))
                .toList();
    }

    /**
     * Appends the entries of new members, and returns their number.
     *
     * @param rows the members' rows of the dimension
     */
    static long record(Stages stages, DimensionLayout layout, KeyMap map, Stage rows, boolean loose) {
        List<Attribute> key = layout.keyAttributes();
        List<Column> columns = List.of(
                new Column(ENTRY, SqlType.BIGINT),
                new Column(SURROGATE_KEY, SqlType.BIGINT),
                new Column(SOURCE_ROW, SqlType.BIGINT),
                new Column(OCCURRENCE, SqlType.INT),
                new Column(READING, SqlType.TEXT));
        Alias r = Alias.of(rows.table(), "r");
        List<Column> read = layout.columns().subList(0, 1 + key.size());
        List<Integer> places = placesInEntries(layout);
        try (RowSpool added = new RowSpool(columns.stream().map(Column::type).toList())) {
            Sql.forEach(
                    stages.warehouse(),
                    DSL.select(r.all(Sql.names(read))).from(r.table()).orderBy(r.get(layout.surrogateKey())),
                    read.stream().map(Column::type).toList(),
                    row -> {
                        for (int i = 0; i < places.size(); i++) {
                            String value = ValueText.format(requireNonNull(row[1 + places.get(i)]));
                            added.add(new @Nullable Object[] {added.size() + 1, row[0], 0L, i + 1L, value});
                        }
                    });
            map.append(
                    stages,
                    layout.lineage().filedAs(),
                    loose ? KeyMap.Kind.INFERRED_LOOSELY : KeyMap.Kind.INFERRED,
                    stages.of(columns, added::forEach).table(),
                    Sql.names(columns).subList(1, columns.size()));
            return added.size();
        }
    }

    /** The dimension's rows for the members that have none of these versions. */
    Select<org.jooq.Record> rowsBeside(TableLike<?> versions) {
        Alias i = Alias.of(members, "i");
        Alias v = Alias.of(versions, "v");
        Map<String, Field<?>> fields = layout.loneRow(i.get(NUMBER), Members.INFERRED);
        layout.keyAttributes().forEach(attribute -> fields.put(attribute.name(), i.get(attribute.name())));
        return Sql.select(fields)
                .from(i.table())
                .whereNotExists(DSL.selectOne().from(v.table()).where(isOf(i, v)))
                .and(isFree(i));
    }

    /** The {@link #NUMBER} of each member that has one of these versions. */
    Select<?> numbersOf(TableLike<?> versions) {
        Alias i = Alias.of(members, "i");
        Alias v = Alias.of(versions, "v");
        return DSL.selectDistinct(i.get(NUMBER)).from(i.table()).join(v.table()).on(isOf(i, v));
    }

    /**
     * The {@link #NUMBER}s that some first versions take over, each with its {@link #TAKER}. Among spellings, the exact one
     * comes first. Empty if none does.
     *
     * @param versions rows of the dimension that have no number yet, each with a {@link Versions#STEP}
     */
    Optional<Table<?>> takenOverBy(TableLike<?> versions) {
        Alias i = Alias.of(members, "i");
        Alias v = Alias.of(versions, "v");
        Field<Long> respelled = Sql.flag(sameSpelling(i, v).not());
        Stage pairs = stages.of(DSL.select(
                        i.get(NUMBER),
                        v.get(Versions.STEP).as(TAKER),
                        respelled.as("respelled"),
                        v.get(layout.housekeeping("valid_from")).as("since"))
                .from(i.table())
                .join(v.table())
                .on(isOf(i, v))
                .where(v.number(layout.housekeeping("version_number")).eq(Sql.ONE)));
        if (pairs.size() == 0) {
            return Optional.empty();
        }
        Alias p = Alias.of(pairs.table(), "p");
        Alias r = Alias.of(
                DSL.select(
                                p.get(NUMBER),
                                p.get(TAKER),
                                DSL.rowNumber()
                                        .over(DSL.partitionBy(p.get(NUMBER))
                                                .orderBy(p.get("respelled"), p.get("since"), p.get(TAKER)))
                                        .as("place"))
                        .from(p.table())
                        .where(isFree(p)),
                "r");
        return Optional.of(stages.of(DSL.select(DSL.min(r.number(NUMBER)).as(NUMBER), r.get(TAKER))
                        .from(r.table())
                        .where(r.has("place"))
                        .groupBy(r.get(TAKER)))
                .table());
    }

    /** Whether no version has ever had a member's number. */
    private Condition isFree(Alias member) {
        Alias m = Alias.of(entries, "m");
        return DSL.notExists(DSL.selectOne()
                .from(m.table())
                .where(m.get(SURROGATE_KEY).eq(member.get(NUMBER)), KeyMap.Kind.KEY.isOf(m)));
    }

    private Condition isOf(Alias member, Alias version) {
        Condition alike = DSL.and(layout.keyAttributes().stream()
                .map(attribute -> Sql.pairwise(folded(member, attribute), folded(version, attribute), Sql::equal))
                .toList());
        return layout.key().loose()
                ? alike
                : alike.and(dialect.likely(member.has(LOOSE).or(sameSpelling(member, version))));
    }

    private List<Field<?>> folded(Alias row, Attribute key) {
        return key.type().family() == SqlType.Family.TEXT
                ? List.of(dialect.folded(row.get(key.name())))
                : dialect.exact(row.get(key.name()), key.type());
    }

    private Condition sameSpelling(Alias member, Alias version) {
        return DSL.and(layout.keyAttributes().stream()
                .map(key -> Sql.same(dialect, new Column(key.name(), key.type()), member, version))
                .toList());
    }
}
