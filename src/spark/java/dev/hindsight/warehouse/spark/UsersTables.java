package dev.hindsight.warehouse.spark;

import static dev.hindsight.warehouse.spark.SparkDialect.SQL;

import dev.hindsight.cdc.SqlType;
import dev.hindsight.report.Failure;
import dev.hindsight.warehouse.ForeignTable;
import dev.hindsight.warehouse.ForeignTable.Reading;
import dev.hindsight.warehouse.QualifiedName;
import dev.hindsight.warehouse.jdbc.StandardReadings;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.iceberg.UpdateSchema;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.ViewCatalog;
import org.apache.iceberg.spark.SparkSchemaUtil;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/** Finds and describes any table in the warehouse's namespace or in one beside it. */
record UsersTables(Lake lake) {
    Optional<ForeignTable> find(String name) {
        Namespace own = lake.namespace();
        String ownSchema = own.level(own.length() - 1);
        List<Namespace> holders = lake.namespacesLike(name);
        List<QualifiedName> tables = holders.stream()
                .flatMap(holder -> lake.tablesIn(holder).stream())
                .map(table -> full(lake.nameOf(table), ownSchema))
                .toList();
        Optional<String> stored = ForeignTable.meant(name, ownSchema, tables).map(QualifiedName::toString);
        ViewCatalog views = lake.views();
        if (stored.isEmpty() && views != null) {
            Stream<QualifiedName> all = holders.stream()
                    .flatMap(holder -> views.listViews(holder).stream())
                    .map(view -> full(lake.nameOf(view), ownSchema));
            if (ForeignTable.meant(name, ownSchema, all.toList()).isPresent()) {
                throw Failure.badInput(name + " is a view, and Hindsight reads no view from an Iceberg catalog."
                        + " Copy its rows into a table with CREATE TABLE ... AS SELECT, and name that.");
            }
        }
        return stored.map(this::describe);
    }

    private static QualifiedName full(String name, String ownSchema) {
        QualifiedName parts = QualifiedName.of(name);
        return new QualifiedName(parts.schemaOr(ownSchema), parts.table());
    }

    /** One column that Spark has no type for would keep it from the whole table, so it is shown a copy without those. */
    private ForeignTable describe(String name) {
        BufferedTable table = lake.get(name);
        List<Types.NestedField> columns = table.table().schema().columns();
        if (!columns.stream().allMatch(UsersTables::isReadable)) {
            BufferedTable copy = new BufferedTable(name, table);
            UpdateSchema update = copy.table().updateSchema();
            columns.stream()
                    .filter(column -> !isReadable(column))
                    .forEach(column -> update.deleteColumn(column.name()));
            update.commit();
            lake.showInstead(new BufferedTable(name, copy));
        }
        return new ForeignTable(
                name,
                columns.stream()
                        .filter(UsersTables::isReadable)
                        .map(UsersTables::reading)
                        .toList());
    }

    private static boolean isReadable(Types.NestedField column) {
        try {
            SparkSchemaUtil.convert(column.type());
            return true;
        } catch (UnsupportedOperationException noSuchType) {
            return false;
        }
    }

    private static Reading reading(Types.NestedField column) {
        Type stored = column.type();
        SqlType type =
                switch (stored.typeId()) {
                    case UUID -> SqlType.parse("uniqueidentifier");
                    case FIXED -> SqlType.parse("varbinary(max)");
                    default -> Layout.widestType(stored).orElse(SqlType.TEXT);
                };
        return StandardReadings.of(SQL, column.name(), type, "{0}");
    }
}
