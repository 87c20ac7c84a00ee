package dev.hindsight.audit;

import dev.hindsight.archive.Archive;
import dev.hindsight.archive.layout.ArchiveLayout;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.archive.layout.HistoryColumn;
import dev.hindsight.archive.layout.Origin;
import dev.hindsight.cdc.Operation;
import dev.hindsight.cdc.SqlType;
import dev.hindsight.report.Failure;
import dev.hindsight.report.Reporter;
import dev.hindsight.states.States;
import dev.hindsight.states.Transitions;
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.Dialect;
import dev.hindsight.warehouse.Sql;
import dev.hindsight.warehouse.Warehouse;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.Select;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/**
 * Two views of each archive for people who live in SQL. They are made apart from the archive's own commits, so that a
 * user's view that stands in their way never holds archiving up.
 */
public final class ArchiveViews {

    private static final String EVENT = "_event";
    private static final String VALID_FROM = "_valid_from";
    private static final String VALID_TO = "_valid_to";

    private final Archive archive;
    private final Warehouse warehouse;
    private final Dialect dialect;
    private final Reporter reporter;

    public ArchiveViews(Archive archive, Reporter reporter) {
        this.archive = archive;
        this.reporter = reporter;
        warehouse = archive.warehouse();
        dialect = warehouse.dialect();
    }

    /** Makes the views that are missing or older than their tables' columns, and returns their names. */
    public List<String> refresh() {
        Map<String, DefinedView> known =
                DefinedView.TABLE.read(warehouse).stream().collect(Collectors.toMap(DefinedView::name, view -> view));
        List<String> written = new ArrayList<>();
        for (ArchivedTable table : archive.tables()) {
            Map<String, Supplier<Select<?>>> views = new LinkedHashMap<>();
            views.put(name("changes", table), () -> changes(table));
            if (!table.registration().key().isEmpty()) {
                views.put(name("states", table), () -> states(table));
            }
            // Every change of columns or types adds a shape.
            String state = "shapes " + table.shapes().size() + ", key "
                    + table.registration().key()
                    + columns(table).stream()
                            .flatMap(column -> column.readings().stream())
                            .collect(Collectors.joining());
            views.forEach((name, query) -> {
                if (define(new DefinedView(name, table.id(), state), known.get(name), query)) {
                    written.add(name);
                }
            });
        }
        return written;
    }

    private boolean define(DefinedView wanted, @Nullable DefinedView known, Supplier<Select<?>> query) {
        boolean exists = warehouse.exists(wanted.name());
        if (exists && known == null) {
            reporter.warn("The view " + wanted.name()
                    + " was not made, because the warehouse already has something of that name."
                    + " Rename that to get the view.");
        }
        if (exists && (known == null || known.equals(wanted))) {
            return false;
        }
        try {
            return warehouse.transaction(() -> {
                warehouse.view(wanted.name(), query.get());
                DefinedView.TABLE.put(warehouse, List.of(wanted));
                return true;
            });
        } catch (Failure failure) {
            reporter.warn(
                    "The view " + wanted.name() + " is " + (exists ? "out of date, and may lack values" : "missing")
                            + ". The archive is not affected, and each load tries again. " + failure.getMessage());
            return false;
        }
    }

    private static String name(String kind, ArchivedTable table) {
        return table.registration().archiveTable().replaceFirst("^archive", kind);
    }

    /** A row for each change, with an update's two images side by side. */
    private Select<?> changes(ArchivedTable table) {
        Alias a = Alias.of(dialect.table(table.registration().archiveTable()), "a");
        Alias b = Alias.of(dialect.table(table.registration().archiveTable()), "b");
        Condition deletes = Pairs.is(a, Operation.DELETE);
        Map<String, Field<?>> fields = Sql.fields(a, List.of(ArchiveLayout.ROW, ArchiveLayout.TRANSACTION));
        fields.put(ArchiveLayout.LSN, dialect.convert(a.get(ArchiveLayout.LSN), SqlType.LSN, SqlType.TEXT));
        fields.put(ArchiveLayout.COMMIT_TIME, a.get(ArchiveLayout.COMMIT_TIME));
        fields.put(
                EVENT,
                DSL.when(ArchiveLayout.isOf(a, Origin.CHANGE).not(), a.text(ArchiveLayout.ORIGIN))
                        .when(deletes, word(Event.Kind.DELETE))
                        .when(Pairs.is(a, Operation.INSERT), word(Event.Kind.INSERT))
                        .otherwise(word(Event.Kind.UPDATE)));
        fields.put(ArchiveLayout.OPERATION, a.get(ArchiveLayout.OPERATION));
        for (HistoryColumn column : columns(table)) {
            Field<Object> value = Sql.untyped(column.parts(dialect, a).get(0));
            // A key stays on a delete, so that one condition finds a record's whole life.
            boolean isKey =
                    Projection.find(table.registration().key(), column.name()).isPresent();
            fields.put(name(column), isKey ? value : DSL.when(deletes.not(), value));
            fields.put(
                    name(column) + "__old",
                    DSL.when(deletes, value)
                            .otherwise(Sql.untyped(column.parts(dialect, b).get(0))));
        }
        return Sql.select(fields)
                .from(a.table())
                .leftJoin(b.table())
                .on(
                        b.number(ArchiveLayout.ROW)
                                .eq(a.number(ArchiveLayout.ROW).minus(Sql.ONE)),
                        Pairs.is(b, Operation.BEFORE_UPDATE))
                .where(Pairs.is(a, Operation.BEFORE_UPDATE).not());
    }

    /** A row for each state of each key, with the time that it lasted. */
    private Select<?> states(ArchivedTable table) {
        List<HistoryColumn> columns = columns(table);
        Transitions transitions = Transitions.forView(dialect, table);
        States states = new States(transitions, columns);
        List<String> key = transitions.keyNames();

        Select<?> all = states.all();
        Alias s = Alias.of(all, "s");
        Map<String, Field<?>> timed = Sql.fields(s, States.namesOf(all));
        // As in a dimension, a state never starts before the one that it follows.
        timed.put(
                VALID_FROM,
                DSL.coalesce(
                        DSL.max(s.get(States.TIME))
                                .over(DSL.partitionBy(s.all(key))
                                        .orderBy(s.get(States.STEP))
                                        .rowsUnboundedPreceding()),
                        dialect.literal(States.BEGINNING, SqlType.TIMESTAMP)));

        Alias t = Alias.of(Sql.select(timed).from(s.table()), "t");
        Map<String, Field<?>> ended = Sql.fields(t, List.copyOf(timed.keySet()));
        ended.put(
                VALID_TO,
                DSL.coalesce(
                        DSL.lead(t.get(VALID_FROM))
                                .over(DSL.partitionBy(t.all(key)).orderBy(t.get(States.STEP))),
                        dialect.literal(States.OPEN_END, SqlType.TIMESTAMP)));

        Alias e = Alias.of(Sql.select(ended).from(t.table()), "e");
        Map<String, Field<?>> fields = new LinkedHashMap<>();
        fields.put(ArchiveLayout.ROW, e.get(States.ROW));
        fields.put(ArchiveLayout.LSN, dialect.convert(e.get(States.LSN), SqlType.LSN, SqlType.TEXT));
        fields.put(
                EVENT,
                DSL.when(e.number(States.KIND).eq(States.INITIAL), word(Event.Kind.INITIAL))
                        .when(e.number(States.KIND).eq(States.REPAIR), word(Event.Kind.REPAIR))
                        .when(e.get(States.BEFORE).isNull(), word(Event.Kind.INSERT))
                        .otherwise(word(Event.Kind.UPDATE)));
        fields.putAll(Sql.fields(e, List.of(VALID_FROM, VALID_TO)));
        for (int i = 0; i < columns.size(); i++) {
            fields.put(name(columns.get(i)), e.get(states.valueNames(i).get(0)));
        }
        return Sql.select(fields).from(e.table()).where(e.has(States.LIVE));
    }

    private static List<HistoryColumn> columns(ArchivedTable table) {
        return table.columnNames().stream()
                .map(name -> table.column(name).orElseThrow())
                .map(table.key()::read)
                .toList();
    }

    /** The first archive column to have a source name keeps naming it. */
    private static String name(HistoryColumn column) {
        return column.archiveColumns().get(0).name();
    }

    private static Field<String> word(Event.Kind kind) {
        return DSL.inline(kind.toString());
    }
}
