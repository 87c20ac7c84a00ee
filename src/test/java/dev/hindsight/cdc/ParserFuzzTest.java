package dev.hindsight.cdc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a parser accepts is held against the JDK's reading of it, or must be written and read back the same. */
class ParserFuzzTest {
    @Test
    void lsns() {
        Fuzz.parser(
                List.of("0x0000002A000001F00003", "ffffffffffffffffffff", "0000002A:000001F0:0003", "2a:1f0:3"),
                Lsn::parse,
                (text, lsn) -> {
                    String[] parts = text.replaceFirst("^0[xX]", "").split(":", -1);
                    BigInteger expected = parts.length == 1
                            ? new BigInteger(parts[0], 16)
                            : new BigInteger(parts[0], 16)
                                    .shiftLeft(48)
                                    .or(new BigInteger(parts[1], 16).shiftLeft(16))
                                    .or(new BigInteger(parts[2], 16));
                    assertThat(text).matches("[0-9a-fA-FxX:]+");
                    assertThat(new BigInteger(1, lsn.bytes())).as(text).isEqualTo(expected);
                    assertThat(Lsn.parse(lsn.toString())).isEqualTo(lsn);
                });
    }

    @Test
    void lsnsSortAndCountAsUnsignedNumbers() {
        Random random = new Random(1);
        for (int i = 0; i < 2000; i++) {
            Lsn one = new Lsn(1 + random.nextInt(2) * 0x8000, i % 3 == 0 ? -1 : i % 3 == 1 ? 0 : random.nextLong());
            Lsn other = new Lsn(1 + random.nextInt(2) * 0x8000, random.nextLong());
            BigInteger number = new BigInteger(1, one.bytes());
            assertThat(Integer.signum(one.compareTo(other)))
                    .isEqualTo(number.compareTo(new BigInteger(1, other.bytes())));
            assertThat(new BigInteger(1, one.next().bytes())).isEqualTo(number.add(BigInteger.ONE));
            assertThat(one.next().previous()).isEqualTo(one);
        }
    }

    @Test
    void masks() {
        Fuzz.parser(
                List.of("0x0204", "01FF", "0x80000000000000000001", "0x"),
                text -> UpdateMask.of((byte[]) ValueText.parse(text, SqlType.LSN)),
                (text, mask) -> {
                    BigInteger bits = new BigInteger("0" + text.strip().replaceFirst("^0[xX]", ""), 16);
                    assertThat(IntStream.rangeClosed(1, 100)
                                    .filter(ordinal -> mask.has(ordinal) != bits.testBit(ordinal - 1))
                                    .toArray())
                            .as(text)
                            .isEmpty();
                });
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
            date              | 2024-02-29 ~ 31.12.9999 ~ 00010101 ~ 2026/3/2 00:00:00
            time(7)           | 23:59:59.9999999 ~ 8:05 ~ 12:00:00 AM
            datetime          | 2026-03-02 08:00:00.997 ~ 9999-12-31T23:59:59.9966667 ~ 2.3.2026 1:02:03 PM
            smalldatetime     | 2026-03-02 08:00 ~ 2026-03-02T08:00:00
            datetime2(7)      | 0001-01-01T00:00:00.0000001 ~ 2026-03-02 08:00:00,5
            datetimeoffset(7) | 2026-03-02T08:00:00.1234567+05:45 ~ 9999-12-31 23:59:59 -14:00 ~ 2026-03-02T08:00:00Z
            uniqueidentifier  | 6F9619FF-8B86-D011-B42D-00C04FC964FF ~ {6f9619ff-8b86-d011-b42d-00c04fc964ff}
            bit               | 1 ~ False
            """)
    void timesAndOtherValues(String declared, String samples) {
        SqlType type = SqlType.parse(declared);
        Fuzz.parser(List.of(samples.split(" ~ ")), text -> ValueText.parse(text, type), (text, value) -> {
            assertThat(ValueText.parse(ValueText.format(value), type)).as(text).isEqualTo(value);
            if (text.matches("\\d{4}-\\d\\d-\\d\\dT\\d\\d:\\d\\d:\\d\\d(\\.\\d+)?([+-]\\d\\d:\\d\\d|Z)?")
                    && type.scale() == 7) {
                assertThat(value)
                        .isEqualTo(
                                value instanceof OffsetDateTime
                                        ? OffsetDateTime.parse(text)
                                        : LocalDateTime.parse(text));
            }
        });
    }

    @ParameterizedTest
    @CsvSource({"tinyint", "bigint", "'decimal(38,10)'", "money", "float", "real"})
    void numbers(String declared) {
        SqlType type = SqlType.parse(declared);
        List<String> valid =
                List.of("255", "-9223372036854775808", "0.3", "-1234,5", "12345678.1234", "1.7E+38", ".000001");
        Fuzz.parser(valid, text -> ValueText.parse(text, type), (text, value) -> {
            String plain = text.strip().replace(',', '.');
            switch (type.family()) {
                case DOUBLE -> assertThat(value).as(text).isEqualTo(Double.valueOf(plain));
                case REAL -> assertThat(value).as(text).isEqualTo(Float.valueOf(plain));
                default -> assertThat(new BigDecimal(value.toString())).as(text).isEqualByComparingTo(plain);
            }
        });
    }

    @Test
    void typeNames() {
        Fuzz.parser(
                List.of(
                        "int",
                        "NVARCHAR(MAX)",
                        "decimal(10, 2)",
                        "[datetime2](3)",
                        "float(24)",
                        "varbinary(8000)",
                        "rowversion"),
                SqlType::parse,
                (text, type) ->
                        assertThat(SqlType.parse(type.toString())).as(text).isEqualTo(type));
    }

    @Test
    void tableNames() {
        Fuzz.parser(
                List.of("dbo.customer", "[a.b].[c]]d]", "\"s\".\"t\"\"\"", "orders"),
                TableName::parse,
                (text, name) ->
                        assertThat(TableName.parse(name.toString())).as(text).isEqualTo(name));
    }

    @Test
    void stateStrings() {
        List<String> valid = List.of(
                "TFEND/CS/0x0000004B000000980001/TS/2026-03-02T09:00:00.7654321/",
                "ILSTART/IR/0x0000004A000001200003//TS/2026-03-02T08:00:00.1234567/",
                "ERROR/CS/0x4B000000980001/CE/0x4C000000980001/ER/a/CS/b/");
        Fuzz.parser(valid, SsisState::lastProcessed, (text, lsn) -> assertThat(text.toUpperCase(Locale.ROOT))
                .containsPattern("/(CS|IR)/(0X)?0*"
                        + new BigInteger(1, lsn.bytes()).toString(16).toUpperCase(Locale.ROOT) + "(/|\\s*$)"));
    }

    @Test
    void ddlIsNeverRefusedAndNamesOnlyWhatItHolds() {
        List<String> valid = List.of(
                "ALTER TABLE [dbo].[t] ADD a int DEFAULT (1), [b c] decimal(10,2) /* x */",
                "alter table s..t with check drop constraint k, column if exists a, \"b\"; ALTER TABLE u SWITCH TO v -- y");
        Fuzz.texts(valid, text -> {
            ColumnDdl ddl = ColumnDdl.parse(text, new TableName("dbo", "t"));
            String letters = text.replaceAll("[\\]\"]", "");
            assertThat(Stream.concat(ddl.added().stream(), ddl.dropped().stream()))
                    .as(text)
                    .allMatch(name -> letters.contains(name.replaceAll("[\\]\"]", "")));
        });
    }

    @Test
    void longTextIsRefusedWithoutExhaustingTheStack() {
        List<Function<String, ?>> parsers =
                new ArrayList<>(List.of(Lsn::parse, SqlType::parse, TableName::parse, SsisState::lastProcessed));
        Stream.of("int", "money", "float", "date", "time", "datetimeoffset", "uniqueidentifier")
                .map(SqlType::parse)
                .forEach(type -> parsers.add(text -> ValueText.parse(text, type)));
        for (String piece : List.of("9", "[]]", "\"\"", "1/", "(", "/*", "ALTER TABLE t ")) {
            String text = piece.repeat(50_000);
            parsers.forEach(parser ->
                    assertThatThrownBy(() -> parser.apply(text)).isExactlyInstanceOf(IllegalArgumentException.class));
            assertThat(ColumnDdl.parse(text).dropped()).isEmpty();
        }
    }
}
