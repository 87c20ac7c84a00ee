package dev.hindsight.source.extract;

import dev.hindsight.cdc.SourceColumn;
import dev.hindsight.cdc.SqlType;
import dev.hindsight.cdc.TableShape;
import dev.hindsight.cdc.ValueText;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Reads the captured columns of a file's rows as typed values. */
final class RowValues {
    private final CsvFile file;
    private final Column[] columns;
    private final LossSigns losses;

    private record Column(SqlType type, int index, ParsedColumn<Object> parsed) {}

    /** {@code indexOf} gives a column's place in the file, or {@link CsvFile#ABSENT} to leave it null. */
    RowValues(CsvFile file, ReadContext context, TableShape shape, Function<SourceColumn, Integer> indexOf) {
        this.file = file;
        Character decimalMark = file.isExact() ? null : context.signs().decimalMark();
        columns = shape.columns().stream()
                .map(column -> {
                    SqlType type = column.type();
                    int index = file.header().kind() == Header.Kind.NONE ? CsvFile.ABSENT : indexOf.apply(column);
                    return new Column(
                            type,
                            index,
                            new ParsedColumn<>(file, index, text -> ValueText.parseSaved(text, type, decimalMark)));
                })
                .toArray(Column[]::new);
        losses = new LossSigns(file, context);
    }

    /** Says of a name whether its column holds no text. */
    static Predicate<String> holdsNoText(TableShape shape) {
        return name -> shape.column(name)
                .filter(column -> column.type().family() != SqlType.Family.TEXT)
                .isPresent();
    }

    @Nullable
    Object[] read() {
        @Nullable Object[] values = new Object[columns.length];
        for (int i = 0; i < values.length; i++) {
            Column column = columns[i];
            if (column.index != CsvFile.ABSENT) {
                values[i] = valueOf(column);
                losses.inspect(column.index, column.type, values[i]);
            }
        }
        return values;
    }

    private @Nullable Object valueOf(Column column) {
        String text = file.text(column.index);
        if (text == null) {
            return null;
        }
        // With an empty field for NULL, bcp writes an empty value as one NUL.
        boolean empty =
                text.length() == 1 && text.charAt(0) == 0 && file.nulls().text().isEmpty();
        return switch (column.type.family()) {
            case TEXT -> empty ? "" : text;
            case BINARY -> empty ? new byte[0] : file.bytes(column.index);
            default -> column.parsed.valueOf(text);
        };
    }

    /** To be called after the last row. */
    void finish() {
        losses.warn();
    }
}
