package dev.hindsight.audit;

import static java.util.Objects.requireNonNull;

import dev.hindsight.archive.layout.ArchiveLayout;
import dev.hindsight.archive.layout.ArchiveRow;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.archive.layout.Origin;
import dev.hindsight.cdc.Operation;
import dev.hindsight.states.KeyObstacle;
import dev.hindsight.states.Transitions;
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.Dialect;
import dev.hindsight.warehouse.Sql;
import dev.hindsight.warehouse.Stages;
import dev.hindsight.warehouse.Warehouse;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.Select;
import org.jooq.SelectSelectStep;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/** One row for each key that a period changed, as CDC's net-changes function would give it. Repairs are not among them. */
record NetChanges(
        Warehouse warehouse, ArchivedTable table, Timeline.Span span, ChangeMode mode, Projection projection) {
    private static final String EXISTED = "existed";
    private static final String SURVIVOR = "survivor";
    private static final String REMOVED = "removed";
    /** The row that a key's net change shows. */
    private static final String SHOWN = "shown";

    private static final String READ = "read_row";

    void forEach(Consumer<ChangeRow> action) {
        try (Stages stages = new Stages(warehouse)) {
            KeyObstacle.refuse(stages, table, table.key());
            net(stages, ImageReader.prepare(stages, table, this::isWanted), action);
        }
    }

    private Condition isWanted(Alias row) {
        return span.includes(row).and(ArchiveLayout.isOf(row, Origin.CHANGE));
    }

    private void net(Stages stages, ImageReader reader, Consumer<ChangeRow> action) {
        Dialect dialect = warehouse.dialect();
        Transitions transitions = Transitions.stage(stages, table, table.rows(dialect, this::isWanted), table.key());
        Alias n = Alias.of(stages.of(outcomes(transitions)).table(), "n");
        Map<String, Field<?>> fields = Sql.fields(n, List.of(SHOWN, EXISTED, SURVIVOR));
        Select<?> picks;
        // Which columns changed shows only in all of a key's rows.
        if (mode == ChangeMode.NET_WITH_MASK || projection.isNarrowed()) {
            Alias a = Alias.of(transitions.rows(), "a");
            fields.put(READ, a.get(ArchiveLayout.ROW));
            picks = Sql.select(fields)
                    .from(n.table())
                    .join(a.table())
                    .on(transitions.sameKey(
                            n.all(transitions.keyNames()), table.key().of(dialect, a)));
        } else {
            fields.put(READ, n.get(SHOWN));
            picks = Sql.select(fields).from(n.table());
        }
        Fold fold = new Fold(action);
        reader.forEach(
                Alias.of(picks, "p"),
                List.of(SHOWN, EXISTED, SURVIVOR),
                List.of(READ),
                List.of(SHOWN, READ),
                (numbers, rows) ->
                        fold.add(numbers[0], operation(numbers[1] > 0, numbers[2] > 0), requireNonNull(rows[0])));
        fold.flush();
    }

    private int operation(boolean existed, boolean survives) {
        if (!survives) {
            return Operation.DELETE.code();
        }
        return mode == ChangeMode.NET_WITH_MERGE
                ? ChangeRow.MERGE
                : (existed ? Operation.AFTER_UPDATE : Operation.INSERT).code();
    }

    /** The keys that existed before the period or after it. */
    private Select<?> outcomes(Transitions transitions) {
        List<String> key = transitions.keyNames();
        Alias o = Alias.of(transitions.firstBeforeImages(), "o");
        Alias s = Alias.of(transitions.lastAfterImages(), "s");
        Alias a = Alias.of(transitions.rows(), "a");
        Alias u = Alias.of(
                fact(key, o.all(key), EXISTED, Sql.ONE)
                        .from(o.table())
                        .unionAll(fact(key, s.all(key), SURVIVOR, s.get(Transitions.AFTER))
                                .from(s.table()))
                        .unionAll(fact(key, table.key().of(warehouse.dialect(), a), REMOVED, a.get(ArchiveLayout.ROW))
                                .from(a.table())
                                .where(ArchiveLayout.adds(a).not())),
                "u");
        Field<Long> existed = DSL.max(u.number(EXISTED));
        Field<Long> survivor = DSL.max(u.number(SURVIVOR));
        Map<String, Field<?>> fields = Sql.fields(u, key);
        fields.put(EXISTED, existed);
        fields.put(SURVIVOR, survivor);
        fields.put(SHOWN, DSL.when(survivor.gt(Sql.ZERO), survivor).otherwise(DSL.max(u.number(REMOVED))));
        return Sql.select(fields)
                .from(u.table())
                .groupBy(u.all(key))
                .having(existed.plus(survivor).gt(Sql.ZERO));
    }

    private static SelectSelectStep<org.jooq.Record> fact(
            List<String> keyNames, List<Field<?>> key, String name, Field<?> value) {
        return NumbersByKey.one(keyNames, key, List.of(EXISTED, SURVIVOR, REMOVED), name, value);
    }

    /** Makes one row of each key's rows, which come together. */
    private final class Fold {
        private final Consumer<ChangeRow> action;
        private final Set<String> touched = new HashSet<>();
        private final Pairs pairs = new Pairs((removed, added) -> touched.addAll(
                projection.masked(projection.event(removed, added), requireNonNull(added == null ? removed : added))));
        private long shownNumber;
        private int operation;
        private @Nullable ArchiveRow shown;

        Fold(Consumer<ChangeRow> action) {
            this.action = action;
        }

        void add(long number, int netOperation, ArchiveRow row) {
            if (number != shownNumber) {
                flush();
                shownNumber = number;
                operation = netOperation;
            }
            shown = row.number() == number ? row : shown;
            pairs.accept(row);
        }

        void flush() {
            pairs.flush();
            List<String> changed =
                    projection.columns().stream().filter(touched::contains).toList();
            if (shown != null && projection.concerns(changed, projection.changedBy(shown))) {
                action.accept(new ChangeRow(
                        shown.stamp(),
                        operation,
                        mode == ChangeMode.NET_WITH_MASK ? changed : null,
                        projection.row(shown),
                        projection.changedBy(shown),
                        null));
            }
            shown = null;
            touched.clear();
        }
    }
}
