package dev.hindsight.warehouse;

import dev.hindsight.cdc.SqlType;
import dev.hindsight.report.Failure;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import org.jooq.Field;
import org.jooq.Select;
import org.jooq.impl.DSL;

/**
 * A table or view that someone else made. Its values are not stored as ours are, so a query selects {@link #value} and
 * never the bare column: {@code warehouse.query(table.select(dialect, columns), their types)}.
 *
 * <p>A type with no counterpart is read as text, a column that the engine cannot read at all is left out, and fixed-length
 * text keeps its padding. A date or time outside the years
 * 1 to 9999, such as infinity, is the first or last moment of that span. A decimal that is not a number is NULL.
 *
 * @param name as it is stored, with no schema if it is in the warehouse's own
 */
public record ForeignTable(String name, List<Reading> readings) {
    /** @param template makes of the stored value, {@code {0}}, one that {@link Warehouse#query} reads as the column's type */
    public record Reading(Column column, String template) {
        public Reading(String name, SqlType type, String template) {
            this(new Column(name, type), template);
        }
    }

    public ForeignTable {
        readings = List.copyOf(readings);
    }

    /** In the table's order, each with the nearest type. */
    public List<Column> columns() {
        return readings.stream().map(Reading::column).toList();
    }

    /** A column's value, in a query from this table alone. */
    public Field<Object> value(String column) {
        Reading reading = readings.stream()
                .filter(candidate -> candidate.column().name().equals(column))
                .findFirst()
                .orElseThrow();
        return DSL.field(reading.template(), DSL.field(DSL.name(column)));
    }

    /** These columns of every row, under their own names. */
    public Select<?> select(Dialect dialect, List<String> columns) {
        return DSL.select(
                        columns.stream().map(column -> value(column).as(column)).toList())
                .from(dialect.table(name));
    }

    /**
     * The table that a name means: the one of that spelling, or else the one that differs only in letter case.
     *
     * @param stored each with its schema
     */
    public static Optional<QualifiedName> meant(String name, String ownSchema, Collection<QualifiedName> stored) {
        QualifiedName full = QualifiedName.of(name).in(ownSchema);
        List<QualifiedName> alike = stored.contains(full)
                ? List.of(full)
                : stored.stream()
                        .filter(table -> table.toString().equalsIgnoreCase(full.toString()))
                        .toList();
        if (alike.size() > 1) {
            throw Failure.badInput("The name " + name + " could mean any of "
                    + String.join(
                            ", ",
                            alike.stream().map(QualifiedName::toString).sorted().toList())
                    + ". Write it in the letter case of one of them.");
        }
        return alike.stream().findFirst().map(table -> table.within(ownSchema));
    }
}
