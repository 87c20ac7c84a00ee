package dev.hindsight.audit;

import dev.hindsight.cdc.ColumnNames;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A source row under the source's column names, at full precision.
 *
 * @param blanks for each value, why its null is no value; null where it is one
 */
@SuppressWarnings("ArrayRecordComponent")
public record Row(List<String> columns, @Nullable Object[] values, @Nullable Blank[] blanks) {
    /** Why the archive has no value. */
    public enum Blank {
        /** The table had no such column then, or CDC did not capture it. */
        NOT_CAPTURED,
        /** CDC left the value out, and no earlier row has it. */
        NOT_RECORDED,
        ERASED;

        @Override
        public String toString() {
            return "(" + name().toLowerCase(Locale.ROOT).replace('_', ' ') + ")";
        }
    }

    /** A column's value, or its {@link Blank}, for a person. */
    public @Nullable Object shown(int column) {
        return blanks[column] == null ? values[column] : blanks[column];
    }

    /** Some of its values, such as its key, in the order of their names. */
    public Map<String, @Nullable Object> only(List<String> names) {
        Map<String, @Nullable Object> some = new LinkedHashMap<>();
        places(names, columns).forEach(i -> some.put(columns.get(i), values[i]));
        return some;
    }

    /** Where some names, as a mapping or the catalog spells them, lie among columns. */
    public static List<Integer> places(List<String> names, List<String> columns) {
        return names.stream()
                .flatMap(name -> IntStream.range(0, columns.size())
                        .filter(i -> ColumnNames.means(name, columns.get(i), columns))
                        .boxed())
                .toList();
    }

    public Map<String, @Nullable Object> asMap() {
        Map<String, @Nullable Object> map = new LinkedHashMap<>();
        for (int i = 0; i < values.length; i++) {
            map.put(columns.get(i), values[i]);
        }
        return map;
    }
}
