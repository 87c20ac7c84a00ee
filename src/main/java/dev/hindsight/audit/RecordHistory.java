package dev.hindsight.audit;

import static java.util.Objects.requireNonNull;

import dev.hindsight.archive.Archive;
import dev.hindsight.archive.layout.ArchiveLayout;
import dev.hindsight.archive.layout.ArchiveRow;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.archive.layout.Origin;
import dev.hindsight.archive.layout.Stamp;
import dev.hindsight.states.KeyObstacle;
import dev.hindsight.states.Transitions;
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.Sql;
import dev.hindsight.warehouse.Stages;
import dev.hindsight.warehouse.Warehouse;
import java.util.List;
import java.util.function.Consumer;
import org.jooq.Condition;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/** Every change of one key. */
final class RecordHistory {
    private final Warehouse warehouse;
    private final ArchivedTable table;
    private final RecordKey key;
    private final Projection projection;
    private final Notices notices;
    private final Timeline.Span span;
    private final AdoptedHistory adopted;

    RecordHistory(
            Archive archive,
            ArchivedTable table,
            RecordKey key,
            Period period,
            Projection projection,
            Notices notices) {
        this.table = table;
        this.key = key;
        this.projection = projection;
        this.notices = notices;
        warehouse = archive.warehouse();
        span = new Timeline(archive, table, this::hasKey, notices).of(period);
        adopted = new AdoptedHistory(AdoptedHistory.tablesOf(archive, table), key, period, projection, notices);
    }

    private Condition hasKey(Alias row) {
        return key.matches(warehouse.dialect(), row);
    }

    void forEach(Consumer<Event> action) {
        try (Stages stages = new Stages(warehouse)) {
            KeyObstacle.find(stages, table, table.key(), this::hasKey).ifPresent(obstacle -> {
                throw obstacle.refusal();
            });
            Alias older = Alias.of(
                    Transitions.stage(stages, table, table.rows(stages.dialect(), this::hasKey), table.key())
                            .firstBeforeImages(),
                    "o");
            long oldest = Sql.numbers(
                    warehouse,
                    DSL.select(DSL.min(older.number(Transitions.BEFORE)).as("oldest"))
                            .from(older.table()))[0];
            ImageReader reader = ImageReader.prepare(stages, table, this::hasKey);
            Life life = new Life(action);
            life.seen = adopted.forEach(stages, action);
            if (oldest > 0) {
                // With no snapshot, a before image is what shows that the key is older than the archive.
                reader.forEach(
                        row -> row.number(ArchiveLayout.ROW).eq(DSL.inline(oldest)),
                        row -> life.accept(
                                null,
                                new ArchiveRow(row.number(), 0, Stamp.INITIAL, row.image(), List.of(), row.salt())));
            }
            Pairs pairs = new Pairs(life);
            reader.forEach(this::hasKey, pairs);
            pairs.flush();
            life.release();
            if (!life.seen) {
                notices.noSuchKey(table, key);
            }
        }
    }

    /** Without command ids an insert can sort before the delete that made room for it, so it waits for that delete. */
    private final class Life implements Pairs.Sink {
        private final Consumer<Event> action;
        private boolean seen;
        private boolean exists;
        private @Nullable ArchiveRow early;

        Life(Consumer<Event> action) {
            this.action = action;
        }

        @Override
        public void accept(@Nullable ArchiveRow removed, @Nullable ArchiveRow added) {
            seen = true;
            if (early != null && added == null && requireNonNull(removed).transaction() == early.transaction()) {
                emit(removed, null);
                release();
                return;
            }
            release();
            if (exists && removed == null) {
                early = added;
            } else {
                emit(removed, added);
            }
        }

        void release() {
            ArchiveRow added = early;
            early = null;
            if (added != null) {
                emit(null, added);
            }
        }

        private void emit(@Nullable ArchiveRow removed, @Nullable ArchiveRow added) {
            exists = added != null;
            ArchiveRow last = requireNonNull(added == null ? removed : added);
            boolean initial = last.stamp().origin() == Origin.INITIAL;
            if (initial ? span.beforeArchive() : span.includes(last.number())) {
                Event event = projection.event(removed, added);
                if (initial) {
                    notices.beforeArchive(table);
                }
                if (projection.concerns(event)) {
                    action.accept(event);
                }
            }
        }
    }
}
