package dev.hindsight.audit;

import dev.hindsight.archive.layout.ArchivedTable;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A record whose values have held a text.
 *
 * @param row as it is now, as it was deleted, or as it was adopted
 * @param matches by column, the values that held the text last
 */
public record Found(ArchivedTable table, State state, Row row, Map<String, Object> matches) {
    /** What has become of it. */
    public enum State {
        CURRENT,
        DELETED,
        /** It is known only from the versions that a dimension took over from an older loader. */
        ADOPTED;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    public Map<String, @Nullable Object> key() {
        return row.only(table.registration().key());
    }
}
