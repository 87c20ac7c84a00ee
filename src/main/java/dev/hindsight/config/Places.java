package dev.hindsight.config;

import dev.hindsight.report.Failure;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/**
 * Where a mapping's settings stand, for the faults that only show once its tables' columns are known.
 *
 * @param whole names the mapping, for a setting that has no line
 * @param lines the file, line and name of each setting, by its path
 */
public record Places(String whole, Map<List<String>, String> lines) {
    public Places {
        lines = Map.copyOf(lines);
    }

    /** For settings that come from the warehouse, and not from a file. */
    public static Places within(String whole) {
        return new Places(whole, Map.of());
    }

    public String of(String... path) {
        return lines.getOrDefault(List.of(path), whole + ": " + String.join(".", path));
    }

    public Failure fault(String causeAndRemedy, String... path) {
        return Failure.badInput(of(path) + ": " + causeAndRemedy);
    }

    /** Runs work on a setting. An {@link IllegalArgumentException}'s message is the cause of a fault in it. */
    public <T> T checking(Supplier<T> work, String... path) {
        try {
            return work.get();
        } catch (IllegalArgumentException e) {
            String cause = String.valueOf(e.getMessage());
            throw fault(cause.matches("(?s).*[.?]") ? cause : cause + ".", path);
        }
    }
}
