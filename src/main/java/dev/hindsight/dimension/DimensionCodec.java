package dev.hindsight.dimension;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.hindsight.warehouse.Column;
import dev.hindsight.warehouse.codec.StoredRow;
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
        Numbering numbering = dimension.numbering();
        if (numbering != null) {
            settings.putObject("keyMap")
                    .put("entries", numbering.entries())
                    .put("inherited", numbering.inherited())
                    .put("highest", numbering.highest())
                    .put("inferred", numbering.inferred());
        }
        if (dimension.adopted() != null) {
            settings.set("adopted", DerivedCodec.encodeMark(dimension.adopted()));
        }
        DerivedCodec.encode(dimension, settings, row);
    }

    static Dimension decode(StoredRow row) {
        List<Column> columns = DerivedCodec.columns(row);
        return row.json("settings", json -> {
            JsonNode map = json.path("keyMap");
            return new Dimension(
                    new DimensionDefinition(SettingsCodec.decode(json), map.isObject(), SettingsCodec.readings(json)),
                    DerivedCodec.marks(row, json),
                    columns,
                    json.path("viewEdition").asInt(1),
                    map.isObject()
                            ? new Numbering(
                                    map.required("entries").asLong(),
                                    map.required("inherited").asLong(),
                                    map.required("highest").asLong(),
                                    map.path("inferred").asLong())
                            : null,
                    json.has("adopted") ? DerivedCodec.decodeMark(json.get("adopted")) : null);
        });
    }
}
