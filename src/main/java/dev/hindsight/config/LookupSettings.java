package dev.hindsight.config;

import java.time.ZoneId;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An entry under {@code lookups}. Its columns are written as a column's {@code from} is.
 *
 * @param name as it was typed
 * @param key a column for each of the dimension's business key
 * @param time the column that has the moment; at {@link At#COMMIT}, only for rows that are older than the archive
 * @param zone of that column; null for the source's
 * @param infers whether a key that has no version gets an inferred one
 */
public record LookupSettings(
        String name,
        String dimension,
        List<String> key,
        At at,
        @Nullable String time,
        @Nullable ZoneId zone,
        Match match,
        boolean infers) {

    /** Which moment's version is wanted. */
    public enum At {
        COMMIT,
        TIME,
        CURRENT
    }

    public LookupSettings {
        key = List.copyOf(key);
    }

    /** The columns of the key, then that of the time. */
    public List<String> inputs() {
        return Stream.concat(key.stream(), Stream.ofNullable(time)).toList();
    }

    LookupSettings into(String dimensionName) {
        return new LookupSettings(name, dimensionName, key, at, time, zone, match, infers);
    }
}
