package dev.hindsight.archive.seal;

import com.fasterxml.jackson.databind.JsonNode;
import dev.hindsight.warehouse.FixedTables;
import dev.hindsight.warehouse.Warehouse;
import dev.hindsight.warehouse.codec.RecordTable;
import dev.hindsight.warehouse.codec.StoredJson;
import dev.hindsight.warehouse.codec.StoredRow;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.impl.DSL;

/**
 * One digest over every table's chain, as they stood at a moment.
 *
 * @param sealCounts how long each chain was, so that the head can be worked out again
 */
public record Head(String hex, Instant recordedAt, List<ChainLength> sealCounts) {
    public static final RecordTable<Head> TABLE = new RecordTable<>(FixedTables.HEADS, Head::encode, Head::decode);

    /** The seals that one table had. */
    public record ChainLength(int tableId, long seals) {
        private JsonNode encode() {
            return StoredJson.object().put("tableId", tableId).put("seals", seals);
        }

        private static ChainLength decode(JsonNode json) {
            return new ChainLength(
                    json.path("tableId").asInt(), json.path("seals").asLong());
        }
    }

    /** The head over these chains, which are in the order of their tables' ids. */
    public static String over(List<ChainLength> lengths, Function<ChainLength, byte[]> lastLink) {
        Object[] values = lengths.stream()
                .flatMap(length -> Stream.<Object>of((long) length.tableId(), length.seals(), lastLink.apply(length)))
                .toArray();
        return HexFormat.of().formatHex(Seal.digestOf(values));
    }

    /** The head of this name, if a command has recorded it. No other can be checked later. */
    public static Optional<Head> recorded(Warehouse warehouse, String hex) {
        Condition named = DSL.field(DSL.name("head"))
                .eq(warehouse.dialect().literal(hex, FixedTables.HEADS.types().get(0)));
        return TABLE.read(warehouse, named).stream().findFirst();
    }

    /** Those that were recorded last: one, unless the clock cannot tell them apart. */
    public static List<Head> latest(Warehouse warehouse) {
        Field<Object> time = DSL.field(DSL.name("recorded_at"));
        return TABLE.read(
                warehouse,
                time.eq(DSL.select(DSL.max(time)).from(warehouse.dialect().table(FixedTables.HEADS.name()))));
    }

    public boolean isRecorded(Warehouse warehouse) {
        return recorded(warehouse, hex).isPresent();
    }

    private void encode(StoredRow row) {
        row.set("head", hex)
                .set("recorded_at", recordedAt)
                .set("seal_counts", StoredJson.array(sealCounts, ChainLength::encode));
    }

    private static Head decode(StoredRow row) {
        return new Head(
                row.text("head"),
                row.utcTime("recorded_at"),
                row.json("seal_counts", counts -> StoredJson.list(counts, ChainLength::decode)));
    }
}
