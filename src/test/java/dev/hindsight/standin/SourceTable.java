package dev.hindsight.standin;

import dev.hindsight.standin.sql.Column;
import dev.hindsight.standin.sql.DataType;
import dev.hindsight.standin.sql.Name;
import dev.hindsight.standin.sql.Relation;
import dev.hindsight.standin.sql.Token;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** A table of the application. */
final class SourceTable {
    /** Listed in the catalog, and not enforced. Tables and columns are given by their ids. */
    record ForeignKey(int objectId, List<Integer> columns, int referenced, List<Integer> referencedColumns) {}

    final int objectId;
    final List<SourceColumn> columns = new ArrayList<>();
    final List<SourceColumn> key = new ArrayList<>();
    final Set<Integer> descending = new HashSet<>();
    final List<ForeignKey> foreignKeys = new ArrayList<>();
    final Set<Integer> masked = new HashSet<>();
    final Map<Integer, String> collations = new HashMap<>();
    /** What CDC's catalog calls a column's type, where that is not the name of the type that is sent. */
    final Map<Integer, String> typeNames = new HashMap<>();

    final UnstoredDefaults defaults = new UnstoredDefaults();
    final Set<Integer> withDefault = new HashSet<>();
    private final Set<Integer> notNull = new HashSet<>();
    Name name;
    Rows rows = new Rows();

    private boolean nonclustered;
    private int slots;
    private long counter;

    SourceTable(int objectId, Name name) {
        this.objectId = objectId;
        this.name = name;
    }

    /** Takes one item of a CREATE TABLE: a column, or {@code primary key [nonclustered] (a, b [desc])}. */
    void define(List<Token> item) {
        if (item.get(0).is("primary")) {
            nonclustered = item.get(2).is("nonclustered");
            key.clear();
            descending.clear();
            for (List<Token> part : Token.split(item.get(item.size() - 1).inner(), ",")) {
                SourceColumn column = column(part.get(0).text());
                key.add(column);
                if (part.get(part.size() - 1).is("desc")) {
                    descending.add(column.id());
                }
            }
            return;
        }
        SourceColumn from = item.get(1).is("as") ? column(item.get(2).text()) : null;
        DataType type = from == null ? DataType.parse(item.subList(1, item.size())) : from.type();
        SourceColumn column = new SourceColumn(++slots, item.get(0).text(), type, from);
        columns.add(column);
        if (item.stream().anyMatch(token -> token.is("primary"))) {
            key.add(column);
        }
        boolean hasDefault = item.get(item.size() - 2).is("default");
        Object existing = hasDefault ? type.convert(item.get(item.size() - 1).text()) : null;
        rows.rewrite(row -> with(row, column, existing));
        declare(column, item);
        if (hasDefault) {
            withDefault.add(column.id());
            if (notNull.contains(column.id())) {
                defaults.add(column, rows.keys());
            }
        }
    }

    /** Takes the NOT NULL and COLLATE of a column's definition. */
    void declare(SourceColumn column, List<Token> item) {
        notNull.remove(column.id());
        collations.remove(column.id());
        for (int i = 1; i < item.size(); i++) {
            if (item.get(i).is("not")) {
                notNull.add(column.id());
            } else if (item.get(i).is("collate")) {
                collations.put(column.id(), item.get(i + 1).text());
            }
        }
    }

    boolean isNullable(SourceColumn column) {
        return !notNull.contains(column.id()) && !key.contains(column) && !column.isRowVersion();
    }

    /** Of the primary key's index, or 0 for a heap without one. */
    int indexId() {
        return key.isEmpty() ? 0 : nonclustered ? 2 : 1;
    }

    /** Null for a heap. */
    @Nullable
    String clusteredIndex() {
        return key.isEmpty() ? null : "PK_" + objectId;
    }

    /** A row as the capture job writes it. */
    @Nullable
    Object[] captured(@Nullable Object[] row) {
        @Nullable Object[] shown = row;
        for (SourceColumn column : collations.isEmpty() ? List.<SourceColumn>of() : columns) {
            String collation = collations.get(column.id());
            if (collation != null
                    && column.type().name().matches("(var)?char")
                    && row[column.slot()] instanceof String text) {
                shown = with(shown, column, Collations.captured(text, collation));
            }
        }
        return shown;
    }

    void drop(SourceColumn column) {
        columns.remove(column);
        rows.rewrite(row -> with(row, column, null));
    }

    void retype(SourceColumn column, DataType type) {
        SourceColumn retyped = column.withType(type);
        columns.set(columns.indexOf(column), retyped);
        key.replaceAll(part -> part.equals(column) ? retyped : part);
        rows.rewrite(row -> converted(row, column, type));
        if (key.contains(retyped)) {
            Rows rekeyed = new Rows();
            rows.scan(row -> row).forEachRemaining(row -> rekeyed.put(placeFor(row), row));
            rows = rekeyed;
        }
    }

    static @Nullable Object[] converted(@Nullable Object[] row, SourceColumn column, DataType type) {
        Object value = row[column.slot()];
        boolean toText = value != null && type.name().endsWith("char");
        Object given = toText ? column.type().format(value) : value;
        if (given instanceof String text && type.length() > 0 && text.length() > type.length()) {
            given = text.substring(
                    0, Math.max(type.length(), text.stripTrailing().length()));
        }
        return with(row, column, type.convert(given));
    }

    static @Nullable Object[] with(@Nullable Object[] row, SourceColumn column, @Nullable Object value) {
        @Nullable Object[] copy = Arrays.copyOf(row, Math.max(row.length, column.id()));
        copy[column.slot()] = value;
        return copy;
    }

    SourceColumn column(String columnName) {
        return columns.stream()
                .filter(column -> column.name().equals(columnName))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException(name + " has no column " + columnName));
    }

    /** The columns that an INSERT gives values for. */
    List<SourceColumn> writable() {
        return columns.stream()
                .filter(c -> !c.isComputed() && !c.isRowVersion())
                .toList();
    }

    @Nullable
    Object[] newRow(List<SourceColumn> given, @Nullable Object[] values) {
        if (values.length != given.size()) {
            throw new IllegalArgumentException(name + " takes " + given.size() + " values");
        }
        @Nullable Object[] row = new Object[slots];
        for (int i = 0; i < values.length; i++) {
            row[given.get(i).slot()] = given.get(i).type().convert(values[i]);
        }
        return row;
    }

    /** Gives a row that is about to be stored its next row version. */
    void stamp(@Nullable Object[] row) {
        for (SourceColumn column : columns) {
            if (column.isRowVersion()) {
                row[column.slot()] = ByteBuffer.allocate(8).putLong(++counter).array();
            }
        }
    }

    /** Where a row belongs: under its primary key, or else at the end. */
    List<Object> placeFor(@Nullable Object[] row) {
        return key.isEmpty()
                ? List.of(++counter)
                : key.stream()
                        .map(part -> Objects.requireNonNull(row[part.slot()]))
                        .toList();
    }

    /** The place of the row with this key; with no primary key, of the first with this first value. */
    List<Object> find(Object wanted) {
        if (key.isEmpty()) {
            SourceColumn first = columns.get(0);
            return rows.keys()
                    .filter(place -> {
                        @Nullable Object[] row = rows.get(place);
                        return row != null
                                && Objects.deepEquals(
                                        row[first.slot()], first.type().convert(wanted));
                    })
                    .findFirst()
                    .orElseThrow();
        }
        return placeFor(newRow(key, wanted instanceof List<?> parts ? parts.toArray() : new Object[] {wanted}));
    }

    /** The table as a SELECT sees it; under snapshot isolation, as it is at this moment. */
    Relation relation(boolean snapshot) {
        List<SourceColumn> shown = List.copyOf(columns);
        int[] from = shown.stream()
                .mapToInt(c -> Objects.requireNonNullElse(c.computedFrom(), c).slot())
                .toArray();
        Rows seen = snapshot ? rows.copy() : rows;
        UnaryOperator<@Nullable Object[]> view = row -> {
            @Nullable Object[] values = new Object[from.length];
            Arrays.setAll(values, i -> row[from[i]]);
            return values;
        };
        List<Column> all = shown.stream().map(SourceColumn::asColumn).toList();
        // Any other order is H2's, which sorts for it.
        if (key.size() != 1 || !key.get(0).type().name().endsWith("int") || !descending.isEmpty()) {
            return Relation.of(all, () -> seen.scan(view));
        }
        return new Relation(
                all,
                List.of(key.get(0).name()),
                (lowest, highest, back) -> lowest == null
                        ? seen.scan(view)
                        : seen.scanFrom(ByteBuffer.wrap(lowest).getLong(), view));
    }

    SourceTable copy() {
        SourceTable copy = new SourceTable(objectId, name);
        copy.columns.addAll(columns);
        copy.key.addAll(key);
        copy.descending.addAll(descending);
        copy.nonclustered = nonclustered;
        copy.foreignKeys.addAll(foreignKeys);
        copy.masked.addAll(masked);
        copy.collations.putAll(collations);
        copy.typeNames.putAll(typeNames);
        copy.withDefault.addAll(withDefault);
        copy.notNull.addAll(notNull);
        defaults.copyTo(copy.defaults);
        copy.rows = rows.copy();
        copy.slots = slots;
        copy.counter = counter;
        return copy;
    }
}
