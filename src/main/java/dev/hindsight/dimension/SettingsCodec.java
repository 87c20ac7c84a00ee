package dev.hindsight.dimension;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.hindsight.cdc.SqlType;
import dev.hindsight.cdc.TableName;
import dev.hindsight.config.DimensionSettings;
import dev.hindsight.config.DimensionSettings.UnknownMemberSettings;
import dev.hindsight.config.MappedColumn;
import dev.hindsight.config.Match;
import dev.hindsight.config.QuerySettings;
import dev.hindsight.config.QuerySettings.JoinSettings;
import dev.hindsight.config.Scd;
import dev.hindsight.config.TableSettings;
import dev.hindsight.expression.Expression;
import dev.hindsight.naming.Spelling;
import dev.hindsight.warehouse.codec.StoredJson;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The settings of a dimension, and those that a fact table shares, as JSON. One that format 1 did not have is written only where it is used. */
public final class SettingsCodec {
    private static final String SKIP = "SKIP";

    private SettingsCodec() {}

    static ObjectNode encode(DimensionSettings settings, List<String> readings) {
        ObjectNode json = encodeTable(settings.table(), readings);
        UnknownMemberSettings unknown = settings.unknownMember();
        json.put("nullOpenEnd", settings.nullOpenEnd()).put("unknownMember", unknown != null);
        if (unknown != null && !unknown.equals(UnknownMemberSettings.USUAL)) {
            ObjectNode own =
                    json.putObject("ownUnknownMember").put("key", unknown.key()).put("optional", unknown.optional());
            new TreeMap<>(unknown.values()).forEach(own.putObject("values")::put);
        }
        if (settings.firstKey() != null) {
            json.put("firstKey", settings.firstKey());
        }
        return json;
    }

    public static ObjectNode encodeTable(TableSettings settings, List<String> readings) {
        ObjectNode json = StoredJson.object().put("name", settings.name());
        json.set("key", StoredJson.textArray(settings.key()));
        json.set("columns", StoredJson.array(settings.columns(), SettingsCodec::encodeColumn));
        new TreeMap<>(settings.renames()).forEach(json.putObject("renames")::put);
        if (!readings.isEmpty()) {
            json.set("readings", StoredJson.textArray(readings));
        }
        if (settings.otherColumns() != usualOthers(settings.columns())) {
            json.put("otherColumns", storedName(settings.otherColumns()));
        }
        if (settings.spelling() == Spelling.EXACT) {
            json.put("exactNames", true);
        }
        encodeQuery(settings.query(), json);
        return json;
    }

    static DimensionSettings decode(JsonNode json) {
        JsonNode own = json.path("ownUnknownMember");
        UnknownMemberSettings unknown = own.isObject()
                ? new UnknownMemberSettings(
                        own.required("key").asLong(),
                        texts(own.required("values")),
                        own.path("optional").asBoolean())
                : UnknownMemberSettings.USUAL;
        return new DimensionSettings(
                decodeTable(json),
                json.path("nullOpenEnd").asBoolean(),
                json.path("unknownMember").asBoolean() ? unknown : null,
                json.has("firstKey") ? json.get("firstKey").asLong() : null);
    }

    public static TableSettings decodeTable(JsonNode json) {
        List<MappedColumn> columns = StoredJson.list(json.required("columns"), SettingsCodec::decodeColumn);
        return new TableSettings(
                json.required("name").asText(),
                StoredJson.texts(json.required("key")),
                decodeQuery(json),
                columns,
                json.has("otherColumns") ? scd(json.get("otherColumns")) : usualOthers(columns),
                json.path("exactNames").asBoolean() ? Spelling.EXACT : Spelling.SNAKE_CASE,
                texts(json.required("renames")));
    }

    public static List<String> readings(JsonNode json) {
        return json.has("readings") ? StoredJson.texts(json.get("readings")) : List.of();
    }

    private static @Nullable Scd usualOthers(List<MappedColumn> columns) {
        return columns.isEmpty() ? Scd.VERSIONED : null;
    }

    public static Map<String, String> texts(JsonNode object) {
        return object.propertyStream().collect(Collectors.toUnmodifiableMap(Map.Entry::getKey, entry -> entry.getValue()
                .asText()));
    }

    private static void encodeQuery(QuerySettings query, ObjectNode json) {
        if (!query.joins().isEmpty()) {
            json.set("joins", StoredJson.array(query.joins(), SettingsCodec::encodeJoin));
        }
        if (query.where() != null) {
            json.put("where", query.where().canonical());
        }
        if (query.match() != Match.EXACT) {
            json.put("match", query.match().label());
        }
    }

    private static QuerySettings decodeQuery(JsonNode json) {
        return new QuerySettings(
                json.has("joins") ? StoredJson.list(json.get("joins"), SettingsCodec::decodeJoin) : List.of(),
                json.has("where") ? Expression.condition(json.get("where").asText()) : null,
                Match.parse(json.path("match").asText(Match.EXACT.label())));
    }

    private static JsonNode encodeJoin(JoinSettings join) {
        ObjectNode json = StoredJson.object()
                .put("name", join.name())
                .put("table", join.table().toString())
                .put("on", join.on().canonical())
                .put("match", join.match().label());
        return join.prefer() == null ? json : json.put("prefer", join.prefer().canonical());
    }

    private static JoinSettings decodeJoin(JsonNode json) {
        return new JoinSettings(
                json.required("name").asText(),
                TableName.parse(json.required("table").asText()),
                Expression.condition(json.required("on").asText()),
                Match.parse(json.required("match").asText()),
                json.has("prefer") ? Expression.value(json.get("prefer").asText()) : null);
    }

    private static JsonNode encodeColumn(MappedColumn column) {
        ObjectNode json = StoredJson.object().put("name", column.name());
        if (column.formula() instanceof MappedColumn.From from) {
            json.put("from", from.column());
        } else if (column.formula() instanceof MappedColumn.Computed computed) {
            json.put("sql", computed.sql().canonical())
                    .put("type", computed.type().toString());
        }
        json.put("scd", storedName(column.scd()));
        return column.optional() ? json.put("optional", true) : json;
    }

    private static MappedColumn decodeColumn(JsonNode json) {
        return new MappedColumn(
                json.required("name").asText(),
                json.has("sql")
                        ? new MappedColumn.Computed(
                                Expression.value(json.get("sql").asText()),
                                SqlType.parse(json.required("type").asText()))
                        : new MappedColumn.From(json.required("from").asText()),
                scd(json.required("scd")),
                json.path("optional").asBoolean());
    }

    private static @Nullable Scd scd(JsonNode name) {
        return name.asText().equals(SKIP)
                ? null
                : StoredJson.oneOf(name.asText(), Scd.values(), SettingsCodec::storedName);
    }

    private static String storedName(@Nullable Scd scd) {
        if (scd == null) {
            return SKIP;
        }
        return switch (scd) {
            case ORIGINAL -> "ORIGINAL";
            case LATEST -> "LATEST";
            case CURRENT -> "CURRENT";
            case VERSIONED -> "VERSIONED";
            case PREVIOUS -> "PREVIOUS";
        };
    }
}
