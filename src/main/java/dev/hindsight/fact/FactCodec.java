package dev.hindsight.fact;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.hindsight.cdc.SqlType;
import dev.hindsight.config.FactSettings;
import dev.hindsight.config.LookupSettings;
import dev.hindsight.config.LookupSettings.At;
import dev.hindsight.config.Match;
import dev.hindsight.dimension.DerivedCodec;
import dev.hindsight.dimension.SettingsCodec;
import dev.hindsight.warehouse.Column;
import dev.hindsight.warehouse.codec.StoredJson;
import dev.hindsight.warehouse.codec.StoredRow;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;

/** A {@link Fact} as a row of {@code hindsight_facts}. What that has no column for is among the settings. */
final class FactCodec {
    private FactCodec() {}

    static void encode(Fact fact, StoredRow row) {
        ObjectNode json = SettingsCodec.encodeTable(fact.table(), fact.readings())
                .put("keepsDeleted", fact.settings().keepsDeleted());
        json.set("lookups", StoredJson.array(fact.lookups(), FactCodec::encodeLookup));
        new TreeMap<>(fact.stamps()).forEach(json.putObject("stamps")::put);
        json.put("asksAgain", fact.asksAgain())
                .put("rows", fact.counts().rows())
                .put("unknown", fact.counts().unknown())
                .put("inferred", fact.counts().inferred());
        DerivedCodec.encode(fact, json, row);
    }

    static Fact decode(StoredRow row) {
        List<Column> columns = DerivedCodec.columns(row);
        return row.json("settings", json -> {
            List<Lookup> lookups = new ArrayList<>();
            json.required("lookups").forEach(lookup -> lookups.add(decodeLookup(lookups.size(), lookup)));
            return new Fact(
                    new FactSettings(
                            SettingsCodec.decodeTable(json),
                            json.required("keepsDeleted").asBoolean(),
                            lookups.stream().map(Lookup::settings).toList()),
                    SettingsCodec.readings(json),
                    DerivedCodec.marks(row, json),
                    columns,
                    List.copyOf(lookups),
                    SettingsCodec.texts(json.required("stamps")),
                    json.required("asksAgain").asBoolean(),
                    new FactCounts(
                            json.required("rows").asLong(),
                            json.required("unknown").asLong(),
                            json.required("inferred").asLong()));
        });
    }

    private static JsonNode encodeLookup(Lookup lookup) {
        LookupSettings settings = lookup.settings();
        ObjectNode json = StoredJson.object().put("name", lookup.column()).put("dimension", settings.dimension());
        json.set("key", StoredJson.textArray(settings.key()));
        json.set(
                "keyTypes",
                StoredJson.textArray(
                        lookup.keyTypes().stream().map(SqlType::toString).toList()));
        return json.put("at", storedName(settings.at()))
                .put("time", settings.time())
                .put("wholeDay", lookup.wholeDay())
                .put(
                        "timeZone",
                        settings.zone() == null ? null : settings.zone().getId())
                .put("match", settings.match().label())
                .put("infers", settings.infers());
    }

    private static Lookup decodeLookup(int index, JsonNode json) {
        String name = json.required("name").asText();
        String zone = json.path("timeZone").textValue();
        return new Lookup(
                index,
                name,
                new LookupSettings(
                        name,
                        json.required("dimension").asText(),
                        StoredJson.texts(json.required("key")),
                        StoredJson.oneOf(json.required("at").asText(), At.values(), FactCodec::storedName),
                        json.path("time").textValue(),
                        zone == null ? null : ZoneId.of(zone),
                        Match.parse(json.required("match").asText()),
                        json.required("infers").asBoolean()),
                StoredJson.list(json.required("keyTypes"), type -> SqlType.parse(type.asText())),
                json.required("wholeDay").asBoolean());
    }

    private static String storedName(At at) {
        return switch (at) {
            case COMMIT -> "commit";
            case TIME -> "time";
            case CURRENT -> "current";
        };
    }
}
