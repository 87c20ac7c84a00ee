package dev.hindsight.audit;

import dev.hindsight.cdc.Lsn;
import dev.hindsight.output.Text;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A point in a table's past. Its text parses back to it. */
public sealed interface Moment {
    /** Just after the commit with this LSN, or where one would be. */
    record AtLsn(Lsn lsn) implements Moment {
        @Override
        public String toString() {
            return lsn.toString();
        }
    }

    /** Just after the commits up to this time. */
    record AtTime(Instant time) implements Moment {
        private static final Pattern ISO = Pattern.compile(
                "(\\d{4}-\\d\\d-\\d\\d)(?:[T ](\\d\\d:\\d\\d(?::\\d\\d(?:[.,]\\d{1,9})?)?) ?(Z|UTC|[+-]\\d\\d(?::?\\d\\d)?)?)?");
        private static final Instant FIRST = Instant.parse("0001-01-02T00:00:00Z");
        private static final Instant LAST = Instant.parse("9999-12-31T23:59:59.999999999Z");

        private static AtTime parse(String text) {
            Matcher parts = ISO.matcher(text.toUpperCase(Locale.ROOT));
            if (!parts.matches()) {
                throw new IllegalArgumentException(
                        "not a moment: write an LSN, as in 0x0000002A000001F00003, or a time, as in"
                                + " 2026-03-31T08:05:00. It is UTC unless it ends in an offset such as +02:00");
            }
            Instant time;
            try {
                LocalTime clock = parts.group(2) == null
                        ? LocalTime.MIDNIGHT
                        : LocalTime.parse(parts.group(2).replace(',', '.'));
                ZoneOffset offset = parts.group(3) == null
                        ? ZoneOffset.UTC
                        : ZoneOffset.of(parts.group(3).replace("UTC", "Z"));
                time = LocalDate.parse(parts.group(1)).atTime(clock).toInstant(offset);
            } catch (DateTimeException e) {
                throw new IllegalArgumentException("there is no such day, time or offset as in " + text, e);
            }
            // Nothing was committed outside the years that every engine can compare.
            return new AtTime(time.isBefore(FIRST) ? FIRST : time.isAfter(LAST) ? LAST : time);
        }

        @Override
        public String toString() {
            return Text.of(time);
        }
    }

    /**
     * Reads an LSN or an ISO time, which is UTC unless it has an offset. A day alone is its start.
     *
     * @throws IllegalArgumentException with the cause and the remedy
     */
    static Moment parse(String given) {
        String text = given.strip();
        boolean lsn = text.matches("0[xX].*|\\p{XDigit}{16,}|\\p{XDigit}+:\\p{XDigit}{3,}:\\p{XDigit}+");
        return lsn ? new AtLsn(Lsn.parse(text)) : AtTime.parse(text);
    }

    /** The last moment before this one. */
    default Moment previous() {
        if (this instanceof AtLsn at) {
            return new AtLsn(at.lsn().previousOrZero());
        }
        return new AtTime(((AtTime) this).time().minusNanos(1));
    }

    /** Whether this is before a commit. False if that takes its time, and that is unknown. */
    default boolean isBefore(Lsn commit, @Nullable Instant commitTime) {
        return this instanceof AtLsn at
                ? at.lsn().isBefore(commit)
                : commitTime != null && ((AtTime) this).time().isBefore(commitTime);
    }

    /** Whether this is after a commit. True if that takes its time, and that is unknown. */
    default boolean isAfter(Lsn commit, @Nullable Instant commitTime) {
        return this instanceof AtLsn at
                ? at.lsn().isAfter(commit)
                : commitTime == null || ((AtTime) this).time().isAfter(commitTime);
    }
}
