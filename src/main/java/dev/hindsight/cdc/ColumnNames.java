package dev.hindsight.cdc;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * Names match in any letter case. Under a case-sensitive collation a table may have both {@code Code} and {@code code},
 * so a column that is spelled exactly as the name comes before all others.
 */
public final class ColumnNames {
    private ColumnNames() {}

    /** The columns that are spelled exactly so, or else those that are in another letter case. */
    public static <T> List<T> matching(String name, Collection<T> columns, Function<T, String> nameOf) {
        List<T> exact = new ArrayList<>();
        List<T> alike = new ArrayList<>();
        for (T column : columns) {
            String own = nameOf.apply(column);
            if (own.equalsIgnoreCase(name)) {
                (own.equals(name) ? exact : alike).add(column);
            }
        }
        return exact.isEmpty() ? alike : exact;
    }

    /** The first of {@link #matching}. */
    public static <T> Optional<T> find(String name, Collection<T> columns, Function<T, String> nameOf) {
        List<T> found = matching(name, columns, nameOf);
        return found.isEmpty() ? Optional.empty() : Optional.of(found.get(0));
    }

    /** Whether a name stands for a column, given the names of all the table's columns. */
    public static boolean means(String name, String column, Collection<String> all) {
        return name.equals(column) || (name.equalsIgnoreCase(column) && !all.contains(name));
    }
}
