package dev.hindsight.warehouse.duckdb;

import dev.hindsight.warehouse.Column;
import dev.hindsight.warehouse.Sql;
import dev.hindsight.warehouse.jdbc.Session;
import dev.hindsight.warehouse.jdbc.StandardDialect;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;

/** The statements that write and read Parquet files, so that the files are the same from whichever database runs them. */
final class ParquetSql {
    private static final DuckDbDialect SQL = new DuckDbDialect();
    /** Trying a larger dictionary takes half of the time, and the compression gains as much without it. */
    private static final int MOST_DICTIONARY_ENTRIES = 2048;

    private ParquetSql() {}

    static String place(Path folder) {
        return "The work on Parquet files in " + folder;
    }

    static String copy(String query, Path file, long groupRows) {
        return "copy (" + query + ") to "
                + StandardDialect.text(file.toAbsolutePath().toString())
                + " (format parquet, compression zstd, compression_level 1, use_tmp_file false, dictionary_size_limit "
                + MOST_DICTIONARY_ENTRIES + ", row_group_size " + groupRows + ")";
    }

    /** A query of these columns, which gives NULL for one that the file lacks. */
    static String select(Session session, Path file, List<Column> columns) {
        // Neither a pattern nor a folder such as id=1 is to mean anything.
        String path = file.toAbsolutePath().toString().replaceAll("[*?\\[]", "[$0]");
        String source = "read_parquet(" + StandardDialect.text(path) + ", hive_partitioning = false)";
        List<String> stored = session.column("describe from " + source);
        return Sql.names(columns).stream()
                .map(name -> (stored.contains(name) ? "" : "null as ") + SQL.quote(name))
                .collect(Collectors.joining(", ", "select ", " from " + source));
    }
}
