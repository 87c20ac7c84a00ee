package dev.hindsight.output;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hindsight.output.Spreadsheet.Cell;
import dev.hindsight.output.Workbook.Line;
import dev.hindsight.output.Workbook.Remark;
import dev.hindsight.report.Failure;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Stream;
import java.util.zip.ZipFile;
import org.jsoup.Jsoup;
import org.jsoup.nodes.Element;
import org.jsoup.parser.Parser;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class WorkbookTest {
    private record Case(Object value, String type, String shown) {}

    private static final List<Case> VALUES = List.of(
            new Case(null, "empty", ""),
            new Case("", "string", "(empty)"),
            new Case(new Remark("(erased)"), "string", "(erased)"),
            new Case(true, "boolean", "TRUE"),
            new Case(List.of("a", "b"), "string", "a, b"),
            new Case(new byte[] {0, -1}, "string", "0x00FF"),
            new Case(-7, "float", "-7"),
            new Case(999_999_999_999_999L, "float", "999999999999999"),
            new Case(new BigDecimal("5000.00"), "float", "5000.00"),
            new Case(new BigDecimal("0E-8"), "float", "0.00000000"),
            new Case(new BigDecimal("12.500000000000000000"), "float", "12.500000000000000000"),
            new Case(0.1f, "float", "0.1"),
            new Case(2e23, "float", "2E+23"),
            new Case(1.5e-300, "float", "1.5E-300"),
            new Case(LocalDate.of(1900, 3, 1), "date", "1900-03-01"),
            new Case(LocalTime.MIDNIGHT, "time", "00:00:00"),
            new Case(LocalTime.parse("23:59:59.999"), "time", "23:59:59.999"),
            // The nearest double is just before it.
            new Case(LocalDateTime.parse("1971-07-04T10:12:51"), "date", "1971-07-04 10:12:51"),
            // The tests' zone skips this hour.
            new Case(LocalDateTime.parse("2024-03-10T00:30:01"), "date", "2024-03-10 00:30:01"),
            new Case(Instant.parse("2024-03-10T00:30:00.120Z"), "date", "2024-03-10 00:30:00.120"),
            new Case(LocalDateTime.parse("9999-12-31T23:59:59.997"), "date", "9999-12-31 23:59:59.997"));

    private static final List<Object> EXACT_TEXT = List.of(
            "=1+1",
            "+1",
            "-1",
            "@SUM(A1)",
            "'quoted",
            "007",
            "  both  ends ",
            " ",
            "two\nlines\n",
            "_x000D_ _x0041_x0042_ _x41_",
            "<&\"> 😀 עברית",
            "long ".repeat(6553) + "er",
            1_234_567_890_123_456L,
            Long.MIN_VALUE,
            new BigDecimal("922337203685477.5807"),
            0.1 + 0.2,
            1e308,
            Double.MIN_VALUE,
            Double.NaN,
            Float.NEGATIVE_INFINITY,
            LocalDate.of(1900, 2, 28),
            LocalDateTime.parse("1753-01-01T00:00:00"),
            LocalDateTime.parse("9999-12-31T23:59:59.9999999"),
            LocalTime.parse("01:02:03.0001"),
            Instant.parse("2024-03-10T00:30:00.000001Z"),
            OffsetDateTime.parse("2024-03-10T00:30:00+05:30"),
            new UUID(1, 2));

    @TempDir
    Path folder;

    private final Workbook unseen = new Workbook(OutputStream.nullOutputStream());

    @Test
    void libreOfficeShowsEachValueAsItWas() throws IOException {
        List<Case> cases = new ArrayList<>(VALUES);
        EXACT_TEXT.forEach(value -> cases.add(new Case(value, "string", Text.of(value))));
        Path file = write(book -> {
            column(book, "Tom's <&>", cases.stream().map(Case::value));
            book.sheet("none", List.of("a", " b"), 1).close();
        });

        Spreadsheet shown = Spreadsheet.open(file);

        assertThat(shown.sheetNames()).containsExactly("About", "Tom’s <&>", "none");
        assertThat(shown.rows("About")).containsExactly(List.of(text("Rows"), new Cell("float", "3", false)));
        assertThat(shown.rows("none")).containsExactly(List.of(text("a"), text(" b")));
        List<Cell> expected = new ArrayList<>(List.of(text("=value")));
        cases.forEach(each -> expected.add(new Cell(each.type(), each.shown(), false)));
        assertThat(shown.rows("Tom’s <&>").stream().map(row -> row.get(0))).containsExactlyElementsOf(expected);
    }

    @Test
    void whatXmlWouldLoseIsEscaped() throws IOException {
        Path file = write(
                book -> column(book, "s", Stream.of("a\r\n\0\uFFFF", "\uDE00\uD83D", "_x0041\1", "pos_x1", " a\tb")));

        List<Element> texts = part(file, "worksheets/sheet2").select("t");
        assertThat(texts.subList(1, 6))
                .extracting(Element::wholeText)
                .containsExactly(
                        "a_x000D_\n_x0000__xFFFF_", "_xDE00__xD83D_", "_x005F_x0041_x0001_", "pos_x1", " a\tb");
        assertThat(texts.get(5).attr("xml:space")).isEqualTo("preserve");
    }

    @Test
    void textHasTheTextFormatAndARemarkStandsOut() throws IOException {
        Path file = write(book -> column(book, "s", Stream.of("(empty)", "", "x".repeat(256), "=" + "x".repeat(256))));

        Element styles = part(file, "styles");
        String asText = styles.expectFirst("numFmt[formatCode=@]").attr("numFmtId");
        List<Element> used = part(file, "worksheets/sheet2").select("c").stream()
                .map(cell -> styles.expectFirst("cellXfs").child(Integer.parseInt(cell.attr("s"))))
                .toList();
        assertThat(used).extracting(xf -> xf.attr("numFmtId")).containsExactly(asText, asText, asText, "0", asText);
        assertThat(used)
                .extracting(xf -> styles.expectFirst("fonts").child(Integer.parseInt(xf.attr("fontId"))))
                .extracting(font -> font.child(0).tagName())
                .containsExactly("b", "sz", "i", "sz", "sz");
    }

    @Test
    void aLongSheetStreamsAndLeavesRoomForLaterDates() throws IOException {
        Path file = write(book -> {
            try (RowPrinter sheet = book.sheet("s", List.of("id", "note", "until"), 1)) {
                for (int row = 1; row <= 8_000; row++) {
                    sheet.print(row, "n".repeat(80) + row, row < 8_000 ? null : Instant.EPOCH);
                }
            }
        });

        Element sheet = part(file, "worksheets/sheet2");
        assertThat(sheet.select("row")).hasSize(8_001);
        assertThat(sheet.select("c")).hasSize(16_004).allMatch(cell -> cell.hasAttr("s"));
        assertThat(sheet.select("col").eachAttr("width")).containsExactly("20.0", "60.0", "27.0");
        assertThat(sheet.expectFirst("autoFilter").attr("ref")).isEqualTo("A1:C8001");
        assertThat(sheet.expectFirst("pane").attr("topLeftCell")).isEqualTo("B2");
        assertThat(part(file, "sharedStrings").select("si")).isEmpty();
        assertThat(part(file, "workbook").expectFirst("workbookView").attr("activeTab"))
                .isEqualTo("0");
    }

    @Test
    void sheetNamesAreMadeLegal() throws IOException {
        String a = "a".repeat(30);
        Path file = write(book -> Stream.of("ABOUT", "history", "'[a]:*?/\\\n'", "''", "_x0041_", a + "😀", a, a + "bc")
                .forEach(name -> column(book, name, Stream.of())));

        assertThat(part(file, "workbook").select("sheet").eachAttr("name"))
                .containsExactly(
                        "About",
                        "ABOUT (2)",
                        "history (2)",
                        "_a_______",
                        "Sheet",
                        "-x0041_",
                        a,
                        a.substring(3) + " (2)",
                        a + "b");
    }

    @Test
    void aRowPastTheLastIsRefused() {
        Workbook.requireRoomFor(1_048_575);
        RowPrinter sheet = unseen.sheet("s", List.of("a"), 0);
        for (int row = 0; row < 1_048_575; row++) {
            sheet.print((Object) null);
        }
        assertThatThrownBy(() -> sheet.print(1)).isInstanceOf(Failure.class).hasMessageContaining("1,048,576 rows");
    }

    @Test
    void tooManyColumnsOrTooLongACoverAreRefused() {
        unseen.sheet("s", Collections.nCopies(16_384, "a"), 1).close();
        assertThatThrownBy(() -> unseen.sheet("t", Collections.nCopies(16_385, "a"), 1))
                .isInstanceOf(Failure.class)
                .hasMessageContaining("16,384 columns");
        assertThatThrownBy(() -> unseen.finish(List.of(new Line("Question", "x".repeat(32_768)))))
                .hasMessageContaining("column B in row 1 of the sheet About");
    }

    @Test
    void aValueTooLongIsRefusedAndTheFileCannotBeFinishedWithoutIt() {
        assertThatThrownBy(() -> column(unseen, "s", Stream.of("fits", "😀".repeat(16_384))))
                .isInstanceOf(Failure.class)
                .hasMessage("An Excel cell holds at most 32,767 characters, and column =value in row 3 of the sheet s"
                        + " needs 32,768. Ask a narrower question, or choose CSV for one table.");
        assertThatIllegalStateException().isThrownBy(() -> unseen.finish(List.of()));
    }

    @Test
    void closingASheetHidesNoFailure() throws IOException {
        OutputStream broken = OutputStream.nullOutputStream();
        broken.close();
        assertThatThrownBy(() -> column(new Workbook(broken), "s", Stream.generate(UUID::randomUUID)))
                .isInstanceOf(UncheckedIOException.class)
                .hasNoSuppressedExceptions();
    }

    @Test
    void theStreamStaysOpen() throws IOException {
        OutputStream out = OutputStream.nullOutputStream();
        new Workbook(out).finish(List.of());
        out.write(0);
    }

    private static Cell text(String text) {
        return new Cell("string", text, false);
    }

    private static void column(Workbook book, String name, Stream<?> values) {
        try (RowPrinter sheet = book.sheet(name, List.of("=value"), 0)) {
            values.forEach(value -> sheet.print(new Object[] {value}));
        }
    }

    private Path write(Consumer<Workbook> sheets) throws IOException {
        Path file = folder.resolve("book.xlsx");
        try (OutputStream out = Files.newOutputStream(file)) {
            Workbook book = new Workbook(out);
            sheets.accept(book);
            book.finish(List.of(new Line("Rows", 3)));
        }
        return file;
    }

    private static Element part(Path file, String name) throws IOException {
        try (ZipFile zip = new ZipFile(file.toFile())) {
            byte[] xml = zip.getInputStream(zip.getEntry("xl/" + name + ".xml")).readAllBytes();
            return Jsoup.parse(new String(xml, StandardCharsets.UTF_8), "", Parser.xmlParser());
        }
    }
}
