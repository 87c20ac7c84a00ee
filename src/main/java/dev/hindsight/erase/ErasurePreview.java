package dev.hindsight.erase;

import dev.hindsight.archive.Archive;
import dev.hindsight.archive.ErasedKeys;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.archive.layout.KeyText;
import dev.hindsight.report.Failure;
import dev.hindsight.warehouse.Stages;
import dev.hindsight.warehouse.Warehouse;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What an erasure would reach. It holds none of the values.
 *
 * @param rows the record's archived rows, before images included
 * @param values by column, how many of those rows have a value
 * @param recorded whether earlier erasures already cover all of these columns in all of those rows
 */
public record ErasurePreview(
        ErasedRecord record, long rows, Map<String, Long> values, boolean recorded, AdoptedErasure adopted) {
    /** Shorter text turns up in a reason by chance. */
    private static final int SHORTEST_TELLING_TEXT = 3;

    /** Fails if there is no such key, or the reason would keep one of the values. */
    public static ErasurePreview of(Archive archive, ErasureRequest request) {
        Warehouse warehouse = archive.warehouse();
        ArchivedTable table = request.table();
        ErasedRecord record = ErasedRecord.find(warehouse, request);
        AdoptedErasure adopted = AdoptedErasure.find(archive, request, record);
        if (!record.isArchived() && !adopted.knowsTheKey()) {
            throw Failure.badInput("The archive of " + table.name() + " has no row with " + request.key()
                    + ", so nothing was erased. Letter case and trailing spaces count. If the row is new, load first.");
        }
        ErasedKeys earlier = new ErasedKeys(table);
        Map<String, Long> values = new LinkedHashMap<>();
        request.columnNames().forEach(column -> values.put(column, 0L));
        long[] rows = {0};
        boolean[] covered = {record.isArchived() || table.adoption() != null || isOnRecord(request, record)};
        try (Stages stages = new Stages(warehouse)) {
            table.layout().forEach(warehouse, record.matcher(stages), row -> {
                rows[0]++;
                covered[0] &= earlier.columnsOf(row).containsAll(request.columnNames());
                for (String column : request.columnNames()) {
                    Object value = row.image().value(column);
                    values.merge(column, value == null ? 0L : 1L, Long::sum);
                    refuseInReason(request.reason(), column, value);
                }
            });
        }
        boolean recorded = covered[0] && values.values().stream().allMatch(count -> count == 0);
        return new ErasurePreview(record, rows[0], values, recorded, adopted);
    }

    /** Whether it would change nothing, in adopted rows either. */
    public boolean isRepeated() {
        return recorded && adopted.rows() == 0;
    }

    private static boolean isOnRecord(ErasureRequest request, ErasedRecord record) {
        return request.table().erasures().stream()
                .filter(erasure -> KeyText.of(erasure).equals(record.key()))
                .flatMap(erasure -> erasure.columns().stream())
                .toList()
                .containsAll(request.columnNames());
    }

    static void refuseInReason(String reason, String column, @Nullable Object value) {
        if (value instanceof String text
                && text.strip().length() >= SHORTEST_TELLING_TEXT
                && text.strip().length() <= reason.length()
                && Pattern.compile("(?iuU)(?<!\\w)" + Pattern.quote(text.strip()) + "(?!\\w)")
                        .matcher(reason)
                        .find()) {
            throw Failure.badInput("--reason repeats a value of " + column
                    + ", and the reason is kept for good. Word it without, as with the number of the request.");
        }
    }
}
