package dev.hindsight.archive.layout;

import dev.hindsight.archive.catalog.Erasure;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The key that an erasure is filed under, as {@link KeyText} writes it. */
public record ErasedKey(List<String> columns, List<@Nullable String> values) {
    public static ErasedKey of(Erasure erasure) {
        return new ErasedKey(erasure.keyColumns(), erasure.keyValues());
    }

    public static ErasedKey of(Image image, List<String> columns) {
        return new ErasedKey(columns, KeyText.of(image, columns));
    }

    /** As in {@code region = EU, id = 7}. */
    @Override
    public String toString() {
        return IntStream.range(0, columns.size())
                .mapToObj(i -> columns.get(i) + " = " + Objects.toString(values.get(i), "NULL"))
                .collect(Collectors.joining(", "));
    }
}
