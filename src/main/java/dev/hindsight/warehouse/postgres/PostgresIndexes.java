package dev.hindsight.warehouse.postgres;

import dev.hindsight.naming.WarehouseNames;
import dev.hindsight.report.Failure;
import dev.hindsight.warehouse.QualifiedName;
import dev.hindsight.warehouse.TableDefinition;
import dev.hindsight.warehouse.jdbc.Session;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/**
 * Keeps a table's indexes and statistics. Building an index costs far less than feeding it row by row, so a missing
 * one waits while writes are big: until a small write, or until the warehouse is closed.
 */
final class PostgresIndexes {
    private static final long BIG_WRITE = 10_000;
    /** With its suffix, an index's name must fit 63 bytes. */
    private static final int NAME_BYTES = 50;

    /** In the names of the indexes of a table's definition. */
    private static final String OWN = "__hs";

    private static final String SEARCH = "__hj";

    private static final String REMOVED = "Rows that Hindsight has removed: ";

    private final Session session;
    private final PostgresDialect sql;
    private final Map<String, TableDefinition> waiting = new LinkedHashMap<>();

    /** The tables that the open transaction wrote, which a second session could not see or lock. */
    private final Set<String> written = new HashSet<>();

    /** Those of them that will be waiting if it commits. */
    private final Map<String, TableDefinition> uncommitted = new LinkedHashMap<>();

    PostgresIndexes(Session session, PostgresDialect sql) {
        this.session = session;
        this.sql = sql;
    }

    void wrote(TableDefinition table, long rows) {
        written.add(table.name());
        if (rows >= BIG_WRITE) {
            uncommitted.put(table.name(), table);
        }
        boolean built = rows < BIG_WRITE && build(table);
        if (built || rows > estimatedRows(table) / 10) {
            analyze(table);
        }
    }

    void afterTransaction(boolean committed) {
        if (committed) {
            waiting.putAll(uncommitted);
        }
        uncommitted.clear();
        written.clear();
    }

    /** Outside a transaction. */
    void catchUp() {
        for (TableDefinition table : waiting.values()) {
            // A user may have dropped it since.
            if (!session.rows("select 1 from pg_class where oid = " + oid(table))
                    .isEmpty()) {
                build(table);
                analyze(table);
            }
        }
        waiting.clear();
    }

    /**
     * Does some long work, which keeps about one core busy, while a second session builds the archives' waiting indexes.
     * What that session cannot build goes on waiting.
     */
    long catchUpDuring(LongSupplier work, Supplier<Session> connect) {
        List<TableDefinition> archives = waiting.values().stream()
                .filter(table -> table.role() == TableDefinition.Role.ARCHIVE && !written.contains(table.name()))
                .toList();
        if (archives.isEmpty()) {
            return work.getAsLong();
        }
        CompletableFuture<Void> building = CompletableFuture.runAsync(() -> {
            try (Session second = connect.get()) {
                // It must not wait for the first session, which will wait for it.
                second.execute("set lock_timeout = '1s'; set max_parallel_maintenance_workers = 0");
                archives.forEach(new PostgresIndexes(second, sql)::build);
            } catch (Failure leftWaiting) {
                // The first session tries again as it closes, and reports what stops it.
            }
        });
        long result = work.getAsLong();
        building.join();
        return result;
    }

    /** One beside those of the table's definition. It is never stale, as the table does not know who searches it. */
    void addSearch(TableDefinition table, List<String> values) {
        String columns = values.stream().map(PostgresDialect::hash).collect(Collectors.joining(", "));
        String name = name(table, SEARCH, columns);
        if (!lookupServes(table, values) && !indexes(table, SEARCH).contains(name)) {
            session.execute(
                    "create index " + sql.quote(name) + " on " + sql.quoteTable(table.name()) + " (" + columns + ")");
            analyze(table);
        }
    }

    /** An index finds rows by its first columns, in any order. */
    private boolean lookupServes(TableDefinition table, List<String> values) {
        return table.lookup().stream()
                .limit(values.size())
                .map(sql::quote)
                .collect(Collectors.toSet())
                .containsAll(values);
    }

    /** Before columns get types that the searches' expressions may not take. The next search makes its index again. */
    void dropSearches(TableDefinition table) {
        indexes(table, SEARCH).forEach(index -> drop(table, index));
    }

    /**
     * Notes rows that we deleted, in the comment on the key's index: it commits with them, and is not the user's as the
     * table's comment is. Without that index they go unnoted, which only has the table counted once more.
     */
    void countRemoved(TableDefinition table, long rows) {
        if (rows > 0 && hasKey(table)) {
            session.execute("comment on index " + beside(table, name(table, OWN, keyColumns(table))) + " is '" + REMOVED
                    + (removed(table.name()) + rows) + "'");
        }
    }

    /** The sum of {@link #countRemoved}. */
    long removed(String table) {
        return Long.parseLong(session.column("select coalesce(sum(substring(obj_description(indexrelid, 'pg_class')"
                        + " from '^" + REMOVED + "([0-9]{1,18})$')::bigint), 0) from pg_index where indrelid = "
                        + sql.oid(table))
                .get(0));
    }

    boolean hasKey(TableDefinition table) {
        return ours(table).contains(name(table, OWN, keyColumns(table)));
    }

    /** Before the table is filled anew. */
    void drop(TableDefinition table) {
        ours(table).forEach(index -> drop(table, index));
    }

    private void drop(TableDefinition table, String index) {
        session.execute("drop index " + beside(table, index));
    }

    private String beside(TableDefinition table, String index) {
        return sql.quoteTable(new QualifiedName(QualifiedName.of(table.name()).schema(), index).toString());
    }

    private void dropStale(TableDefinition table, String index) {
        if (session.inTransaction()) {
            PatientLocks.take(session, () -> drop(table, index));
        } else {
            session.transaction(() -> {
                dropStale(table, index);
                return true;
            });
        }
    }

    /** Whether any was missing. */
    private boolean build(TableDefinition table) {
        Map<String, String> wanted = new LinkedHashMap<>();
        if (!table.key().isEmpty()) {
            want(wanted, table, "unique index", keyColumns(table));
        }
        if (!table.lookup().isEmpty()) {
            want(wanted, table, "index", lookupColumns(table));
        }
        for (String index : ours(table)) {
            if (wanted.remove(index) == null) {
                dropStale(table, index);
            }
        }
        wanted.values().forEach(session::execute);
        return !wanted.isEmpty();
    }

    private void want(Map<String, String> wanted, TableDefinition table, String kind, String columns) {
        String name = name(table, OWN, columns);
        wanted.put(
                name,
                "create " + kind + " " + sql.quote(name) + " on " + sql.quoteTable(table.name()) + " (" + columns
                        + ")");
    }

    private String lookupColumns(TableDefinition table) {
        return table.lookup().stream()
                .map(column -> PostgresDialect.hash(sql.quote(column)))
                .collect(Collectors.joining(", "));
    }

    private String keyColumns(TableDefinition table) {
        return sql.quoted(table.key());
    }

    /** Says what the index is on, so that one on other columns is seen to be stale. */
    private static String name(TableDefinition table, String kind, String columns) {
        String bare = QualifiedName.of(table.name()).table();
        return WarehouseNames.shortened(bare, NAME_BYTES)
                + kind
                + HexFormat.of().toHexDigits((bare + columns).hashCode());
    }

    private List<String> ours(TableDefinition table) {
        return indexes(table, OWN);
    }

    private List<String> indexes(TableDefinition table, String kind) {
        return session.column("select relname from pg_index join pg_class on pg_class.oid = indexrelid"
                + " where indrelid = " + oid(table) + " and relname ~ '" + kind + "[0-9a-f]{8}$'");
    }

    private long estimatedRows(TableDefinition table) {
        return Long.parseLong(session.column("select reltuples::bigint from pg_class where oid = " + oid(table))
                .get(0));
    }

    private void analyze(TableDefinition table) {
        session.execute("analyze " + sql.quoteTable(table.name()));
    }

    private String oid(TableDefinition table) {
        return sql.oid(table.name());
    }
}
