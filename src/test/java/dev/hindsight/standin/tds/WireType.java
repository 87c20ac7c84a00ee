package dev.hindsight.standin.tds;

import dev.hindsight.standin.sql.DataType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.charset.Charset;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.Objects;
import java.util.UUID;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** How one type is described in a result's metadata, and how its values are framed in a row. */
public final class WireType {
    /** SQL_Latin1_General_CP1_CI_AS, whose code page is 1252. */
    static final byte[] COLLATION = {0x09, 0x04, (byte) 0xD0, 0x00, 0x34};

    private static final Charset CODE_PAGE = Charset.forName("windows-1252");
    private static final long YEAR_1 = LocalDate.of(1, 1, 1).toEpochDay();
    private static final long YEAR_1900 = LocalDate.of(1900, 1, 1).toEpochDay();
    private static final int CHUNK = 8000;

    private enum Framing {
        BYTE_LENGTH,
        SHORT_LENGTH,
        CHUNKS,
        TEXT_POINTER,
        INT_LENGTH
    }

    private final Bytes info;
    private final Framing framing;
    private final BiConsumer<Bytes, Object> body;

    private WireType(Bytes info, Framing framing, BiConsumer<Bytes, Object> body) {
        this.info = info;
        this.framing = framing;
        this.body = body;
    }

    static WireType of(DataType type) {
        int scale = type.scale();
        return switch (type.name()) {
            case "bit" -> small(0x68, 1, (out, v) -> out.u8((Boolean) v ? 1 : 0));
            case "tinyint" -> integer(1);
            case "smallint" -> integer(2);
            case "int" -> integer(4);
            case "bigint" -> integer(8);
            case "real" -> small(0x6D, 4, (out, v) -> out.number(Float.floatToIntBits((Float) v), 4));
            case "float" ->
                small(0x6D, 8, (out, v) -> out.number(Double.doubleToLongBits(((Number) v).doubleValue()), 8));
            case "smallmoney" -> small(0x6E, 4, (out, v) -> out.number(money(v), 4));
            case "money" ->
                small(0x6E, 8, (out, v) -> out.number(money(v) >> 32, 4).number(money(v), 4));
            case "decimal" -> decimal(0x6A, type);
            case "numeric" -> decimal(0x6C, type);
            case "uniqueidentifier" -> small(0x24, 16, (out, v) -> guid(out, (UUID) v));
            case "smalldatetime" -> small(0x6F, 4, (out, v) -> smallDateTime(out, (LocalDateTime) v));
            case "datetime" -> small(0x6F, 8, (out, v) -> dateTime(out, (LocalDateTime) v));
            case "date" -> new WireType(id(0x28), Framing.BYTE_LENGTH, (out, v) -> date(out, (LocalDate) v));
            case "time" -> small(0x29, scale, (out, v) -> time(out, (LocalTime) v, scale));
            case "datetime2" -> small(0x2A, scale, (out, v) -> dateTime2(out, (LocalDateTime) v, scale));
            case "datetimeoffset" -> small(0x2B, scale, (out, v) -> offset(out, (OffsetDateTime) v, scale));
            case "char" -> sized(0xAF, type.length(), COLLATION, WireType::narrow);
            case "varchar" -> sized(0xA7, type.length(), COLLATION, WireType::narrow);
            case "nchar" -> sized(0xEF, type.length() * 2, COLLATION, WireType::wide);
            case "nvarchar" -> sized(0xE7, type.length() * 2, COLLATION, WireType::wide);
            case "binary", "timestamp" -> sized(0xAD, type.length(), new byte[0], WireType::binary);
            case "varbinary" -> sized(0xA5, type.length(), new byte[0], WireType::binary);
            case "text" -> oldLarge(0x23, COLLATION, WireType::narrow);
            case "ntext" -> oldLarge(0x63, COLLATION, WireType::wide);
            case "image" -> oldLarge(0x22, new byte[0], WireType::binary);
            case "xml" -> new WireType(id(0xF1).u8(0), Framing.CHUNKS, WireType::wide);
            case "sql_variant" -> new WireType(id(0x62).number(8009, 4), Framing.INT_LENGTH, WireType::binary);
            case "hierarchyid", "geography", "geometry" -> clr(type);
            default -> throw new IllegalArgumentException("No such type: " + type.name());
        };
    }

    /** What a {@code sql_variant} holds: the base type, its properties and the value. */
    public static byte[] variant(DataType type, Object value) {
        WireType base = of(type);
        byte[] info = base.info.toArray();
        Bytes out =
                switch (type.name()) {
                    case "bit" -> id(0x32).u8(0);
                    case "tinyint" -> id(0x30).u8(0);
                    case "smallint" -> id(0x34).u8(0);
                    case "int" -> id(0x38).u8(0);
                    case "bigint" -> id(0x7F).u8(0);
                    case "real" -> id(0x3B).u8(0);
                    case "float" -> id(0x3E).u8(0);
                    case "smallmoney" -> id(0x7A).u8(0);
                    case "money" -> id(0x3C).u8(0);
                    case "smalldatetime" -> id(0x3A).u8(0);
                    case "datetime" -> id(0x3D).u8(0);
                    case "date", "uniqueidentifier" -> id(info[0]).u8(0);
                    case "time", "datetime2", "datetimeoffset" ->
                        id(info[0]).u8(1).u8(type.scale());
                    case "decimal", "numeric" ->
                        id(info[0]).u8(2).u8(type.length()).u8(type.scale());
                    case "binary", "varbinary" -> id(info[0]).u8(2).u8(info[1]).u8(info[2]);
                    default -> id(info[0]).u8(7).raw(COLLATION).u8(info[1]).u8(info[2]);
                };
        base.body.accept(out, Objects.requireNonNull(type.convert(value)));
        return out.toArray();
    }

    void describe(Bytes out) {
        out.raw(info.toArray());
    }

    void write(Bytes out, @Nullable Object value) {
        if (value == null) {
            switch (framing) {
                case BYTE_LENGTH, TEXT_POINTER -> out.u8(0);
                case SHORT_LENGTH -> out.u16(0xFFFF);
                case INT_LENGTH -> out.number(0, 4);
                case CHUNKS -> out.number(-1, 8);
            }
            return;
        }
        Bytes encoded = new Bytes();
        body.accept(encoded, value);
        byte[] bytes = encoded.toArray();
        switch (framing) {
            case BYTE_LENGTH -> out.u8(bytes.length).raw(bytes);
            case SHORT_LENGTH -> out.u16(bytes.length).raw(bytes);
            case INT_LENGTH -> out.number(bytes.length, 4).raw(bytes);
            case TEXT_POINTER ->
                out.u8(16).raw(new byte[24]).number(bytes.length, 4).raw(bytes);
            case CHUNKS -> chunks(out, bytes);
        }
    }

    private static void chunks(Bytes out, byte[] bytes) {
        out.number(bytes.length, 8);
        for (int from = 0; from < bytes.length; from += CHUNK) {
            int to = Math.min(bytes.length, from + CHUNK);
            out.number(to - from, 4).raw(Arrays.copyOfRange(bytes, from, to));
        }
        out.number(0, 4);
    }

    private static Bytes id(int type) {
        return new Bytes().u8(type);
    }

    private static WireType small(int type, int widthOrScale, BiConsumer<Bytes, Object> body) {
        return new WireType(id(type).u8(widthOrScale), Framing.BYTE_LENGTH, body);
    }

    private static WireType integer(int width) {
        return small(0x26, width, (out, value) -> out.number(((Number) value).longValue(), width));
    }

    private static WireType sized(int type, int bytes, byte[] collation, BiConsumer<Bytes, Object> body) {
        return bytes < 0
                ? new WireType(id(type).u16(0xFFFF).raw(collation), Framing.CHUNKS, body)
                : new WireType(id(type).u16(bytes).raw(collation), Framing.SHORT_LENGTH, body);
    }

    private static WireType oldLarge(int type, byte[] collation, BiConsumer<Bytes, Object> body) {
        Bytes info = id(type).number(Integer.MAX_VALUE - 1, 4)
                .raw(collation)
                .u8(1)
                .u16(1)
                .utf16("t");
        return new WireType(info, Framing.TEXT_POINTER, body);
    }

    private static WireType clr(DataType type) {
        Bytes info = id(0xF0).u16(type.length()).shortText("master").shortText("sys");
        return new WireType(info.shortText(type.name()).u16(0), Framing.CHUNKS, WireType::binary);
    }

    private static WireType decimal(int id, DataType type) {
        int digits = type.length();
        int width = digits <= 9 ? 4 : digits <= 19 ? 8 : digits <= 28 ? 12 : 16;
        return new WireType(id(id).u8(width + 1).u8(digits).u8(type.scale()), Framing.BYTE_LENGTH, (out, value) -> {
            BigInteger unscaled = ((BigDecimal) value).setScale(type.scale()).unscaledValue();
            out.u8(unscaled.signum() < 0 ? 0 : 1);
            for (int word = 0; word < width / 4; word++) {
                out.number(unscaled.abs().shiftRight(32 * word).longValue(), 4);
            }
        });
    }

    private static long money(Object value) {
        return ((BigDecimal) value).movePointRight(4).longValueExact();
    }

    private static void guid(Bytes out, UUID id) {
        long high = id.getMostSignificantBits();
        out.number(high >> 32, 4).number(high >> 16, 2).number(high, 2);
        out.number(Long.reverseBytes(id.getLeastSignificantBits()), 8);
    }

    private static void smallDateTime(Bytes out, LocalDateTime time) {
        out.number(time.toLocalDate().toEpochDay() - YEAR_1900, 2);
        out.u16(time.toLocalTime().toSecondOfDay() / 60);
    }

    private static void dateTime(Bytes out, LocalDateTime time) {
        out.number(time.toLocalDate().toEpochDay() - YEAR_1900, 4);
        out.number(Math.round(time.toLocalTime().toNanoOfDay() * 3e-7), 4);
    }

    private static void date(Bytes out, LocalDate date) {
        out.number(date.toEpochDay() - YEAR_1, 3);
    }

    private static void time(Bytes out, LocalTime time, int scale) {
        int width = scale <= 2 ? 3 : scale <= 4 ? 4 : 5;
        out.number(time.toNanoOfDay() / (long) Math.pow(10, 9 - scale), width);
    }

    private static void dateTime2(Bytes out, LocalDateTime time, int scale) {
        time(out, time.toLocalTime(), scale);
        date(out, time.toLocalDate());
    }

    private static void offset(Bytes out, OffsetDateTime time, int scale) {
        dateTime2(out, time.withOffsetSameInstant(ZoneOffset.UTC).toLocalDateTime(), scale);
        out.u16(time.getOffset().getTotalSeconds() / 60);
    }

    /** Windows maps the five bytes that the code page leaves undefined to the same code points. */
    private static void narrow(Bytes out, Object value) {
        String text = (String) value;
        byte[] bytes = text.getBytes(CODE_PAGE);
        for (int i = 0; i < bytes.length; i++) {
            if (bytes[i] == '?' && "\u0081\u008D\u008F\u0090\u009D".indexOf(text.charAt(i)) >= 0) {
                bytes[i] = (byte) text.charAt(i);
            }
        }
        out.raw(bytes);
    }

    private static void wide(Bytes out, Object value) {
        out.utf16((String) value);
    }

    private static void binary(Bytes out, Object value) {
        out.raw((byte[]) value);
    }
}
