package dev.hindsight.archive;

import dev.hindsight.archive.seal.Seal;
import dev.hindsight.cdc.SqlType;
import dev.hindsight.encoding.ValueEncoder;
import dev.hindsight.warehouse.Distributed;
import dev.hindsight.warehouse.Rows;
import dev.hindsight.warehouse.Warehouse;
import java.security.MessageDigest;
import java.util.List;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import org.jooq.Select;
import org.jooq.SelectOrderByStep;
import org.jspecify.annotations.Nullable;

/** Hashes rows block by block, on the machines that hold them where the engine has such. */
final class BlockDigests implements Distributed.Task<TreeMap<Long, byte[]>> {
    private static final long serialVersionUID = 1;

    private BlockDigests() {}

    /** @param query its first column is the block, and its second orders the rows within */
    static NavigableMap<Long, byte[]> of(Warehouse warehouse, SelectOrderByStep<?> query, List<SqlType> types) {
        if (warehouse instanceof Distributed engine) {
            NavigableMap<Long, byte[]> all = new TreeMap<>();
            engine.mapPartitions(query, types, new BlockDigests()).forEach(all::putAll);
            return all;
        }
        Select<?> ordered = query.orderBy(query.getSelect().subList(0, 2));
        try (Rows rows = warehouse.query(ordered, types)) {
            return new BlockDigests().run(rows);
        }
    }

    @Override
    public TreeMap<Long, byte[]> run(Rows rows) {
        TreeMap<Long, byte[]> digests = new TreeMap<>();
        ValueEncoder encoder = new ValueEncoder();
        MessageDigest block = Seal.sha256();
        @Nullable Object[] row = rows.next();
        while (row != null) {
            Object start = row[0];
            encoder.reset();
            for (Object value : row) {
                encoder.write(value);
            }
            block.update(encoder.array(), 0, encoder.length());
            row = rows.next();
            if (row == null || !Objects.equals(row[0], start)) {
                digests.put(start instanceof Long number ? number : 0L, block.digest());
            }
        }
        return digests;
    }
}
