package dev.hindsight.adopt;

import dev.hindsight.archive.layout.KeyText;
import java.time.LocalDateTime;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Gives each old row the end that the rules of adoption give it.
 *
 * <pre>
 * start        end          becomes
 * 2019-01-01   2019-05-31   2019-06-01  update    an inclusive end
 * 2019-06-01   2019-08-01   2019-08-01  delete    the next starts more than a day later
 * 2020-01-01   NULL         2021-01-01  update    two current rows
 * 2021-01-01   9999-12-31   open
 * </pre>
 *
 * @param key the business key's columns
 * @param cutover its time in UTC
 */
record Tidier(String surrogateKey, List<String> key, OldTimes times, LocalDateTime cutover, Corrections corrections) {
    private static final String UPDATE = "update";
    private static final String DELETE = "delete";

    /** @param next the start of the key's next version, if it has one */
    void tidy(OldRow row, @Nullable LocalDateTime next) {
        LocalDateTime end = row.end();
        if (row.surrogateKey() <= 0) {
            note(Correction.SPECIAL, row);
            if (end != null) {
                row.close(end.isBefore(row.start()) ? row.start() : end, DELETE);
            }
            return;
        }
        if (row.oldStart() == null) {
            note(Correction.NO_START, row);
        }
        if (end == null) {
            tidyOpen(row, next);
        } else if (end.isBefore(row.start())) {
            note(Correction.BACKWARD_END, row);
            row.close(next == null ? row.start() : next, next == null ? DELETE : UPDATE);
        } else if (next == null || times.overADayApart(end, next)) {
            note(Correction.DELETED, row);
            row.close(end, DELETE);
        } else {
            if (!end.equals(next)) {
                note(end.isBefore(next) ? Correction.EARLY_END : Correction.OVERLAP, row);
            }
            row.close(next, UPDATE);
        }
        if ((next == null ? Objects.requireNonNullElse(row.end(), row.start()) : row.start()).isAfter(cutover)) {
            note(Correction.PAST_CUTOVER, row);
        }
    }

    private void tidyOpen(OldRow row, @Nullable LocalDateTime next) {
        if (next != null) {
            note(Correction.SEVERAL_CURRENT, row);
            row.close(next, UPDATE);
        } else if (row.oldEnd() != null) {
            note(Correction.FUTURE_END, row);
        }
    }

    void note(Correction correction, OldRow row) {
        corrections.add(
                correction,
                () -> surrogateKey + " " + row.surrogateKey() + " (" + keyOf(key, row.values()) + "), from "
                        + brief(row.oldStart()) + " to " + brief(row.oldEnd()));
    }

    /** The business key, of values that start with it. */
    static KeyText keyOf(List<String> key, @Nullable Object[] values) {
        return new KeyText(
                key,
                Arrays.stream(values, 0, key.size())
                        .<@Nullable String>map(KeyText::ofValue)
                        .toList());
    }

    private static String brief(@Nullable String time) {
        return time == null ? "NULL" : time.replaceFirst("T00:00:00$", "");
    }
}
