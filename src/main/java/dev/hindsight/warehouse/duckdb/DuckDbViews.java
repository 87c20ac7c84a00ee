package dev.hindsight.warehouse.duckdb;

import dev.hindsight.report.Failure;
import dev.hindsight.warehouse.QualifiedName;
import dev.hindsight.warehouse.jdbc.Session;
import dev.hindsight.warehouse.jdbc.StandardDialect;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * DuckDB records nothing of what a view uses, and lets a table change under it. So whether a change breaks a view is
 * found out by trying the view.
 */
final class DuckDbViews {
    private static final int LONG_QUERY = 1000;

    private final DuckDbSession session;
    private final DuckDbDialect sql;
    /** Those that worked before the open transaction, and rest on a table that it has replaced. */
    private final Set<View> watched = new LinkedHashSet<>();

    private record View(String schema, String name, String statement) {
        String shown(String ownSchema) {
            return new QualifiedName(schema, name).within(ownSchema).toString();
        }

        /** It may say yes where the name is only part of another word. */
        boolean mentions(String relation) {
            return withoutQuotes(statement).contains(withoutQuotes(relation));
        }

        private static String withoutQuotes(String sql) {
            return sql.replace("\"", "").replace("'", "").toLowerCase(Locale.ROOT);
        }
    }

    DuckDbViews(DuckDbSession session, DuckDbDialect sql) {
        this.session = session;
        this.sql = sql;
    }

    /**
     * DuckDB reads every view's parsed query when it opens the file, and writes them all at each checkpoint. A long one is
     * therefore kept as text, to be parsed when it is used.
     */
    void define(String name, String query) {
        session.execute("create or replace view " + sql.quoteTable(name) + " as "
                + (query.length() < LONG_QUERY || isForOlderClients()
                        ? query
                        : "from query(" + StandardDialect.text(query) + ")"));
    }

    /** DuckDB 1.0 has no {@code query}. */
    private boolean isForOlderClients() {
        return session.column("select current_setting('storage_compatibility_version')")
                .get(0)
                .matches("v(0|1\\.0)\\..*");
    }

    void watch(String table) {
        watched.addAll(workingOn(table));
    }

    /** At the end of a transaction, by when our own views have their new queries. */
    void requireWorking() {
        for (View view : watched) {
            error(session, view).ifPresent(cause -> {
                throw Failure.badInput(session.place() + " has the view " + view.shown(sql.ownSchema())
                        + ", which cannot be kept through this change of columns: " + cause
                        + ". Nothing was changed. Alter or drop the view, and run again.");
            });
        }
    }

    void forget() {
        watched.clear();
    }

    /** Views without the columns stand in for the table and our views. They are not in the file, so a reader can ask too. */
    List<String> needing(String table, List<String> ourViews, Set<String> columns) {
        return columns.isEmpty()
                ? List.of()
                : brokenBy(
                        Stream.concat(Stream.of(table), ourViews.stream()).toList(),
                        standIns -> standIns.makeWithout(columns));
    }

    List<String> on(List<String> relations) {
        return relations.isEmpty() ? List.of() : brokenBy(relations, StandIns::makeUnreadable);
    }

    boolean exists(String name) {
        return all().stream()
                .map(view -> DuckDbNames.folded(new QualifiedName(view.schema(), view.name())))
                .anyMatch(DuckDbNames.folded(sql.fullName(name))::equals);
    }

    private List<String> brokenBy(List<String> relations, Consumer<StandIns> change) {
        List<QualifiedName> ours = relations.stream()
                .map(name -> DuckDbNames.folded(sql.fullName(name)))
                .toList();
        List<View> theirs = workingOn(relations.get(0)).stream()
                .filter(view -> !ours.contains(DuckDbNames.folded(new QualifiedName(view.schema(), view.name()))))
                .toList();
        if (theirs.isEmpty()) {
            return List.of();
        }
        try (Session trial = session.another();
                StandIns standIns = new StandIns(trial, sql, ours)) {
            change.accept(standIns);
            return theirs.stream()
                    .filter(view -> error(trial, view).isPresent())
                    .map(view -> view.shown(sql.ownSchema()))
                    .sorted()
                    .toList();
        }
    }

    /** As last committed. A view that is broken already stands in nothing's way. */
    private List<View> workingOn(String table) {
        List<View> others = new ArrayList<>(all());
        List<View> found = new ArrayList<>();
        for (Deque<String> names =
                        new ArrayDeque<>(List.of(QualifiedName.of(table).table()));
                !names.isEmpty(); ) {
            String name = names.pop();
            List<View> above =
                    others.stream().filter(view -> view.mentions(name)).toList();
            others.removeAll(above);
            found.addAll(above);
            above.forEach(view -> names.add(view.name()));
        }
        if (found.isEmpty()) {
            return found;
        }
        try (Session committed = session.another()) {
            return found.stream()
                    .filter(view -> error(committed, view).isEmpty())
                    .toList();
        }
    }

    private List<View> all() {
        return session
                .rows("select schema_name, view_name, sql from duckdb_views() where database_name = current_database()"
                        + " and not internal")
                .stream()
                .map(view -> new View(view.get(0), view.get(1), view.get(2)))
                .toList();
    }

    private Optional<String> error(Session on, View view) {
        try {
            on.rows("describe select * from " + sql.quote(view.schema()) + "." + sql.quote(view.name()));
            return Optional.empty();
        } catch (Failure failure) {
            return Optional.of(
                    failure.getCause() instanceof SQLException e ? DuckDbSession.cause(e) : failure.getMessage());
        }
    }
}
