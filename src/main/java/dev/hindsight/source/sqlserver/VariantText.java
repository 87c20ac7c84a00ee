package dev.hindsight.source.sqlserver;

import dev.hindsight.cdc.ValueText;
import java.sql.Date;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Time;
import java.sql.Timestamp;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.Calendar;
import java.util.GregorianCalendar;
import java.util.Locale;
import java.util.TimeZone;
import microsoft.sql.DateTimeOffset;
import org.jspecify.annotations.Nullable;

/** A {@code sql_variant}'s value as text, with every digit. */
final class VariantText {
    private VariantText() {}

    static @Nullable String read(ResultSet row, int index) throws SQLException {
        Object value = row.getObject(index);
        if (value == null) {
            return null;
        }
        if (value instanceof Boolean bit) {
            return bit ? "1" : "0";
        }
        // The driver gives a variant's times only as the old classes, so they are read again in a zone with no gaps.
        if (value instanceof Time) {
            return ValueText.format(row.getObject(index, LocalTime.class));
        }
        if (value instanceof Date) {
            return ValueText.format(
                    fields(row.getDate(index, utc()).getTime(), 0).toLocalDate());
        }
        if (value instanceof Timestamp) {
            Timestamp time = row.getTimestamp(index, utc());
            return ValueText.format(fields(time.getTime(), time.getNanos()));
        }
        if (value instanceof DateTimeOffset time) {
            return ValueText.format(
                    fields(time.getTimestamp().getTime(), time.getTimestamp().getNanos())
                            .atOffset(ZoneOffset.UTC)
                            .withOffsetSameInstant(ZoneOffset.ofTotalSeconds(time.getMinutesOffset() * 60)));
        }
        return ValueText.format(value);
    }

    /** Undoes the driver's conversion with the calendar that it used, which is Julian before October 1582. */
    private static LocalDateTime fields(long millis, int nanos) {
        Calendar time = utc();
        time.setTimeInMillis(millis);
        return LocalDateTime.of(
                time.get(Calendar.YEAR),
                time.get(Calendar.MONTH) + 1,
                time.get(Calendar.DAY_OF_MONTH),
                time.get(Calendar.HOUR_OF_DAY),
                time.get(Calendar.MINUTE),
                time.get(Calendar.SECOND),
                nanos);
    }

    private static Calendar utc() {
        return new GregorianCalendar(TimeZone.getTimeZone(ZoneOffset.UTC), Locale.ROOT);
    }
}
