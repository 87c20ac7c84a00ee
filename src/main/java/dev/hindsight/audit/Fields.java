package dev.hindsight.audit;

import dev.hindsight.cdc.SqlType;
import dev.hindsight.output.Format;
import dev.hindsight.output.ResultType;
import dev.hindsight.output.Text;
import dev.hindsight.output.Workbook;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** How one kind of item becomes a line of output in one format. {@link Layouts} has those of each answer. */
public final class Fields<T> {
    private final Format format;
    private final ZoneId zone;
    private final List<String> names = new ArrayList<>();
    private final List<ResultType> types = new ArrayList<>();
    private final List<Function<T, @Nullable Object>> values = new ArrayList<>();
    private int keyColumns;

    Fields(Format format, ZoneId zone) {
        this.format = format;
        this.zone = zone;
    }

    public List<String> names() {
        return List.copyOf(names);
    }

    /** What each holds. Only the answers that are written as Parquet say more than text. */
    public List<ResultType> types() {
        return List.copyOf(types);
    }

    /** How many of the first are a record's key. */
    int keyColumns() {
        return keyColumns;
    }

    public @Nullable Object[] of(T item) {
        @Nullable Object[] line = new Object[values.size()];
        for (int i = 0; i < line.length; i++) {
            line[i] = values.get(i).apply(item);
        }
        return line;
    }

    Fields<T> add(String name, Function<T, @Nullable Object> value) {
        return add(name, ResultType.of(SqlType.TEXT), value);
    }

    Fields<T> add(String name, ResultType type, Function<T, @Nullable Object> value) {
        names.add(name);
        types.add(type);
        values.add(value);
        return this;
    }

    /** A time in the chosen zone. A spreadsheet's dates have no offset, so that goes beside them, for the repeated hour. */
    Fields<T> time(String name, Function<T, @Nullable Instant> time) {
        if (format == Format.PARQUET) {
            return add(name, ResultType.INSTANT, time::apply);
        }
        if (format != Format.XLSX) {
            return add(name, local(time, ZonedDateTime::toOffsetDateTime));
        }
        add(name + " (" + Text.nameOf(zone) + ")", local(time, ZonedDateTime::toLocalDateTime));
        return zone.getRules().isFixedOffset()
                ? this
                : add(name + " offset", local(time, local -> Text.nameOf(local.getOffset())));
    }

    private Function<T, @Nullable Object> local(
            Function<T, @Nullable Instant> time, Function<ZonedDateTime, Object> part) {
        return item -> {
            Instant instant = time.apply(item);
            return instant == null ? null : part.apply(instant.atZone(zone));
        };
    }

    /** An object in JSON Lines. A spreadsheet or a terminal wants a column for each value. */
    Fields<T> row(String name, Function<T, @Nullable Row> row, Projection projection) {
        return format == Format.JSONL
                ? object(name, row)
                : spread(format == Format.CSV ? name + "." : "", row, projection);
    }

    Fields<T> object(String name, Function<T, @Nullable Row> row) {
        return add(
                name,
                item -> Optional.ofNullable(row.apply(item)).map(Row::asMap).orElse(null));
    }

    /** A column for each value, but in a workbook for none that {@link #key} has given. */
    Fields<T> spread(String prefix, Function<T, @Nullable Row> row, Projection projection) {
        IntStream.range(0, projection.columns().size())
                .filter(i -> keyColumns == 0 || !projection.keyPlaces().contains(i))
                .forEach(i -> value(prefix + projection.columns().get(i), row, projection, i));
        return this;
    }

    /** In a workbook, the key's columns come first. */
    Fields<T> key(Function<T, @Nullable Row> row, Projection projection) {
        if (format == Format.XLSX) {
            projection.keyPlaces().forEach(i -> value(projection.columns().get(i), row, projection, i));
            keyColumns = names.size();
        }
        return this;
    }

    Fields<T> value(String name, Function<T, @Nullable Row> rows, Projection projection, int column) {
        return add(name, ResultType.exact(projection.types().get(column)), item -> {
            Row row = rows.apply(item);
            if (row == null) {
                return null;
            }
            Row.Blank blank = row.blanks()[column];
            if (blank != null && format == Format.XLSX) {
                return new Workbook.Remark(blank.toString());
            }
            return format == Format.TABLE ? row.shown(column) : row.values()[column];
        });
    }
}
