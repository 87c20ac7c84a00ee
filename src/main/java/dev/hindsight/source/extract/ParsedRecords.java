package dev.hindsight.source.extract;

import static java.util.Objects.requireNonNull;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.util.Iterator;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;
import org.apache.commons.csv.QuoteMode;
import org.jspecify.annotations.Nullable;

/** The records of a file in any encoding and with any separator. */
final class ParsedRecords implements Records {
    private final BoundedRows text;
    private final CSVParser parser;
    private final Iterator<CSVRecord> records;
    private final BufferedReader lines;
    private final int linesAbove;
    private boolean started;
    private long line;

    ParsedRecords(InputStream bytes, Header header, String nullText) throws IOException {
        lines = new BufferedReader(
                new InputStreamReader(bytes, header.encoding().newDecoder()));
        linesAbove = header.lines();
        text = new BoundedRows(lines, header.separator().charAt(0));
        CSVFormat format = CSVFormat.RFC4180
                .builder()
                .setDelimiter(header.separator())
                .setQuote(header.sqlcmd() ? null : Character.valueOf('"'))
                .setNullString(nullText)
                // In this mode the parser tells NULL from "NULL".
                .setQuoteMode(QuoteMode.ALL_NON_NULL)
                .get();
        parser = CSVParser.parse(text, format);
        records = parser.iterator();
    }

    @Override
    public @Nullable String @Nullable [] next() throws IOException {
        for (int i = 0; !started && i < linesAbove; i++) {
            lines.readLine();
        }
        started = true;
        line = linesAbove + parser.getCurrentLineNumber() + 1;
        text.startRow();
        try {
            return records.hasNext() ? records.next().values() : null;
        } catch (UncheckedIOException e) {
            throw requireNonNull(e.getCause());
        }
    }

    @Override
    public long line() {
        return line;
    }

    @Override
    public void close() throws IOException {
        parser.close();
    }
}
