package dev.hindsight.repair;

import static java.util.Objects.requireNonNull;

import dev.hindsight.archive.catalog.ArchiveColumn;
import dev.hindsight.archive.catalog.Shape;
import dev.hindsight.archive.layout.ArchiveLayout;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.archive.layout.ExactParts;
import dev.hindsight.archive.layout.HistoryColumn;
import dev.hindsight.archive.layout.Origin;
import dev.hindsight.cdc.SqlType;
import dev.hindsight.encoding.RowSpool;
import dev.hindsight.states.Transitions;
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.Column;
import dev.hindsight.warehouse.Dialect;
import dev.hindsight.warehouse.Sql;
import dev.hindsight.warehouse.Stage;
import dev.hindsight.warehouse.Stages;
import dev.hindsight.warehouse.Warehouse;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.LongConsumer;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.Select;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/**
 * Looks a scan's keys up in the archive. The rest of each row stays out of the warehouse, and of the archive only the rows under
 * those keys are read whole. Scanned rows are numbered from 1.
 */
final class ScannedKeys {
    private static final String SCANNED = "scanned_row";
    private static final String ARCHIVED = "archived_row";
    private static final String IS_INITIAL = "is_initial";

    /** A key column's places in a scanned row and in a staged one. */
    private record Move(int from, int to, ExactParts parts) {}

    private final Stages stages;
    private final Dialect dialect;
    private final ArchivedTable table;
    /** The columns of the archive's layout that a key is read from. */
    private final Alias keys;
    /** Each pair of a scanned and an archived row with one key; empty if there is none. */
    private final Optional<Alias> matches;
    /** The scanned rows whose keys the archive has seen. */
    private final Optional<Alias> seen;

    ScannedKeys(Stages stages, ArchivedTable table, RowSpool rows) {
        this.stages = stages;
        this.table = table;
        dialect = stages.dialect();
        keys = Alias.of(stageKeys(rows).table(), "scan");
        matches = table.position().lastRow() == 0
                ? Optional.empty()
                : Optional.of(stages.of(matches()))
                        .filter(stage -> stage.size() > 0)
                        .map(stage -> Alias.of(stage.table(), "m"));
        seen = matches.map(m -> Alias.of(stages.of(seen(m)).table(), "seen"));
    }

    /**
     * Whether no key can be repeated or archived, so that none need be looked up. That is plain if they are rising integers, and the
     * archive has no key from the first to the last.
     */
    static boolean areSurelyNew(Warehouse warehouse, ArchivedTable table, RowSpool rows) {
        List<HistoryColumn> key = table.key().columns();
        if (key.size() != 1 || table.shapes().size() != 1 || key.get(0).type().family() != SqlType.Family.INTEGER) {
            return false;
        }
        int place = table.shape().indexOf(key.get(0).name());
        long first = Long.MAX_VALUE;
        long last = Long.MIN_VALUE;
        for (Iterator<@Nullable Object[]> each = rows.iterator(place + 1); each.hasNext(); ) {
            if (!(each.next()[place] instanceof Long next) || next <= last) {
                return false;
            }
            first = Math.min(first, next);
            last = next;
        }
        if (rows.size() == 0 || table.position().lastRow() == 0) {
            return true;
        }
        Alias a = Alias.of(warehouse.dialect().table(table.registration().archiveTable()), "a");
        Field<Long> archived = a.number(key.get(0).archiveColumns().get(0).name());
        Select<?> within =
                DSL.select(archived).from(a.table()).where(archived.between(DSL.inline(first), DSL.inline(last)));
        return Sql.count(warehouse, Alias.of(within, "w")) == 0;
    }

    private Stage stageKeys(RowSpool rows) {
        Shape shape = table.shape();
        List<Integer> numbers = shape.columns().stream().map(Shape.Slot::number).toList();
        List<Column> columns = new ArrayList<>(
                List.of(new Column(ArchiveLayout.ROW, SqlType.BIGINT), new Column(ArchiveLayout.SHAPE, SqlType.INT)));
        List<Move> moves = new ArrayList<>();
        for (HistoryColumn part : table.key().columns()) {
            for (ArchiveColumn column : part.archiveColumns()) {
                ExactParts parts = new ExactParts(column.type());
                if (numbers.contains(column.number())) {
                    moves.add(new Move(numbers.indexOf(column.number()), columns.size(), parts));
                }
                columns.addAll(parts.columns(column.name()));
            }
        }
        int decoded = 1 + moves.stream().mapToInt(Move::from).max().orElseThrow();
        Long shapeId = (long) shape.id();
        return stages.of(columns, out -> {
            long number = 0;
            for (Iterator<@Nullable Object[]> each = rows.iterator(decoded); each.hasNext(); ) {
                @Nullable Object[] row = each.next();
                @Nullable Object[] staged = new Object[columns.size()];
                staged[0] = ++number;
                staged[1] = shapeId;
                for (Move move : moves) {
                    move.parts().split(row[move.from()], staged, move.to());
                }
                out.accept(staged);
            }
        });
    }

    private Select<?> matches() {
        Alias a = Alias.of(dialect.table(table.registration().archiveTable()), "a");
        return DSL.select(
                        keys.get(ArchiveLayout.ROW).as(SCANNED),
                        a.get(ArchiveLayout.ROW).as(ARCHIVED),
                        Sql.flag(ArchiveLayout.isOf(a, Origin.INITIAL)).as(IS_INITIAL))
                .from(keys.table())
                .join(a.table())
                .on(Sql.pairwise(table.key().of(dialect, a), table.key().of(dialect, keys), dialect::sameInJoin));
    }

    /** A key's changes count only if they do not all cancel. */
    private Select<?> seen(Alias m) {
        Stage changes = stages.of(table.rows(dialect, row -> ArchiveLayout.isOf(row, Origin.INITIAL)
                .not()
                .andExists(DSL.selectOne().from(m.table()).where(m.get(ARCHIVED).eq(row.get(ArchiveLayout.ROW))))));
        Transitions transitions = Transitions.stage(stages, table, changes.table(), table.key());
        return DSL.select(m.get(SCANNED).as(SCANNED))
                .from(m.table())
                .where(m.has(IS_INITIAL))
                .union(DSL.select(keys.get(ArchiveLayout.ROW).as(SCANNED))
                        .from(keys.table())
                        .where(transitions.touchKey(table.key().of(dialect, keys))));
    }

    /** In the order of the scan. */
    void forEachSeen(LongConsumer row) {
        seen.ifPresent(s -> Sql.forEach(
                stages.warehouse(),
                DSL.select(s.get(SCANNED)).from(s.table()).orderBy(s.get(SCANNED)),
                List.of(SqlType.BIGINT),
                found -> row.accept((Long) requireNonNull(found[0]))));
    }

    /** A row whose key the archive has not seen, and that the scan has twice. */
    OptionalLong firstRepeated() {
        Condition unseen = seen.map(s -> DSL.notExists(
                        DSL.selectOne().from(s.table()).where(s.get(SCANNED).eq(keys.get(ArchiveLayout.ROW)))))
                .orElse(DSL.noCondition());
        return SourceState.firstRepeated(stages, table, keys, unseen);
    }

    /** The last archive row that has a scanned row's key. */
    OptionalLong lastArchivedAs(long scanned) {
        long row = matches.map(m -> Sql.numbers(
                        stages.warehouse(),
                        DSL.select(DSL.max(m.number(ARCHIVED)).as("latest"))
                                .from(m.table())
                                .where(m.number(SCANNED).eq(DSL.inline(scanned))))[0])
                .orElse(0L);
        return row == 0 ? OptionalLong.empty() : OptionalLong.of(row);
    }
}
