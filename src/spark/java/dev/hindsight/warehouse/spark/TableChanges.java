package dev.hindsight.warehouse.spark;

import static dev.hindsight.warehouse.spark.SparkDialect.SQL;

import dev.hindsight.cdc.SqlType;
import dev.hindsight.report.Failure;
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.Alterations;
import dev.hindsight.warehouse.Column;
import dev.hindsight.warehouse.Sql;
import dev.hindsight.warehouse.Stage;
import dev.hindsight.warehouse.TableDefinition;
import dev.hindsight.warehouse.Warehouse;
import dev.hindsight.warehouse.jdbc.Widening;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.UpdateSchema;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.analysis.NoSuchTableException;
import org.apache.spark.sql.classic.Dataset;
import org.jooq.Field;
import org.jooq.Select;
import org.jooq.impl.DSL;

/** Changes archive tables and dimensions. Nothing is committed here; see {@link BufferedTable}. */
final class TableChanges {
    private final Lake lake;
    private final Bookkeeping bookkeeping;
    private final Queries queries;

    TableChanges(Lake lake, Bookkeeping bookkeeping, Queries queries) {
        this.lake = lake;
        this.bookkeeping = bookkeeping;
        this.queries = queries;
    }

    /** A transaction that was undone may leave an empty Iceberg table behind, which does not count. */
    boolean exists(String name) {
        return lake.find(name)
                .filter(table -> table.commitNumber() != 0
                        || table.storedRows() > 0
                        || bookkeeping.object(name).isPresent()
                        || bookkeeping.table(name).isPresent())
                .isPresent();
    }

    Alterations alterations(TableDefinition definition) {
        Map<String, Type> stored = new HashMap<>();
        if (exists(definition.name())) {
            lake.get(definition.name())
                    .table()
                    .schema()
                    .columns()
                    .forEach(field -> stored.put(field.name(), field.type()));
        }
        return Alterations.of(definition, stored, TableChanges::holds);
    }

    private static boolean holds(Type stored, Column column) {
        return stored.equals(Layout.type(column.type()))
                || Layout.widestType(stored)
                        .filter(type -> type.family() == column.type().family() && Widening.holds(type, column.type()))
                        .isPresent();
    }

    void define(TableDefinition definition) {
        lake.checkNames(definition.name(), Sql.names(definition.columns()));
        if (!exists(definition.name())) {
            empty(definition);
            return;
        }
        BufferedTable buffered = lake.get(definition.name());
        Schema stored = buffered.table().schema();
        definition.refuseRespelling(
                stored.columns().stream().map(Types.NestedField::name).toList());
        UpdateSchema update = buffered.table().updateSchema();
        Map<String, SqlType> toRewrite = new HashMap<>();
        for (Column column : definition.columns()) {
            Types.NestedField field = stored.asStruct().field(column.name());
            Type wanted = Layout.type(column.type());
            if (field == null) {
                update.addColumn(null, column.name(), wanted);
            } else if (TypeUtil.isPromotionAllowed(field.type(), wanted.asPrimitiveType())) {
                update.updateColumn(column.name(), wanted.asPrimitiveType());
            } else if (Widening.holds(column.type(), sourceType(definition, column, field.type()))) {
                toRewrite.put(column.name(), column.type());
            } else if (sourceType(definition, column, field.type()).family()
                    != column.type().family()) {
                throw altered(definition, column);
            }
        }
        if (!update.apply().sameSchema(stored)) {
            update.commit();
        }
        if (!toRewrite.isEmpty()) {
            rewrite(definition, buffered, toRewrite);
        }
    }

    /** Iceberg widens in place only an int, a float and a decimal's precision. */
    private void rewrite(TableDefinition definition, BufferedTable buffered, Map<String, SqlType> widened) {
        List<Field<?>> values = new ArrayList<>();
        List<Types.NestedField> fields = new ArrayList<>();
        for (Types.NestedField field : buffered.table().schema().columns()) {
            Field<?> value = DSL.field(DSL.name(field.name()));
            SqlType to = widened.get(field.name());
            if (to == null) {
                values.add(value);
                fields.add(field);
            } else {
                SqlType from = sourceType(definition, new Column(field.name(), to), field.type());
                values.add(SQL.convert(value, from, to).as(field.name()));
                fields.add(Types.NestedField.from(field).ofType(Layout.type(to)).build());
            }
        }
        String source = "hindsight_before_widening";
        Dataset<Row> rows =
                queries.sqlWithCopy(SQL.render(DSL.select(values).from(SQL.table(source))), source, buffered);
        reset(buffered, definition, new Schema(fields));
        write(rows, definition);
    }

    private static SqlType sourceType(TableDefinition table, Column column, Type stored) {
        return Layout.widestType(stored).orElseThrow(() -> altered(table, column));
    }

    private static Failure altered(TableDefinition table, Column column) {
        return Failure.badInput("The warehouse needs " + table.name() + "." + column.name() + " to be a column of type "
                + SQL.typeName(column.type()) + ", and it is not. If the table was altered by hand, undo that.");
    }

    ParquetRows append(TableDefinition definition) {
        BufferedTable buffered = lake.get(definition.name());
        return new ParquetRows(buffered.table(), definition, files -> {
            if (!files.isEmpty()) {
                AppendFiles append = buffered.table().newAppend();
                files.forEach(append::appendFile);
                append.commit();
            }
        });
    }

    /** @param removes whether the stage has {@link Warehouse#GONE} */
    void merge(TableDefinition definition, Stage rows, boolean removes) {
        String stays = "s." + SQL.quote(Warehouse.GONE) + " = 0";
        String stage = SQL.quote(rows.table().getName());
        List<String> names = definition.columns().stream()
                .map(column -> SQL.quote(column.name()))
                .toList();
        String table = SQL.quote(definition.name());
        if (lake.get(definition.name()).storedRows() == 0) {
            queries.sql("insert into " + table + " (" + String.join(", ", names) + ") select "
                    + String.join(", ", names) + " from " + stage + (removes ? " s where " + stays : ""));
            return;
        }
        TableDefinition.Settled settled = definition.settled();
        queries.sql("merge into " + table + " t using " + stage + " s on " + SQL.matching("t", "s", definition.key())
                + (settled == null
                        ? ""
                        : " and " + SQL.render(settled.excludes(Alias.of(SQL.table(definition.name()), "t"))))
                + (removes ? " when matched and not " + stays + " then delete" : "")
                + " when matched then update set "
                + names.stream().map(name -> "t." + name + " = s." + name).collect(Collectors.joining(", "))
                + " when not matched" + (removes ? " and " + stays : "") + " then insert (" + String.join(", ", names)
                + ") values ("
                + names.stream().map(name -> "s." + name).collect(Collectors.joining(", ")) + ")");
    }

    void replace(TableDefinition definition, Select<?> rows) {
        lake.checkNames(definition.name(), Sql.names(definition.columns()));
        empty(definition);
        String values = definition.columns().stream()
                .map(column -> "cast(" + SQL.quote(column.name()) + " as " + SQL.typeName(column.type()) + ") as "
                        + SQL.quote(column.name()))
                .collect(Collectors.joining(", "));
        write(queries.sql("select " + values + " from (" + SQL.render(rows) + ") s"), definition);
    }

    void deleteRows(String name) {
        lake.find(name).filter(buffered -> buffered.storedRows() > 0).ifPresent(buffered -> buffered.table()
                .newDelete()
                .deleteFromRowFilter(Expressions.alwaysTrue())
                .commit());
    }

    private static void write(Dataset<Row> rows, TableDefinition table) {
        try {
            rows.writeTo(SQL.quote(table.name())).append();
        } catch (NoSuchTableException e) {
            throw new IllegalStateException(e);
        }
    }

    /** The table keeps its identity, and with it the grants and views of users. */
    private void empty(TableDefinition definition) {
        reset(lake.create(definition), definition, Layout.schema(definition.columns()));
        bookkeeping.put(new ManagedObject(definition.name(), null, null));
    }

    private static void reset(BufferedTable buffered, TableDefinition definition, Schema schema) {
        TableMetadata old = buffered.current();
        Map<String, String> properties = Layout.properties(definition);
        // What a user has tuned stays.
        properties.keySet().removeAll(old.properties().keySet());
        String ofColumn = TableProperties.METRICS_MODE_COLUMN_CONF_PREFIX;
        Set<String> ofLostColumns = old.properties().keySet().stream()
                .filter(name ->
                        name.startsWith(ofColumn) && schema.findField(name.substring(ofColumn.length())) == null)
                .collect(Collectors.toSet());
        TableMetadata replaced = old.buildReplacement(
                schema,
                Layout.partitions(definition, schema),
                Layout.order(definition, schema),
                old.location(),
                properties);
        buffered.commit(
                old,
                TableMetadata.buildFrom(replaced)
                        .removeProperties(ofLostColumns)
                        .build());
    }
}
