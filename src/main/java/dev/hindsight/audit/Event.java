package dev.hindsight.audit;

import static java.util.Objects.requireNonNull;

import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.archive.layout.Stamp;
import dev.hindsight.cdc.ColumnNames;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One change of one row, or what became of a key between two moments.
 *
 * @param stamp its transaction; null between two moments
 * @param changed for an insert, a delete or an initial row, every column that it has
 */
public record Event(
        ArchivedTable table,
        @Nullable Stamp stamp,
        Kind kind,
        @Nullable Row before,
        @Nullable Row after,
        List<String> changed,
        @Nullable Adopted adopted) {

    /** One that the archive shows. */
    public Event(
            ArchivedTable table,
            @Nullable Stamp stamp,
            Kind kind,
            @Nullable Row before,
            @Nullable Row after,
            List<String> changed) {
        this(table, stamp, kind, before, after, changed, null);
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
        Map<String, @Nullable Object> key = new LinkedHashMap<>();
        Row row = row();
        for (String name : table.registration().key()) {
            IntStream.range(0, row.columns().size())
                    .filter(i -> ColumnNames.means(name, row.columns().get(i), row.columns()))
                    .forEach(i -> key.put(row.columns().get(i), row.values()[i]));
        }
        return key;
    }
}
