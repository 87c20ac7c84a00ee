package dev.hindsight.warehouse;

import dev.hindsight.cdc.SqlType;
import dev.hindsight.cdc.ValueText;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Every SQL Server type, with its extremes and the values that drivers and engines are known to bend. */
public final class Samples {
    static final List<String> TEXTS = List.of(
            "",
            " ",
            "a",
            "a ",
            "A",
            "á",
            "a\u0301",
            "ß",
            "ss",
            "NULL",
            "\\N",
            "it's",
            "\"",
            "back\\slash\\",
            "\\n",
            "tab\tline\r\nend\n",
            "{0} {d '2020-01-01'} ? :name $1 ${x} $$",
            "'); -- /* %_",
            "日本語",
            "😀",
            "😁",
            "a\0",
            "\0",
            "\uD83D",
            "\uDE00x",
            "\uFFFF",
            "\uFFFF0000",
            "\uFFFD",
            "\uFEFFa");

    public static final Map<SqlType, List<Object>> BY_TYPE = new LinkedHashMap<>();

    static {
        add("bit", "0", "1");
        add("tinyint", "0", "255");
        add("smallint", "-32768", "32767");
        add("int", "-2147483648", "2147483647");
        add("bigint", "-9223372036854775808", "9223372036854775807", "9007199254740993");
        add("decimal(38,0)", "9".repeat(38), "-" + "9".repeat(38), "0", "10000");
        add("decimal(38,38)", "0." + "9".repeat(38), "-0." + "0".repeat(37) + "1", "0");
        add("decimal(4,2)", "-99.99", "0.01", "1.50");
        add("decimal(9,3)", "-999999.999", "0.001");
        add("decimal(18,9)", "-999999999.999999999", "100000000");
        add("smallmoney", "-214748.3648", "214748.3647");
        add("money", "-922337203685477.5808", "922337203685477.5807");
        add("real", "3.4028235E38", "-1.17549435E-38", "0.1", "0", "16777216");
        add("float", "1.7976931348623157E308", "-2.2250738585072014E-308", "0.1", "0.30000000000000004", "0");
        add("date", "0001-01-01", "1582-10-10", "1969-12-31", "9999-12-31");
        add("time(0)", "00:00:00", "23:59:59");
        add("time(7)", "00:00:00.0000019", "12:34:56.1234565", "23:59:59.9999999");
        add("smalldatetime", "1900-01-01 00:00:00", "2079-06-06 23:59:00");
        add("datetime", "1753-01-01 00:00:00.003", "9999-12-31 23:59:59.997");
        // Clocks skipped the two times in March 2024: in Havana, the tests' zone, and in Berlin.
        add(
                "datetime2(7)",
                "0001-01-01 00:00:00",
                "1582-10-10 12:00:00",
                "1969-12-31 23:59:59.9999999",
                "2024-03-10 00:30:00",
                "2024-03-31 02:30:00",
                "9999-12-31 23:59:59.9999999");
        add(
                "datetimeoffset(7)",
                "0001-01-01 00:00:00 +00:00",
                "0001-01-01 14:00:01 +14:00",
                "1582-10-10 12:00:00 -05:00",
                "1969-12-31 23:59:59.9999999 +05:45",
                "2024-03-10 00:30:00 +00:00",
                "9999-12-31 09:59:59.9999999 -14:00");
        add(
                "uniqueidentifier",
                "00000000-0000-0000-0000-000000000000",
                "6F9619FF-8B86-D011-B42D-00C04FC964FF",
                "FFFFFFFF-FFFF-FFFF-FFFF-FFFFFFFFFFFF");
        add("char(4)", "ab  ", "    ");
        add("nchar(4)", "日本  ");
        add("varchar(20)", "", "a", "a ", "é€", "日本");
        BY_TYPE.put(SqlType.parse("nvarchar(100)"), List.copyOf(TEXTS));
        add("nvarchar(max)", "", "x".repeat(9000), "x".repeat(9000) + " ");
        add("varchar(max)", "a", "A");
        add("text", "old");
        add("ntext", "älter");
        add("xml", "<a  b='1'> <c/></a>");
        add("json", "{\"b\": 1,  \"a\": 1.0}");
        add("vector", "[1.0000000e+000,2.0000000e+000]");
        add("sql_variant", "12");
        add("untyped", "007", "7");
        add("binary(4)", "0x00000000", "0xFF5C2700");
        add("rowversion", "0x00000000000007D1");
        add("varbinary(10)", "0x", "0x00", "0x0000", "0x01", "0x0100", "0x80FF");
        add("varbinary(max)", "0x", "0x" + "00FF".repeat(4500));
        add("image", "0x89504E47");
        add("hierarchyid", "0x", "0x5AC0");
        add("geography", "0xE6100000010C");
        add("geometry", "0x00000000010C");
    }

    private Samples() {}

    private static void add(String declaration, String... values) {
        SqlType type = SqlType.parse(declaration);
        BY_TYPE.put(
                type,
                Arrays.stream(values).map(value -> ValueText.parse(value, type)).toList());
    }

    /** A column for each type, named c1, c2 and so on. */
    public static String[] declarations() {
        List<SqlType> types = List.copyOf(BY_TYPE.keySet());
        return IntStream.range(0, types.size())
                .mapToObj(i -> "c" + (i + 1) + " " + types.get(i))
                .toArray(String[]::new);
    }

    /** Ids from 0, and each type's values down its column, then NULLs. */
    public static Object[][] rows() {
        return IntStream.rangeClosed(0, TEXTS.size())
                .mapToObj(n -> Stream.concat(
                                Stream.of((Object) (long) n),
                                BY_TYPE.values().stream().map(values -> n < values.size() ? values.get(n) : null))
                        .toArray())
                .toArray(Object[][]::new);
    }

    /** Whether a value came back as written, or as {@link Warehouse} lets an engine keep a time. */
    static boolean kept(Object written, Object read) {
        if (written instanceof OffsetDateTime time && read instanceof OffsetDateTime back) {
            return back.isEqual(time) || back.isEqual(time.truncatedTo(ChronoUnit.MICROS));
        }
        return Objects.deepEquals(written, read)
                || (written instanceof LocalTime time
                        && time.truncatedTo(ChronoUnit.MICROS).equals(read))
                || (written instanceof LocalDateTime moment
                        && moment.truncatedTo(ChronoUnit.MICROS).equals(read));
    }
}
