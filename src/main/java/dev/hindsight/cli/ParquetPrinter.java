package dev.hindsight.cli;

import static java.util.Objects.requireNonNull;

import dev.hindsight.archive.layout.ExactParts;
import dev.hindsight.cdc.Lsn;
import dev.hindsight.cdc.SqlType;
import dev.hindsight.cdc.TypeChanges;
import dev.hindsight.cdc.ValueText;
import dev.hindsight.output.ResultType;
import dev.hindsight.output.RowPrinter;
import dev.hindsight.report.Failure;
import dev.hindsight.report.Reporter;
import dev.hindsight.warehouse.Column;
import dev.hindsight.warehouse.ParquetFiles;
import dev.hindsight.warehouse.RowWriter;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Writes results as a Parquet file that lakes can read. Their names ignore letter case, and their times stop at the microsecond.
 *
 * <pre>
 * results                                  the file
 * lsn, LSN, seen datetimeoffset(7), id     lsn, LSN_2, seen, id, seen__100ns, seen__offset
 * </pre>
 */
final class ParquetPrinter extends RowPrinter {
    private final List<String> names;
    private final List<ResultType> types;
    private final List<Column> columns = new ArrayList<>();
    private final ParquetFiles files;
    private final RowWriter writer;

    ParquetPrinter(Path file, List<String> given, List<ResultType> types, Reporter reporter) {
        this.types = types;
        names = given;
        Set<String> taken = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        Set<String> seen = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        taken.addAll(given);
        Set<String> lists = new HashSet<>();
        List<Column> parts = new ArrayList<>();
        for (int i = 0; i < given.size(); i++) {
            String name = given.get(i);
            if (!seen.add(name)) {
                name = free(name, taken);
                reporter.warn("The source's column " + given.get(i) + " is " + name
                        + " in the file, where an earlier one has its name.");
            }
            ResultType type = types.get(i);
            columns.add(new Column(name, stored(type.type())));
            if (type.form() == ResultType.Form.LIST) {
                lists.add(name);
            } else if (type.form() == ResultType.Form.EXACT) {
                new ExactParts(type.type())
                        .columns(name).stream()
                                .skip(1)
                                .forEach(part -> parts.add(new Column(free(part.name(), taken), part.type())));
            }
        }
        columns.addAll(parts);
        files = ParquetFiles.open(requireNonNull(file.getParent()));
        writer = files.write(file, columns, lists);
    }

    private static String free(String wanted, Set<String> taken) {
        String name = wanted;
        for (int number = 2; !taken.add(name); number++) {
            name = wanted + "_" + number;
        }
        return name;
    }

    /** Spark refuses a whole file for a column of Parquet's UUID type. */
    private static SqlType stored(SqlType type) {
        return type.family() == SqlType.Family.GUID ? SqlType.TEXT : type;
    }

    @Override
    protected void write(@Nullable Object[] row) {
        @Nullable Object[] line = new Object[columns.size()];
        int nextPart = row.length;
        for (int i = 0; i < row.length; i++) {
            ResultType type = types.get(i);
            Object value = row[i];
            line[i] = value == null || type.form() == ResultType.Form.LIST ? value : fitted(value, i);
            ExactParts exact = new ExactParts(type.type());
            if (type.form() == ResultType.Form.EXACT && exact.width() > 1) {
                @Nullable Object[] split = new Object[exact.width()];
                exact.split(line[i], split, 0);
                System.arraycopy(split, 1, line, nextPart, split.length - 1);
                nextPart += split.length - 1;
            }
        }
        writer.write(line);
    }

    /** A value in its column's type, which holds those of all the types that the column has had. */
    private Object fitted(Object value, int place) {
        SqlType type = columns.get(place).type();
        Object near = value;
        if (value instanceof Lsn lsn) {
            near = lsn.bytes();
        } else if (value instanceof Instant time) {
            near = time.atOffset(ZoneOffset.UTC);
        } else if (value instanceof LocalDate day && type.family() == SqlType.Family.TIMESTAMP) {
            near = day.atStartOfDay();
        } else if (value instanceof Number number && type.family() == SqlType.Family.DOUBLE) {
            near = number.doubleValue();
        } else if (value instanceof Boolean bit && type.family() != SqlType.Family.BOOLEAN) {
            near = bit ? 1L : 0L;
        }
        if (classOf(type).isInstance(near)) {
            return near;
        }
        return TypeChanges.parsed(ValueText.format(near), type)
                .orElseThrow(() ->
                        Failure.badInput("The column " + names.get(place) + " has a value of an earlier type that "
                                + type + " cannot hold. Leave it out with --columns, or use --format jsonl."));
    }

    private static Class<?> classOf(SqlType type) {
        return switch (type.family()) {
            case BOOLEAN -> Boolean.class;
            case INTEGER -> Long.class;
            case DECIMAL -> BigDecimal.class;
            case REAL -> Float.class;
            case DOUBLE -> Double.class;
            case DATE -> LocalDate.class;
            case TIME -> LocalTime.class;
            case TIMESTAMP -> LocalDateTime.class;
            case OFFSET_TIMESTAMP -> OffsetDateTime.class;
            case GUID, TEXT -> String.class;
            case BINARY -> byte[].class;
        };
    }

    @Override
    protected void finish() {
        try (files;
                writer) {
            writer.finish();
        }
    }
}
