package dev.hindsight.source.extract;

import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A column of immutable values. Rows next to each other share most fields, so the last value is often the next. */
final class ParsedColumn<T> {
    private final CsvFile file;
    private final int index;
    private final Function<String, T> parser;
    private @Nullable String lastText;
    private @Nullable T lastValue;

    ParsedColumn(CsvFile file, int index, Function<String, T> parser) {
        this.file = file;
        this.index = index;
        this.parser = parser;
    }

    /** The value in the file's current row. */
    @Nullable
    T value() {
        return valueOf(file.text(index));
    }

    /** The same, for a caller that has the field's {@link CsvFile#text} already. */
    @Nullable
    T valueOf(@Nullable String text) {
        if (!Objects.equals(text, lastText)) {
            lastValue = file.parsed(index, parser);
            lastText = text;
        }
        return lastValue;
    }

    T required() {
        T value = value();
        return value == null ? file.required(index, parser) : value;
    }
}
