package dev.hindsight.backup;

import dev.hindsight.report.Reporter;
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.FixedTables;
import dev.hindsight.warehouse.ParquetFiles;
import dev.hindsight.warehouse.RowWriter;
import dev.hindsight.warehouse.Rows;
import dev.hindsight.warehouse.Sql;
import dev.hindsight.warehouse.TableDefinition;
import dev.hindsight.warehouse.Warehouse;
import dev.hindsight.warehouse.WriteBehind;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/** Puts the rows of a backup's files into a warehouse. */
record BackupRows(BackupFolder folder, Map<String, List<BackupFile>> files, ParquetFiles parquet, Reporter reporter) {
    private static final long ROWS_A_COMMIT = 1_000_000;

    /** These grow with the archive. The others are put, since a failed load may have left rows in them. */
    private static final Set<TableDefinition> STREAMED = Set.of(FixedTables.SEALS, FixedTables.ERASED_ROWS);

    private List<BackupFile> filesOf(TableDefinition table) {
        return files.getOrDefault(table.name(), List.of());
    }

    private void forEach(BackupFile file, TableDefinition table, Consumer<@Nullable Object[]> action) {
        try (Rows rows = parquet.read(folder.pathOf(file), table.columns())) {
            for (@Nullable Object[] row = rows.next(); row != null; row = rows.next()) {
                action.accept(row);
            }
        }
    }

    /** The names of the dimensions or of the facts. */
    List<String> namesIn(TableDefinition fixed) {
        List<String> names = new ArrayList<>();
        int at = Sql.names(fixed.columns()).indexOf("name");
        filesOf(fixed).forEach(file -> forEach(file, fixed, row -> names.add(String.valueOf(row[at]))));
        return names;
    }

    /** Inside a transaction. */
    void put(Warehouse warehouse, TableDefinition fixed) {
        Runnable progress = reporter.counter("Restoring " + fixed.name(), 0);
        if (STREAMED.contains(fixed) && !filesOf(fixed).isEmpty()) {
            appendSome(warehouse, fixed, filesOf(fixed).iterator(), Long.MAX_VALUE, row -> progress.run());
            return;
        }
        for (BackupFile file : filesOf(fixed)) {
            List<@Nullable Object[]> rows = new ArrayList<>();
            forEach(file, fixed, row -> {
                rows.add(row);
                progress.run();
            });
            warehouse.put(fixed, rows);
        }
    }

    /**
     * Makes the table and appends what it lacks. Each commit is of whole files.
     *
     * @param toStored makes a file's row into one that a load would write
     */
    void append(Warehouse warehouse, NumberedTable table, Consumer<@Nullable Object[]> toStored) {
        TableDefinition definition = table.definition();
        long done = lastNumber(warehouse, table);
        Runnable progress = reporter.counter("Restoring " + table.name(), done);
        Iterator<BackupFile> left = filesOf(definition).stream()
                .filter(file -> file.numbers().last() > done)
                .iterator();
        do {
            warehouse.transaction(() -> {
                warehouse.define(definition);
                if (left.hasNext()) {
                    appendSome(warehouse, definition, left, ROWS_A_COMMIT, toStored.andThen(row -> progress.run()));
                }
                return true;
            });
        } while (left.hasNext());
    }

    private void appendSome(
            Warehouse warehouse,
            TableDefinition table,
            Iterator<BackupFile> left,
            long enough,
            Consumer<@Nullable Object[]> prepare) {
        try (RowWriter writer = new WriteBehind(warehouse.append(table))) {
            for (long rows = 0; rows < enough && left.hasNext(); ) {
                BackupFile file = left.next();
                forEach(file, table, prepare.andThen(writer::write));
                rows += file.rows();
            }
            writer.finish();
        }
    }

    private static long lastNumber(Warehouse warehouse, NumberedTable table) {
        Alias t = Alias.of(warehouse.dialect().table(table.name()), "t");
        return warehouse.exists(table.name())
                ? Sql.numbers(
                        warehouse,
                        DSL.select(DSL.max(table.number(t)).as("highest")).from(t.table()))[0]
                : 0;
    }
}
