package dev.hindsight.dimension;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.dimension.TownDimension.Kind;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The surrogate keys that one dimension has shown so far, none of which may change or pass to another business key. */
final class GivenKeys {
    private final Kind kind;
    private final boolean infersLoosely;
    private final Map<List<@Nullable Object>, String> byOpening = new HashMap<>();
    private final Map<String, String> owners = new HashMap<>();
    private List<Map<String, @Nullable String>> lastSeen = List.of();

    GivenKeys(Kind kind, boolean infersLoosely) {
        this.kind = kind;
        this.infersLoosely = infersLoosely;
    }

    void see(List<Map<String, @Nullable String>> versions, Set<Rule> reached) {
        for (Map<String, @Nullable String> row : versions) {
            String key = row.get("surrogate_key");
            assertThat(owners.computeIfAbsent(key, unused -> owner(row, true)))
                    .as("who has key %s of %s", key, kind)
                    .isEqualTo(owner(row, true));
            if (!"adopted".equals(row.get("opened_by"))) {
                assertThat(key)
                        .as("the key of %s in %s", row, kind)
                        .isEqualTo(byOpening.computeIfAbsent(opening(row), unused -> key));
            }
        }
        lastSeen.stream().filter(GivenKeys::isInferred).forEach(row -> assertTakenOver(row, versions, reached));
        lastSeen = versions;
    }

    private void assertTakenOver(
            Map<String, @Nullable String> inferred, List<Map<String, @Nullable String>> versions, Set<Rule> reached) {
        List<@Nullable String> firstKeys = versions.stream()
                .filter(row -> !isInferred(row) && "1".equals(row.get("version_number")))
                .filter(row -> owner(row, infersLoosely).equals(owner(inferred, infersLoosely)))
                .map(row -> row.get("surrogate_key"))
                .toList();
        if (!firstKeys.isEmpty()) {
            assertThat(firstKeys).as("what took over %s in %s", inferred, kind).contains(inferred.get("surrogate_key"));
            // The key is that version's for good, so the row gets another if a rebuild brings it back.
            byOpening.remove(opening(inferred));
            reached.add(Rule.INFERRED_ROW_TAKEN_OVER);
        }
    }

    /** An LSN may come again after a restore, and its time then tells the two apart. */
    private List<@Nullable Object> opening(Map<String, @Nullable String> row) {
        return Arrays.asList(
                owner(row, kind == Kind.FILTERED || (isInferred(row) && infersLoosely)),
                row.get("opened_lsn"),
                row.get("valid_from"),
                isInferred(row),
                "repair".equals(row.get("opened_by")));
    }

    private String owner(Map<String, @Nullable String> row, boolean loosely) {
        String key = String.valueOf(row.get(kind.key));
        return loosely ? ModelDimension.folded(key) : key;
    }

    private static boolean isInferred(Map<String, @Nullable String> row) {
        return "inferred".equals(row.get("opened_by"));
    }
}
