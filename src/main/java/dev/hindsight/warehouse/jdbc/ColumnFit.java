package dev.hindsight.warehouse.jdbc;

import dev.hindsight.cdc.SqlType;
import dev.hindsight.report.Failure;
import dev.hindsight.warehouse.Alterations;
import dev.hindsight.warehouse.Column;
import dev.hindsight.warehouse.TableDefinition;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/**
 * How the columns that a table has fit those of its definition.
 *
 * @param stored in their order; none if there is no such table. A type that we never make is empty.
 */
record ColumnFit(Session session, SqlDialect sql, TableDefinition table, Map<String, Optional<SqlType>> stored) {
    Alterations alterations() {
        return Alterations.of(table, stored, (found, column) -> found.filter(type -> holds(type, column.type()))
                .isPresent());
    }

    private boolean holds(SqlType found, SqlType wanted) {
        return sql.typeName(found).equals(sql.typeName(wanted))
                || (found.family() == wanted.family() && Widening.holds(found, wanted));
    }

    /** Has each missing column added, and each narrower one widened from the first argument to the second. */
    void complete(Consumer<Column> add, BiConsumer<Column, Column> widen) {
        table.refuseRespelling(stored.keySet());
        for (Column wanted : table.columns()) {
            if (!stored.containsKey(wanted.name())) {
                add.accept(wanted);
                continue;
            }
            SqlType type = stored.get(wanted.name()).orElseThrow(() -> altered(wanted));
            if (!sql.typeName(type).equals(sql.typeName(wanted.type())) && Widening.holds(wanted.type(), type)) {
                widen.accept(new Column(wanted.name(), type), wanted);
            } else if (type.family() != wanted.type().family()) {
                throw altered(wanted);
            }
        }
    }

    /** The definition's columns, with the types that they are stored as. */
    List<Column> asStored() {
        return table.columns().stream()
                .map(column -> stored.getOrDefault(column.name(), Optional.empty())
                        .filter(type -> type.family() == column.type().family())
                        .map(type -> new Column(column.name(), type))
                        .orElseThrow(() -> altered(column)))
                .toList();
    }

    private Failure altered(Column column) {
        return Failure.badInput(session.place() + " needs " + table.name() + "." + column.name()
                + " to be a column of type " + sql.typeName(column.type())
                + ", and it is not. If the table was altered by hand, undo that.");
    }
}
