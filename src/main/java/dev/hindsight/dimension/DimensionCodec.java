package dev.hindsight.dimension;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.hindsight.cdc.SqlType;
import dev.hindsight.warehouse.Column;
import dev.hindsight.warehouse.codec.StoredJson;
import dev.hindsight.warehouse.codec.StoredRow;
import java.util.ArrayList;
import java.util.List;

/** A {@link Dimension} as a row of {@code hindsight_dimensions}. What that has no column for is among the settings. */
final class DimensionCodec {
    private DimensionCodec() {}

    static void encode(Dimension dimension, StoredRow row) {
        DimensionDefinition definition = dimension.definition();
        ObjectNode settings = SettingsCodec.encode(definition.settings(), definition.readings());
        if (dimension.viewEdition() > 1) {
            settings.put("viewEdition", dimension.viewEdition());
        }
        List<Dimension.Mark> marks = dimension.marks();
        if (marks.size() > 1) {
            settings.set("joinMarks", StoredJson.array(marks.subList(1, marks.size()), DimensionCodec::encodeMark));
        }
        Numbering numbering = dimension.numbering();
        if (numbering != null) {
            settings.putObject("keyMap")
                    .put("entries", numbering.entries())
                    .put("inherited", numbering.inherited())
                    .put("highest", numbering.highest());
        }
        row.set("name", dimension.name())
                .set("table_id", dimension.tableId())
                .set("settings", settings)
                .set("columns", StoredJson.array(dimension.columns(), DimensionCodec::encodeColumn))
                .set("last_row", dimension.lastRow())
                .set("erasure_count", marks.get(0).erasureCount());
    }

    static Dimension decode(StoredRow row) {
        List<Column> columns = row.json("columns", json -> StoredJson.list(json, DimensionCodec::decodeColumn));
        return row.json("settings", json -> {
            List<Dimension.Mark> marks = new ArrayList<>(List.of(
                    new Dimension.Mark(row.integer("table_id"), row.bigint("last_row"), row.integer("erasure_count"))));
            json.path("joinMarks").forEach(mark -> marks.add(decodeMark(mark)));
            JsonNode map = json.path("keyMap");
            DimensionDefinition definition = new DimensionDefinition(
                    SettingsCodec.decode(json),
                    map.isObject(),
                    json.has("readings") ? StoredJson.texts(json.get("readings")) : List.of());
            if (marks.size() != definition.settings().query().joins().size() + 1) {
                throw new IllegalArgumentException("a join has no mark");
            }
            return new Dimension(
                    definition,
                    List.copyOf(marks),
                    columns,
                    json.path("viewEdition").asInt(1),
                    map.isObject()
                            ? new Numbering(
                                    map.required("entries").asLong(),
                                    map.required("inherited").asLong(),
                                    map.required("highest").asLong())
                            : null);
        });
    }

    private static JsonNode encodeMark(Dimension.Mark mark) {
        return StoredJson.object()
                .put("tableId", mark.tableId())
                .put("lastRow", mark.lastRow())
                .put("erasureCount", mark.erasureCount());
    }

    private static Dimension.Mark decodeMark(JsonNode json) {
        return new Dimension.Mark(
                json.required("tableId").asInt(),
                json.required("lastRow").asLong(),
                json.required("erasureCount").asInt());
    }

    private static JsonNode encodeColumn(Column column) {
        return StoredJson.object()
                .put("name", column.name())
                .put("type", column.type().toString());
    }

    private static Column decodeColumn(JsonNode json) {
        return new Column(
                json.required("name").asText(),
                SqlType.parse(json.required("type").asText()));
    }
}
