package dev.hindsight.auditor;

import java.util.Arrays;
import java.util.Comparator;
import java.util.List;

/** Checks a table's key map against its seals, as the page's section "Key maps" says. */
public final class KeyMaps {
    public static final List<String> COLUMNS = List.of(
            "block_start entry_number dimension kind surrogate_key archive_row restore_count lsn phase occurrence reading"
                    .split(" "));

    private KeyMaps() {}

    /** @param blocks the table's seals of the kind {@code keys}, in the chain's order */
    static void check(Tables tables, long tableId, List<Row> blocks) {
        String name = "hindsight_keys_" + tableId;
        List<Row> stored = tables.rows(name);
        if (stored == null) {
            Fault.unless(blocks.isEmpty(), "%s is missing", name);
            return;
        }
        List<Row> entries = stored.stream()
                .sorted(Comparator.comparingLong(entry -> entry.number("entry_number")))
                .toList();
        int covered = 0;
        for (Row block : blocks) {
            int last = (int) block.number("last_item");
            Fault.unless(
                    block.number("first_item") == covered + 1 && covered < last && last <= entries.size(),
                    "%s lacks entries that were sealed",
                    name);
            List<Row> inBlock = entries.subList(covered, last);
            List<Object> values = inBlock.stream()
                    .flatMap(entry -> entry.values(COLUMNS).stream())
                    .toList();
            Fault.unless(
                    Arrays.equals(Encoding.hash(values), block.bytes("digest")),
                    "Entries %d to %d of %s do not match their seal",
                    covered + 1,
                    last,
                    name);
            for (Row entry : inBlock) {
                Fault.unless(
                        entry.number("entry_number") == ++covered
                                && entry.number("block_start") == block.number("first_item"),
                        "Entry %d of %s is numbered wrongly",
                        covered,
                        name);
            }
        }
        Fault.unless(covered == entries.size(), "%s has entries that no seal covers", name);
    }
}
