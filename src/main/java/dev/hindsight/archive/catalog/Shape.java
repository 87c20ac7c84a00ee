package dev.hindsight.archive.catalog;

import com.fasterxml.jackson.databind.JsonNode;
import dev.hindsight.cdc.CaptureInstance;
import dev.hindsight.cdc.ColumnNames;
import dev.hindsight.cdc.Lsn;
import dev.hindsight.cdc.SqlType;
import dev.hindsight.warehouse.FixedTables;
import dev.hindsight.warehouse.codec.RecordTable;
import dev.hindsight.warehouse.codec.StoredJson;
import dev.hindsight.warehouse.codec.StoredRow;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The columns that a run of archived rows has, and the capture instance that they came from.
 *
 * @param fromLsn null for a shape that only initial rows have: the source table never had just those columns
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
    public static final RecordTable<Shape> TABLE = new RecordTable<>(FixedTables.SHAPES, Shape::encode, Shape::decode);

    /**
     * One column of a shape.
     *
     * @param number its {@link ArchiveColumn}
     * @param ordinal its bit in the update mask
     * @param omitted whether CDC has left its value out of an image though it is no large object
     */
    public record Slot(
            int number, String name, int ordinal, SqlType type, boolean computed, boolean dropped, boolean omitted) {
        /** Whether a NULL here is a value. */
        public boolean holdsValues() {
            return !computed && !dropped;
        }

        /** Whether a single image may list it as unrecorded. */
        public boolean mayBeLeftOut() {
            return omitted || type.isLargeObject();
        }

        private JsonNode encode() {
            var json = StoredJson.object()
                    .put("number", number)
                    .put("name", name)
                    .put("ordinal", ordinal)
                    .put("type", type.toString())
                    .put("computed", computed)
                    .put("dropped", dropped);
            return omitted ? json.put("omitted", true) : json;
        }

        private static Slot decode(JsonNode json) {
            return new Slot(
                    json.path("number").asInt(),
                    json.path("name").asText(),
                    json.path("ordinal").asInt(),
                    SqlType.parse(json.path("type").asText()),
                    json.path("computed").asBoolean(),
                    json.path("dropped").asBoolean(),
                    json.path("omitted").asBoolean());
        }
    }

    public Optional<Slot> column(String name) {
        return ColumnNames.find(name, columns, Slot::name);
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

    private void encode(StoredRow row) {
        row.set("table_id", tableId)
                .set("shape_id", id)
                .set("from_lsn", fromLsn)
                .set("from_time", fromTime)
                .set("instance_name", instanceName)
                .set("instance_object_id", instanceObjectId)
                .set("instance_created", instanceCreated)
                .set("source_object_id", sourceObjectId)
                .set("columns", StoredJson.array(columns, Slot::encode));
    }

    private static Shape decode(StoredRow row) {
        return new Shape(
                row.integer("table_id"),
                row.integer("shape_id"),
                row.orNull("from_lsn", row::lsn),
                row.orNull("from_time", row::utcTime),
                row.text("instance_name"),
                row.orNull("instance_object_id", row::bigint),
                row.orNull("instance_created", row::localTime),
                row.orNull("source_object_id", row::bigint),
                row.json("columns", slots -> StoredJson.list(slots, Slot::decode)));
    }
}
