package dev.hindsight.archive;

import dev.hindsight.archive.seal.Seal;
import dev.hindsight.cdc.SqlType;
import dev.hindsight.encoding.ValueEncoder;
import dev.hindsight.warehouse.Cursor;
import dev.hindsight.warehouse.Distributed;
import dev.hindsight.warehouse.Rows;
import dev.hindsight.warehouse.Warehouse;
import java.security.MessageDigest;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jooq.Select;
import org.jooq.SelectOrderByStep;

/** Hashes rows block by block, on the machines that hold them where the engine has such. */
final class BlockDigests implements Distributed.Task<TreeMap<Long, byte[]>> {
    private static final long serialVersionUID = 1;

    private final int width;

    private BlockDigests(int width) {
        this.width = width;
    }

    /** @param query its first column is the block, and its second orders the rows within */
    static NavigableMap<Long, byte[]> of(Warehouse warehouse, SelectOrderByStep<?> query, List<SqlType> types) {
        if (warehouse instanceof Distributed engine) {
            NavigableMap<Long, byte[]> all = new TreeMap<>();
            engine.mapPartitions(query, types, new BlockDigests(types.size())).forEach(all::putAll);
            return all;
        }
        Select<?> ordered = query.orderBy(query.getSelect().subList(0, 2));
        try (Rows rows = warehouse.scan(ordered, types)) {
            return new BlockDigests(types.size()).run(rows);
        }
    }

    @Override
    public TreeMap<Long, byte[]> run(Rows rows) {
        TreeMap<Long, byte[]> digests = new TreeMap<>();
        ValueEncoder encoder = new ValueEncoder();
        MessageDigest block = Seal.sha256();
        Cursor row = Cursor.over(rows);
        boolean more = row.advance();
        while (more) {
            long start = blockOf(row);
            encoder.reset();
            for (int column = 0; column < width; column++) {
                row.encode(column, encoder);
            }
            block.update(encoder.array(), 0, encoder.length());
            more = row.advance();
            if (!more || blockOf(row) != start) {
                digests.put(start, block.digest());
            }
        }
        return digests;
    }

    private static long blockOf(Cursor row) {
        return row.isNull(0) ? 0 : row.number(0);
    }
}
