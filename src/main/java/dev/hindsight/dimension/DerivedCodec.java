package dev.hindsight.dimension;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.hindsight.cdc.SqlType;
import dev.hindsight.warehouse.Column;
import dev.hindsight.warehouse.codec.StoredJson;
import dev.hindsight.warehouse.codec.StoredRow;
import java.util.ArrayList;
import java.util.List;

/** The columns that {@code hindsight_dimensions} and {@code hindsight_facts} share. The marks of joins are among the settings. */
public final class DerivedCodec {
    private DerivedCodec() {}

    public static void encode(DerivedTable table, ObjectNode settings, StoredRow row) {
        List<DerivedTable.Mark> marks = table.marks();
        if (marks.size() > 1) {
            settings.set("joinMarks", StoredJson.array(marks.subList(1, marks.size()), DerivedCodec::encodeMark));
        }
        row.set("name", table.name())
                .set("table_id", table.tableId())
                .set("settings", settings)
                .set("columns", StoredJson.array(table.columns(), DerivedCodec::encodeColumn))
                .set("last_row", table.lastRow())
                .set("erasure_count", marks.get(0).erasureCount());
    }

    public static List<DerivedTable.Mark> marks(StoredRow row, JsonNode settings) {
        List<DerivedTable.Mark> marks = new ArrayList<>(List.of(
                new DerivedTable.Mark(row.integer("table_id"), row.bigint("last_row"), row.integer("erasure_count"))));
        settings.path("joinMarks").forEach(mark -> marks.add(decodeMark(mark)));
        if (marks.size() != settings.path("joins").size() + 1) {
            throw new IllegalArgumentException("a join has no mark");
        }
        return List.copyOf(marks);
    }

    public static List<Column> columns(StoredRow row) {
        return row.json(
                "columns",
                json -> StoredJson.list(
                        json,
                        column -> new Column(
                                column.required("name").asText(),
                                SqlType.parse(column.required("type").asText()))));
    }

    static JsonNode encodeMark(DerivedTable.Mark mark) {
        return StoredJson.object()
                .put("tableId", mark.tableId())
                .put("lastRow", mark.lastRow())
                .put("erasureCount", mark.erasureCount());
    }

    static DerivedTable.Mark decodeMark(JsonNode json) {
        return new DerivedTable.Mark(
                json.required("tableId").asInt(),
                json.required("lastRow").asLong(),
                json.required("erasureCount").asInt());
    }

    private static JsonNode encodeColumn(Column column) {
        return StoredJson.object()
                .put("name", column.name())
                .put("type", column.type().toString());
    }
}
