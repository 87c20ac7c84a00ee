package dev.hindsight.source.extract;

import dev.hindsight.cdc.SqlType;
import dev.hindsight.cdc.ValueText;
import dev.hindsight.report.Failure;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A saved query result, row by row, without the lines that tools put around it. No message repeats a value. */
final class CsvFile implements AutoCloseable {
    /** The index of a column that the file does not have. */
    static final int ABSENT = -1;

    private static final SqlType DATETIME = SqlType.parse("datetime");
    private static final Pattern ROW_COUNT =
            Pattern.compile("\\(\\D{0,40}(\\d{1,18})\\D{1,40}\\)|(\\d{1,18}) rows copied\\.");
    private static final Pattern COMPLETION_TIME =
            Pattern.compile("[\\p{L}' ]{4,40}: \\d{4}-\\d\\d-\\d\\dT[\\d:.+-]++");

    private final Path path;
    private final String nullText;
    private final Header header;
    private final CsvParser records;
    private final long sizeAtStart;
    private final Map<String, Integer> indexes = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    private final int[] unnamed;
    private final int hexFields;
    private boolean anyTextIsData;
    private UnaryOperator<@Nullable String[]> fix = UnaryOperator.identity();
    private @Nullable String[] fields = new String[0];
    private long rowsOfResult;

    private CsvFile(Path path, ReadContext context, Header header) throws IOException {
        this.path = path;
        this.header = header;
        List<String> names = header.names();
        IntStream.range(0, names.size()).forEach(i -> indexes.put(names.get(i), i));
        unnamed = IntStream.range(0, names.size())
                .filter(i -> names.get(i).isEmpty())
                .toArray();
        sizeAtStart = Files.size(path);
        hexFields = indexOf(HexFields.COLUMN);
        anyTextIsData = isExact();
        nullText = isExact() ? CsvWriter.NULL : context.nullText();
        records = CsvParser.below(header, Header.open(path), nullText);
    }

    /** Opens a file whose header has at least one of the expected names. */
    static CsvFile open(Path path, ReadContext context, List<String> expected) {
        return openUnlessEmpty(path, context, expected)
                .orElseThrow(() -> Failure.badInput(path + " is empty, which may mean no rows or a failed export."
                        + " Export it again; a result with no rows still needs its header."));
    }

    static Optional<CsvFile> openUnlessEmpty(Path path, ReadContext context, List<String> expected) {
        try {
            Optional<Header> header = Header.find(path, context.encoding(), expected);
            return header.isEmpty() ? Optional.empty() : Optional.of(new CsvFile(path, context, header.get()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** For a file of text columns alone, where a row may be empty or repeat the header and still be a row. */
    void takeAnyTextAsData() {
        anyTextIsData = true;
    }

    /** Sets how to rejoin a record that has too many fields, for files where only one column can hold the separator. */
    void fixRecordsWith(UnaryOperator<@Nullable String[]> fixing) {
        fix = fixing;
    }

    Path path() {
        return path;
    }

    Header header() {
        return header;
    }

    String nullText() {
        return nullText;
    }

    /** Whether {@code extract} wrote the file, so that no value is cut and no setting applies. */
    boolean isExact() {
        return hexFields != ABSENT;
    }

    int indexOf(String column) {
        return indexes.getOrDefault(column.strip(), ABSENT);
    }

    int require(String column) {
        if (indexOf(column) == ABSENT) {
            throw Failure.badInput(
                    path + ": the header has no column " + column + ". Export the query's whole result.");
        }
        return indexOf(column);
    }

    /** Moves to the next row, if there is one. */
    boolean next() {
        for (@Nullable String[] record = nextRecord(); record != null; record = nextRecord()) {
            fields = record;
            if (!isDecoration()) {
                checkShape();
                parsed(hexFields, listed -> HexFields.decode(listed, fields));
                rowsOfResult++;
                return true;
            }
        }
        return false;
    }

    private void checkShape() {
        int columns = header.names().size();
        if (fields.length > columns) {
            fields = fix.apply(fields);
        }
        if (fields.length != columns) {
            throw refusal("the row has " + fields.length + " fields and the header " + columns
                    + ". The file is cut short, or a"
                    + " value holds a separator or line break and is not quoted. Export it again, with quoting on.");
        }
        for (int index : unnamed) {
            if (!isEmpty(index)) {
                throw refusal("field " + (index + 1)
                        + " holds a value, but the header gives it no name. Name the column, or leave it out.");
            }
        }
    }

    private @Nullable String @Nullable [] nextRecord() {
        try {
            @Nullable String[] record = records.next();
            if (record == null && Files.size(path) != sizeAtStart) {
                throw Failure.tryAgain(path + " changed while it was read. Load again once it is whole.", null);
            }
            return record;
        } catch (CsvParser.TooLong e) {
            throw refusal(
                    "the row is past the limit of " + CsvParser.MOST_CHARACTERS + " characters or "
                            + Header.MOST_COLUMNS
                            + " columns. Look for a quote that is not closed, or leave the large column out of the export and exclude it.");
        } catch (CsvParser.UnmatchedQuote e) {
            throw refusal("a field starts with a quote and does not end with one. The file is cut short, or was saved"
                    + " without quoting. Export it again, with quoting on.");
        } catch (CharacterCodingException e) {
            throw undecodable(path + ", line " + firstUndecodableLine() + ": ", header.encoding());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Whether the record is a blank line, a row count or, where results were appended, a header again. */
    private boolean isDecoration() {
        String first = written(0);
        if (fields.length == header.names().size() && (anyTextIsData || (fields.length > 1 && !isEmpty(1)))) {
            return (!anyTextIsData || header.sqlcmd())
                    && (isHeaderAgain(first) || (fields.length == 1 && isNotice(first)));
        }
        return IntStream.range(1, fields.length).allMatch(this::isEmpty) && (isNotice(first) || isHeaderAgain(first));
    }

    private boolean isHeaderAgain(String first) {
        List<String> names = header.names();
        if (first.isEmpty() || fields.length != names.size()) {
            return false;
        }
        if (header.sqlcmd() && first.charAt(0) == '-') {
            return IntStream.range(0, fields.length)
                    .allMatch(i -> written(i).equals("-".repeat(names.get(i).length())));
        }
        // An appended file brings its byte order mark along.
        return first.endsWith(names.get(0))
                && first.length() <= names.get(0).length() + 1
                && IntStream.range(1, fields.length).allMatch(i -> written(i).equals(names.get(i)));
    }

    private boolean isNotice(String text) {
        Matcher count = ROW_COUNT.matcher(text.strip());
        if (!count.matches()) {
            return text.isBlank()
                    || text.equals("\u001A")
                    || COMPLETION_TIME.matcher(text).matches();
        }
        long stated = Long.parseLong(count.group(1) == null ? count.group(2) : count.group(1));
        if (stated != rowsOfResult) {
            throw refusal("this line counts " + stated + " rows, but " + rowsOfResult
                    + " stand above it. Export the file again.");
        }
        rowsOfResult = 0;
        return true;
    }

    private boolean isEmpty(int index) {
        return written(index).isEmpty();
    }

    /** The field as it is written, also where that is the null text. */
    String written(int index) {
        String text = fields[index];
        return text == null ? nullText : text;
    }

    /** The field of a text column. */
    @Nullable
    String text(int index) {
        return index == ABSENT ? null : fields[index];
    }

    /** The field of a metadata or non-text column, trimmed. There the empty string and "null" both mean NULL. */
    @Nullable
    String token(int index) {
        String text = text(index);
        if (text == null) {
            return null;
        }
        String token = text.strip();
        return token.isEmpty() || token.equalsIgnoreCase("NULL") ? null : token;
    }

    /** The field through a parser that refuses with an {@link IllegalArgumentException}. */
    <T> @Nullable T parsed(int index, Function<String, T> parser) {
        String token = token(index);
        try {
            return token == null ? null : parser.apply(token);
        } catch (IllegalArgumentException e) {
            String cause = "System.Byte[]".equals(token)
                    ? "PowerShell wrote the type's name in place of the bytes: select the column as CONVERT(varchar(max), column, 1)"
                    : String.valueOf(e.getMessage());
            throw refusal(index, cause);
        }
    }

    <T> T required(int index, Function<String, T> parser) {
        T value = parsed(index, parser);
        if (value == null) {
            throw refusal(index, "there is no value, and every row has one on the server: export the file again");
        }
        return value;
    }

    @Nullable
    LocalDateTime time(int index) {
        return parsed(index, text -> (LocalDateTime) ValueText.parse(text, DATETIME));
    }

    @Nullable
    Long number(int index) {
        return parsed(index, text -> (Long) ValueText.parse(text, SqlType.BIGINT));
    }

    boolean flag(int index) {
        return Boolean.TRUE.equals(parsed(index, text -> ValueText.parse(text, SqlType.BIT)));
    }

    byte @Nullable [] bytes(int index) {
        return parsed(index, text -> (byte[]) ValueText.parse(text, SqlType.LSN));
    }

    long line() {
        return records.line();
    }

    Failure refusal(String cause) {
        return refusal(path, line(), cause);
    }

    Failure refusal(int index, String cause) {
        return Failure.badInput(
                path + ", line " + line() + ", column " + header.names().get(index) + ": " + cause + ".");
    }

    static Failure refusal(Path file, long line, String cause) {
        return Failure.badInput(file + ", line " + line + ": " + cause);
    }

    static Failure undecodable(String place, Charset encoding) {
        return Failure.badInput(place + "the text is not " + encoding
                + ". Set source.encoding, as in windows-1252, or save the file as UTF-8.");
    }

    /** Decoding may run ahead of the record, or fail in its middle, so the line is found by decoding again. */
    private long firstUndecodableLine() {
        try (BufferedReader text = new BufferedReader(new InputStreamReader(Header.open(path), header.encoding()))) {
            long line = 1;
            for (int unit = text.read(); unit >= 0 && unit != '\uFFFD'; unit = text.read()) {
                line += unit == '\n' ? 1 : 0;
            }
            return line;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        try {
            records.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
