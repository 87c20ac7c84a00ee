package dev.hindsight.archive;

import dev.hindsight.archive.catalog.Erasure;
import dev.hindsight.archive.catalog.Shape;
import dev.hindsight.archive.layout.Image;
import dev.hindsight.archive.layout.KeyText;
import dev.hindsight.cdc.Operation;
import dev.hindsight.cdc.UpdateMask;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Applies erasures to a stream of images, and notes where an erased value changed. */
public final class ErasedValues {
    /** Erased column names, by key columns and key values. */
    private final Map<List<String>, Map<List<@Nullable String>, Set<String>>> erased = new HashMap<>();

    /** What each erased key held when this transaction first touched it. */
    private final Map<List<@Nullable String>, Image> firstRemoved = new HashMap<>();

    public ErasedValues(List<Erasure> erasures) {
        for (Erasure erasure : erasures) {
            erased.computeIfAbsent(erasure.keyColumns(), columns -> new HashMap<>())
                    .computeIfAbsent(erasure.keyValues(), key -> new TreeSet<>(String.CASE_INSENSITIVE_ORDER))
                    .addAll(erasure.columns());
        }
    }

    public void beginTransaction() {
        firstRemoved.clear();
    }

    /** Sets the image's erased values to null, and returns the numbers of those that its transaction has changed. */
    public List<Integer> blank(Image image) {
        if (erased.isEmpty()) {
            return List.of();
        }
        List<Integer> changed = new ArrayList<>();
        erased.forEach((keyColumns, keys) -> {
            List<@Nullable String> key = KeyText.of(image, keyColumns).values();
            Set<String> columns = keys.get(key);
            if (columns != null) {
                blank(image, key, columns, changed);
            }
        });
        return changed;
    }

    private void blank(Image image, List<@Nullable String> key, Set<String> columns, List<Integer> changed) {
        if (!image.operation().adds()) {
            firstRemoved.putIfAbsent(
                    key,
                    Image.of(image.operation(), image.shape(), image.values().clone(), image.unrecorded()));
        }
        Image before = image.operation().adds() ? firstRemoved.get(key) : null;
        for (int i = 0; i < image.values().length; i++) {
            Shape.Slot slot = image.shape().columns().get(i);
            if (columns.contains(slot.name())) {
                if (before != null && slot.holdsValues() && differs(before, image, slot)) {
                    changed.add(slot.number());
                }
                image.values()[i] = null;
            }
        }
    }

    /** Where CDC left the old value out, only an update's mask shows that it became NULL. */
    private static boolean differs(Image before, Image after, Shape.Slot slot) {
        UpdateMask mask = after.mask();
        return !Objects.deepEquals(before.value(slot.name()), after.value(slot.name()))
                || (before.unrecorded().contains(slot.number())
                        && after.operation() == Operation.AFTER_UPDATE
                        && mask != null
                        && mask.has(slot.ordinal()));
    }
}
