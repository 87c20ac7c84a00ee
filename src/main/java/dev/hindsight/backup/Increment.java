package dev.hindsight.backup;

import static java.util.Objects.requireNonNull;

import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.backup.BackupFile.Range;
import dev.hindsight.cdc.SqlType;
import dev.hindsight.report.Reporter;
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.FixedTables;
import dev.hindsight.warehouse.ParquetFiles;
import dev.hindsight.warehouse.Sql;
import dev.hindsight.warehouse.Warehouse;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jooq.impl.DSL;

/**
 * What a backup keeps of a table, and what it has to write.
 *
 * <pre>
 * the last backup   1-900   901-950   951-970
 * since then        an erasure rewrote row 920, and loads added up to row 1000
 * kept              1-900             951-970
 * to write                  901-950             971-1000
 * </pre>
 */
record Increment(NumberedTable table, List<BackupFile> kept, List<Range> toWrite) {
    /** Bounds the engine's sort, and what one erased row makes the next backup write again. */
    private static final long ROWS_A_FILE = 2 * ParquetFiles.GROUP_ROWS;

    /** @param kept in order */
    static Increment keeping(NumberedTable table, List<BackupFile> kept) {
        List<Range> missing = new ArrayList<>();
        long next = 1;
        for (BackupFile file : kept) {
            missing.addAll(new Range(next, file.numbers().first() - 1).split(ROWS_A_FILE));
            next = file.numbers().last() + 1;
        }
        missing.addAll(new Range(next, table.length()).split(ROWS_A_FILE));
        return new Increment(table, kept, missing);
    }

    /** Those of an archive table's files that no erasure has touched since it had so many. */
    static List<BackupFile> untouched(Warehouse warehouse, ArchivedTable table, int erasures, List<BackupFile> files) {
        NavigableMap<Long, BackupFile> byFirstRow = new TreeMap<>();
        files.forEach(file -> byFirstRow.put(file.numbers().first(), file));
        if (table.erasures().size() > erasures) {
            Alias e = Alias.of(warehouse.dialect().table(FixedTables.ERASED_ROWS.name()), "e");
            Sql.forEach(
                    warehouse,
                    DSL.select(e.get("archive_row"))
                            .from(e.table())
                            .where(e.number("table_id").eq(DSL.inline((long) table.id())))
                            .and(e.number("erasure_number").gt(DSL.inline((long) erasures))),
                    List.of(SqlType.BIGINT),
                    erased -> {
                        long row = (Long) requireNonNull(erased[0]);
                        Map.Entry<Long, BackupFile> file = byFirstRow.floorEntry(row);
                        if (file != null && row <= file.getValue().numbers().last()) {
                            byFirstRow.remove(file.getKey());
                        }
                    });
        }
        return List.copyOf(byFirstRow.values());
    }

    /** How many rows from the first on need not be read. */
    long rowsInPlace() {
        return toWrite.isEmpty() ? table.length() : toWrite.get(0).first() - 1;
    }

    /** Returns all of the table's files, in order. */
    List<BackupFile> write(Warehouse warehouse, TableFiles files, Reporter reporter) {
        toWrite.forEach(new RangeWriter(warehouse, table, files, reporter)::write);
        return Stream.concat(kept.stream(), files.finish().stream())
                .sorted(Comparator.comparingLong(file -> file.numbers().first()))
                .toList();
    }
}
