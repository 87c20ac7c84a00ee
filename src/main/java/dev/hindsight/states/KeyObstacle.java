package dev.hindsight.states;

import static java.util.Objects.requireNonNull;

import dev.hindsight.archive.catalog.ArchiveColumn;
import dev.hindsight.archive.layout.ArchiveLayout;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.archive.layout.ExactParts;
import dev.hindsight.archive.layout.HistoryColumn;
import dev.hindsight.archive.layout.Key;
import dev.hindsight.archive.layout.Retypes.Retype;
import dev.hindsight.cdc.SqlType;
import dev.hindsight.report.Failure;
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.Column;
import dev.hindsight.warehouse.Dialect;
import dev.hindsight.warehouse.Rows;
import dev.hindsight.warehouse.Sql;
import dev.hindsight.warehouse.Stages;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/**
 * A change of a key column's type that records cannot be followed through. The archived keys decide: {@code decimal} to
 * {@code int} is no obstacle while all are whole, nor is text to {@code int} unless 7 and 007 existed side by side.
 *
 * @param shape the first whose rows were archived after the change
 * @param merges whether the conversion is known, but gives two records one key
 * @param description sentences that hold no source value
 */
public record KeyObstacle(int shape, boolean merges, String description) {
    /** The earliest. A key that was never retyped takes no query. */
    public static Optional<KeyObstacle> find(Stages stages, ArchivedTable table, Key key) {
        return find(stages, table, key, row -> DSL.noCondition());
    }

    /** The same, where only the records with some rows must be kept apart. */
    public static Optional<KeyObstacle> find(
            Stages stages, ArchivedTable table, Key key, Function<Alias, Condition> among) {
        List<KeyObstacle> found = new ArrayList<>();
        for (HistoryColumn column : key.columns()) {
            for (Retype retype : column.followed().all()) {
                String change = "The key column " + column.name() + " of " + table.name() + " changed from "
                        + retype.conversion();
                long unknown = retype.conversion().isAlwaysKnown() ? 0 : rowOfUnknownKey(stages, column, retype);
                long merged = unknown == 0 && retype.conversion().mayMerge()
                        ? rowOfMergedKey(stages, table, key, retype.shape(), among)
                        : 0;
                if (unknown > 0 || merged > 0) {
                    found.add(new KeyObstacle(
                            retype.shape(),
                            merged > 0,
                            change
                                    + (merged > 0
                                            ? ", which gives one key to two records that existed side by side"
                                            : ", and what the server made of its earlier values cannot be known")
                                    + " (see archive row " + Math.max(unknown, merged)
                                    + "). So records cannot be followed across that change."));
                }
            }
        }
        return found.stream().min(Comparator.comparingInt(KeyObstacle::shape));
    }

    /** Fails a question about all records, if there is an obstacle. */
    public static void refuse(Stages stages, ArchivedTable table, Key key) {
        find(stages, table, key).ifPresent(obstacle -> {
            throw obstacle.refusal();
        });
    }

    /** For a question that is put by the table's own key. */
    public Failure refusal() {
        return Failure.badInput(description
                + " Every change is archived and can be listed, and as-of and diff answer for the time before."
                + " To follow records from now on, also load the table into a new warehouse.");
    }

    /** A row whose value the change may have altered in an unknown way; 0 if there is none. */
    private static long rowOfUnknownKey(Stages stages, HistoryColumn column, Retype retype) {
        List<Retype> earlier = column.retypes().all().stream()
                .takeWhile(other -> !other.equals(retype))
                .toList();
        for (ArchiveColumn held : column.archiveColumns()) {
            ExactParts parts = new ExactParts(held.type());
            List<Column> stored = parts.columns(held.name());
            Alias a = Alias.of(
                    stages.dialect().table(column.table().registration().archiveTable()), "a");
            Field<Long> shape = a.number(ArchiveLayout.SHAPE);
            List<Field<?>> fields = new ArrayList<>(a.all(Sql.names(stored)));
            fields.addAll(List.of(shape, a.get(ArchiveLayout.ROW)));
            List<SqlType> types = Stream.concat(
                            stored.stream().map(Column::type), Stream.of(SqlType.INT, SqlType.BIGINT))
                    .toList();
            var query = DSL.select(fields)
                    .from(a.table())
                    .where(a.get(held.name()).isNotNull(), shape.lt(DSL.inline((long) retype.shape())));
            try (Rows rows = stages.warehouse().query(query, types)) {
                for (@Nullable Object[] row = rows.next(); row != null; row = rows.next()) {
                    Object value = requireNonNull(parts.join(row, 0));
                    long from = (Long) requireNonNull(row[stored.size()]);
                    for (Retype step : earlier) {
                        value = step.shape() > from ? step.convert(value) : value;
                    }
                    if (!retype.conversion().isKnownFor(value, column.type())) {
                        return (Long) requireNonNull(row[stored.size() + 1]);
                    }
                }
            }
        }
        return 0;
    }

    /**
     * A row after whose transaction two records existed that a shape's changes give one key; 0 if there is none. It keeps
     * count, under each new key, of the old keys that come and go.
     */
    private static long rowOfMergedKey(
            Stages stages, ArchivedTable table, Key key, int shape, Function<Alias, Condition> among) {
        Dialect dialect = stages.dialect();
        Transitions transitions = Transitions.stage(
                stages,
                table,
                table.rows(dialect, row -> among.apply(row)
                        .and(key.recordedIn(row))
                        .and(row.number(ArchiveLayout.SHAPE).lt(DSL.inline((long) shape)))),
                key.before(shape));
        List<String> names = transitions.keyNames();
        Alias s = Alias.of(new States(transitions, List.of()).asRecorded(), "s");
        Alias r = Alias.of(transitions.rows(), "r");
        Map<String, Field<?>> steps = Sql.fields(s, List.of(States.SINCE, States.ROW));
        Sql.putAll(steps, names, key.before(shape + 1).of(dialect, r));
        Field<Long> wasLive = DSL.lag(s.number(States.LIVE))
                .over(DSL.partitionBy(s.all(names)).orderBy(s.get(States.STEP)));
        steps.put("growth", s.number(States.LIVE).minus(DSL.coalesce(wasLive, Sql.ZERO)));
        Alias g = Alias.of(
                Sql.select(steps)
                        .from(s.table())
                        .join(r.table())
                        .on(r.get(ArchiveLayout.ROW).eq(s.get(States.ROW))),
                "g");
        // With no frame given, a running sum takes in all of a transaction at once.
        Field<?> existing =
                DSL.sum(g.number("growth")).over(DSL.partitionBy(g.all(names)).orderBy(g.get(States.SINCE)));
        Alias c =
                Alias.of(DSL.select(g.get(States.ROW), existing.as("existing")).from(g.table()), "c");
        return Sql.numbers(
                stages.warehouse(),
                DSL.select(DSL.min(c.number(States.ROW)).as("merged"))
                        .from(c.table())
                        .where(c.number("existing").gt(Sql.ONE)))[0];
    }
}
