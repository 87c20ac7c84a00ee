package dev.hindsight.source.sqlserver;

import static java.util.Objects.requireNonNull;

import dev.hindsight.cdc.ColumnNames;
import dev.hindsight.cdc.SourceColumn;
import dev.hindsight.cdc.SqlType;
import dev.hindsight.cdc.TableName;
import dev.hindsight.cdc.TableShape;
import dev.hindsight.report.Failure;
import dev.hindsight.source.KeyRange;
import dev.hindsight.source.sqlserver.Catalog.TableColumn;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Reads a source table under SNAPSHOT where the database allows it, and else under READ COMMITTED. Neither locks the
 * table or shows uncommitted rows. Rows are ordered only by an index, as a sort may keep row locks until they escalate.
 */
final class TableScan {
    /** A column that is read, and its place in the shape. */
    private record Selected(int position, ColumnReader reader) {}

    /** Ends a statement before its last row. */
    private static final class Enough extends RuntimeException {
        private static final long serialVersionUID = 1;
    }

    private interface RowReader {
        void read(@Nullable Object[] values, ResultSet row) throws SQLException;
    }

    private final Queries queries;
    private final boolean versioned;
    private final TableName table;
    private final int width;
    private final List<Selected> selected = new ArrayList<>();
    private final StringJoiner selectList = new StringJoiner(", ").setEmptyValue("1");

    /**
     * @param versioned whether to read under SNAPSHOT
     * @param present the table's columns now; none if the login cannot see them
     */
    TableScan(
            Queries queries,
            boolean versioned,
            TableName table,
            TableShape shape,
            List<TableColumn> present,
            Set<String> dropped) {
        this.queries = queries;
        this.versioned = versioned;
        this.table = table;
        width = shape.columns().size();
        List<String> names = shape.columns().stream().map(SourceColumn::name).toList();
        for (int i = 0; i < width; i++) {
            SourceColumn column = shape.columns().get(i);
            // By number: a name that was dropped and added again is another column.
            Optional<TableColumn> now = present.isEmpty()
                    ? Optional.of(new TableColumn(column.columnId(), column.name(), SqlType.MAX, false, true))
                    : present.stream()
                            .filter(other -> other.id() == column.columnId())
                            .findAny();
            boolean isDropped = dropped.stream().anyMatch(name -> ColumnNames.means(name, column.name(), names));
            if (now.isPresent() && !column.computed() && !isDropped) {
                ColumnReader reader = new ColumnReader(column, now.get().bytes());
                selected.add(new Selected(i, reader));
                selectList.add(reader.selection(now.get().name()));
            }
        }
    }

    boolean isVersioned() {
        return versioned;
    }

    void whole(Consumer<@Nullable Object[]> consumer) {
        run(
                "SELECT " + selectList + " FROM " + Tsql.quote(table) + " c",
                List.of(),
                (values, row) -> consumer.accept(values));
    }

    /**
     * Empty if the range reached the table's end.
     *
     * @param key the places of the key's columns in the shape
     */
    Optional<KeyRange.End> range(
            KeyOrder order, List<Integer> key, KeyRange range, Consumer<@Nullable Object[]> consumer) {
        List<Object> parameters = new ArrayList<>();
        KeyRange.Bound after = range.after();
        Optional<String> canBound = order.comesBackUnchanged();
        String sql = "SELECT TOP " + range.mostRows() + " " + selectList
                + canBound.map(", "::concat).orElse("") + " FROM " + Tsql.quote(table) + " c"
                + (after != null && after.order().equals(order.name())
                        ? " WHERE " + order.after(after, parameters)
                        : "")
                + " ORDER BY " + order.orderBy();
        var last = new Object() {
            long row;
            long boundRow;

            @Nullable
            Object[] bound = {};
        };
        try {
            run(sql, parameters, (values, row) -> {
                last.row++;
                consumer.accept(values);
                if (canBound.isEmpty() || row.getInt(selected.size() + 1) == 1) {
                    last.boundRow = last.row;
                    last.bound = values;
                    if (range.isFull().getAsBoolean()) {
                        throw new Enough();
                    }
                }
            });
            if (last.row < range.mostRows()) {
                return Optional.empty();
            }
        } catch (Enough full) {
            // The rows come in order, so those so far are a range too.
        }
        if (last.boundRow == 0) {
            throw Failure.badInput(
                    table + ": " + last.row + " keys in a row have bytes that their code page lacks, so they"
                            + " cannot be read exactly. Have the key's columns made nvarchar or varbinary.");
        }
        List<Object> values =
                key.stream().map(place -> requireNonNull(last.bound[place])).toList();
        return Optional.of(new KeyRange.End(new KeyRange.Bound(order.name(), values), last.boundRow));
    }

    private void run(String sql, List<Object> parameters, RowReader reader) {
        String doing = "read the rows of " + table;
        if (versioned) {
            queries.streamSnapshot(doing, sql, rows -> decode(rows, reader), parameters.toArray());
        } else {
            queries.stream(doing, sql, rows -> decode(rows, reader), parameters.toArray());
        }
    }

    private void decode(ResultSet rows, RowReader reader) throws SQLException {
        for (int i = 0; i < selected.size(); i++) {
            selected.get(i).reader().checkType(rows.getMetaData(), i + 1, table);
        }
        while (rows.next()) {
            @Nullable Object[] values = new Object[width];
            for (int i = 0; i < selected.size(); i++) {
                Selected column = selected.get(i);
                values[column.position()] = column.reader().read(rows, i + 1);
            }
            reader.read(values, rows);
        }
    }
}
