package dev.hindsight.backup;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.hindsight.warehouse.codec.StoredJson;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One Parquet file, as the manifest lists it.
 *
 * @param path within the backup's folder
 * @param range the numbers of its archive rows or key map entries; null for bookkeeping
 */
record BackupFile(String table, String path, long rows, @Nullable Range range, long bytes, String sha256) {
    /** No other file is ever read or deleted. */
    static final Pattern PATH = Pattern.compile("[a-z0-9_]+/(\\d{12,}-)?[0-9a-f]{16}\\.parquet");

    private static final int DIGITS_IN_NAME = 16;

    /** Both ends are included. */
    record Range(long first, long last) {
        /** In ranges of so many numbers, and one of the rest. */
        List<Range> split(long size) {
            List<Range> parts = new ArrayList<>();
            for (long start = first; start <= last; start += size) {
                parts.add(new Range(start, Math.min(last, start + size - 1)));
            }
            return parts;
        }
    }

    /** It is named by its content, so a new file never takes the place of one that the last manifest needs. */
    static BackupFile of(String table, long rows, @Nullable Range range, long bytes, String sha256) {
        String path = table.replaceAll("[^a-z0-9_]", "_") + "/"
                + (range == null ? "" : String.format(Locale.ROOT, "%012d-", range.first()))
                + sha256.substring(0, DIGITS_IN_NAME) + ".parquet";
        return new BackupFile(table, path, rows, range, bytes, sha256);
    }

    Range numbers() {
        return requireNonNull(range);
    }

    JsonNode encode() {
        ObjectNode json =
                StoredJson.object().put("table", table).put("path", path).put("rows", rows);
        if (range != null) {
            json.put("first", range.first()).put("last", range.last());
        }
        return json.put("bytes", bytes).put("sha256", sha256);
    }

    static BackupFile decode(JsonNode json) {
        String path = json.required("path").asText();
        if (!PATH.matcher(path).matches()) {
            throw new IllegalArgumentException("not a backup's file");
        }
        return new BackupFile(
                json.required("table").asText().intern(),
                path,
                json.required("rows").asLong(),
                json.has("first")
                        ? new Range(
                                json.get("first").asLong(),
                                json.required("last").asLong())
                        : null,
                json.required("bytes").asLong(),
                json.required("sha256").asText());
    }
}
