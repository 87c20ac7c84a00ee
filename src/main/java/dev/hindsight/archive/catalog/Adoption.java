package dev.hindsight.archive.catalog;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.hindsight.cdc.Lsn;
import dev.hindsight.cdc.SqlType;
import dev.hindsight.warehouse.FixedTables;
import dev.hindsight.warehouse.codec.RecordTable;
import dev.hindsight.warehouse.codec.StoredJson;
import dev.hindsight.warehouse.codec.StoredRow;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Says that an archive table holds the rows of an older loader's dimension, and not a source table's. Each row has the
 * {@link #columns}, then those of {@link #OWN}. A business key's rows are adjacent and in the order of their versions.
 *
 * @param tableId the adopted table's own
 * @param restores how many gaps had restarted the source table's log before the cutover
 * @param cutover the commit up to which the old rows are the history
 * @param keyMapEntries the length of the source table's key map at the time; the dimension's entries up to there are void
 * @param highestKey the highest surrogate key; 0 if none is positive
 * @param soleSpecialKey the surrogate key of zero or less, if exactly one row has such
 * @param columns the dimension's columns that the old table had, the business key first
 * @param takenFrom the old table or file, in words
 * @param timeZone in which the old rows' times were read
 */
public record Adoption(
        int tableId,
        String dimension,
        int sourceTableId,
        long restores,
        Lsn cutover,
        Instant cutoverTime,
        long keyMapEntries,
        long highestKey,
        @Nullable Long soleSpecialKey,
        boolean looseKey,
        List<Column> columns,
        String takenFrom,
        String timeZone,
        Instant adoptedAt) {
    public static final RecordTable<Adoption> TABLE =
            new RecordTable<>(FixedTables.ADOPTIONS, Adoption::encode, Adoption::decode);

    // No dimension's column starts with "_".
    public static final String SURROGATE_KEY = "_surrogate_key";

    /** In UTC, tidied, and never NULL. */
    public static final String VALID_FROM = "_valid_from";

    /** In UTC and tidied; NULL if the version is open. */
    public static final String VALID_TO = "_valid_to";

    /** {@code update}, {@code delete} or NULL. */
    public static final String CLOSED_BY = "_closed_by";

    /** The start as the old table had it, as text. */
    public static final String OLD_START = "_old_start";

    /** The end as the old table had it, as text. */
    public static final String OLD_END = "_old_end";

    public static final List<dev.hindsight.warehouse.Column> OWN = List.of(
            new dev.hindsight.warehouse.Column(SURROGATE_KEY, SqlType.BIGINT),
            new dev.hindsight.warehouse.Column(VALID_FROM, SqlType.TIMESTAMP),
            new dev.hindsight.warehouse.Column(VALID_TO, SqlType.TIMESTAMP),
            new dev.hindsight.warehouse.Column(CLOSED_BY, SqlType.parse("varchar(6)")),
            new dev.hindsight.warehouse.Column(OLD_START, SqlType.parse("varchar(40)")),
            new dev.hindsight.warehouse.Column(OLD_END, SqlType.parse("varchar(40)")));

    /**
     * A column of the dimension.
     *
     * @param name in the warehouse, which is also its source name in the adopted table
     * @param reading what it shows
     * @param previous whether it shows a type 3 column's earlier value
     * @param reads by which an erasure finds it, whatever becomes of the mapping
     * @param siblings the dimension's other columns of that reading at the time, none of which is this one renamed
     */
    public record Column(
            String name, String reading, boolean previous, boolean computed, List<Read> reads, List<String> siblings) {
        /** Whether it has the values of one of the source's columns, just as they are. */
        public boolean shows(String sourceColumn) {
            return !computed
                    && !previous
                    && reads.stream()
                            .anyMatch(read -> !read.joined() && read.column().equalsIgnoreCase(sourceColumn));
        }

        private JsonNode encode() {
            return StoredJson.object()
                    .put("name", name)
                    .put("reading", reading)
                    .put("previous", previous)
                    .put("computed", computed)
                    .<ObjectNode>set("reads", StoredJson.array(reads, Read::encode))
                    .set("siblings", StoredJson.array(siblings, TextNode::valueOf));
        }

        private static Column decode(JsonNode json) {
            return new Column(
                    json.path("name").asText(),
                    json.path("reading").asText(),
                    json.path("previous").asBoolean(),
                    json.path("computed").asBoolean(),
                    StoredJson.list(json.path("reads"), Read::decode),
                    StoredJson.list(json.path("siblings"), JsonNode::asText));
        }
    }

    /** A column of the dimension's source, or of a table that it joins. */
    public record Read(int tableId, boolean joined, String column) {
        private JsonNode encode() {
            return StoredJson.object()
                    .put("tableId", tableId)
                    .put("joined", joined)
                    .put("column", column);
        }

        private static Read decode(JsonNode json) {
            return new Read(
                    json.path("tableId").asInt(),
                    json.path("joined").asBoolean(),
                    json.path("column").asText());
        }
    }

    private void encode(StoredRow row) {
        row.set("table_id", tableId)
                .set("adoption_number", 1)
                .set("dimension", dimension)
                .set("source_table_id", sourceTableId)
                .set("restore_count", restores)
                .set("cutover_lsn", cutover)
                .set("cutover_time", cutoverTime)
                .set("key_entry_count", keyMapEntries)
                .set("highest_key", highestKey)
                .set("sole_special_key", soleSpecialKey)
                .set("loose_key", looseKey)
                .set("columns", StoredJson.array(columns, Column::encode))
                .set("taken_from", takenFrom)
                .set("time_zone", timeZone)
                .set("adopted_at", adoptedAt);
    }

    private static Adoption decode(StoredRow row) {
        return new Adoption(
                row.integer("table_id"),
                row.text("dimension"),
                row.integer("source_table_id"),
                row.bigint("restore_count"),
                row.lsn("cutover_lsn"),
                row.utcTime("cutover_time"),
                row.bigint("key_entry_count"),
                row.bigint("highest_key"),
                row.orNull("sole_special_key", row::bigint),
                row.flag("loose_key"),
                row.json("columns", columns -> StoredJson.list(columns, Column::decode)),
                row.text("taken_from"),
                row.text("time_zone"),
                row.utcTime("adopted_at"));
    }
}
