package dev.hindsight.source.sqlserver;

import dev.hindsight.source.sqlserver.TestDatabase.Variant;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.util.HexFormat;
import java.util.List;
import java.util.UUID;

/** Each SQL Server type at its extremes, and where drivers go wrong: what is written, and what must be read. */
public final class TypeSamples {
    public record Sample(String type, Object written, Object read) {}

    /** Midnight was skipped that day in Havana, the zone that the tests run in. */
    private static final String SKIPPED = "2026-03-08T00:30:00";

    private static final String POINT = "0xE6100000010C0000000000004E400000000000002440";

    public static final List<Sample> ALL = List.of(
            new Sample("bit", "1", true),
            new Sample("bit", "0", false),
            new Sample("tinyint", "255", 255L),
            new Sample("smallint", "-32768", -32768L),
            new Sample("int", "0", 0L),
            new Sample("bigint", "-9223372036854775808", Long.MIN_VALUE),
            number("decimal(38,0)", "9".repeat(38)),
            number("numeric(38,38)", "-0." + "0".repeat(37) + "1"),
            new Sample("decimal(10,2)", "5", new BigDecimal("5.00")),
            number("money", "-922337203685477.5808"),
            number("smallmoney", "214748.3647"),
            new Sample("real", "0.1", 0.1f),
            new Sample("float", "1.7976931348623157E308", Double.MAX_VALUE),
            new Sample("date", "0001-01-01", LocalDate.of(1, 1, 1)),
            new Sample("date", "1582-10-10", LocalDate.of(1582, 10, 10)),
            new Sample("time(7)", "23:59:59.9999999", LocalTime.of(23, 59, 59, 999_999_900)),
            new Sample("time(0)", "01:02:03", LocalTime.of(1, 2, 3)),
            time("smalldatetime", SKIPPED),
            time("datetime", SKIPPED + ".003"),
            time("datetime", "9999-12-31T23:59:59.997"),
            time("datetime2(7)", SKIPPED + ".1234567"),
            time("datetime2(7)", "9999-12-31T23:59:59.9999999"),
            time("datetime2(2)", "1582-10-10T12:00:00.25"),
            offset("datetimeoffset(7)", SKIPPED + ".1234567+05:45"),
            offset("datetimeoffset(0)", "0001-01-01T00:00:01-14:00"),
            offset("datetimeoffset(3)", "1582-10-10T12:00:00.001+01:00"),
            new Sample(
                    "uniqueidentifier",
                    "6F9619FF-8B86-D011-B42D-00C04FC964FF",
                    UUID.fromString("6f9619ff-8b86-d011-b42d-00c04fc964ff")),
            new Sample("char(4)", "ab", "ab  "),
            new Sample("nchar(3)", "ż", "ż  "),
            text("varchar(20)", "€ \u0081 Köln "),
            text("varchar(20)", ""),
            text("varchar(8000)", "é".repeat(4001)),
            text("varchar(max)", "x".repeat(9000)),
            text("nvarchar(20)", "😀 \u0000 \uFFFD 'a'"),
            text("nvarchar(20)", "cut \uD83D"),
            text("nvarchar(max)", "Ω".repeat(9000) + "\uD83D!"),
            text("text", "old €"),
            text("ntext", "älter Ω"),
            text("xml", "<a b=\"Ω\">x</a>"),
            bytes("binary(3)", "0x00FF00"),
            bytes("varbinary(9)", "0x"),
            bytes("varbinary(max)", "0x" + "AB".repeat(9000)),
            bytes("image", "0xCAFE"),
            bytes("hierarchyid", "0x5AC0"),
            bytes("geography", POINT),
            bytes("geometry", POINT),
            variant("int", "-7", "-7"),
            variant("bit", "1", "1"),
            variant("decimal(20,10)", "0.0000000001", "0.0000000001"),
            variant("money", "12.5", "12.5000"),
            variant("float", "0.30000000000000004", "0.30000000000000004"),
            variant("nvarchar(9)", "Ω ", "Ω "),
            variant("varchar(9)", "é", "é"),
            variant("varbinary(9)", "0x00FF", "0x00FF"),
            variant("uniqueidentifier", "6f9619ff-8b86-d011-b42d-00c04fc964ff", "6F9619FF-8B86-D011-B42D-00C04FC964FF"),
            variant("date", "0001-01-01", "0001-01-01"),
            variant("time(7)", "23:59:59.9999999", "23:59:59.9999999"),
            variant("datetime", SKIPPED + ".997", SKIPPED + ".997"),
            variant("datetime2(7)", SKIPPED + ".1234567", SKIPPED + ".1234567"),
            variant("datetimeoffset(7)", "1400-01-01T00:30:00.1234567+05:45", "1400-01-01T00:30:00.1234567+05:45"));

    private TypeSamples() {}

    private static Sample number(String type, String text) {
        return new Sample(type, text, new BigDecimal(text));
    }

    private static Sample time(String type, String text) {
        return new Sample(type, text, LocalDateTime.parse(text));
    }

    private static Sample offset(String type, String text) {
        return new Sample(type, text, OffsetDateTime.parse(text));
    }

    private static Sample text(String type, String text) {
        return new Sample(type, text, text);
    }

    private static Sample bytes(String type, String hex) {
        return new Sample(type, hex, HexFormat.of().parseHex(hex.substring(2)));
    }

    private static Sample variant(String type, String written, String read) {
        return new Sample("sql_variant", new Variant(type, written), read);
    }
}
