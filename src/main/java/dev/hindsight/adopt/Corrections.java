package dev.hindsight.adopt;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;

/** How often each correction is made, with its first examples. Those name keys and times, and never a value. */
public final class Corrections {
    private static final int EXAMPLES = 3;

    private final long[] counts = new long[Correction.values().length];
    private final Map<Correction, List<String>> examples = new EnumMap<>(Correction.class);
    private final Map<String, Long> differences = new TreeMap<>();

    void add(Correction correction, Supplier<String> example) {
        if (counts[correction.ordinal()]++ < EXAMPLES) {
            examples.computeIfAbsent(correction, first -> new ArrayList<>()).add(example.get());
        }
    }

    void addDifferences(List<String> columns) {
        columns.forEach(column -> differences.merge(column, 1L, Long::sum));
    }

    /** By column, in how many keys it differs at the cutover. A column that the old loader converted differs in all. */
    public Map<String, Long> differences() {
        return differences;
    }

    public long count(Correction correction) {
        return counts[correction.ordinal()];
    }

    public List<String> examples(Correction correction) {
        return examples.getOrDefault(correction, List.of());
    }
}
