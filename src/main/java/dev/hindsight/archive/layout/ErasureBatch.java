package dev.hindsight.archive.layout;

import dev.hindsight.archive.catalog.Erasure;
import dev.hindsight.output.Text;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.stream.Collectors;

/** The erasures that one command recorded: one for each key of a file. People are told of them together. */
public record ErasureBatch(List<Erasure> erasures) {
    private static final int KEYS_SHOWN = 5;

    /** Takes erasures in the order of their numbers. */
    public static List<ErasureBatch> of(List<Erasure> erasures) {
        return erasures.stream()
                .collect(Collectors.groupingBy(
                        erasure -> List.of(erasure.erasedAt(), erasure.columns(), erasure.reason()),
                        LinkedHashMap::new,
                        Collectors.toList()))
                .values()
                .stream()
                .map(ErasureBatch::new)
                .toList();
    }

    /** It has the time, columns and reason of them all. */
    public Erasure first() {
        return erasures.get(0);
    }

    /** As in {@code erasure 2} or {@code erasures 2 to 9}. */
    public String numbers() {
        return erasures.size() == 1
                ? "erasure " + first().number()
                : "erasures " + first().number() + " to "
                        + erasures.get(erasures.size() - 1).number();
    }

    public long rowCount() {
        return erasures.stream().mapToLong(Erasure::rowCount).sum();
    }

    /** The first few of the keys that the records have had, and a count of the rest. */
    public String keys() {
        if (first().isOfAllKeys()) {
            return "all keys";
        }
        List<KeyText> keys = erasures.stream()
                .flatMap(erasure -> KeyText.allOf(erasure).stream())
                .distinct()
                .toList();
        return keys.stream().limit(KEYS_SHOWN).map(KeyText::toString).collect(Collectors.joining(" and "))
                + (keys.size() > KEYS_SHOWN ? " and " + Text.count(keys.size() - KEYS_SHOWN, "more key") : "");
    }
}
