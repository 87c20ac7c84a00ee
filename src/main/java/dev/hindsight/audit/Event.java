package dev.hindsight.audit;

import static java.util.Objects.requireNonNull;

import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.archive.layout.Stamp;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One change of one row, or what became of a key between two moments.
 *
 * @param stamp its transaction; null between two moments
 * @param changed for an insert, a delete or an initial row, every column that it has
 * @param changedBy the application's word for who made an insert or update; null if it is unknown
 */
public record Event(
        ArchivedTable table,
        @Nullable Stamp stamp,
        Kind kind,
        @Nullable Row before,
        @Nullable Row after,
        List<String> changed,
        @Nullable Object changedBy,
        @Nullable Adopted adopted) {
    /** What became of a key between two moments. */
    static Event net(ArchivedTable table, @Nullable Row before, @Nullable Row after, List<String> changed) {
        return new Event(table, null, Kind.of(before != null, after != null), before, after, changed, null, null);
    }

    /**
     * A version that a dimension took over from an older loader.
     *
     * @param validTo null if it was open then
     */
    public record Adopted(String dimension, long surrogateKey, Instant validFrom, @Nullable Instant validTo) {}
    /** What happened. */
    public enum Kind {
        ADOPTED,
        INITIAL,
        INSERT,
        UPDATE,
        DELETE,
        REPAIR;

        /** One that changes can be narrowed to. Throws {@link IllegalArgumentException} with the choices. */
        public static Kind parse(String text) {
            return Stream.of(INSERT, UPDATE, DELETE, REPAIR)
                    .filter(kind -> kind.name().equalsIgnoreCase(text.strip()))
                    .findFirst()
                    .orElseThrow(() -> new IllegalArgumentException("the kinds are insert, update, delete and repair"));
        }

        static Kind of(boolean before, boolean after) {
            return !before ? INSERT : after ? UPDATE : DELETE;
        }

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /** The row as the event left it, or as it was deleted. */
    public Row row() {
        return requireNonNull(after == null ? before : after);
    }

    /** The row's key by column name; empty for a table with none. */
    public Map<String, @Nullable Object> key() {
        return row().only(table.registration().key());
    }
}
