package dev.hindsight.archive.layout;

import static java.util.Objects.requireNonNull;

import dev.hindsight.cdc.SqlType;
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.Column;
import dev.hindsight.warehouse.Dialect;
import dev.hindsight.warehouse.Sql;
import dev.hindsight.warehouse.Stage;
import dev.hindsight.warehouse.Stages;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.Select;
import org.jooq.TableLike;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/**
 * The columns that identify a row. Queries carry a key as the expressions that compare it.
 *
 * @param loose whether letter case and trailing spaces do not count in its text
 */
public record Key(List<HistoryColumn> columns, boolean loose) {
    /** A staged key's place in the list that it came from. */
    public static final String PLACE = "place";

    public Key(List<HistoryColumn> columns) {
        this(columns, false);
    }

    public List<String> sourceNames() {
        return columns.stream().map(HistoryColumn::name).toList();
    }

    /** The key of an archived row. */
    public List<Field<?>> of(Dialect dialect, Alias row) {
        return exact(dialect, index -> columns.get(index).parts(dialect, row));
    }

    /** The key, given each of its columns as {@link ExactParts}. */
    public List<Field<?>> exact(Dialect dialect, IntFunction<List<Field<?>>> parts) {
        List<Field<?>> fields = new ArrayList<>();
        for (int i = 0; i < columns.size(); i++) {
            fields.addAll(
                    folds(i)
                            ? List.of(dialect.folded(parts.apply(i).get(0)))
                            : columns.get(i).exactParts().exact(dialect, parts.apply(i)));
        }
        return fields;
    }

    /** Whether one of its columns has several spellings of the same value. */
    public boolean folds(int column) {
        return loose && columns.get(column).type().family() == SqlType.Family.TEXT;
    }

    public boolean foldsAny() {
        return IntStream.range(0, columns.size()).anyMatch(this::folds);
    }

    /** What those expressions are called in a stage or subquery. */
    public List<String> names(Dialect dialect) {
        return IntStream.range(
                        0, of(dialect, Alias.of(dialect.table("any"), "a")).size())
                .mapToObj(i -> "key_" + i)
                .toList();
    }

    /** A select list that starts with an archived row's key. */
    public Map<String, Field<?>> fields(Dialect dialect, Alias row) {
        Map<String, Field<?>> fields = new LinkedHashMap<>();
        Sql.putAll(fields, names(dialect), of(dialect, row));
        return fields;
    }

    /** Each key of the archived rows that meet a condition, once. */
    public Select<?> distinctIn(Dialect dialect, Alias rows, Condition condition) {
        Alias k = Alias.of(Sql.select(fields(dialect, rows)).from(rows.table()).where(condition), "k");
        return DSL.selectDistinct(k.all(names(dialect))).from(k.table());
    }

    /** Whether an archived row has one of the keys in a stage, whose columns are the {@link #names}. */
    public Function<Alias, Condition> among(Dialect dialect, Stage keys) {
        Alias k = Alias.of(keys.table(), "among");
        return row -> DSL.exists(DSL.selectOne().from(k.table()).where(isOf(dialect, row, k)));
    }

    /** Whether an archived row has one of some keys, whose values are of the columns' types. */
    public Function<Alias, Condition> among(Stages stages, List<List<@Nullable Object>> keys) {
        return among(stages.dialect(), stage(stages, keys));
    }

    /** Some keys, whose values are of the columns' types, under the {@link #names} and each with its {@link #PLACE}. */
    public Stage stage(Stages stages, List<List<@Nullable Object>> keys) {
        Dialect dialect = stages.dialect();
        IntFunction<List<Column>> parts = i -> new ExactParts(holding(keys, i)).columns("part" + i);
        List<Column> all = Stream.concat(
                        Stream.of(new Column(PLACE, SqlType.BIGINT)),
                        IntStream.range(0, columns.size()).mapToObj(parts).flatMap(List::stream))
                .toList();
        Alias given = Alias.of(
                stages.of(all, out -> IntStream.range(0, keys.size())
                                .forEach(place -> out.accept(split(place, keys.get(place), all.size()))))
                        .table(),
                "given");
        Map<String, Field<?>> fields = Sql.fields(given, List.of(PLACE));
        Sql.putAll(fields, names(dialect), exact(dialect, i -> {
            SqlType type = columns.get(i).type();
            List<Field<?>> value = new ArrayList<>(given.all(Sql.names(parts.apply(i))));
            value.set(
                    0,
                    columns.get(i).followed().respellGiven(dialect, dialect.toMicroseconds(value.get(0), type), type));
            return value;
        }));
        return stages.of(Sql.select(fields).from(given.table()));
    }

    /** The places of those among some keys that any of the rows has. */
    public Set<Integer> placesIn(Stages stages, List<List<@Nullable Object>> keys, TableLike<?> rows) {
        Dialect dialect = stages.dialect();
        Alias k = Alias.of(stage(stages, keys).table(), "k");
        Alias r = Alias.of(rows, "r");
        Set<Integer> places = new HashSet<>();
        Sql.forEach(
                stages.warehouse(),
                DSL.selectDistinct(k.get(PLACE)).from(k.table()).join(r.table()).on(isOf(dialect, r, k)),
                List.of(SqlType.BIGINT),
                row -> places.add(Math.toIntExact((Long) requireNonNull(row[0]))));
        return places;
    }

    /** Whether an archived row has the key in a row whose columns are the {@link #names}. */
    public Condition isOf(Dialect dialect, Alias row, Alias key) {
        return Sql.pairwise(of(dialect, row), key.all(names(dialect)), dialect::sameInJoin);
    }

    /** A column's type, without its length if a given value is too long for that: an engine may refuse to stage it. */
    private SqlType holding(List<List<@Nullable Object>> keys, int column) {
        SqlType type = columns.get(column).type();
        for (List<@Nullable Object> key : keys) {
            if (key.get(column) instanceof String text && type.size() > 0 && text.length() > type.size()) {
                return SqlType.TEXT;
            }
            if (key.get(column) instanceof byte[] bytes && type.size() > 0 && bytes.length > type.size()) {
                return SqlType.of("varbinary", SqlType.MAX, 0);
            }
        }
        return type;
    }

    private @Nullable Object[] split(long place, List<@Nullable Object> key, int width) {
        @Nullable Object[] row = new Object[width];
        row[0] = place;
        int at = 1;
        for (int i = 0; i < columns.size(); i++) {
            columns.get(i).exactParts().split(key.get(i), row, at);
            at += columns.get(i).exactParts().width();
        }
        return row;
    }

    /** Whether an archived row has these values, which are of the columns' types. */
    public Condition is(Dialect dialect, Alias row, List<@Nullable Object> values) {
        List<Condition> conditions = new ArrayList<>();
        for (int i = 0; i < columns.size(); i++) {
            ExactParts parts = columns.get(i).exactParts();
            @Nullable Object[] wanted = new Object[parts.width()];
            parts.split(values.get(i), wanted, 0);
            List<Field<?>> held = columns.get(i).parts(dialect, row);
            for (int part = 0; part < wanted.length; part++) {
                conditions.add(equal(
                        dialect,
                        held.get(part),
                        wanted[part],
                        parts.columns("").get(part).type(),
                        part == 0 ? columns.get(i).followed() : Retypes.NONE));
            }
        }
        return DSL.and(conditions);
    }

    private static Condition equal(
            Dialect dialect, Field<?> held, @Nullable Object value, SqlType type, Retypes followed) {
        if (value == null) {
            return held.isNull();
        }
        Field<?> literal =
                followed.respellGiven(dialect, dialect.toMicroseconds(dialect.literal(value, type), type), type);
        return Sql.pairwise(dialect.exact(held, type), dialect.exact(literal, type), dialect::sameInJoin);
    }

    /** This key's own reading of a column, if it is one of the key's. */
    public HistoryColumn read(HistoryColumn column) {
        return columns.stream()
                .filter(own -> own.name().equalsIgnoreCase(column.name()))
                .findFirst()
                .orElse(column);
    }

    /** Whether an archived row has values for all of its columns. Other rows cannot be told apart. */
    public Condition recordedIn(Alias row) {
        return DSL.and(columns.stream()
                .map(column -> column.recorded(row.number(ArchiveLayout.SHAPE)))
                .toList());
    }

    /** The key as it was spelled before a shape's changes of type. */
    public Key before(int shape) {
        return new Key(columns.stream().map(column -> column.before(shape)).toList());
    }

    public Key in(ArchivedTable earlier) {
        return new Key(columns.stream().map(column -> column.in(earlier)).toList());
    }
}
