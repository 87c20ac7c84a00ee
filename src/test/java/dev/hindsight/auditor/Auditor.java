package dev.hindsight.auditor;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/** A warehouse whose every row and record matches its seal, and the heads that its chains give. */
public final class Auditor {
    private final Tables tables;
    private final Map<Long, List<byte[]>> linksByTable;

    private Auditor(Tables tables, Map<Long, List<byte[]>> linksByTable) {
        this.tables = tables;
        this.linksByTable = linksByTable;
    }

    /** @throws Fault at the first thing that does not match */
    public static Auditor check(Tables tables) {
        Map<Long, List<byte[]>> links = new TreeMap<>();
        for (Row table : tables.rows(SealedTable.TABLES.tableName())) {
            long id = table.number("table_id");
            Fault.unless(links.put(id, new TableChain(tables, table).check()) == null, "Table %d is there twice", id);
        }
        return new Auditor(tables, links);
    }

    /** The head over the whole of every chain. */
    public String head() {
        SortedMap<Long, Integer> lengths = new TreeMap<>();
        linksByTable.forEach((id, links) -> lengths.put(id, links.size()));
        return head(lengths);
    }

    /** Whether the chains still begin with all that a head covered. */
    public boolean confirms(String head) {
        return tables.rows("hindsight_heads").stream()
                .filter(recorded -> recorded.text("head").equals(head))
                .anyMatch(recorded -> head.equals(head(lengths(recorded.json("seal_counts")))));
    }

    private static SortedMap<Long, Integer> lengths(JsonNode sealCounts) {
        SortedMap<Long, Integer> lengths = new TreeMap<>();
        sealCounts.forEach(count ->
                lengths.put(count.get("tableId").asLong(), count.get("seals").asInt()));
        return lengths;
    }

    private String head(SortedMap<Long, Integer> lengths) {
        List<Object> values = new ArrayList<>();
        lengths.forEach((id, length) -> {
            List<byte[]> links = linksByTable.getOrDefault(id, List.of());
            Fault.unless(length <= links.size(), "The chain of table %d was cut short", id);
            values.addAll(List.of(id, length, links.get(length - 1)));
        });
        return HexFormat.of().formatHex(Encoding.hash(values));
    }
}
