package dev.hindsight.warehouse.postgres;

import static dev.hindsight.warehouse.jdbc.StandardDialect.text;

import dev.hindsight.report.ExitStatus;
import dev.hindsight.report.Failure;
import dev.hindsight.warehouse.QualifiedName;
import dev.hindsight.warehouse.jdbc.Session;
import dev.hindsight.warehouse.jdbc.StandardDialect;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * PostgreSQL changes no column that a view uses. Such views are dropped, and made again at the end of the same
 * transaction, by when our own have their new queries.
 */
final class PostgresViews {
    private static final String CANNOT_CHANGE_COLUMNS = "42P16";
    private static final String TRIAL = "hindsight_trial";

    /** Which view uses which column of which relation. */
    private static final String USES =
            """
            (select ev_class as view, refobjid as relation, attname
            from pg_depend
            join pg_rewrite r on classid = 'pg_rewrite'::regclass and r.oid = objid and rulename = '_RETURN'
            left join pg_attribute on attrelid = refobjid and attnum = refobjsubid
            where refclassid = 'pg_class'::regclass and ev_class <> refobjid) as uses""";

    private final Session session;
    private final PostgresDialect sql;
    /** In the order in which they can be made. */
    private final List<SavedView> dropped = new ArrayList<>();

    PostgresViews(Session session, PostgresDialect sql) {
        this.session = session;
        this.sql = sql;
    }

    void define(String name, String query) {
        String written = asRegclass(QualifiedName.of(name));
        if (dropped.stream().noneMatch(view -> view.name().equals(written))) {
            if (hasQuery(name, query)) {
                return;
            }
            patiently(() -> {
                if (!redefineInPlace(name, query)) {
                    dropWithDependents("select " + sql.oid(name) + "::oid");
                }
            });
        }
        dropped.replaceAll(view -> view.name().equals(written) ? view.withQuery(query) : view);
    }

    /** As the server writes the name, though the view may have been dropped. Only our own schema is on the search path. */
    private String asRegclass(QualifiedName name) {
        String table = "quote_ident(" + text(name.table()) + ")";
        String written = name.schema() == null
                ? table
                : "concat_ws('.', quote_ident(nullif(" + text(name.schema()) + ", current_schema())), " + table + ")";
        return session.column("select " + written).get(0);
    }

    /** To define a view waits for its readers, even if nothing changes. */
    private boolean hasQuery(String name, String query) {
        if (session.column("select " + sql.oid(name)).get(0).isEmpty()) {
            return false;
        }
        session.execute("create temporary view " + TRIAL + " as " + query);
        List<String> same =
                session.column("select pg_get_viewdef(" + sql.oid(TRIAL) + ") = pg_get_viewdef(" + sql.oid(name) + ")");
        session.execute("drop view " + TRIAL);
        return same.contains("t");
    }

    /** As {@link PatientLocks#take}, for work that may set views aside. */
    void patiently(Runnable locking) {
        List<SavedView> before = List.copyOf(dropped);
        PatientLocks.take(session, () -> {
            dropped.clear();
            dropped.addAll(before);
            locking.run();
        });
    }

    /**
     * Locks the views over a table, outermost first as a reader does. One that held a view and waited for the table would
     * deadlock with a later change of that view. LOCK TABLE would lock every other table under them too.
     */
    void lockAllOn(String table) {
        session.column("with recursive found (view, depth) as (select " + sql.oid(table) + "::oid, 0"
                        + " union select uses.view, depth + 1 from found join " + USES + " on relation = found.view"
                        + " join pg_class on pg_class.oid = uses.view and relkind = 'v')"
                        + " select format('alter view %s owner to %s', view::regclass, relowner::regrole)"
                        + " from found join pg_class on pg_class.oid = view"
                        + " where depth > 0 and relpersistence <> 't' and pg_has_role(relowner, 'usage')"
                        + " and has_schema_privilege(relnamespace, 'usage')"
                        + " group by view, relowner order by max(depth) desc, view")
                .forEach(session::execute);
    }

    private boolean redefineInPlace(String name, String query) {
        return session.call(connection -> {
            Savepoint before = connection.setSavepoint();
            try (Statement statement = session.statement()) {
                // Without its options, such as security_barrier, the statement would reset them.
                String options = session
                        .column("select ' with (' || array_to_string(reloptions, ', ') || ')'"
                                + " from pg_class where oid = " + sql.oid(name))
                        .stream()
                        .findFirst()
                        .orElse("");
                statement.execute("create or replace view " + sql.quoteTable(name) + options + " as " + query);
                connection.releaseSavepoint(before);
                return true;
            } catch (SQLException e) {
                if (!CANNOT_CHANGE_COLUMNS.equals(e.getSQLState())) {
                    throw e;
                }
                connection.rollback(before);
                return false;
            }
        });
    }

    /** Makes way for a change of these columns. */
    void setAside(String table, Collection<String> columns) {
        if (!columns.isEmpty()) {
            dropWithDependents(viewsUsing(List.of(table), columns));
        }
    }

    private void dropWithDependents(String views) {
        List<SavedView> saved = session
                .column("with recursive found (view, depth) as (select *, 0 from (" + views + ") as v"
                        + " union select uses.view, depth + 1 from found join " + USES + " on relation = found.view)"
                        + " select view from found group by view order by max(depth), view")
                .stream()
                .map(oid -> SavedView.read(session, oid))
                .toList();
        for (int i = saved.size() - 1; i >= 0; i--) {
            saved.get(i).drop(session);
        }
        // Views that were dropped earlier may depend on these, so these are made again first.
        dropped.addAll(0, saved);
    }

    void restore() {
        for (SavedView view : dropped) {
            try {
                view.create(session);
            } catch (Failure failure) {
                if (failure.getCause() instanceof SQLException error
                        && String.valueOf(error.getSQLState()).startsWith("42")) {
                    throw new Failure(
                            ExitStatus.BAD_INPUT,
                            session.place() + " has the view " + view.name()
                                    + ", which cannot be kept through this change of columns: "
                                    + PostgresSession.cause(error)
                                    + ". Nothing was changed. Alter or drop the view, and run again.",
                            error);
                }
                throw failure;
            }
        }
    }

    void forget() {
        dropped.clear();
    }

    List<String> needing(String table, List<String> ourViews, Set<String> columns) {
        if (columns.isEmpty()) {
            return List.of();
        }
        List<String> ours = Stream.concat(Stream.of(table), ourViews.stream()).toList();
        return session.column("select distinct view::regclass::text from (" + viewsUsing(ours, columns) + ") as v"
                + " where (view in (" + oids(ours) + ")) is not true order by 1");
    }

    boolean exists(String name) {
        return !session.rows("select 1 from pg_class where relkind = 'v' and oid = " + sql.oid(name))
                .isEmpty();
    }

    List<String> on(List<String> relations) {
        return relations.isEmpty()
                ? List.of()
                : session.column("select distinct view::regclass::text from " + USES + " where relation in ("
                        + oids(relations) + ") and view not in (" + oids(relations) + ") order by 1");
    }

    private String viewsUsing(List<String> relations, Collection<String> columns) {
        return "select view from " + USES + " where relation in (" + oids(relations) + ") and attname in ("
                + columns.stream().map(StandardDialect::text).collect(Collectors.joining(", ")) + ")";
    }

    private String oids(List<String> relations) {
        return relations.stream().map(sql::oid).collect(Collectors.joining(", "));
    }
}
