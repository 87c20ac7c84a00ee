package dev.hindsight.output;

import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** The choices of {@code --format}. */
public enum Format {
    TABLE,
    CSV,
    JSONL;

    public static Format parse(String text) {
        return Stream.of(values())
                .filter(format -> format.name().equalsIgnoreCase(text))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("the formats are table, csv and jsonl"));
    }

    /** A printer of these columns. A table wider than {@code width} characters is printed a record at a time. */
    public RowPrinter printer(OutputStream out, List<String> columns, int width) {
        try {
            return switch (this) {
                case TABLE -> new TablePrinter(utf8(out), columns, width);
                case CSV -> new CsvPrinter(utf8(out), columns);
                case JSONL -> new JsonLinesPrinter(out, columns);
            };
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Writer utf8(OutputStream out) {
        return new BufferedWriter(new OutputStreamWriter(out, StandardCharsets.UTF_8));
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
