package dev.hindsight.warehouse.duckdb;

import dev.hindsight.cdc.SqlType;
import dev.hindsight.warehouse.Column;
import dev.hindsight.warehouse.ParquetFiles;
import dev.hindsight.warehouse.QualifiedName;
import dev.hindsight.warehouse.RowWriter;
import dev.hindsight.warehouse.Rows;
import dev.hindsight.warehouse.Sql;
import dev.hindsight.warehouse.jdbc.BulkWrite;
import dev.hindsight.warehouse.jdbc.Session;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Properties;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.duckdb.DuckDBConnection;
import org.duckdb.DuckDBDriver;
import org.jspecify.annotations.Nullable;

/** Parquet files, by way of a DuckDB in memory. */
final class DuckDbParquet implements ParquetFiles {
    private static final DuckDbDialect SQL = new DuckDbDialect();
    private static final String ROWS = "rows";
    private static final String BETWEEN_ITEMS = "\0";

    /** DuckDB handles a column so many rows at a time, and cannot spill those. */
    private static final int CHUNK_ROWS = 2048;

    private static final long GROUP_BYTES = 64 << 20;
    private static final long MEMORY_BYTES = 512 << 20;

    private final Session session;

    private DuckDbParquet(Session session) {
        this.session = session;
    }

    static ParquetFiles open(Path scratchParent) {
        NativeLibraries.loadEngine();
        String place = ParquetSql.place(scratchParent);
        Properties properties = DuckDbFile.offline();
        properties.setProperty(
                "temp_directory",
                scratchParent
                        .resolve(".spill-" + UUID.randomUUID())
                        .toAbsolutePath()
                        .toString());
        // More would cut row groups wherever they happened to meet.
        properties.setProperty("threads", "1");
        try {
            Session session = new DuckDbSession(new DuckDBDriver().connect(DuckDbFile.PREFIX, properties), place);
            session.execute("set TimeZone = 'UTC'");
            return new DuckDbParquet(session);
        } catch (SQLException e) {
            throw DuckDbSession.explain(place, e);
        }
    }

    @Override
    public RowWriter write(Path file, List<Column> columns, Set<String> lists) {
        // By place, since DuckDB takes names that differ only in letter case for one.
        List<Column> numbered = IntStream.range(0, columns.size())
                .mapToObj(i -> new Column("c" + i, columns.get(i).type()))
                .toList();
        session.execute("set memory_limit = '" + MEMORY_BYTES + "B'");
        session.execute("create or replace table " + SQL.quote(ROWS) + " " + SQL.declarations(numbered));
        BulkWrite appender = session.call(connection -> new AppenderWrite(
                connection.unwrap(DuckDBConnection.class),
                connection.getCatalog(),
                QualifiedName.of(ROWS),
                Sql.names(numbered),
                numbered));
        return new FileWriter(file, columns, lists, appender);
    }

    @Override
    public Rows read(Path file, List<Column> columns) {
        session.execute("reset memory_limit");
        return ChunkRows.open(
                session,
                SQL,
                ParquetSql.select(session, file, columns),
                columns.stream().map(Column::type).toList());
    }

    @Override
    public void close() {
        session.close();
    }

    /** Collects rows in a table, and copies that to the file. */
    private final class FileWriter implements RowWriter {
        private final Path file;
        private final List<Column> columns;
        private final Set<String> lists;
        private final BulkWrite appender;
        private long rows;
        private long chunkBytes;
        private long largestChunk = 1;
        private boolean released;

        FileWriter(Path file, List<Column> columns, Set<String> lists, BulkWrite appender) {
            this.lists = lists;
            this.file = file;
            this.columns = columns;
            this.appender = appender;
        }

        @Override
        public void write(@Nullable Object[] given) {
            @Nullable Object[] row = lists.isEmpty() ? given : withListsJoined(given);
            chunkBytes = RowWriter.sizeOf(row) + (rows++ % CHUNK_ROWS == 0 ? 0 : chunkBytes);
            largestChunk = Math.max(largestChunk, chunkBytes);
            try {
                appender.write(row);
            } catch (SQLException e) {
                throw session.failure(e);
            }
        }

        /** The appender takes no list, so one travels as text. */
        private @Nullable Object[] withListsJoined(@Nullable Object[] given) {
            @Nullable Object[] row = given.clone();
            for (int i = 0; i < row.length; i++) {
                if (row[i] instanceof List<?> items) {
                    row[i] = items.stream().map(String::valueOf).collect(Collectors.joining(BETWEEN_ITEMS));
                }
            }
            return row;
        }

        private String field(int place) {
            String name = columns.get(place).name();
            String value = lists.contains(name)
                    ? "list_filter(string_split(c" + place + ", " + SQL.literalSql(BETWEEN_ITEMS, SqlType.TEXT)
                            + "), lambda item: item <> '')"
                    : "c" + place;
            return value + " as " + SQL.quote(name);
        }

        @Override
        public void finish() {
            try {
                appender.finish();
            } catch (SQLException e) {
                throw session.failure(e);
            }
            close();
            // A row group is put together in memory.
            long groupRows = Math.min(GROUP_ROWS, CHUNK_ROWS * Math.max(1, GROUP_BYTES / largestChunk));
            session.execute("set memory_limit = '" + (MEMORY_BYTES + 8 * largestChunk) + "B'");
            String fields =
                    IntStream.range(0, columns.size()).mapToObj(this::field).collect(Collectors.joining(", "));
            session.execute(ParquetSql.copy("select " + fields + " from " + SQL.quote(ROWS), file, groupRows));
        }

        @Override
        public void close() {
            if (!released) {
                released = true;
                try {
                    appender.release();
                } catch (SQLException e) {
                    throw session.failure(e);
                }
            }
        }
    }
}
