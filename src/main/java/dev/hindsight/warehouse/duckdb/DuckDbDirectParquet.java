package dev.hindsight.warehouse.duckdb;

import static java.util.Objects.requireNonNull;

import dev.hindsight.cdc.SqlType;
import dev.hindsight.warehouse.Column;
import dev.hindsight.warehouse.DirectParquet;
import dev.hindsight.warehouse.ParquetFiles;
import dev.hindsight.warehouse.Sql;
import dev.hindsight.warehouse.TableDefinition;
import dev.hindsight.warehouse.jdbc.Session;
import dev.hindsight.warehouse.jdbc.TableRows;
import java.nio.file.Path;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.stream.Collectors;

/**
 * The warehouse's own COPY and {@code read_parquet}.
 *
 * @param mostBytes of the rows that make one file
 */
record DuckDbDirectParquet(Session session, DuckDbDialect sql, long mostBytes) implements DirectParquet {
    /** No value takes more in a vector, apart from what a text or binary value points to. */
    private static final int VALUE_BYTES = 16;
    /** A file's rows are in memory several times over: sorted, in a row group, and encoded. */
    private static final int COPIES = 6;

    /** Empty if {@code warehouse.properties} keeps the engine from other files. */
    static Optional<DirectParquet> of(Session session, DuckDbDialect sql) {
        return session
                .column("select parse_formatted_bytes(current_setting('memory_limit'))"
                        + " where current_setting('enable_external_access')")
                .stream()
                .findFirst()
                .map(memory -> new DuckDbDirectParquet(
                        session, sql, (long) Math.min(ParquetFiles.MOST_BYTES, Double.parseDouble(memory) / COPIES)));
    }

    @Override
    public Optional<Extent> measure(TableDefinition table, long first, long last) {
        String number = number(table);
        StringJoiner bytes = new StringJoiner(", ", "list_sum([", "])");
        bytes.add("count(*) * " + VALUE_BYTES * table.columns().size());
        for (Column column : table.columns()) {
            SqlType type = column.type();
            boolean isText = type.family() == SqlType.Family.TEXT;
            // Reading a short column only to measure it would cost more than it tells.
            if ((isText || type.family() == SqlType.Family.BINARY) && (type.size() <= 0 || type.size() > VALUE_BYTES)) {
                bytes.add("sum(" + (isText ? "strlen(" : "octet_length(") + sql.quote(column.name()) + "))");
            }
        }
        // Rows are in order if each lies as far from its number as the others. A source column may hide rowid.
        String shift = Sql.names(table.columns()).contains("rowid") ? number : number + " - rowid";
        return session
                .rows("select count(*), min(%1$s), max(%1$s), %2$s, min(%3$s) = max(%3$s)"
                                .formatted(number, bytes, shift)
                        + from(table, first, last) + " having count(*) > 0")
                .stream()
                .findFirst()
                .map(row -> new Extent(
                        Long.parseLong(row.get(0)),
                        Long.parseLong(row.get(1)),
                        Long.parseLong(row.get(2)),
                        Long.parseLong(row.get(3)) / mostBytes + 1,
                        Boolean.parseBoolean(row.get(4))));
    }

    @Override
    public void write(TableDefinition table, Extent rows, Path file) {
        String query = table.columns().stream()
                        .map(column -> "cast(%1$s as %2$s) as %1$s"
                                .formatted(sql.quote(column.name()), sql.typeName(column.type())))
                        .collect(Collectors.joining(", ", "select ", from(table, rows.first(), rows.last())))
                + (rows.sorted() ? "" : " order by " + number(table));
        // The same connection, under the name of the disk that may fill.
        new DuckDbSession(session.connection(), ParquetSql.place(requireNonNull(file.getParent())))
                .execute(ParquetSql.copy(query, file, ParquetFiles.GROUP_ROWS));
    }

    @Override
    public void append(TableDefinition table, Path file) {
        if (!session.inTransaction()) {
            throw new IllegalStateException("A write needs a transaction");
        }
        session.execute(new TableRows(session, sql)
                .insertion(table, "(" + ParquetSql.select(session, file, table.columns()) + ")"));
    }

    private String number(TableDefinition table) {
        return sql.quote(table.key().get(0));
    }

    private String from(TableDefinition table, long first, long last) {
        return " from " + sql.quoteTable(table.name()) + " where " + number(table) + " between " + first + " and "
                + last;
    }
}
