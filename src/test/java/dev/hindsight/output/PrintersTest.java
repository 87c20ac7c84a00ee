package dev.hindsight.output;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.hindsight.cdc.Lsn;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class PrintersTest {
    private static String print(Format format, int width, List<String> columns, Object[]... rows) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        try (RowPrinter printer = format.printer(out, columns, width)) {
            Arrays.stream(rows).forEach(printer::print);
        }
        return out.toString(StandardCharsets.UTF_8);
    }

    private static Object[] row(Object... values) {
        return values;
    }

    private static String one(Format format, Object value) {
        return print(format, 80, List.of("v"), row(value));
    }

    @Test
    void jsonKeepsEveryDigitAndSpellsEachType() {
        List<Object> values = Arrays.asList(
                null,
                true,
                Long.MIN_VALUE,
                7,
                new BigDecimal("99999999999999999999999999999999.999900"),
                new BigDecimal("0E-10"),
                0.1f,
                1e308,
                new byte[] {0, -1},
                Lsn.parse("2a:1f0:3"),
                LocalDate.of(1, 1, 1),
                LocalTime.of(9, 0),
                LocalDateTime.parse("2026-03-02T09:00:00.1234567"),
                OffsetDateTime.parse("2026-03-02T09:00-03:30"),
                Instant.parse("9999-12-31T00:00:00Z"),
                new UUID(0, 10),
                Map.of("a\"", List.of("Zürich")));

        assertThat(one(Format.JSONL, values))
                .isEqualTo(
                        "{\"v\":[null,true,-9223372036854775808,7,99999999999999999999999999999999.999900,0.0000000000,"
                                + "0.1,1.0E308,\"0x00FF\",\"0x0000002A000001F00003\",\"0001-01-01\",\"09:00:00\","
                                + "\"2026-03-02T09:00:00.1234567\",\"2026-03-02T09:00:00-03:30\",\"9999-12-31T00:00:00Z\","
                                + "\"00000000-0000-0000-0000-00000000000a\",{\"a\\\"\":[\"Zürich\"]}]}\n");
    }

    @Test
    void anyTextSurvivesJson() throws IOException {
        String units = "a\"\\\n\0\u2028é\uD83D\uDE00";
        Random random = new Random(1);
        for (int round = 0; round < 500; round++) {
            StringBuilder text = new StringBuilder();
            random.ints(random.nextInt(6), 0, units.length()).forEach(i -> text.append(units.charAt(i)));
            String line = one(Format.JSONL, text.toString());

            assertThat(new ObjectMapper().readTree(line).get("v").asText()).isEqualTo(text.toString());
            assertThat(line.lines()).hasSize(1);
        }
    }

    @Test
    void csvTellsNullFromEmptyAndQuotesWhatItMust() {
        assertThat(print(
                        Format.CSV,
                        0,
                        List.of("a", "=b", "c", "d", "e", "f"),
                        row(null, "", "NULL", "x,\"y\"\nz", "a;b", Map.of("k", -1L))))
                .isEqualTo("a,'=b,c,d,e,f\n,\"\",\"NULL\",\"x,\"\"y\"\"\nz\",\"a;b\",\"{\"\"k\"\":-1}\"\n");
    }

    @ParameterizedTest
    @ValueSource(strings = {"=1+1", "+49 30 1", "-2+3", "@SUM(A1)", "\tx", "\rx", "  =1", "\u00A0=1", "＝1", "'=1", "-"})
    void csvKeepsAFormulaAsText(String text) throws IOException {
        assertThat(CSVParser.parse(one(Format.CSV, text), CSVFormat.RFC4180)
                        .getRecords()
                        .get(1)
                        .get(0))
                .isEqualTo("'" + text);
    }

    @Test
    void csvLeavesNumbersAndPlainTextAlone() {
        assertThat(print(
                        Format.CSV,
                        0,
                        List.of("a", "b", "c", "d", "e"),
                        row(-5L, -1.5e-10, "-12.50", "'t Hooft", "a=b")))
                .endsWith("\n-5,-1.5E-10,-12.50,'t Hooft,a=b\n");
    }

    @Test
    void aTableLinesUpAndShowsWhatIsHidden() {
        assertThat(print(
                        Format.TABLE,
                        80,
                        List.of("id", "name", "note"),
                        row(1L, "東京", null),
                        row(100L, "a ", "NULL"),
                        row(2L, "", "x\n\u001B[2J\u202E")))
                .isEqualTo(
                        """
                         id  name  note
                        ---  ----  --------------------
                          1  東京  NULL
                        100  "a "  "NULL"
                          2        "x\\n\\u001B[2J\\u202E"
                        """);
    }

    @Test
    void aTableTooWideBecomesRecordsAndLosesNothing() {
        assertThat(print(
                        Format.TABLE,
                        20,
                        List.of("id", "address"),
                        row(1L, "1 Very Long Street Indeed"),
                        row(2L, null)))
                .isEqualTo(
                        """
                        -- row 1 --
                        id       1
                        address  1 Very Long Street Indeed
                        -- row 2 --
                        id       2
                        address  NULL
                        """);
    }

    @ParameterizedTest
    @EnumSource(
            mode = EnumSource.Mode.EXCLUDE,
            names = {"PARQUET", "XLSX"})
    void rowsAreNotHeldBack(Format format) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        RowPrinter printer = format.printer(out, List.of("n"), 80);
        for (long n = 0; n < 20_000; n++) {
            printer.print(n);
        }

        assertThat(out.toString(StandardCharsets.UTF_8)).contains("10000");
    }

    @Test
    void noRowsLeaveTheHeaderAlone() {
        assertThat(print(Format.CSV, 0, List.of("a"))).isEqualTo("a\n");
        assertThat(print(Format.TABLE, 80, List.of("a"))).isEqualTo("a\n-\n");
        assertThat(print(Format.JSONL, 0, List.of("a"))).isEmpty();
    }
}
