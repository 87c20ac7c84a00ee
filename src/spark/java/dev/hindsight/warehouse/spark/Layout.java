package dev.hindsight.warehouse.spark;

import dev.hindsight.cdc.SqlType;
import dev.hindsight.warehouse.Column;
import dev.hindsight.warehouse.TableDefinition;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/** How a table is kept in Iceberg: its types, its order and its properties. */
final class Layout {
    private static final int MEBIBYTE = 1 << 20;
    static final int FILE_SIZE = 128 * MEBIBYTE;

    /** The archive's own columns that rise with its key. */
    private static final Set<String> ASCENDING = Set.of("_transaction", "_lsn", "_commit_time");

    private Layout() {}

    static Type type(SqlType type) {
        return switch (type.family()) {
            case BOOLEAN -> Types.BooleanType.get();
            case INTEGER -> type.kind() == SqlType.Kind.BIGINT ? Types.LongType.get() : Types.IntegerType.get();
            case DECIMAL -> Types.DecimalType.of(type.size(), type.scale());
            case REAL -> Types.FloatType.get();
            case DOUBLE -> Types.DoubleType.get();
            case DATE -> Types.DateType.get();
            case TIMESTAMP -> Types.TimestampType.withoutZone();
            case OFFSET_TIMESTAMP -> Types.TimestampType.withZone();
            // Spark can read neither Iceberg's time nor, except as text, its uuid.
            case TIME, GUID, TEXT -> Types.StringType.get();
            case BINARY -> Types.BinaryType.get();
        };
    }

    /** The widest source type that a column of this type holds, if we make such columns. */
    static Optional<SqlType> widestType(Type stored) {
        String declaration =
                switch (stored.typeId()) {
                    case BOOLEAN -> "bit";
                    case INTEGER -> "int";
                    case LONG -> "bigint";
                    case DECIMAL, DATE -> stored.toString();
                    case FLOAT -> "real";
                    case DOUBLE -> "float";
                    case TIMESTAMP ->
                        stored.equals(Types.TimestampType.withZone()) ? "datetimeoffset(6)" : "datetime2(6)";
                    case STRING -> "nvarchar(max)";
                    case BINARY -> "varbinary(max)";
                    default -> null;
                };
        return Optional.ofNullable(declaration).map(SqlType::parse);
    }

    static Schema schema(List<Column> columns) {
        List<Types.NestedField> fields = new ArrayList<>();
        for (Column column : columns) {
            fields.add(Types.NestedField.optional(fields.size() + 1, column.name(), type(column.type())));
        }
        return new Schema(fields);
    }

    /** Settled rows, which are most of a long history, lie in a partition that loads leave out. */
    static PartitionSpec partitions(TableDefinition table, Schema schema) {
        TableDefinition.Settled settled = table.settled();
        return settled == null
                ? PartitionSpec.unpartitioned()
                : PartitionSpec.builderFor(schema).identity(settled.column()).build();
    }

    /** Files that each cover a narrow range of these columns let a scan skip all the others. */
    static SortOrder order(TableDefinition table, Schema schema) {
        List<String> columns =
                switch (table.role()) {
                    case ARCHIVE -> table.key();
                    case DIMENSION -> table.lookup();
                    case FIXED, STAGE -> List.of();
                };
        SortOrder.Builder order = SortOrder.builderFor(schema);
        columns.forEach(order::asc);
        return order.build();
    }

    static Map<String, String> properties(TableDefinition table) {
        boolean fixed = table.role() == TableDefinition.Role.FIXED;
        Map<String, String> properties = new HashMap<>();
        properties.put(TableProperties.FORMAT_VERSION, "2");
        properties.put(TableProperties.WRITE_TARGET_FILE_SIZE_BYTES, Integer.toString(FILE_SIZE));
        // The loader holds a row group in memory while it appends, and a split while it streams a result.
        properties.put(TableProperties.PARQUET_ROW_GROUP_SIZE_BYTES, Integer.toString(16 * MEBIBYTE));
        properties.put(TableProperties.SPLIT_SIZE, Integer.toString(16 * MEBIBYTE));
        properties.put(TableProperties.METADATA_DELETE_AFTER_COMMIT_ENABLED, "true");
        properties.put(
                TableProperties.MAX_SNAPSHOT_AGE_MS,
                Long.toString(Duration.ofHours(fixed ? 1 : 24).toMillis()));
        // A load closes a few versions in every file of a dimension, and must not rewrite them all.
        properties.put(
                TableProperties.MERGE_MODE,
                table.role() == TableDefinition.Role.DIMENSION ? "merge-on-read" : "copy-on-write");
        // Manifests keep each file's least and greatest values. They are kept only where nothing is ever erased.
        properties.put(TableProperties.DEFAULT_WRITE_METRICS_MODE, "counts");
        if (!fixed) {
            table.columns().stream()
                    .map(Column::name)
                    .filter(column -> table.key().contains(column)
                            || table.lookup().contains(column)
                            || ASCENDING.contains(column))
                    .forEach(column ->
                            properties.put(TableProperties.METRICS_MODE_COLUMN_CONF_PREFIX + column, "truncate(64)"));
        }
        return properties;
    }
}
