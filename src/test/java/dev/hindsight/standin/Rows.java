package dev.hindsight.standin;

import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A table's rows by key. A scan sees what is committed while it runs, as under READ COMMITTED.
 * Generated rows take no room until they are changed. A stored row is never altered, only replaced.
 */
final class Rows {
    private static final Object[] DELETED = {};

    private final NavigableMap<List<Object>, @Nullable Object[]> stored = new ConcurrentSkipListMap<>(Rows::compare);
    private int generatedCount;
    private IntFunction<@Nullable Object[]> generator = id -> DELETED;

    void generate(int count, IntFunction<@Nullable Object[]> row) {
        generatedCount = count;
        generator = row;
    }

    @Nullable
    Object @Nullable [] get(List<Object> key) {
        @Nullable Object[] row = stored.get(key);
        if (row == null && isGenerated(key)) {
            return generator.apply(((Number) key.get(0)).intValue());
        }
        return row == DELETED ? null : row;
    }

    void put(List<Object> key, @Nullable Object[] row) {
        stored.put(key, row);
    }

    void remove(List<Object> key) {
        stored.put(key, DELETED);
    }

    void rewrite(UnaryOperator<@Nullable Object[]> change) {
        IntFunction<@Nullable Object[]> before = generator;
        generator = id -> change.apply(before.apply(id));
        stored.replaceAll((key, row) -> row == DELETED ? row : change.apply(row));
    }

    Stream<List<Object>> keys() {
        return Stream.concat(
                IntStream.rangeClosed(1, generatedCount).mapToObj(id -> List.<Object>of(id)),
                stored.keySet().stream().filter(key -> !isGenerated(key)));
    }

    Iterator<@Nullable Object[]> scan(UnaryOperator<@Nullable Object[]> view) {
        return scan(keys(), view);
    }

    /** For a key that is one whole number. Generated rows come first, so a table that has any has no lower key. */
    Iterator<@Nullable Object[]> scanFrom(long lowest, UnaryOperator<@Nullable Object[]> view) {
        return scan(
                Stream.concat(
                        LongStream.rangeClosed(Math.max(1, lowest), generatedCount)
                                .mapToObj(id -> List.<Object>of((int) id)),
                        stored.tailMap(List.of(lowest)).keySet().stream().filter(key -> !isGenerated(key))),
                view);
    }

    private Iterator<@Nullable Object[]> scan(Stream<List<Object>> keys, UnaryOperator<@Nullable Object[]> view) {
        return keys.map(this::get).filter(Objects::nonNull).map(view).iterator();
    }

    Rows copy() {
        Rows copy = new Rows();
        copy.stored.putAll(stored);
        copy.generate(generatedCount, generator);
        return copy;
    }

    private boolean isGenerated(List<Object> key) {
        return key.get(0) instanceof Number id && id.longValue() >= 1 && id.longValue() <= generatedCount;
    }

    @SuppressWarnings("unchecked")
    private static int compare(List<Object> left, List<Object> right) {
        int order = 0;
        for (int i = 0; i < left.size() && order == 0; i++) {
            Object a = left.get(i);
            Object b = right.get(i);
            if (a instanceof Integer || a instanceof Long) {
                order = Long.compare(((Number) a).longValue(), ((Number) b).longValue());
            } else if (a instanceof byte[] bytes) {
                order = Arrays.compareUnsigned(bytes, (byte[]) b);
            } else {
                order = ((Comparable<Object>) a).compareTo(b);
            }
        }
        return order;
    }
}
