package dev.hindsight.archive.layout;

import dev.hindsight.archive.catalog.ErasedKey;
import dev.hindsight.archive.catalog.Erasure;
import dev.hindsight.cdc.TypeChanges;
import dev.hindsight.cdc.ValueText;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A key's values as text. An erasure is filed under it. {@link KeySpellings} follows it through changes of type. */
public record KeyText(List<String> columns, List<@Nullable String> values) {

    /** Every row has the key of no columns. */
    public static final KeyText ALL = new KeyText(List.of(), List.of());

    /** A column that the image lacks is null. */
    public static KeyText of(Image image, List<String> columns) {
        List<@Nullable String> values = new ArrayList<>();
        columns.forEach(column -> values.add(ofValue(image.value(column))));
        return new KeyText(columns, values);
    }

    public static KeyText of(Erasure erasure) {
        return new KeyText(erasure.keyColumns(), erasure.keyValues());
    }

    /** The key that was named, and each one that the record has taken. */
    public static List<KeyText> allOf(Erasure erasure) {
        return Stream.concat(
                        Stream.of(of(erasure)),
                        erasure.trail().stream()
                                .filter(step -> step.event() == ErasedKey.Event.TAKEN)
                                .map(step -> of(erasure, step)))
                .distinct()
                .toList();
    }

    public static KeyText of(Erasure erasure, ErasedKey step) {
        return new KeyText(erasure.keyColumns(), step.keyValues());
    }

    public static @Nullable String ofValue(@Nullable Object value) {
        return value == null
                ? null
                : ValueText.format(value instanceof BigDecimal number ? number.stripTrailingZeros() : value);
    }

    /** As values of a key's types; empty if one of those cannot hold its value. */
    public Optional<List<@Nullable Object>> typed(Key key) {
        List<@Nullable Object> typed = new ArrayList<>();
        for (int i = 0; i < values.size(); i++) {
            String text = values.get(i);
            typed.add(
                    text == null
                            ? null
                            : TypeChanges.parsed(text, key.columns().get(i).type())
                                    .orElse(null));
            if (text != null && typed.get(i) == null) {
                return Optional.empty();
            }
        }
        return Optional.of(typed);
    }

    /** For a message. */
    public static String describe(Image image, List<String> columns) {
        return of(image, columns).toString();
    }

    /** As in {@code region = EU, id = 7}. */
    @Override
    public String toString() {
        return IntStream.range(0, columns.size())
                .mapToObj(i -> columns.get(i) + " = " + Objects.toString(values.get(i), "NULL"))
                .collect(Collectors.joining(", "));
    }
}
