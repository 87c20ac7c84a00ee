package dev.hindsight.backup;

import dev.hindsight.report.Reporter;
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.DirectParquet;
import dev.hindsight.warehouse.FixedTables;
import dev.hindsight.warehouse.ParquetFiles;
import dev.hindsight.warehouse.RowWriter;
import dev.hindsight.warehouse.Rows;
import dev.hindsight.warehouse.RowsBehind;
import dev.hindsight.warehouse.Sql;
import dev.hindsight.warehouse.TableDefinition;
import dev.hindsight.warehouse.Warehouse;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/** Puts the rows of a backup's files into a warehouse. */
record BackupRows(BackupFolder folder, Map<String, List<BackupFile>> files, ParquetFiles parquet, Reporter reporter) {
    /** What a kill can lose. Fewer would cost time: PostgreSQL freezes only a table's first commit, and analyzes it after others. */
    private static final long ROWS_A_COMMIT = 4_000_000;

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
            stream(warehouse, fixed, filesOf(fixed), row -> progress.run());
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
     * @param toStored makes a file's row into one that a load would write. It sees none if the engine reads the files itself
     */
    void append(Warehouse warehouse, NumberedTable table, Consumer<@Nullable Object[]> toStored) {
        TableDefinition definition = table.definition();
        long done = lastNumber(warehouse, table);
        String step = "Restoring " + table.name();
        Runnable progress = reporter.counter(step, done);
        Optional<DirectParquet> engine = warehouse.directParquet();
        Iterator<BackupFile> left = filesOf(definition).stream()
                .filter(file -> file.numbers().last() > done)
                .iterator();
        do {
            List<BackupFile> some = enoughForACommit(left);
            warehouse.transaction(() -> {
                warehouse.define(definition);
                if (engine.isPresent()) {
                    for (BackupFile file : some) {
                        engine.get().append(definition, folder.pathOf(file));
                        reporter.progress(step, file.numbers().last());
                    }
                } else if (!some.isEmpty()) {
                    stream(warehouse, definition, some, toStored.andThen(row -> progress.run()));
                }
                return true;
            });
        } while (left.hasNext());
    }

    private static List<BackupFile> enoughForACommit(Iterator<BackupFile> left) {
        List<BackupFile> some = new ArrayList<>();
        for (long rows = 0; rows < ROWS_A_COMMIT && left.hasNext(); ) {
            BackupFile file = left.next();
            some.add(file);
            rows += file.rows();
        }
        return some;
    }

    private void stream(
            Warehouse warehouse, TableDefinition table, List<BackupFile> some, Consumer<@Nullable Object[]> prepare) {
        try (RowWriter writer = warehouse.append(table);
                RowsBehind<@Nullable Object[]> behind =
                        new RowsBehind<>(rows -> rows.forEach(prepare.andThen(writer::write)))) {
            some.forEach(file -> forEach(file, table, row -> behind.add(row, RowWriter.sizeOf(row))));
            behind.finish();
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
