package dev.hindsight.backup;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.warehouse.Formats;
import dev.hindsight.warehouse.codec.StoredJson;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * What a backup holds. docs/backup.md defines its file.
 *
 * @param verified whether its rows were compared with their seals
 */
record Manifest(
        int warehouseFormat,
        Instant takenAt,
        String head,
        boolean verified,
        List<ChainEnd> chains,
        List<BackupFile> files) {
    static final int FORMAT = 1;

    /** How far a table's history had come, by which the next backup tells that it continues this one. */
    record ChainEnd(int tableId, long seals, String link, int erasures) {
        static ChainEnd of(ArchivedTable table) {
            return new ChainEnd(
                    table.id(),
                    table.position().sealCount(),
                    HexFormat.of().formatHex(table.position().chain()),
                    table.erasures().size());
        }

        JsonNode encode() {
            return StoredJson.object()
                    .put("table_id", tableId)
                    .put("seals", seals)
                    .put("link", link)
                    .put("erasures", erasures);
        }

        static ChainEnd decode(JsonNode json) {
            return new ChainEnd(
                    json.required("table_id").asInt(),
                    json.required("seals").asLong(),
                    json.required("link").asText(),
                    json.required("erasures").asInt());
        }
    }

    /** Each table's in the order of its rows. */
    Map<String, List<BackupFile>> filesByTable() {
        return files.stream().collect(Collectors.groupingBy(BackupFile::table));
    }

    int erasuresOf(ArchivedTable table) {
        return chains.stream()
                .filter(end -> end.tableId() == table.id())
                .mapToInt(ChainEnd::erasures)
                .sum();
    }

    Manifest keeping(Predicate<BackupFile> wanted) {
        return new Manifest(
                warehouseFormat,
                takenAt,
                head,
                verified,
                chains,
                files.stream().filter(wanted).toList());
    }

    /** All but the files. */
    ObjectNode encodeHeader() {
        return StoredJson.object()
                .put("backup_format", FORMAT)
                .put("warehouse_format", warehouseFormat)
                .put("taken_at", takenAt.toString())
                .put("head", head)
                .put("verified", verified)
                .set("chains", StoredJson.array(chains, ChainEnd::encode));
    }

    static boolean isFromNewerRelease(JsonNode header) {
        return header.path("backup_format").asInt() > FORMAT
                || header.path("warehouse_format").asInt() > Formats.KNOWN.latest();
    }

    static Manifest decode(JsonNode header, List<BackupFile> files) {
        return new Manifest(
                header.required("warehouse_format").asInt(),
                Instant.parse(header.required("taken_at").asText()),
                header.required("head").asText(),
                header.required("verified").asBoolean(),
                StoredJson.list(header.required("chains"), ChainEnd::decode),
                files);
    }
}
