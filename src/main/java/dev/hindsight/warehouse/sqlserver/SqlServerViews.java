package dev.hindsight.warehouse.sqlserver;

import dev.hindsight.report.Failure;
import dev.hindsight.report.Reporter;
import dev.hindsight.warehouse.WarehouseBusy;
import dev.hindsight.warehouse.jdbc.Session;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * SQL Server lets columns change under a view, which then fails or, after {@code SELECT *}, shows values under the
 * wrong names. So the views on what changed are bound anew before the commit, by when our own have their new queries.
 * After a mere widening that waits until the commit is over, so that nobody's broken view holds up archiving.
 */
final class SqlServerViews {
    private final Session session;
    private final SqlServerDialect sql;
    private final SqlServerTables tables;
    private final Set<String> changed = new LinkedHashSet<>();
    private final Set<String> widened = new LinkedHashSet<>();

    /** A view, by its id and by its quoted name with the schema. */
    private record View(String id, String quoted, String shown) {}

    SqlServerViews(Session session, SqlServerDialect sql, SqlServerTables tables) {
        this.session = session;
        this.sql = sql;
        this.tables = tables;
    }

    void define(String name, String query) {
        String definition = " view " + sql.quoteTable(name) + " as " + query;
        if (!tables.exists(name)) {
            session.execute("create" + definition);
            return;
        }
        // An ALTER waits for everyone who is reading the view. The server keeps the text, but for its first word.
        if (!session.column("select object_definition(" + tables.objectId(name) + ")")
                .get(0)
                .endsWith(definition)) {
            session.execute("alter" + definition);
            changed(name);
        }
    }

    void changed(String relation) {
        changed.add(relation);
    }

    void widened(String table) {
        widened.add(table);
    }

    void beforeCommit() {
        for (View view : restingOn(changed)) {
            try {
                refresh(view);
            } catch (WarehouseBusy busy) {
                throw busy;
            } catch (Failure failure) {
                throw Failure.badInput(
                        failure.getMessage() + " It came from the view " + view.shown() + ", which must be kept"
                                + " through a change of columns. Nothing was changed. Alter or drop the view, and run again.");
            }
        }
    }

    void afterTransaction(Reporter reporter) {
        List<String> relations = List.copyOf(widened);
        changed.clear();
        widened.clear();
        try {
            for (View view : restingOn(relations)) {
                try {
                    refresh(view);
                } catch (Failure failure) {
                    reporter.warn(
                            "The view " + view.shown() + " needs fixing, then sp_refreshview. " + failure.getMessage());
                }
            }
        } catch (Failure failure) {
            reporter.warn("The views on " + String.join(", ", relations) + " may need sp_refreshview. "
                    + failure.getMessage());
        }
    }

    private void refresh(View view) {
        session.execute("exec sp_refreshview " + TsqlText.text(view.quoted()));
    }

    private Set<View> restingOn(Collection<String> relations) {
        Set<View> ordered = new LinkedHashSet<>();
        relations.forEach(relation -> addDependents(tables.objectId(relation), ordered, Set.of()));
        return ordered;
    }

    /** Leaves each view after all those that it rests on. */
    private void addDependents(String id, Set<View> ordered, Set<View> path) {
        for (View view : dependents(id)) {
            if (!path.contains(view)) {
                ordered.remove(view);
                ordered.add(view);
                Set<View> longer = new HashSet<>(path);
                longer.add(view);
                addDependents(view.id(), ordered, longer);
            }
        }
    }

    List<String> needing(String table, List<String> ourViews, Set<String> columns) {
        if (columns.isEmpty()) {
            return List.of();
        }
        String ours = Stream.concat(Stream.of(table), ourViews.stream())
                .map(tables::objectId)
                .collect(Collectors.joining(", "));
        List<String> ourIds = session.rows("select " + ours).get(0);
        return dependents(ours).stream()
                .filter(view -> !ourIds.contains(view.id()) && uses(view, ours, columns))
                .map(View::shown)
                .toList();
    }

    boolean exists(String name) {
        return !session.rows("select 1 from sys.views where object_id = " + tables.objectId(name))
                .isEmpty();
    }

    List<String> on(List<String> relations) {
        String ids = relations.stream().map(tables::objectId).collect(Collectors.joining(", "));
        return relations.isEmpty()
                ? List.of()
                : views("referenced_id in (" + ids + ") and referencing_id not in (" + ids + ")").stream()
                        .map(View::shown)
                        .toList();
    }

    private boolean uses(View view, String ids, Set<String> columns) {
        return session
                .column("select referenced_minor_name from sys.dm_sql_referenced_entities("
                        + TsqlText.text(view.quoted()) + ", N'OBJECT') where referenced_id in (" + ids + ")")
                .stream()
                .anyMatch(columns::contains);
    }

    /** A schema-bound view needs no help: the server itself refuses what would break it. */
    private List<View> dependents(String ids) {
        return views("is_schema_bound_reference = 0 and referenced_id in (" + ids + ")");
    }

    private List<View> views(String dependency) {
        return session
                .rows("select v.object_id, schema_name(v.schema_id), v.name from sys.views as v where v.object_id in"
                        + " (select referencing_id from sys.sql_expression_dependencies where " + dependency
                        + ") order by 2, 3")
                .stream()
                .map(view -> new View(
                        view.get(0),
                        TsqlText.name(view.get(1)) + "." + TsqlText.name(view.get(2)),
                        view.get(1) + "." + view.get(2)))
                .toList();
    }
}
