package dev.hindsight.warehouse;

import dev.hindsight.cdc.SqlType;
import dev.hindsight.report.Reporter;
import dev.hindsight.warehouse.TableDefinition.Role;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jooq.Condition;
import org.jooq.Select;
import org.jooq.SelectJoinStep;
import org.jooq.impl.DSL;

/** Short ways to make, fill and read tables in tests of an engine. */
public final class Fixtures {
    public static final Reporter SILENT = Bench.SILENT;

    private Fixtures() {}

    /** A table keyed by {@code id bigint}, with further columns such as {@code "city nvarchar(50)"}. */
    public static TableDefinition table(String name, Role role, String... declarations) {
        List<Column> columns = new ArrayList<>(List.of(new Column("id", SqlType.BIGINT)));
        for (String declaration : declarations) {
            int space = declaration.lastIndexOf(' ');
            columns.add(new Column(declaration.substring(0, space), SqlType.parse(declaration.substring(space))));
        }
        List<String> lookup =
                columns.stream().skip(1).limit(1).map(Column::name).toList();
        return new TableDefinition(name, role, columns, List.of("id"), lookup);
    }

    /** The same table with other columns. */
    public static TableDefinition reshaped(TableDefinition table, String... declarations) {
        return table(table.name(), table.role(), declarations);
    }

    public static Object[] row(Object... values) {
        return values;
    }

    public static void commit(Warehouse warehouse, Runnable work) {
        warehouse.transaction(() -> {
            work.run();
            return true;
        });
    }

    /** Inside a transaction. */
    public static void write(Warehouse warehouse, TableDefinition table, Object[]... rows) {
        try (RowWriter writer = warehouse.append(table)) {
            Arrays.stream(rows).map(Object[]::clone).forEach(writer::write);
            writer.finish();
        }
    }

    /** Defines the table and commits the rows, in the way that its role is written. */
    public static void fill(Warehouse warehouse, TableDefinition table, Object[]... rows) {
        if (table.role() == Role.ARCHIVE) {
            commit(warehouse, () -> {
                warehouse.define(table);
                write(warehouse, table, rows);
            });
            return;
        }
        try (Stage stage = stage(warehouse, table, rows)) {
            commit(warehouse, () -> {
                warehouse.define(table);
                warehouse.upsert(table, stage);
            });
        }
    }

    /** Makes the table hold just these rows, and runs further work in the same transaction. */
    public static void replace(Warehouse warehouse, TableDefinition table, Runnable also, Object[]... rows) {
        try (Stage stage = stage(warehouse, table, rows)) {
            commit(warehouse, () -> {
                warehouse.replace(table, select(Alias.of(stage.table(), "s"), table));
                also.run();
            });
        }
    }

    public static Stage stage(Warehouse warehouse, TableDefinition like, Object[]... rows) {
        return warehouse.stage(
                like.columns(), sink -> Arrays.stream(rows).map(Object[]::clone).forEach(sink));
    }

    public static Alias alias(Warehouse warehouse, TableDefinition table) {
        return Alias.of(warehouse.dialect().table(table.name()), "t");
    }

    public static SelectJoinStep<org.jooq.Record> select(Alias from, TableDefinition like) {
        return Sql.select(Sql.fields(from, Sql.names(like.columns()))).from(from.table());
    }

    /** All rows, by id. */
    public static List<Object[]> rows(Warehouse warehouse, TableDefinition table) {
        return rows(warehouse, alias(warehouse, table), table);
    }

    public static List<Object[]> rows(Warehouse warehouse, Alias from, TableDefinition like) {
        return rows(warehouse, select(from, like).orderBy(from.get("id")), like.types());
    }

    public static List<Object[]> rows(Warehouse warehouse, Select<?> query, List<SqlType> types) {
        List<Object[]> rows = new ArrayList<>();
        Sql.forEach(warehouse, query, types, rows::add);
        return rows;
    }

    /** The ids of the rows that meet a condition, in order. */
    public static List<Object> ids(Warehouse warehouse, Alias from, Condition condition) {
        Select<?> query =
                DSL.select(from.get("id")).from(from.table()).where(condition).orderBy(from.get("id"));
        return rows(warehouse, query, List.of(SqlType.BIGINT)).stream()
                .map(row -> row[0])
                .toList();
    }
}
