package dev.hindsight.warehouse.spark;

import dev.hindsight.cdc.SqlType;
import dev.hindsight.warehouse.Formats;
import dev.hindsight.warehouse.RowWriter;
import dev.hindsight.warehouse.TableDefinition;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.formats.FormatModelRegistry;
import org.apache.iceberg.io.CloseableIterable;
import org.jspecify.annotations.Nullable;

/** The fixed tables, which are read and written whole, without Spark. */
final class Bookkeeping {
    private final Lake lake;
    private final Journal journal;
    private final List<TableDefinition> tables;
    private final Map<TableDefinition, Map<List<@Nullable Object>, @Nullable Object[]>> committed = new HashMap<>();
    private final Map<TableDefinition, Map<List<@Nullable Object>, @Nullable Object[]>> pending = new LinkedHashMap<>();
    private final Map<TableDefinition, List<Journal.StagedFile>> written = new LinkedHashMap<>();
    private final List<Runnable> deletions = new ArrayList<>();

    Bookkeeping(Lake lake, Journal journal, Formats formats) {
        this.lake = lake;
        this.journal = journal;
        tables = tablesOf(formats);
    }

    /** The tables of every engine, and one of Spark's own. */
    static List<TableDefinition> tablesOf(Formats formats) {
        return Stream.concat(formats.tables().stream(), Stream.of(ManagedObject.TABLE))
                .toList();
    }

    Optional<TableDefinition> table(String name) {
        return tables.stream().filter(fixed -> fixed.name().equals(name)).findFirst();
    }

    List<@Nullable Object[]> read(TableDefinition fixed) {
        List<@Nullable Object[]> rows = new ArrayList<>();
        committed(fixed).values().forEach(row -> rows.add(row.clone()));
        return rows;
    }

    /** Whether the table still lacks a committed transaction's rows. Only a reader sees that, as a writer recovers first. */
    boolean lagsBehindJournal(TableDefinition fixed) {
        return journal.unpublished(fixed.name()).isPresent();
    }

    /** The row of {@link ManagedObject#TABLE} with this name, counting what the open transaction has put. */
    Optional<ManagedObject> object(String name) {
        List<@Nullable Object> key = List.of(name);
        return Optional.ofNullable(pending.getOrDefault(ManagedObject.TABLE, committed(ManagedObject.TABLE))
                        .get(key))
                .map(ManagedObject::of);
    }

    void put(ManagedObject object) {
        put(ManagedObject.TABLE, List.<@Nullable Object[]>of(object.row()));
    }

    void put(TableDefinition fixed, List<@Nullable Object[]> rows) {
        for (@Nullable Object[] given : rows) {
            @Nullable Object[] row = new Object[given.length];
            for (int i = 0; i < row.length; i++) {
                SqlType type = fixed.columns().get(i).type();
                row[i] = Values.fromStored(Values.toStored(given[i], type, Layout.type(type)), type);
            }
            List<@Nullable Object> key = key(fixed, row);
            if (!Arrays.deepEquals(pending.getOrDefault(fixed, committed(fixed)).get(key), row)) {
                pending.computeIfAbsent(fixed, table -> new LinkedHashMap<>(committed(table)))
                        .put(key, row);
            }
        }
    }

    void delete(TableDefinition fixed, String name) {
        List<@Nullable Object> key = List.of(name);
        if (pending.getOrDefault(fixed, committed(fixed)).containsKey(key)) {
            pending.computeIfAbsent(fixed, table -> new LinkedHashMap<>(committed(table)))
                    .remove(key);
        }
    }

    /** Takes further rows for a table, after a copy of its stored ones. None is held in memory. */
    ParquetRows append(TableDefinition fixed) {
        ParquetRows writer = newContents(fixed);
        try {
            forEachStored(fixed, writer::write);
            return writer;
        } catch (RuntimeException e) {
            writer.close();
            throw e;
        }
    }

    private ParquetRows newContents(TableDefinition fixed) {
        Table table = lake.get(fixed.name()).table();
        return new ParquetRows(table, fixed, files -> {
            files.forEach(file -> deletions.add(() -> table.io().deleteFile(file.location())));
            if (written.put(fixed, files.stream().map(Journal.StagedFile::of).toList()) != null) {
                throw new IllegalStateException("An append is a transaction's only write to " + fixed.name());
            }
        });
    }

    /** Writes the new contents of each table that the open transaction changes. */
    Map<String, List<Journal.StagedFile>> stage() {
        pending.forEach((fixed, rows) -> {
            try (RowWriter writer = newContents(fixed)) {
                rows.values().forEach(writer::write);
                writer.finish();
            }
        });
        Map<String, List<Journal.StagedFile>> contents = new LinkedHashMap<>();
        written.forEach((fixed, files) -> contents.put(fixed.name(), files));
        return contents;
    }

    void commit() {
        committed.keySet().removeAll(written.keySet());
        committed.putAll(pending);
        pending.clear();
        written.clear();
        deletions.clear();
    }

    void discard() {
        pending.clear();
        written.clear();
        deletions.forEach(Runnable::run);
        deletions.clear();
    }

    private Map<List<@Nullable Object>, @Nullable Object[]> committed(TableDefinition fixed) {
        return committed.computeIfAbsent(fixed, this::load);
    }

    private Map<List<@Nullable Object>, @Nullable Object[]> load(TableDefinition fixed) {
        Map<List<@Nullable Object>, @Nullable Object[]> rows = new LinkedHashMap<>();
        forEachStored(fixed, row -> rows.put(key(fixed, row), row));
        return rows;
    }

    private void forEachStored(TableDefinition fixed, Consumer<@Nullable Object[]> action) {
        lake.find(fixed.name()).map(BufferedTable::table).ifPresent(table -> {
            fixed.columns().forEach(column -> ParquetRows.field(table, column.name()));
            try (CloseableIterable<Record> records = records(table)) {
                for (Record record : records) {
                    @Nullable
                    Object[] row = fixed.columns().stream()
                            .map(column -> Values.fromStored(record.getField(column.name()), column.type()))
                            .toArray();
                    action.accept(row);
                }
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        });
    }

    private CloseableIterable<Record> records(Table table) {
        Optional<List<Journal.StagedFile>> files = journal.unpublished(table.name());
        if (files.isEmpty()) {
            return IcebergGenerics.read(table).build();
        }
        return CloseableIterable.concat(files.get().stream()
                .map(file -> FormatModelRegistry.<Record, Object>readBuilder(
                                FileFormat.PARQUET,
                                Record.class,
                                table.io().newInputFile(file.location(), file.bytes()))
                        .project(table.schema())
                        .build())
                .toList());
    }

    private static List<@Nullable Object> key(TableDefinition fixed, @Nullable Object[] row) {
        List<@Nullable Object> key = new ArrayList<>();
        for (int i = 0; i < row.length; i++) {
            if (fixed.key().contains(fixed.columns().get(i).name())) {
                key.add(row[i] instanceof byte[] bytes ? ByteBuffer.wrap(bytes) : row[i]);
            }
        }
        return key;
    }
}
