package dev.hindsight.source.extract;

import dev.hindsight.cdc.ValueText;
import dev.hindsight.report.Failure;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVPrinter;
import org.apache.commons.csv.QuoteMode;
import org.jspecify.annotations.Nullable;

/** Writes one file of an export, so that {@link CsvFile} reads every value back exactly under any settings. */
final class CsvWriter {
    static final String NULL = "NULL";

    private static final CSVFormat FORMAT = CSVFormat.RFC4180
            .builder()
            .setNullString(NULL)
            .setQuoteMode(QuoteMode.ALL_NON_NULL)
            .get();

    private final CSVPrinter printer;
    private long rows;

    private CsvWriter(CSVPrinter printer) {
        this.printer = printer;
    }

    /** Replaces the file with the rows that {@code filler} adds, has it on disk, and counts them. */
    static long write(Path path, List<String> names, Consumer<CsvWriter> filler) {
        try (FileChannel channel = FileChannel.open(
                        path,
                        StandardOpenOption.CREATE,
                        StandardOpenOption.WRITE,
                        StandardOpenOption.TRUNCATE_EXISTING);
                BufferedWriter text =
                        new BufferedWriter(Channels.newWriter(channel, StandardCharsets.UTF_8), 1 << 16)) {
            // The byte order mark outranks source.encoding.
            text.write('\uFEFF');
            CsvWriter file = new CsvWriter(new CSVPrinter(text, FORMAT));
            file.printer.printRecord(
                    Stream.concat(names.stream(), Stream.of(HexFields.COLUMN)).toList());
            filler.accept(file);
            text.flush();
            channel.force(true);
            return file.rows;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    void add(@Nullable Object... values) {
        List<@Nullable String> fields = new ArrayList<>(values.length + 1);
        StringJoiner hex = new StringJoiner(" ");
        long characters = 0;
        for (Object value : values) {
            String field = value == null ? null : ValueText.format(value);
            if (value instanceof String text && HexFields.isNeededFor(text)) {
                field = HexFields.encode(text);
                hex.add(String.valueOf(fields.size() + 1));
            }
            fields.add(field);
            characters += field == null ? 0 : field.length() + quotesIn(field);
        }
        if (characters > CsvParser.MOST_CHARACTERS) {
            throw Failure.badInput(
                    "a row has more than " + CsvParser.MOST_CHARACTERS
                            + " characters, which is the limit of an export. Exclude its large column in the mapping, or load from the server.");
        }
        fields.add(hex.toString());
        try {
            printer.printRecord(fields);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        rows++;
    }

    private static long quotesIn(String field) {
        return field.indexOf('"') < 0
                ? 0
                : field.chars().filter(unit -> unit == '"').count();
    }
}
