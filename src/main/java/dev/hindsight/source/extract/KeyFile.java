package dev.hindsight.source.extract;

import dev.hindsight.cdc.ColumnNames;
import dev.hindsight.output.Text;
import dev.hindsight.report.Failure;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.ObjLongConsumer;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.io.input.BOMInputStream;
import org.jspecify.annotations.Nullable;

/**
 * A list of keys that a person has typed or saved. With a header, the key's columns are found by name among any others.
 * Without one, each line is a key, with its columns in the key's order. No line that may hold a key is passed over.
 */
public final class KeyFile<K> {
    private static final int MOST_BYTES = 64 << 20;
    /** An erasure holds what it knows of each key's record in memory. */
    private static final int MOST_KEYS = 50_000;

    private static final int MOST_LINES_ABOVE = 20;
    /** A tab is rarest inside a value, so it comes first and stands where a line shows no separator. */
    private static final List<String> SEPARATORS = List.of("\t", ",", ";", "|");
    /** A spreadsheet's empty row, or its hint at the separator. */
    private static final Pattern EMPTY_LINE = Pattern.compile("(?i)sep=.?|[\\s\uFEFF\u001A,;|\"]*+");
    /** Narrower than {@link ToolLines}, since a key of text may have the shape of those. */
    private static final Pattern BELOW_A_RESULT =
            Pattern.compile("\\([\\d,]++ rows? affected\\)|Completion time: [\\dT:.+-]++");

    private final Path path;
    private final List<String> names;
    private final Function<List<String>, K> parser;
    private final String text;

    /**
     * Where the key is in each row.
     *
     * @param header null if there is none
     * @param headerLine 0 if there is none
     */
    private record Form(String separator, List<Integer> places, @Nullable List<String> header, long headerLine) {
        int width() {
            return header == null ? places.size() : header.size();
        }
    }

    /**
     * @param encoding for a file with no byte order mark
     * @param names of the key's columns
     * @param parser makes a key of their values, or throws a {@link Failure}
     */
    public KeyFile(Path path, Charset encoding, List<String> names, Function<List<String>, K> parser) {
        this.path = path;
        this.names = names;
        this.parser = parser;
        text = read(path, encoding);
    }

    private static String read(Path path, Charset encoding) {
        if (!Files.isRegularFile(path)) {
            throw Failure.badInput(
                    "--keys: " + path + (Files.exists(path) ? " is not a plain file." : " does not exist."));
        }
        try (BOMInputStream file = Header.open(path)) {
            if (Files.size(path) > MOST_BYTES) {
                throw Failure.badInput(path + " is over 64 MB. Keep only the key's columns, or split it.");
            }
            Charset charset = file.hasBOM() ? Charset.forName(file.getBOMCharsetName()) : encoding;
            return new String(file.readAllBytes(), charset);
        } catch (IOException e) {
            throw Failure.badInput("--keys: " + path + " cannot be read: " + Failure.describe(e) + ".");
        }
    }

    /** Gives each key with its line. Fails if there is none. */
    public void forEach(ObjLongConsumer<K> keys) {
        List<String> first = text.lines().limit(MOST_LINES_ABOVE + 1).toList();
        Form form = withHeader(first).orElseGet(this::withoutHeader);
        int count = 0;
        try (CsvParser records = CsvParser.of(text, form.separator, Quoting.USUAL)) {
            for (List<String> row = next(records); row != null; row = next(records)) {
                if (records.line() < form.headerLine) {
                    refuseKeyAboveHeader(row, records.line(), form);
                } else if (!holdsNoKey(row) && !isHeader(row, form) && !isAToolsLine(row, records.line(), form)) {
                    keys.accept(key(row, records, form), records.line());
                    if (++count > MOST_KEYS) {
                        throw Failure.badInput(path + " has over " + Text.count(MOST_KEYS, "key")
                                + ". Split it, and erase one part after another.");
                    }
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        if (count == 0) {
            throw Failure.badInput(path + " holds no key. Write one on each line.");
        }
    }

    private @Nullable List<String> next(CsvParser records) throws IOException {
        try {
            String[] fields = records.next();
            return fields == null ? null : List.of(fields);
        } catch (CsvParser.UnmatchedQuote | CsvParser.TooLong e) {
            throw refusal(
                    records.line(),
                    "a field starts with a quote and does not end with one. Write a quote inside quotes twice.");
        }
    }

    private Optional<Form> withHeader(List<String> lines) {
        for (int i = 0; i < lines.size(); i++) {
            for (String separator : SEPARATORS) {
                List<String> header = split(lines.get(i), separator);
                long line = i + 1L;
                List<List<Integer>> places =
                        names.stream().map(name -> placesOf(name, header)).toList();
                if (places.stream().noneMatch(List::isEmpty)) {
                    if (places.stream().anyMatch(found -> found.size() > 1)
                            || places.stream().distinct().count() < names.size()) {
                        throw refusal(line, "the header has a column of the key twice. Leave one out.");
                    }
                    boolean spaced =
                            header.size() > 1 && header.stream().skip(1).allMatch(name -> name.startsWith(" "));
                    return Optional.of(new Form(
                            spaced ? separator + " " : separator,
                            places.stream().map(found -> found.get(0)).toList(),
                            header.stream().map(KeyFile::bare).toList(),
                            line));
                }
            }
        }
        return Optional.empty();
    }

    /** The source's {@code CustomerID} is {@code customer_id} in a dimension's export, and {@code Customer ID} in a sheet. */
    private static List<Integer> placesOf(String name, List<String> header) {
        List<Integer> all = IntStream.range(0, header.size()).boxed().toList();
        List<Integer> named = ColumnNames.matching(name, all, i -> bare(header.get(i)));
        return named.isEmpty()
                ? ColumnNames.matching(name.replaceAll("[ _]", ""), all, i -> bare(header.get(i))
                        .replaceAll("[ _]", ""))
                : named;
    }

    /** An appended file brings its byte order mark along. */
    private static String bare(String field) {
        return field.replace("\uFEFF", "").strip();
    }

    /** The separator is that of the first line with a key. If it fits none, reading the line will say why. */
    private Form withoutHeader() {
        Iterator<String> lines = text.lines().iterator();
        String first = "";
        long line = 0;
        for (; lines.hasNext() && isBlank(first); line++) {
            first = lines.next();
        }
        Map<List<String>, String> readings = new LinkedHashMap<>();
        for (String separator : SEPARATORS) {
            List<String> row = trimmed(split(first, separator), names.size());
            if (row.size() == names.size()) {
                readings.putIfAbsent(row, separator);
            }
        }
        List<List<String>> keys = readings.keySet().stream().filter(this::isKey).toList();
        if (keys.size() > 1) {
            throw refusal(
                    line,
                    "it can be split into a key in more than one way. Put the header " + String.join(",", names)
                            + " above it, with the file's own separator.");
        }
        String separator = Stream.concat(keys.stream().map(readings::get), readings.values().stream())
                .findFirst()
                .orElse(",");
        return new Form(separator, IntStream.range(0, names.size()).boxed().toList(), null, 0);
    }

    private static boolean isBlank(String line) {
        return EMPTY_LINE.matcher(line).matches();
    }

    private static List<String> split(String line, String separator) {
        return CsvParser.splitLine(line, separator, Quoting.USUAL);
    }

    /** Without the empty fields by which a spreadsheet makes its rows equally long. */
    private static List<String> trimmed(List<String> row, int least) {
        int width = row.size();
        while (width > least && row.get(width - 1).isBlank()) {
            width--;
        }
        return row.subList(0, width);
    }

    private static boolean holdsNoKey(List<String> row) {
        return isBlank(String.join(",", row));
    }

    /** Whether it is a line that sqlcmd or SSMS puts under the header, or under the rows. */
    private static boolean isAToolsLine(List<String> row, long line, Form form) {
        return (form.header != null
                        && line == form.headerLine + 1
                        && row.equals(form.header.stream()
                                .map(name -> "-".repeat(name.length()))
                                .toList()))
                || BELOW_A_RESULT.matcher(String.join(form.separator, row)).matches();
    }

    private static boolean isHeader(List<String> row, Form form) {
        return row.stream().map(KeyFile::bare).toList().equals(form.header);
    }

    /** A title may stand there, if it cannot be taken for a key. */
    private void refuseKeyAboveHeader(List<String> row, long line, Form form) {
        List<String> fields = trimmed(row, 0);
        if (!holdsNoKey(row)
                && (isKey(fields) || (fields.size() > Collections.max(form.places) && isKey(valuesIn(fields, form))))) {
            throw refusal(
                    line,
                    "this may be a key, but stands above the header in line " + form.headerLine
                            + ". Move it below the header, or remove it.");
        }
    }

    private boolean isKey(List<String> values) {
        try {
            return parser.apply(values) != null;
        } catch (Failure notAKey) {
            return false;
        }
    }

    private static List<String> valuesIn(List<String> row, Form form) {
        return form.places.stream().map(row::get).toList();
    }

    private K key(List<String> row, CsvParser records, Form form) {
        long line = records.line();
        String advice = form.header == null
                ? " With no header, each line must be just " + String.join(", ", names) + ". A header must have "
                        + (names.size() == 1 ? "that name." : "those names.")
                : "";
        int width = trimmed(row, form.width()).size();
        if (width != form.width()) {
            throw refusal(
                    line,
                    "it has " + width + (width == 1 ? " field" : " fields") + ", not " + form.width()
                            + ". Put a value that holds the separator in quotes." + advice);
        }
        List<String> values = valuesIn(row, form);
        for (int i = 0; i < values.size(); i++) {
            if (values.get(i).isEmpty() && !records.isQuoted(form.places.get(i))) {
                throw refusal(
                        line, "it has no value for " + names.get(i) + ". Fill it in, or write \"\" for empty text.");
            }
        }
        if (values.stream().anyMatch(value -> value.indexOf('\uFFFD') >= 0 || value.indexOf(0) >= 0)) {
            throw refusal(line, "the text is in another encoding. Save the file as UTF-8.");
        }
        try {
            return parser.apply(values);
        } catch (Failure notAKey) {
            throw refusal(line, notAKey.getMessage() + advice);
        }
    }

    private Failure refusal(long line, String cause) {
        return CsvFile.refusal(path, line, cause);
    }
}
