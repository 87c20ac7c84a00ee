package dev.hindsight.source.sqlserver;

import static java.util.Objects.requireNonNull;

import dev.hindsight.cdc.SourceColumn;
import dev.hindsight.cdc.SqlType;
import dev.hindsight.cdc.SqlType.Kind;
import dev.hindsight.cdc.ValueText;
import dev.hindsight.source.KeyRange;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The order of the index on a table's key, as T-SQL over the table {@code c}. For an index on {@code (shop, day DESC)} the
 * rows after a bound are those where {@code (c.shop > ?) OR (c.shop = ? AND c.day < ?)}, which the server finds by seeking.
 */
final class KeyOrder {
    private static final String INDEXES = "SELECT i.index_id, k.column_id, k.is_descending_key, k.partition_ordinal,"
            + " c.name, c.is_nullable, c.collation_name, c.system_type_id FROM sys.indexes i"
            + " JOIN sys.index_columns k ON k.object_id = i.object_id AND k.index_id = i.index_id"
            + " JOIN sys.columns c ON c.object_id = k.object_id AND c.column_id = k.column_id"
            + " WHERE i.object_id = ? AND i.is_unique = 1 AND i.is_disabled = 0 AND i.has_filter = 0"
            + " AND k.key_ordinal > 0 ORDER BY i.index_id, k.key_ordinal";
    private static final int CLUSTERED = 1;
    private static final Set<Kind> IN_A_CODE_PAGE = Set.of(Kind.CHAR, Kind.VARCHAR);
    private static final Set<Kind> NOT_SENT_BACK = Set.of(Kind.REAL, Kind.FLOAT, Kind.SQL_VARIANT, Kind.HIERARCHYID);

    /** A key column of an index. */
    private record Indexed(
            int index,
            int columnId,
            boolean descending,
            boolean partitions,
            String name,
            boolean nullable,
            @Nullable String collation,
            int typeId) {}

    /** @param place in the table's key, whose columns need not be in the index's order */
    private record Part(Indexed column, SqlType type, int place) {
        String name() {
            return "c." + Tsql.quote(column.name());
        }

        boolean isInACodePage() {
            return IN_A_CODE_PAGE.contains(type.kind());
        }

        /** A value of another type would have the column converted, which rules out a seek and may sort differently. */
        String placeholder() {
            if (isInACodePage()) {
                return "CAST(? COLLATE " + column.collation() + " AS varchar(8000))";
            }
            return isSentAsText() ? "CAST(? AS " + type + ")" : "?";
        }

        Object parameter(Object value) {
            return isSentAsText() ? ValueText.format(value) : value;
        }

        private boolean isSentAsText() {
            return switch (type.family()) {
                case DECIMAL, DATE, TIME, TIMESTAMP, OFFSET_TIMESTAMP, GUID -> true;
                case BOOLEAN, INTEGER, REAL, DOUBLE, TEXT, BINARY -> false;
            };
        }

        /** NULL is after no bound. A collation's name cannot be quoted, so it must be a plain word. */
        boolean canBound() {
            return !column.nullable()
                    && !NOT_SENT_BACK.contains(type.kind())
                    && !type.isLargeObject()
                    && (!isInACodePage()
                            || (column.collation() != null && column.collation().matches("\\w+")));
        }
    }

    private final long tableId;
    private final List<Part> parts;

    private KeyOrder(long tableId, List<Part> parts) {
        this.tableId = tableId;
        this.parts = parts;
    }

    /**
     * Empty unless the server can go from a bound to the next rows without reading the whole table or locking it.
     *
     * @param versioned whether the scan takes no locks. Lookups from a nonclustered index may otherwise keep theirs until
     *     they escalate
     */
    static Optional<KeyOrder> find(Queries queries, long tableId, List<SourceColumn> key, boolean versioned) {
        Map<Integer, List<Indexed>> indexes = queries
                .ifAnswered(
                        "read sys.indexes",
                        INDEXES,
                        row -> new Indexed(
                                row.getInt(1),
                                row.getInt(2),
                                row.getBoolean(3),
                                row.getInt(4) > 0,
                                row.getString(5),
                                row.getBoolean(6),
                                row.getString(7),
                                row.getInt(8)),
                        tableId)
                .orElse(List.of())
                .stream()
                .filter(column -> versioned || column.index() == CLUSTERED)
                .collect(Collectors.groupingBy(Indexed::index, LinkedHashMap::new, Collectors.toList()));
        List<Integer> ids = key.stream().map(SourceColumn::columnId).toList();
        return indexes.values().stream()
                .filter(index -> index.size() == ids.size()
                        && index.stream().map(Indexed::columnId).allMatch(ids::contains))
                // Each partition would be in order by itself, and every range would sort them all.
                .filter(index -> index.stream().skip(1).noneMatch(Indexed::partitions))
                .map(index -> index.stream()
                        .map(column -> {
                            int place = ids.indexOf(column.columnId());
                            return new Part(column, key.get(place).type(), place);
                        })
                        .toList())
                .filter(parts -> parts.stream().allMatch(Part::canBound))
                .findFirst()
                .map(parts -> new KeyOrder(tableId, parts));
    }

    /** For {@link KeyRange.Bound#order}. It is stored, and a new spelling only makes an unfinished snapshot scan again. */
    String name() {
        return parts.stream()
                .map(part -> "column " + part.column().columnId() + " type "
                        + part.column().typeId()
                        + (part.column().collation() == null
                                ? ""
                                : " " + part.column().collation())
                        + (part.column().descending() ? " desc" : ""))
                .collect(Collectors.joining(", ", "table " + tableId + ": ", ""));
    }

    String orderBy() {
        return parts.stream()
                .map(part -> part.name() + (part.column().descending() ? " DESC" : ""))
                .collect(Collectors.joining(", "));
    }

    /** The condition for the rows after a bound, which adds its parameters to a list. */
    String after(KeyRange.Bound bound, List<Object> parameters) {
        StringJoiner any = new StringJoiner(" OR ");
        for (int differing = 0; differing < parts.size(); differing++) {
            StringJoiner all = new StringJoiner(" AND ", "(", ")");
            for (int i = 0; i <= differing; i++) {
                Part part = parts.get(i);
                String beyond = part.column().descending() ? " < " : " > ";
                all.add(part.name() + (i < differing ? " = " : beyond) + part.placeholder());
                parameters.add(part.parameter(requireNonNull(bound.values().get(part.place()))));
            }
            any.add(all.toString());
        }
        return any.toString();
    }

    /**
     * An expression that is 1 if a row's key can be a bound; empty if every key can. Text is read as Unicode, and bytes that
     * its code page lacks would come back as another key, perhaps a later one.
     */
    Optional<String> comesBackUnchanged() {
        List<String> tests = new ArrayList<>();
        parts.stream()
                .filter(Part::isInACodePage)
                .forEach(part -> tests.add(
                        part.name() + " = CAST(CAST(" + part.name() + " AS nvarchar(4000)) AS varchar(8000))"));
        return tests.isEmpty()
                ? Optional.empty()
                : Optional.of("CASE WHEN " + String.join(" AND ", tests) + " THEN 1 ELSE 0 END");
    }
}
