package dev.hindsight.erase;

import dev.hindsight.archive.layout.ArchiveLayout;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.archive.layout.KeyText;
import dev.hindsight.report.Failure;
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.Dialect;
import dev.hindsight.warehouse.Sql;
import dev.hindsight.warehouse.Warehouse;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/**
 * What an erasure would reach. It holds none of the values.
 *
 * @param key as its latest row spells it, since later rows are matched by their text
 * @param rows the key's archived rows, before images included
 * @param values by column, how many of those rows have a value
 * @param recorded whether earlier erasures already cover all of these columns
 * @param otherKeys what the key was changed from or to, since those rows are erased separately
 */
public record ErasurePreview(
        KeyText key, long rows, Map<String, Long> values, boolean recorded, List<String> otherKeys) {
    /** Shorter text turns up in a reason by chance. */
    private static final int SHORTEST_TELLING_TEXT = 3;

    /** Fails if there is no such key, or the reason would keep one of the values. */
    public static ErasurePreview of(Warehouse warehouse, ErasureRequest request) {
        ArchivedTable table = request.table();
        KeyText[] key = new KeyText[1];
        Map<String, Long> values = new LinkedHashMap<>();
        request.columnNames().forEach(column -> values.put(column, 0L));
        long[] rows = {0};
        table.layout().forEach(warehouse, row -> request.matches(warehouse.dialect(), row), row -> {
            rows[0]++;
            key[0] = KeyText.of(row.image(), table.registration().key());
            for (String column : request.columnNames()) {
                Object value = row.image().value(column);
                values.merge(column, value == null ? 0L : 1L, Long::sum);
                refuseInReason(request.reason(), column, value);
            }
        });
        if (rows[0] == 0) {
            throw Failure.badInput("The archive of " + table.name() + " has no row with " + request.key()
                    + ", so nothing was erased. Letter case and trailing spaces count. If the row is new, load first.");
        }
        Set<String> erased = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        table.erasures().stream()
                .filter(earlier -> KeyText.of(earlier).equals(key[0]))
                .forEach(earlier -> erased.addAll(earlier.columns()));
        boolean recorded = erased.containsAll(request.columnNames())
                && values.values().stream().allMatch(count -> count == 0);
        return new ErasurePreview(key[0], rows[0], values, recorded, otherKeys(warehouse, request));
    }

    private static void refuseInReason(String reason, String column, @Nullable Object value) {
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

    /** CDC writes a change of key as two rows that share a transaction and a sequence value. */
    private static List<String> otherKeys(Warehouse warehouse, ErasureRequest request) {
        Dialect dialect = warehouse.dialect();
        ArchivedTable table = request.table();
        Alias own = Alias.of(table.rows(dialect, row -> request.matches(dialect, row)), "own");
        Set<String> keys = new LinkedHashSet<>();
        table.layout()
                .forEach(
                        warehouse,
                        row -> Sql.flag(request.matches(dialect, row))
                                .eq(Sql.ZERO)
                                .andExists(DSL.selectOne()
                                        .from(own.table())
                                        .where(
                                                own.get(ArchiveLayout.TRANSACTION)
                                                        .eq(row.get(ArchiveLayout.TRANSACTION)),
                                                own.get("_seqval").eq(row.get("_seqval")),
                                                Sql.flag(ArchiveLayout.adds(own))
                                                        .ne(Sql.flag(ArchiveLayout.adds(row))))),
                        row -> {
                            if (request.columnNames().stream()
                                    .anyMatch(column -> row.image().value(column) != null)) {
                                keys.add(KeyText.describe(
                                        row.image(), table.registration().key()));
                            }
                        });
        return List.copyOf(keys);
    }
}
