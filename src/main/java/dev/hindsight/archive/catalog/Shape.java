package dev.hindsight.archive.catalog;

import dev.hindsight.cdc.CaptureInstance;
import dev.hindsight.cdc.Lsn;
import dev.hindsight.cdc.SqlType;
import dev.hindsight.warehouse.FixedTables;
import dev.hindsight.warehouse.RecordTable;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The columns that a run of archived rows has, and the capture instance that they came from.
 *
 * @param fromLsn null for the shape of a late snapshot's rows, which is no stage in the table's life
 */
public record Shape(
        int tableId,
        int id,
        @Nullable Lsn fromLsn,
        @Nullable Instant fromTime,
        String instanceName,
        @Nullable Long instanceObjectId,
        @Nullable LocalDateTime instanceCreated,
        @Nullable Long sourceObjectId,
        List<Slot> columns) {
    public static final RecordTable<Shape> TABLE = new RecordTable<>(FixedTables.SHAPES, Shape.class);

    /**
     * One column of a shape.
     *
     * @param number its {@link ArchiveColumn}
     * @param ordinal its bit in the update mask
     */
    public record Slot(int number, String name, int ordinal, SqlType type, boolean computed, boolean dropped) {
        /** Whether a NULL here is a value. */
        public boolean holdsValues() {
            return !computed && !dropped;
        }
    }

    public Optional<Slot> column(String name) {
        return columns.stream()
                .filter(column -> column.name().equalsIgnoreCase(name))
                .findFirst();
    }

    /** The place of a column among a row's values, or -1. */
    public int indexOf(String name) {
        return column(name).map(columns::indexOf).orElse(-1);
    }

    /** Whether this is that very instance, not another of its name. What either side cannot say is not compared. */
    public boolean isOf(CaptureInstance instance) {
        return instanceName.equalsIgnoreCase(instance.name())
                && agree(instanceObjectId, instance.objectId())
                && agree(toSeconds(instanceCreated), toSeconds(instance.created()));
    }

    /** Whether an instance may be of the same source table, rather than of one that took its name. */
    public boolean sharesTableWith(CaptureInstance instance) {
        return agree(sourceObjectId, instance.sourceObjectId());
    }

    public Shape next(int nextId, @Nullable Lsn lsn, @Nullable Instant time, List<Slot> slots) {
        return new Shape(
                tableId, nextId, lsn, time, instanceName, instanceObjectId, instanceCreated, sourceObjectId, slots);
    }

    private static boolean agree(@Nullable Object left, @Nullable Object right) {
        return left == null || right == null || left.equals(right);
    }

    // Some tools save a time without its fraction.
    private static @Nullable LocalDateTime toSeconds(@Nullable LocalDateTime time) {
        return time == null ? null : time.truncatedTo(ChronoUnit.SECONDS);
    }
}
