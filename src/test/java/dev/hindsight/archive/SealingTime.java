package dev.hindsight.archive;

import dev.hindsight.archive.layout.ArchiveLayout;
import dev.hindsight.archive.seal.RowDigests;
import dev.hindsight.archive.seal.Seal;
import dev.hindsight.warehouse.Warehouse;
import java.security.MessageDigest;
import org.jooq.impl.DSL;

/** For the benchmark: salts and digests the first table's archived rows again, timing only that. */
public final class SealingTime {
    private SealingTime() {}

    public static double seconds(Warehouse warehouse) {
        ArchiveLayout layout = Archive.open(warehouse).tables().get(0).layout();
        RowDigests digests = new RowDigests(layout);
        Salts salts = new Salts();
        MessageDigest block = Seal.sha256();
        long[] nanos = {0};
        layout.forEach(warehouse, all -> DSL.noCondition(), row -> {
            Object[] stored = layout.stored(row);
            long start = System.nanoTime();
            salts.next();
            block.update(digests.of(row, stored));
            nanos[0] += System.nanoTime() - start;
        });
        return nanos[0] / 1e9;
    }
}
