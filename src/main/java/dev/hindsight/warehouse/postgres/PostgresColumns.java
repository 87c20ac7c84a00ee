package dev.hindsight.warehouse.postgres;

import dev.hindsight.cdc.SqlType;
import dev.hindsight.warehouse.Alterations;
import dev.hindsight.warehouse.Column;
import dev.hindsight.warehouse.TableDefinition;
import dev.hindsight.warehouse.jdbc.Session;
import dev.hindsight.warehouse.jdbc.StandardDialect;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Reads and changes a table's columns, under the locks that a change needs. */
record PostgresColumns(Session session, PostgresDialect sql, PostgresViews views) {
    Map<String, Optional<SqlType>> stored(String table) {
        Map<String, Optional<SqlType>> columns = new LinkedHashMap<>();
        session.rows("select attname, format_type(atttypid, atttypmod) from pg_attribute where attrelid = "
                        + sql.oid(table) + " and attnum > 0 and not attisdropped order by attnum")
                .forEach(column -> columns.put(column.get(0), StandardDialect.storedType(column.get(1))));
        return columns;
    }

    /** What {@link #reshape} has to do. */
    Alterations changes(TableDefinition table, Map<String, Optional<SqlType>> stored) {
        return Alterations.of(table, stored, (type, column) -> type.map(sql::typeName)
                .equals(Optional.of(sql.typeName(column.type()))));
    }

    void addBesideReaders(String table, Column column) {
        keepVacuumOff(table);
        views.patiently(() -> {
            views.lockAllOn(table);
            add(table, column);
        });
    }

    private void add(String table, Column column) {
        session.execute("alter table " + sql.quoteTable(table) + " add " + sql.declaration(column));
    }

    /** Shuts every reader out of a table, and drops the views on some of its columns and some foreign keys to it. */
    void lock(String table, List<String> changing, List<ForeignKey> references) {
        keepVacuumOff(table);
        views.patiently(() -> {
            AdvisoryLocks.excludeReaders(session);
            references.forEach(key -> key.drop(session));
            views.lockAllOn(table);
            views.setAside(table, changing);
            session.execute("lock table " + sql.quoteTable(table));
        });
    }

    /** Autovacuum gives way only to a longer wait than {@link PatientLocks} makes. This one holds no reader up. */
    private void keepVacuumOff(String table) {
        session.execute("lock table " + sql.quoteTable(table) + " in share update exclusive mode");
    }

    void retype(String table, Column to, String value) {
        session.execute("alter table " + sql.quoteTable(table) + " alter " + sql.quote(to.name()) + " type "
                + sql.typeName(to.type()) + " using " + value);
    }

    /** The values of a column that changes are not kept. */
    void reshape(TableDefinition table, Alterations changes) {
        changes.added()
                .forEach(name ->
                        session.execute("alter table " + sql.quoteTable(table.name()) + " drop " + sql.quote(name)));
        for (Column column : table.columns()) {
            if (changes.retyped().contains(column.name())) {
                retype(table.name(), column, "null");
            } else if (changes.missing().contains(column.name())) {
                add(table.name(), column);
            }
        }
    }
}
