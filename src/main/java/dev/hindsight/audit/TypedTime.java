package dev.hindsight.audit;

import dev.hindsight.cdc.SqlType;
import dev.hindsight.cdc.ValueText;
import dev.hindsight.config.SettingValues;
import dev.hindsight.output.Text;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads a time as people type it and as exports spell it: a day, perhaps a time of day, perhaps an offset or a zone. */
final class TypedTime {
    private static final Pattern PARTS = Pattern.compile("(?i)(?<day>\\d{8}|\\d{1,4}[-/.]\\d{1,2}[-/.]\\d{1,4})"
            + "(?:(?:T|\\h++)(?<clock>\\d{1,2}:\\d\\d(?::\\d\\d(?:[.,]\\d{1,9})?)?)(?:\\h*+(?<half>[AP]M)\\b)?)?"
            + "\\h*+(?:(?:UTC|GMT)?(?<offset>[+-]\\d\\d?(?::?\\d\\d)?)|(?<utc>Z\\b))?"
            + "\\h*+(?:\\[?(?<zone>[A-Z][\\w/+. -]*+)]?)?");
    private static final SqlType DAY = SqlType.parse("date");
    private static final SqlType CLOCK = new SqlType(SqlType.Kind.TIME, 0, 9);
    private static final Instant FIRST = Instant.parse("0001-01-02T00:00:00Z");
    private static final Instant LAST = Instant.parse("9999-12-31T23:59:59.999999999Z");

    private TypedTime() {}

    static Moment.AtTime parse(String text, ZoneId otherwise) {
        Matcher parts = PARTS.matcher(text);
        if (!parts.matches()) {
            throw new IllegalArgumentException(
                    "not a moment: write a time, as in 2026-03-31 08:05, or an LSN, as in"
                            + " 0x0000002A000001F00003. A time may end in an offset such as +02:00, or a zone such as Europe/Berlin");
        }
        // No export has a year 0, but it is a way to say "always".
        LocalDate day = (LocalDate) ValueText.parse(parts.group("day").replaceFirst("^0000-.*", "0001-01-01"), DAY);
        ZoneId named = parts.group("zone") == null ? null : SettingValues.zone(parts.group("zone"));
        ZoneOffset offset = parts.group("utc") == null ? offset(parts.group("offset")) : ZoneOffset.UTC;
        ZoneId zone = offset != null ? offset : named != null ? named : otherwise;
        boolean dayAlone = parts.group("clock") == null;
        Instant time = dayAlone ? day.atStartOfDay(zone).toInstant() : instant(day.atTime(clock(parts)), zone);
        if (offset != null && named != null && !named.getRules().getOffset(time).equals(offset)) {
            throw new IllegalArgumentException(named + " was not at " + offset + " then. Leave out one of the two");
        }
        return new Moment.AtTime(
                comparable(time),
                dayAlone
                        ? comparable(
                                Moment.AtTime.justBefore(day.plusDays(1), zone).time())
                        : null);
    }

    private static LocalTime clock(Matcher parts) {
        String half =
                parts.group("half") == null ? "" : " " + parts.group("half").toUpperCase(Locale.ROOT);
        return (LocalTime) ValueText.parse(parts.group("clock") + half, CLOCK);
    }

    private static @Nullable ZoneOffset offset(@Nullable String text) {
        try {
            return text == null ? null : ZoneOffset.of(text.replaceFirst("^([+-])(\\d:)", "$10$2"));
        } catch (DateTimeException e) {
            throw new IllegalArgumentException("there is no such offset as " + text, e);
        }
    }

    private static Instant instant(LocalDateTime local, ZoneId zone) {
        List<ZoneOffset> offsets = zone.getRules().getValidOffsets(local);
        if (offsets.isEmpty()) {
            throw new IllegalArgumentException("the clocks in " + zone + " skipped " + Text.of(local)
                    + ". Give another time, or end it in an offset");
        }
        if (offsets.size() > 1) {
            throw new IllegalArgumentException("the clocks in " + zone + " showed " + Text.of(local)
                    + " twice. End it in " + offsets.get(0) + " for the first time, or " + offsets.get(1)
                    + " for the second");
        }
        return local.toInstant(offsets.get(0));
    }

    /** Nothing was committed outside the years that every engine can compare. */
    private static Instant comparable(Instant time) {
        return time.isBefore(FIRST) ? FIRST : time.isAfter(LAST) ? LAST : time;
    }
}
