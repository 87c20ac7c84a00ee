package dev.hindsight.source.extract;

import static java.util.Objects.requireNonNull;

import dev.hindsight.cdc.SqlType;
import dev.hindsight.encoding.RowSpool;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Sorts any number of byte strings, unsigned, in bounded memory. */
final class ExternalSort implements AutoCloseable {
    static final long USUAL_MEMORY = 48L << 20;

    private static final int BYTES_BESIDE_EACH = 28;
    private static final int MOST_RUNS = 64;

    private final long memory;
    private final List<byte[]> held = new ArrayList<>();
    private final List<RowSpool> runs = new ArrayList<>();
    private long heldBytes;
    private int largest;

    private record Head(byte[] item, Iterator<@Nullable Object[]> rest) {}

    ExternalSort(long memory) {
        this.memory = memory;
    }

    void add(byte[] item) {
        held.add(item);
        largest = Math.max(largest, item.length);
        heldBytes += item.length + BYTES_BESIDE_EACH;
        if (heldBytes > memory) {
            spill();
            // A merge holds one item of each run in memory, so runs of large items are merged sooner.
            if (runs.size() >= Math.max(2, Math.min(MOST_RUNS, memory / Math.max(1, largest)))) {
                List<RowSpool> parts = List.copyOf(runs);
                RowSpool whole = newRun();
                merge(parts, merged -> whole.add(new Object[] {merged}));
                parts.forEach(RowSpool::close);
                runs.removeAll(parts);
            }
        }
    }

    void drain(Consumer<byte[]> sorted) {
        if (runs.isEmpty()) {
            held.sort(Arrays::compareUnsigned);
            held.forEach(sorted);
        } else {
            spill();
            merge(runs, sorted);
        }
    }

    private RowSpool newRun() {
        RowSpool run = new RowSpool(List.of(SqlType.parse("varbinary(max)")));
        runs.add(run);
        return run;
    }

    private void spill() {
        RowSpool run = newRun();
        held.sort(Arrays::compareUnsigned);
        held.forEach(item -> run.add(new Object[] {item}));
        held.clear();
        heldBytes = 0;
    }

    private static void merge(List<RowSpool> parts, Consumer<byte[]> sorted) {
        PriorityQueue<Head> heads = new PriorityQueue<>((one, other) -> Arrays.compareUnsigned(one.item, other.item));
        parts.forEach(part -> advance(part.iterator(), heads));
        for (Head least = heads.poll(); least != null; least = heads.poll()) {
            sorted.accept(least.item);
            advance(least.rest, heads);
        }
    }

    private static void advance(Iterator<@Nullable Object[]> run, PriorityQueue<Head> heads) {
        if (run.hasNext()) {
            heads.add(new Head((byte[]) requireNonNull(run.next()[0]), run));
        }
    }

    @Override
    public void close() {
        runs.forEach(RowSpool::close);
    }
}
