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

/** The choices of {@code --format}. */
public enum Format {
    TABLE,
    CSV,
    JSONL,
    PARQUET,
    XLSX;

    /** Those that any command prints. The others are files, which only some write. */
    public static final List<Format> TEXT = List.of(TABLE, CSV, JSONL);

    public static Format parse(String text, List<Format> offered) {
        List<String> names = offered.stream().map(Format::toString).toList();
        return offered.stream()
                .filter(format -> format.name().equalsIgnoreCase(text))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("the formats are "
                        + String.join(", ", names.subList(0, names.size() - 1)) + " and " + names.get(names.size() - 1)
                        + (PARQUET.name().equalsIgnoreCase(text)
                                ? ". Only export, as-of and changes write Parquet"
                                : XLSX.name().equalsIgnoreCase(text)
                                        ? ". Only export and the audit commands write xlsx"
                                        : "")));
    }

    public boolean isText() {
        return TEXT.contains(this);
    }

    /** A printer of these columns. A table wider than {@code width} characters is printed a record at a time. */
    public RowPrinter printer(OutputStream out, List<String> columns, int width) {
        try {
            return switch (this) {
                case TABLE -> new TablePrinter(utf8(out), columns, width);
                case CSV -> new CsvPrinter(utf8(out), columns);
                case JSONL -> new JsonLinesPrinter(out, columns);
                case PARQUET, XLSX -> throw new IllegalStateException(this + " is not text");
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
