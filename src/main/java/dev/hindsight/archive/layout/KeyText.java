package dev.hindsight.archive.layout;

import dev.hindsight.cdc.ValueText;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A key's values as text that stays the same when a key column is widened. */
public final class KeyText {
    private KeyText() {}

    public static @Nullable String of(@Nullable Object value) {
        return value == null
                ? null
                : ValueText.format(value instanceof BigDecimal number ? number.stripTrailingZeros() : value);
    }

    /** The values of these columns in an image; a column that it lacks is null. */
    public static List<@Nullable String> of(Image image, List<String> columns) {
        List<@Nullable String> values = new ArrayList<>();
        columns.forEach(column -> values.add(of(image.value(column))));
        return values;
    }

    /** For a message, as in {@code region = EU, id = 7}. */
    public static String describe(Image image, List<String> columns) {
        return columns.stream()
                .map(column -> column + " = " + Objects.toString(of(image.value(column)), "NULL"))
                .collect(Collectors.joining(", "));
    }
}
