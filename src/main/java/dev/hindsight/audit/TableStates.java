package dev.hindsight.audit;

import static java.util.Objects.requireNonNull;

import dev.hindsight.archive.Archive;
import dev.hindsight.archive.catalog.Shape;
import dev.hindsight.archive.layout.ArchiveLayout;
import dev.hindsight.archive.layout.ArchiveRow;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.archive.layout.Key;
import dev.hindsight.archive.layout.KeySpellings;
import dev.hindsight.archive.layout.KeyText;
import dev.hindsight.archive.layout.Origin;
import dev.hindsight.states.KeyObstacle;
import dev.hindsight.states.States;
import dev.hindsight.states.Transitions;
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.Dialect;
import dev.hindsight.warehouse.Sql;
import dev.hindsight.warehouse.Stage;
import dev.hindsight.warehouse.Stages;
import dev.hindsight.warehouse.Warehouse;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.Select;
import org.jooq.TableLike;
import org.jooq.impl.DSL;

/** A table's rows at a moment, and the differences between two moments, in the order of their keys. */
final class TableStates {
    private static final String EARLIER = "earlier_row";
    private static final String LATER = "later_row";

    private final Warehouse warehouse;
    private final Dialect dialect;
    private final ArchivedTable table;
    private final RecordKey key;
    private final Projection projection;
    private final Notices notices;
    private final Timeline timeline;
    private final List<String> keyNames;
    private final KeySpellings spellings;

    /** The rows that a question reads, and the key that tells their records apart. */
    private record Scope(Key key, Function<Alias, Condition> rows) {}

    TableStates(Archive archive, ArchivedTable table, RecordKey key, Projection projection, Notices notices) {
        this.table = table;
        this.key = key;
        this.projection = projection;
        this.notices = notices;
        warehouse = archive.warehouse();
        dialect = warehouse.dialect();
        timeline = new Timeline(archive, table, notices);
        keyNames = table.key().names(dialect);
        spellings = new KeySpellings(table, table.registration().key());
    }

    Items<Row> asOf(Moment moment) {
        notices.ifDayAlone(moment);
        Timeline.Cut cut = timeline.at(moment);
        Shape shape = shapeAt(cut);
        Scope scope = scope(shape);
        notices.ifNoSnapshot(table, cut.row());
        noteKeyAndRepairs(scope, Timeline.Span.upTo(cut.row()), "Rows may hold values from it.");
        return (slice, action) -> {
            try (Stages stages = new Stages(warehouse)) {
                Alias s = Alias.of(states(stages, scope.key(), scope.rows()).asOf(cut.row()), "s");
                ImageReader reader = ImageReader.prepare(stages, table, scope.key(), scope.rows());
                BiConsumer<Alias, Consumer<Row>> read = (picks, each) -> reader.forEach(
                        picks,
                        List.of(),
                        List.of(States.ROW),
                        keyNames,
                        (numbers, rows) -> each.accept(projection.row(requireNonNull(rows[0]), shape)));
                if (slice.equals(Slice.ALL)) {
                    return Items.<Row>streamed(each -> read.accept(s, each)).read(slice, action);
                }
                Map<String, Field<?>> fields = Sql.fields(s, keyNames);
                fields.put(States.ROW, s.get(States.ROW));
                Slice.Taken taken = slice.of(stages, Sql.select(fields).from(s.table()), keyNames);
                read.accept(taken.rows(), action);
                return taken.total();
            }
        };
    }

    /** The first moment may be the later one; the answer then says how to get back. */
    Items<Event> diff(Moment from, Moment to) {
        timeline.lookFor(from, to);
        Timeline.Cut start = timeline.at(from);
        Timeline.Cut end = timeline.at(to);
        Timeline.Span span = timeline.between(start, end);
        boolean backwards = start.isAfter(end);
        if (backwards) {
            notices.give(
                    Notice.Kind.BACKWARDS,
                    "From is later than To, so this answer runs backwards: a row that was added shows as deleted, and"
                            + " old and new values change places.",
                    new Notice.Lead.Swapped());
        } else {
            notices.ifDayAlone(to);
        }
        Shape earlierShape = shapeAt(backwards ? end : start);
        Shape laterShape = shapeAt(backwards ? start : end);
        Scope scope = scope(laterShape);
        noteKeyAndRepairs(scope, span, "Some of these differences may have arisen earlier.");
        return Items.streamed(action -> differences(
                scope,
                span,
                earlierShape,
                laterShape,
                event -> action.accept(
                        backwards ? Event.net(table, event.after(), event.before(), event.changed()) : event)));
    }

    /** An empty answer about a key that never existed would pass for one that did not change. */
    private void noteKeyAndRepairs(Scope scope, Timeline.Span span, String consequence) {
        if (!key.values().isEmpty() && Sql.count(warehouse, Alias.of(table.rows(dialect, scope.rows()), "a")) == 0) {
            notices.noSuchKey(table, key);
        } else {
            notices.repairs(table, new Activity(warehouse, table).repairs(span, scope.rows()), consequence);
        }
    }

    /** Where the key cannot be followed through a change of type, the time before that is still answered. */
    private Scope scope(Shape latest) {
        Function<Alias, Condition> asked = row -> key.matches(dialect, row);
        try (Stages stages = new Stages(warehouse)) {
            KeyObstacle obstacle =
                    KeyObstacle.find(stages, table, table.key(), asked).orElse(null);
            if (obstacle == null) {
                return new Scope(table.key(), asked);
            }
            Function<Alias, Condition> earlier =
                    row -> row.number(ArchiveLayout.SHAPE).lt(DSL.inline((long) obstacle.shape()));
            Alias late = Alias.of(
                    table.rows(dialect, row -> ArchiveLayout.isOf(row, Origin.INITIAL)
                            .andNot(earlier.apply(row))),
                    "l");
            if (latest.id() >= obstacle.shape() || Sql.count(warehouse, late) > 0) {
                throw obstacle.refusal();
            }
            RecordKey spelled = key.before(obstacle.shape());
            return new Scope(table.key().before(obstacle.shape()), row -> earlier.apply(row)
                    .and(spelled.matches(dialect, row)));
        }
    }

    private void differences(
            Scope scope, Timeline.Span span, Shape earlierShape, Shape laterShape, Consumer<Event> action) {
        try (Stages stages = new Stages(warehouse)) {
            Stage touched = ImageReader.keysOf(stages, table, scope.key(), row -> span.includes(row)
                    .and(scope.rows().apply(row)));
            Function<Alias, Condition> wanted =
                    row -> scope.rows().apply(row).and(ImageReader.isAmong(dialect, scope.key(), row, touched));
            Map<KeyText, Set<Integer>> erasedChanges = erasedChanges(span);
            Alias pairs = Alias.of(
                    stages.of(pairs(states(stages, scope.key(), wanted), span)).table(), "p");
            ImageReader.prepare(stages, table, scope.key(), wanted)
                    .forEach(pairs, List.of(), List.of(EARLIER, LATER), keyNames, (numbers, rows) -> {
                        ArchiveRow earlier = rows[0];
                        ArchiveRow later = rows[1];
                        Row before = earlier == null ? null : projection.row(earlier, earlierShape);
                        Row after = later == null ? null : projection.row(later, laterShape);
                        List<String> changed = before == null || after == null
                                ? projection.captured(before == null ? laterShape : earlierShape)
                                : projection.differences(
                                        before,
                                        earlierShape,
                                        after,
                                        laterShape,
                                        erasedChanges.getOrDefault(keyText(requireNonNull(later)), Set.of()));
                        if (!changed.isEmpty() && projection.concerns(changed, null)) {
                            action.accept(Event.net(table, before, after, changed));
                        }
                    });
        }
    }

    /** The keys whose states at the span's ends are different rows. */
    private Select<?> pairs(States states, Timeline.Span span) {
        Alias both = Alias.of(side(states, span.after(), EARLIER).unionAll(side(states, span.upTo(), LATER)), "b");
        Field<Long> earlier = DSL.max(both.number(EARLIER));
        Field<Long> later = DSL.max(both.number(LATER));
        Map<String, Field<?>> fields = Sql.fields(both, keyNames);
        fields.put(EARLIER, earlier);
        fields.put(LATER, later);
        return Sql.select(fields).from(both.table()).groupBy(both.all(keyNames)).having(earlier.ne(later));
    }

    private Select<org.jooq.Record> side(States states, long row, String name) {
        Alias s = Alias.of(states.asOf(row), "s");
        return NumbersByKey.one(keyNames, s.all(keyNames), List.of(EARLIER, LATER), name, s.get(States.ROW))
                .from(s.table());
    }

    /** By key: the erased columns that changed, which their values can no longer show. */
    private Map<KeyText, Set<Integer>> erasedChanges(Timeline.Span span) {
        Map<KeyText, Set<Integer>> changes = new HashMap<>();
        if (!table.erasures().isEmpty()) {
            table.layout()
                    .forEach(
                            warehouse,
                            row -> span.includes(row)
                                    .and(row.get(ArchiveLayout.ERASED_CHANGES).isNotNull()),
                            row -> changes.computeIfAbsent(keyText(row), unused -> new HashSet<>())
                                    .addAll(row.erasedChanges()));
        }
        return changes;
    }

    private KeyText keyText(ArchiveRow row) {
        return spellings.of(row.image());
    }

    private States states(Stages stages, Key identity, Function<Alias, Condition> wanted) {
        return states(stages, table, table.rows(dialect, wanted), identity, notices);
    }

    /** The states that some of a table's rows give, with a notice if their key does not tell them apart. */
    static States states(Stages stages, ArchivedTable table, TableLike<?> rows, Key identity, Notices notices) {
        Transitions transitions = Transitions.stage(stages, table, rows, identity);
        if (!table.registration().keyIsIndex()
                && transitions
                        .firstRowWithDuplicateKey(stages.warehouse(), false)
                        .isPresent()) {
            notices.give(
                    Notice.Kind.AMBIGUOUS_KEY,
                    table,
                    "several rows have shared a value of the mapping's key, "
                            + String.join(", ", table.registration().key())
                            + ". This answer has one row for each value.");
        }
        return new States(transitions, List.of());
    }

    private Shape shapeAt(Timeline.Cut cut) {
        Shape shape = timeline.shapeAt(cut);
        List<String> absent = projection.columns().stream()
                .filter(name -> shape.column(name).map(Shape.Slot::dropped).orElse(true))
                .toList();
        if (!absent.isEmpty()) {
            notices.give(
                    Notice.Kind.COLUMNS,
                    table,
                    "not captured at " + cut.moment().spoken(notices.zone()) + ", and so without values: "
                            + String.join(", ", absent) + ".");
        }
        return shape;
    }
}
