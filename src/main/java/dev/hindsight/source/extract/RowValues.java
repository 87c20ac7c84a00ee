package dev.hindsight.source.extract;

import dev.hindsight.cdc.SourceColumn;
import dev.hindsight.cdc.SqlType;
import dev.hindsight.cdc.TableShape;
import dev.hindsight.cdc.ValueText;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads the captured columns of a file's rows as typed values. */
final class RowValues {
    private static final int SQLCMD_CUT = 256;
    private static final int SSMS_CUT = 65_535;

    private final CsvFile file;
    private final ReadContext context;
    private final Column[] columns;
    private final int cutLength;
    private final boolean bcp;

    private record Column(SqlType type, int index, ParsedColumn<Object> parsed) {
        Column(CsvFile file, SqlType type, int index) {
            this(type, index, new ParsedColumn<>(file, index, text -> ValueText.parse(text, type)));
        }
    }

    /** {@code indexOf} gives a column's place in the file, or {@link CsvFile#ABSENT} to leave it null. */
    RowValues(CsvFile file, ReadContext context, TableShape shape, Function<SourceColumn, Integer> indexOf) {
        this.file = file;
        this.context = context;
        columns = shape.columns().stream()
                .map(column -> new Column(file, column.type(), indexOf.apply(column)))
                .toArray(Column[]::new);
        cutLength = file.isExact() ? -1 : file.header().sqlcmd() ? SQLCMD_CUT : SSMS_CUT;
        bcp = file.nullText().isEmpty();
    }

    @Nullable
    Object[] read() {
        @Nullable Object[] values = new Object[columns.length];
        for (int i = 0; i < values.length; i++) {
            values[i] = valueOf(columns[i]);
        }
        return values;
    }

    private @Nullable Object valueOf(Column column) {
        String text = file.text(column.index);
        if (text == null) {
            return null;
        }
        if (text.length() == cutLength && (column.type.isLargeObject() || column.type.equals(SqlType.UNTYPED))) {
            context.warnings()
                    .accept(file.path() + ": column " + file.header().names().get(column.index)
                            + " has a value of exactly "
                            + cutLength + " characters, where " + (cutLength == SQLCMD_CUT ? "sqlcmd" : "SSMS")
                            + " cuts long values. If it was cut, export with a tool that keeps it whole.");
        }
        // With an empty field for NULL, bcp writes an empty value as one NUL.
        boolean empty = bcp && text.equals("\0");
        return switch (column.type.family()) {
            case TEXT -> empty ? "" : text;
            case BINARY -> empty ? new byte[0] : file.bytes(column.index);
            default -> column.parsed.value();
        };
    }
}
