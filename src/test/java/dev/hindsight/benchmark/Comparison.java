package dev.hindsight.benchmark;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.DoubleBinaryOperator;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/** Runs of Hindsight, each paired with a run of what it is compared with. */
final class Comparison {
    private final String work;
    private final List<Usage> ours = new ArrayList<>();
    private final List<Usage> theirs = new ArrayList<>();

    Comparison(String work) {
        this.work = work;
    }

    static void agree(Object ours, Object theirs) {
        if (!ours.equals(theirs)) {
            throw new IllegalStateException("The results differ: " + ours + " against " + theirs);
        }
    }

    void add(Usage hindsight, Usage other) {
        ours.add(hindsight);
        theirs.add(other);
    }

    double cpuSeconds() {
        return median(ours.stream().mapToDouble(Usage::cpuSeconds));
    }

    /** The median of a figure made from each pair's seconds, in a format such as {@code %.2f times}. */
    void print(String format, DoubleBinaryOperator figure) {
        double median = median(IntStream.range(0, ours.size())
                .mapToDouble(i -> figure.applyAsDouble(
                        ours.get(i).seconds(), theirs.get(i).seconds())));
        System.out.printf(
                Locale.ROOT,
                "%-58s %-18s %7.1f s against %6.1f s; CPU %.0f s; peak %d MB%n",
                work,
                String.format(Locale.ROOT, format, median),
                median(ours.stream().mapToDouble(Usage::seconds)),
                median(theirs.stream().mapToDouble(Usage::seconds)),
                cpuSeconds(),
                ours.stream().mapToLong(Usage::peakMegabytes).max().orElseThrow());
    }

    void printRatio() {
        print("%.2f times", (hindsight, other) -> hindsight / other);
    }

    void printDifference() {
        print("%.1f s more", (hindsight, other) -> hindsight - other);
    }

    private static double median(DoubleStream values) {
        double[] sorted = values.sorted().toArray();
        return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
    }
}
