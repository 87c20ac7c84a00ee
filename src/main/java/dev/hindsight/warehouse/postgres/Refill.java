package dev.hindsight.warehouse.postgres;

import dev.hindsight.cdc.SqlType;
import dev.hindsight.warehouse.Alterations;
import dev.hindsight.warehouse.TableDefinition;
import dev.hindsight.warehouse.jdbc.Session;
import dev.hindsight.warehouse.jdbc.TableRows;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Replaces a table's rows in place, so that whatever is tied to the table stays tied to it. While the columns stay, only the
 * rows that differ are written: readers go on meanwhile, and an older snapshot keeps the old rows. Otherwise it gets the new
 * ones.
 *
 * @param connect opens a second session
 */
record Refill(
        Session session,
        PostgresDialect sql,
        PostgresIndexes indexes,
        PostgresColumns columns,
        Upsert upsert,
        Supplier<Session> connect) {
    private static final String STAGE = "hindsight_refill";

    void run(TableDefinition table, String query) {
        String name = table.name();
        String typed = typed(table, query);
        Map<String, Optional<SqlType>> stored = columns.stored(name);
        if (stored.isEmpty()) {
            // Unlike an insert, this may read and sort in parallel.
            LongSupplier create = () -> session.execute("create table " + sql.quoteTable(name) + " as " + typed);
            indexes.wrote(table, indexes.catchUpDuring(create, connect));
            return;
        }
        Alterations changes = columns.changes(table, stored);
        List<String> changing = Stream.concat(changes.retyped().stream(), changes.added().stream())
                .toList();
        boolean sameColumns = changing.isEmpty() && changes.missing().isEmpty();
        List<ForeignKey> references = ForeignKey.to(session, sql.oid(name));
        // Without a unique index, a row may be there twice.
        if (references.isEmpty()
                ? sameColumns && indexes.hasKey(table)
                : changes.retyped().isEmpty()) {
            long rows = session.execute("create temporary table " + sql.quote(STAGE) + " as " + typed);
            session.execute("analyze " + sql.quote(STAGE));
            if (!sameColumns) {
                columns.lock(name, changing, List.of());
                columns.reshape(table, changes);
            }
            writeDifferences(table, rows, references);
            return;
        }
        try (FrozenCopy rows = new FrozenCopy(session)) {
            rows.read("(" + typed + ")");
            columns.lock(name, changing, references);
            session.execute("truncate " + sql.quoteTable(name));
            if (!changes.retyped().isEmpty()) {
                indexes.dropSearches(table);
            }
            columns.reshape(table, changes);
            frozen(table, rows, " (" + sql.columnList(table.columns()) + ")", references);
        }
    }

    private String typed(TableDefinition table, String query) {
        return table.columns().stream()
                .map(column ->
                        "cast(%1$s as %2$s) as %1$s".formatted(sql.quote(column.name()), sql.typeName(column.type())))
                .collect(Collectors.joining(", ", "select ", " from (" + query + ") as s"));
    }

    private void writeDifferences(TableDefinition table, long staged, List<ForeignKey> references) {
        List<List<String>> acting = references.stream()
                .filter(ForeignKey::acts)
                .map(key -> List.of(key.name(), key.table()))
                .toList();
        session.execute("delete"
                + new TableRows(session, sql)
                        .fromRowsNotIn(table, STAGE, acting, going -> "select 1" + going + " limit 1"));
        // Compared as stored bytes, by which 0 and -0 differ.
        long same = session.execute("delete from " + STAGE + " as s using " + sql.quoteTable(table.name())
                + " as t where " + sql.matching("t", "s", table.key()) + " and record_image_eq(" + row(table, "t")
                + ", "
                + row(table, "s") + ")");
        upsert.run(table, STAGE, staged - same);
        session.execute("drop table " + STAGE);
    }

    private String row(TableDefinition table, String alias) {
        return table.columns().stream()
                .map(column -> alias + "." + sql.quote(column.name()))
                .collect(Collectors.joining(", ", "row(", ")"));
    }

    /** @param references dropped by {@link PostgresColumns#lock}. They need our unique index, which otherwise is built afterwards. */
    void frozen(TableDefinition table, FrozenCopy rows, String columnList, List<ForeignKey> references) {
        if (references.isEmpty()) {
            indexes.drop(table);
        }
        indexes.wrote(table, rows.replaceRowsOf(sql.quoteTable(table.name()), columnList));
        references.forEach(key -> key.create(session));
    }
}
