package dev.hindsight.adopt;

import static java.util.Objects.requireNonNull;

import dev.hindsight.archive.catalog.Adoption;
import dev.hindsight.cdc.ValueText;
import java.time.LocalDateTime;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The values of an adopted table's row: the dimension's columns, then those of {@link Adoption#OWN} in their order. */
@SuppressWarnings("ArrayRecordComponent")
record OldRow(@Nullable Object[] values) {
    private static final int SURROGATE_KEY = 0;
    private static final int START = 1;
    private static final int END = 2;
    private static final int CLOSED_BY = 3;
    private static final int OLD_START = 4;
    private static final int OLD_END = 5;

    /** @param read the dimension's columns, then the surrogate key, the start and the end as the old table has them */
    static OldRow of(@Nullable Object[] read, OldTimes times) {
        Object start = read[read.length - 2];
        Object end = read[read.length - 1];
        OldRow row = new OldRow(Arrays.copyOf(read, read.length - 3 + Adoption.OWN.size()));
        row.values[row.at(START)] = times.start(start);
        row.values[row.at(END)] = times.end(end);
        row.values[row.at(OLD_START)] = start == null ? null : ValueText.format(start);
        row.values[row.at(OLD_END)] = end == null ? null : ValueText.format(end);
        return row;
    }

    private int at(int own) {
        return values.length - Adoption.OWN.size() + own;
    }

    boolean hasSurrogateKey() {
        return values[at(SURROGATE_KEY)] != null;
    }

    long surrogateKey() {
        return (Long) requireNonNull(values[at(SURROGATE_KEY)]);
    }

    LocalDateTime start() {
        return (LocalDateTime) requireNonNull(values[at(START)]);
    }

    @Nullable
    LocalDateTime end() {
        return (LocalDateTime) values[at(END)];
    }

    @Nullable
    String oldStart() {
        return (String) values[at(OLD_START)];
    }

    @Nullable
    String oldEnd() {
        return (String) values[at(OLD_END)];
    }

    void close(LocalDateTime end, String closedBy) {
        values[at(END)] = end;
        values[at(CLOSED_BY)] = closedBy;
    }
}
