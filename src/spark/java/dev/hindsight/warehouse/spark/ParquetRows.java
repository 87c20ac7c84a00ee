package dev.hindsight.warehouse.spark;

import dev.hindsight.cdc.SqlType;
import dev.hindsight.report.Failure;
import dev.hindsight.warehouse.RowWriter;
import dev.hindsight.warehouse.TableDefinition;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.function.Consumer;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericFileWriterFactory;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.OutputFileFactory;
import org.apache.iceberg.io.RollingDataWriter;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** Writes rows to new data files of a table, in this process. The files belong to no snapshot yet. */
final class ParquetRows implements RowWriter {
    private final Table table;
    private final List<SqlType> types;
    private final int[] positions;
    private final Type[] storedTypes;
    private final Record record;
    private final Consumer<List<DataFile>> whenFinished;
    private final RollingDataWriter<Record> writer;
    private boolean ended;
    private boolean finished;

    ParquetRows(Table table, TableDefinition definition, Consumer<List<DataFile>> whenFinished) {
        this.table = table;
        this.whenFinished = whenFinished;
        types = definition.types();
        Schema schema = table.schema();
        List<Types.NestedField> fields = definition.columns().stream()
                .map(column -> field(table, column.name()))
                .toList();
        positions = fields.stream().mapToInt(schema.columns()::indexOf).toArray();
        storedTypes = fields.stream().map(Types.NestedField::type).toArray(Type[]::new);
        record = GenericRecord.create(schema);
        writer = new RollingDataWriter<>(
                new GenericFileWriterFactory.Builder(table)
                        .dataFileFormat(FileFormat.PARQUET)
                        .build(),
                OutputFileFactory.builderFor(table, 0, 0)
                        .format(FileFormat.PARQUET)
                        .build(),
                table.io(),
                Layout.FILE_SIZE,
                table.spec(),
                null);
    }

    static Types.NestedField field(Table table, String column) {
        Types.NestedField field = table.schema().asStruct().field(column);
        if (field == null) {
            throw Failure.badInput(
                    "The warehouse table " + table.name() + " has lost its column " + column + ". Restore the table.");
        }
        return field;
    }

    @Override
    public void write(@Nullable Object[] row) {
        for (int i = 0; i < positions.length; i++) {
            Object value = Values.toStored(row[i], types.get(i), storedTypes[i]);
            if (value instanceof byte[] bytes) {
                value = ByteBuffer.wrap(bytes);
            } else if (value instanceof Instant instant) {
                value = instant.atOffset(ZoneOffset.UTC);
            }
            record.set(positions[i], value);
        }
        writer.write(record);
    }

    @Override
    public void finish() {
        whenFinished.accept(end());
        finished = true;
    }

    boolean isFinished() {
        return finished;
    }

    @Override
    public void close() {
        if (!ended) {
            end().forEach(file -> table.io().deleteFile(file.location()));
        }
    }

    private List<DataFile> end() {
        ended = true;
        try {
            writer.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return writer.result().dataFiles();
    }
}
