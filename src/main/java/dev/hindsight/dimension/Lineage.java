package dev.hindsight.dimension;

import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The dimensions that have had one name, one source table and one business key. They share their surrogate keys and adoption, and
 * see nothing of those that had the name with another source or key.
 *
 * <pre>
 *                           filed as    numbers
 * dim, by id                dim         new
 * dropped; dim, by code     dim..2      new
 * dropped; dim, by id       dim         those that it had at first
 * </pre>
 *
 * @param filedAs what the key map calls them. No dimension's own name has two dots
 * @param dropped the last of them to be dropped
 * @param others the dropped dimensions of that name that are not among them
 */
record Lineage(String filedAs, @Nullable Dimension dropped, List<Dimension> others) {

    /** @param key source column names */
    static Lineage of(List<DroppedDimension> all, String name, int tableId, List<String> key) {
        List<DroppedDimension> named = all.stream()
                .filter(each -> each.last().name().equalsIgnoreCase(name))
                .toList();
        List<Dimension> others = named.stream()
                .map(DroppedDimension::last)
                .filter(each -> !each.isKeyedBy(tableId, key))
                .toList();
        return named.stream()
                .filter(each -> each.last().isKeyedBy(tableId, key))
                .findFirst()
                .map(own -> new Lineage(own.filedAs(), own.last(), others))
                .orElseGet(() -> new Lineage(named.isEmpty() ? name : name + ".." + (named.size() + 1), null, others));
    }

    /** For a dimension that is about to be built, if a number that it gives may have stood for another version. */
    Optional<String> warningOfReuse(String name, @Nullable Long firstKey) {
        long highest = others.stream().mapToLong(Dimension::highestKey).max().orElse(0);
        if (highest == 0 || (dropped == null && firstKey != null && firstKey > highest)) {
            return Optional.empty();
        }
        return Optional.of(name + " has had another source or business key, with surrogate keys up to " + highest
                + ". Those numbers may now stand for other versions, so take anew any that you kept from then.");
    }
}
