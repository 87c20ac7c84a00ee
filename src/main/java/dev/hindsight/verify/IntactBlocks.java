package dev.hindsight.verify;

import dev.hindsight.archive.ErasedKeys;
import dev.hindsight.archive.catalog.Erasure;
import dev.hindsight.archive.layout.ArchiveLayout;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.archive.seal.Seal;
import dev.hindsight.report.Reporter;
import dev.hindsight.warehouse.Cursor;
import dev.hindsight.warehouse.Distributed;
import dev.hindsight.warehouse.Warehouse;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongConsumer;
import java.util.stream.Collectors;
import org.jooq.Select;
import org.jspecify.annotations.Nullable;

/**
 * Finds the blocks that are just as they were sealed, in one pass over their rows. {@link RowCheck} then reads only the others, to
 * say what became of them. The rows may come in any order, so the engine need not sort: each one's digest waits in its place until
 * its block is full.
 */
final class IntactBlocks {
    private static final int DIGEST_BYTES = 32;
    /** Rows come nearly in order. If they do not, the blocks beyond this are left to the other check. */
    private static final long MOST_WAITING_ROWS = 1 << 20;

    private static final long FEWEST_ROWS_A_SHARE = 20_000;
    private static final int ROWS_A_REPORT = 8192;

    private final ArchiveLayout layout;
    private final StoredDigests digests;
    private final @Nullable ErasedKeys erased;
    private final NavigableMap<Long, Block> byFirstRow = new TreeMap<>();
    private long waitingRows;

    IntactBlocks(ArchivedTable table, List<Seal> seals) {
        layout = table.layout();
        digests = new StoredDigests(table);
        erased = table.erasures().isEmpty() ? null : new ErasedKeys(table);
        seals.forEach(seal -> byFirstRow.put(seal.firstItem(), new Block(seal)));
    }

    /** The numbers of their seals. */
    static Set<Long> among(List<Seal> seals, Warehouse warehouse, ArchivedTable table, Reporter reporter) {
        if (seals.isEmpty()) {
            return Set.of();
        }
        if (warehouse instanceof Distributed engine) {
            return DistributedBlocks.intact(seals, engine, table, rowsOf(seals, warehouse, table));
        }
        if (areMostlyRewritten(table)) {
            return Set.of();
        }
        long before = seals.get(0).firstItem() - 1;
        AtomicLong done = new AtomicLong(before);
        LongConsumer progress = rows -> reporter.progress("Verifying " + table.name(), done.addAndGet(rows));
        Set<Long> intact = ConcurrentHashMap.newKeySet();
        long mostShares = (seals.get(seals.size() - 1).lastItem() - before) / FEWEST_ROWS_A_SHARE;
        Shares.run(warehouse, seals, mostShares, (session, share) -> {
            try (Cursor rows = session.scan(
                    rowsOf(share, session, table), table.layout().definition().types())) {
                intact.addAll(new IntactBlocks(table, share).find(rows, progress));
            }
        });
        return intact;
    }

    private static Select<?> rowsOf(List<Seal> seals, Warehouse warehouse, ArchivedTable table) {
        return table.rows(
                warehouse.dialect(),
                seals.get(0).firstItem() - 1,
                seals.get(seals.size() - 1).lastItem());
    }

    /** One erased row is enough to have its block read again, so with more than one in a thousand this pass would find few. */
    private static boolean areMostlyRewritten(ArchivedTable table) {
        return table.erasures().stream().mapToLong(Erasure::rowCount).sum()
                > table.position().lastRow() / 1000;
    }

    /**
     * @param rows in the columns of the table's layout
     * @param progress is told how many more have been read
     */
    HashSet<Long> find(Cursor rows, LongConsumer progress) {
        Block block = null;
        for (long read = 1; rows.advance(); read++) {
            long number = rows.number(0);
            if (block == null || !block.has(number)) {
                Map.Entry<Long, Block> found = byFirstRow.floorEntry(number);
                block = found == null ? null : found.getValue();
            }
            if (block != null && block.has(number)) {
                block.add(number, digestOf(rows));
            }
            if (read % ROWS_A_REPORT == 0) {
                progress.accept(ROWS_A_REPORT);
            }
        }
        return byFirstRow.values().stream()
                .filter(each -> each.intact)
                .map(each -> each.seal.number())
                .collect(Collectors.toCollection(HashSet::new));
    }

    /** Null for a row that is at fault whatever its digest. */
    private byte @Nullable [] digestOf(Cursor row) {
        try {
            return erased != null && ErasureCheck.holdsErasedValue(erased, layout.read(row.values()))
                    ? null
                    : digests.of(row);
        } catch (RuntimeException malformed) {
            return null;
        }
    }

    /** A row's digest covers its number. So if a row is there twice and another is missing, an empty place spoils the block's digest. */
    private final class Block {
        private final Seal seal;
        private final long size;
        private byte @Nullable [] waiting;
        private long rows;
        private boolean decided;
        private boolean intact;

        Block(Seal seal) {
            this.seal = seal;
            size = seal.lastItem() - seal.firstItem() + 1;
        }

        boolean has(long number) {
            return number >= seal.firstItem() && number <= seal.lastItem();
        }

        void add(long number, byte @Nullable [] digest) {
            if (decided || digest == null || (waiting == null && size > MOST_WAITING_ROWS - waitingRows)) {
                decide(false);
                return;
            }
            if (waiting == null) {
                waiting = new byte[(int) size * DIGEST_BYTES];
                waitingRows += size;
            }
            System.arraycopy(digest, 0, waiting, (int) (number - seal.firstItem()) * DIGEST_BYTES, DIGEST_BYTES);
            if (++rows == size) {
                decide(Arrays.equals(Seal.sha256().digest(waiting), seal.digest()));
            }
        }

        private void decide(boolean verdict) {
            decided = true;
            intact = verdict;
            if (waiting != null) {
                waiting = null;
                waitingRows -= size;
            }
        }
    }
}
