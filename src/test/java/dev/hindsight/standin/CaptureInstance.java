package dev.hindsight.standin;

import dev.hindsight.standin.sql.Column;
import dev.hindsight.standin.sql.DataType;
import dev.hindsight.standin.sql.Relation;
import dev.hindsight.standin.sql.ServerError;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.NavigableMap;
import java.util.NoSuchElementException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A capture instance and its change table. */
final class CaptureInstance {
    static final int DELETE = 1;
    static final int INSERT = 2;
    static final int BEFORE = 3;
    static final int AFTER = 4;

    private static final List<Column> LEADING =
            Column.parseAll("__$start_lsn binary(10), __$end_lsn binary(10), __$seqval binary(10),"
                    + " __$operation int, __$update_mask varbinary(128)");
    private static final Column COMMAND_ID = new Column("__$command_id", DataType.parse("int"));

    /** A change row. It shares its image with the source table and with other changes. */
    record Change(byte[] lsn, byte[] seqval, int operation, byte[] mask, int command, @Nullable Object[] image) {
        Change withImage(@Nullable Object[] other) {
            return new Change(lsn, seqval, operation, mask, command, other);
        }
    }

    record Ddl(String command, boolean columnUpdate, Log.Commit commit) {}

    final String name;
    final int objectId;
    final int sourceId;
    final LocalDateTime created;
    final List<SourceColumn> columns;
    final List<Ddl> ddl = new ArrayList<>();
    final NavigableMap<byte[], List<Change>> changes = Log.byLsn();
    volatile byte[] lowWatermark;
    boolean hasCommandId = true;
    boolean knowsCommandIds = true;

    CaptureInstance(
            String name, int objectId, int sourceId, LocalDateTime created, byte[] start, List<SourceColumn> columns) {
        this.name = name;
        this.objectId = objectId;
        this.sourceId = sourceId;
        this.created = created;
        this.lowWatermark = start;
        this.columns = new ArrayList<>(columns);
    }

    /** The bits of the columns that differ, or of all if an image is missing; null if none is set. */
    byte @Nullable [] mask(@Nullable Object @Nullable [] before, @Nullable Object @Nullable [] after) {
        byte[] mask = new byte[(columns.size() + 7) / 8];
        boolean any = false;
        for (int i = 0; i < columns.size(); i++) {
            int slot = columns.get(i).slot();
            if (before == null || after == null || !Objects.deepEquals(before[slot], after[slot])) {
                mask[mask.length - 1 - i / 8] |= (byte) (1 << i % 8);
                any = true;
            }
        }
        return any ? mask : null;
    }

    /** As the capture job does when it reaches an ALTER COLUMN: older rows are converted too. */
    void retype(SourceColumn old, DataType type) {
        columns.replaceAll(column -> column.id() == old.id() ? column.withType(type) : column);
        changes.replaceAll((lsn, rows) -> rows.stream()
                .map(c -> c.withImage(SourceTable.converted(c.image(), old, type)))
                .toList());
    }

    boolean captures(SourceColumn column) {
        return columns.stream().anyMatch(captured -> captured.id() == column.id());
    }

    static DataType storedType(SourceColumn column) {
        return column.isRowVersion() ? DataType.parse("binary(8)") : column.type();
    }

    Relation changeTable() {
        List<SourceColumn> captured = List.copyOf(columns);
        List<Column> all = new ArrayList<>(LEADING);
        captured.forEach(column -> all.add(new Column(column.name(), storedType(column))));
        List<String> order = new ArrayList<>(List.of("__$start_lsn", "__$seqval", "__$operation"));
        if (hasCommandId) {
            all.add(COMMAND_ID);
            order.add(1, COMMAND_ID.name());
        }
        return new Relation(all, order, (from, to, back) -> new ChangeRows(captured, all.size(), from, to, back));
    }

    /** The all-changes function: no command id, no promised order, and error 313 out of range. */
    Relation allChanges(@Nullable Object from, @Nullable Object to, @Nullable Object option, byte[] max) {
        boolean withOld = "all update old".equals(option);
        if (!(from instanceof byte[] first && to instanceof byte[] last)
                || !(withOld || "all".equals(option))
                || Arrays.compareUnsigned(first, lowWatermark) < 0
                || Arrays.compareUnsigned(last, max) > 0
                || Arrays.compareUnsigned(first, last) > 0) {
            throw new ServerError(
                    313,
                    "An insufficient number of arguments were supplied for the procedure or function"
                            + " cdc.fn_cdc_get_all_changes_ ... .");
        }
        Relation table = changeTable();
        int end = LEADING.size() + columns.size();
        List<@Nullable Object[]> rows = new ArrayList<>();
        table.scan().rows(first, last, true).forEachRemaining(row -> {
            if (withOld || !Objects.equals(row[3], BEFORE)) {
                rows.add(withoutEndLsn(Arrays.asList(row).subList(0, end)).toArray());
            }
        });
        return Relation.of(withoutEndLsn(table.columns().subList(0, end)), rows);
    }

    private static <T extends @Nullable Object> List<T> withoutEndLsn(List<T> all) {
        List<T> rest = new ArrayList<>(all);
        rest.remove(1);
        return rest;
    }

    CaptureInstance copy() {
        CaptureInstance copy = new CaptureInstance(name, objectId, sourceId, created, lowWatermark, columns);
        copy.ddl.addAll(ddl);
        copy.changes.putAll(changes);
        copy.hasCommandId = hasCommandId;
        copy.knowsCommandIds = knowsCommandIds;
        return copy;
    }

    private final class ChangeRows implements Iterator<@Nullable Object[]> {
        private final List<SourceColumn> captured;
        private final int width;
        private final boolean back;
        private final Iterator<List<Change>> transactions;
        private Iterator<Change> current = Collections.emptyIterator();

        ChangeRows(List<SourceColumn> captured, int width, byte @Nullable [] from, byte @Nullable [] to, boolean back) {
            this.captured = captured;
            this.width = width;
            this.back = back;
            transactions = Log.range(changes, from, to, back).iterator();
        }

        @Override
        public boolean hasNext() {
            while (!current.hasNext() && transactions.hasNext()) {
                List<Change> rows = transactions.next();
                if (back) {
                    rows = new ArrayList<>(rows);
                    Collections.reverse(rows);
                }
                current = rows.iterator();
            }
            return current.hasNext();
        }

        @Override
        public @Nullable Object[] next() {
            if (!hasNext()) {
                throw new NoSuchElementException();
            }
            Change change = current.next();
            @Nullable Object[] row = new Object[width];
            // Overwritten below where there is no such column.
            row[width - 1] = knowsCommandIds ? change.command() : null;
            row[0] = change.lsn();
            row[2] = change.seqval();
            row[3] = change.operation();
            row[4] = change.mask();
            for (int i = 0; i < captured.size(); i++) {
                row[LEADING.size() + i] =
                        isRecorded(change, i) ? change.image()[captured.get(i).slot()] : null;
            }
            return row;
        }

        private boolean isRecorded(Change change, int index) {
            DataType type = captured.get(index).type();
            if (type.isOldLarge()) {
                return change.operation() == INSERT || change.operation() == AFTER;
            }
            byte[] mask = change.mask();
            boolean changed = (mask[mask.length - 1 - index / 8] >> index % 8 & 1) == 1;
            return changed || change.operation() != BEFORE || type.length() != DataType.MAX;
        }
    }
}
