package dev.hindsight.warehouse.duckdb;

import static dev.hindsight.warehouse.jdbc.StandardDialect.text;
import static org.duckdb.DuckDBConnection.DEFAULT_SCHEMA;

import dev.hindsight.warehouse.QualifiedName;
import dev.hindsight.warehouse.jdbc.Session;
import dev.hindsight.warehouse.jdbc.SqlDialect;
import java.util.List;
import java.util.Set;
import java.util.UUID;

/**
 * Views with fewer columns, which take the place of a table and our views of it for one session. A temporary view can
 * hide only what is in the default schema. For another, the session moves to a copy of the file's catalog in memory.
 */
final class StandIns implements AutoCloseable {
    private final Session session;
    private final SqlDialect sql;
    private final List<QualifiedName> relations;
    private final String file;
    private final boolean needsCopy;
    /** Every session on the file sees what one has attached. */
    private final String copy = "trial_" + UUID.randomUUID();

    /** @param relations {@link DuckDbNames#folded}, the table first */
    StandIns(Session session, SqlDialect sql, List<QualifiedName> relations) {
        this.session = session;
        this.sql = sql;
        this.relations = relations;
        file = session.column("select current_database()").get(0);
        needsCopy = relations.stream().anyMatch(name -> !DEFAULT_SCHEMA.equals(name.schema()));
    }

    private void enterCopy() {
        if (needsCopy) {
            session.execute("attach ':memory:' as " + sql.quote(copy) + " (read_write)");
            session.execute("copy from database " + sql.quote(file) + " to " + sql.quote(copy) + " (schema)");
            session.execute("use " + sql.quote(copy));
            session.column("select 1 from duckdb_tables() where database_name = current_database()"
                            + " and lower(schema_name) = lower("
                            + text(String.valueOf(relations.get(0).schema()))
                            + ") and lower(table_name) = lower("
                            + text(relations.get(0).table()) + ")")
                    .forEach(found -> session.execute("drop table " + inCopy(relations.get(0))));
        }
    }

    /** They rest on a table that is then dropped. */
    void makeUnreadable() {
        enterCopy();
        session.execute("create temporary table hindsight_gone (unused int)");
        relations.forEach(relation -> standIn(relation, "* from hindsight_gone"));
        session.execute("drop table hindsight_gone");
    }

    void makeWithout(Set<String> columns) {
        enterCopy();
        for (QualifiedName relation : relations) {
            List<String> kept = columnsOf(relation).stream()
                    .filter(column -> !columns.contains(column.get(0)))
                    .map(column -> "cast(null as " + column.get(1) + ") as " + sql.quote(column.get(0)))
                    .toList();
            if (!kept.isEmpty()) {
                standIn(relation, String.join(", ", kept));
            }
        }
    }

    private void standIn(QualifiedName relation, String selected) {
        String view =
                needsCopy ? "or replace view " + inCopy(relation) : "temporary view " + sql.quote(relation.table());
        session.execute("create " + view + " as select " + selected);
    }

    private String inCopy(QualifiedName relation) {
        return sql.quote(copy) + "." + sql.quoteTable(relation.toString());
    }

    private List<List<String>> columnsOf(QualifiedName relation) {
        return session
                .rows("select column_name, data_type, schema_name, table_name from duckdb_columns()"
                        + " where database_name = " + text(file) + " and lower(table_name) = lower("
                        + text(relation.table()) + ") order by column_index")
                .stream()
                .filter(column -> relation.equals(DuckDbNames.folded(new QualifiedName(column.get(2), column.get(3)))))
                .toList();
    }

    @Override
    public void close() {
        if (needsCopy) {
            session.execute("use " + sql.quote(file));
            session.execute("detach database if exists " + sql.quote(copy));
        }
    }
}
