package dev.hindsight.archive.layout;

import dev.hindsight.cdc.SqlType;
import dev.hindsight.warehouse.Column;
import dev.hindsight.warehouse.Dialect;
import dev.hindsight.warehouse.Sql;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.time.temporal.Temporal;
import java.time.temporal.TemporalAccessor;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/**
 * Not every engine keeps a time's seventh digit or its offset, so each goes in a small column beside the value. Both
 * are NULL where they are zero, which lets a column gain them later.
 */
public record ExactParts(SqlType type) {
    static final String SEVENTH_DIGIT = "__100ns";
    static final String OFFSET = "__offset";

    private static final int NANOS_PER_DIGIT = 100;
    private static final int NANOS_PER_MICRO = 1000;

    boolean hasSeventhDigit() {
        return type.scale() == 7 && type.family() != SqlType.Family.DECIMAL;
    }

    boolean hasOffset() {
        return type.family() == SqlType.Family.OFFSET_TIMESTAMP;
    }

    /** The value's column, then those of its parts. */
    public List<Column> columns(String name) {
        List<Column> columns = new ArrayList<>(List.of(new Column(name, type)));
        if (hasSeventhDigit()) {
            columns.add(new Column(name + SEVENTH_DIGIT, SqlType.SMALLINT));
        }
        if (hasOffset()) {
            columns.add(new Column(name + OFFSET, SqlType.SMALLINT));
        }
        return columns;
    }

    public int width() {
        return 1 + (hasSeventhDigit() ? 1 : 0) + (hasOffset() ? 1 : 0);
    }

    /** Puts a value and its parts in a row. */
    public void split(@Nullable Object value, @Nullable Object[] row, int at) {
        row[at] = value;
        if (value != null && hasSeventhDigit()) {
            row[at + 1] = nullIfZero(nanos(value) % NANOS_PER_MICRO / NANOS_PER_DIGIT);
        }
        if (value instanceof OffsetDateTime time) {
            row[at + width() - 1] = nullIfZero(time.getOffset().getTotalSeconds() / 60);
        }
    }

    /** The value that {@link #split} was given. */
    public @Nullable Object join(@Nullable Object[] row, int at) {
        Object value = row[at];
        if (value != null
                && hasSeventhDigit()
                && row[at + 1] instanceof Long digit
                && nanos(value) % NANOS_PER_MICRO == 0) {
            value = ((Temporal) value).plus(digit * NANOS_PER_DIGIT, ChronoUnit.NANOS);
        }
        if (value instanceof OffsetDateTime time) {
            int minutes = row[at + width() - 1] instanceof Long offset ? offset.intValue() : 0;
            return time.withOffsetSameInstant(ZoneOffset.ofTotalSeconds(minutes * 60));
        }
        return value;
    }

    /** A time's last digit, given its parts; empty for a type that has none such. */
    public Optional<Field<Long>> seventhDigit(List<Field<?>> parts) {
        return hasSeventhDigit()
                ? Optional.of(DSL.coalesce(parts.get(1).coerce(Long.class), Sql.ZERO))
                : Optional.empty();
    }

    /** Whether two values, each given as its parts, are exactly the same or both NULL. */
    public Condition same(Dialect dialect, List<Field<?>> left, List<Field<?>> right) {
        return Sql.pairwise(exact(dialect, left), exact(dialect, right), dialect::same);
    }

    /** What to group or compare a value by, given its parts. */
    public List<Field<?>> exact(Dialect dialect, List<Field<?>> parts) {
        return Stream.concat(
                        dialect.exact(parts.get(0), type).stream(),
                        parts.stream().skip(1))
                .toList();
    }

    private static int nanos(Object time) {
        return ((TemporalAccessor) time).get(ChronoField.NANO_OF_SECOND);
    }

    private static @Nullable Long nullIfZero(long number) {
        return number == 0 ? null : number;
    }
}
