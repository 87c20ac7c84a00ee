package dev.hindsight.archive.seal;

import dev.hindsight.warehouse.FixedTables;
import dev.hindsight.warehouse.RecordTable;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * One digest over every table's chain, as they stood at a moment.
 *
 * @param sealCounts how long each chain was, so that the head can be worked out again
 */
public record Head(String hex, Instant recordedAt, List<ChainLength> sealCounts) {
    public static final RecordTable<Head> TABLE = new RecordTable<>(FixedTables.HEADS, Head.class);

    /** The seals that one table had. */
    public record ChainLength(int tableId, long seals) {}

    /** The head over these chains, which are in the order of their tables' ids. */
    public static String over(List<ChainLength> lengths, Function<ChainLength, byte[]> lastLink) {
        Object[] values = lengths.stream()
                .flatMap(length -> Stream.<Object>of((long) length.tableId(), length.seals(), lastLink.apply(length)))
                .toArray();
        return HexFormat.of().formatHex(Seal.digestOf(values));
    }
}
