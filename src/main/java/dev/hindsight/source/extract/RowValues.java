package dev.hindsight.source.extract;

import dev.hindsight.cdc.SourceColumn;
import dev.hindsight.cdc.SqlType;
import dev.hindsight.cdc.TableShape;
import dev.hindsight.cdc.ValueText;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads the captured columns of a file's rows as typed values. */
final class RowValues {
    /** Lists the fields of a row, counted from 1, that hold their text as hex UTF-16, since no encoding could hold it. */
    static final String HEX_FIELDS = "__$utf16_fields";

    private static final int SQLCMD_CUT = 256;
    private static final int SSMS_CUT = 65_535;

    private final CsvFile file;
    private final Reading reading;
    private final Column[] columns;
    private final int hexFields;
    private final int cutLength;
    private final boolean bcp;

    /** Images of one row follow each other and differ in few fields, so the last value is often the next. */
    private static final class Column {
        final SqlType type;
        final int index;
        final Function<String, Object> parser;
        @Nullable String lastText;
        @Nullable Object lastValue;

        Column(SqlType type, int index) {
            this.type = type;
            this.index = index;
            this.parser = text -> ValueText.parse(text, type);
        }
    }

    /** {@code indexOf} gives a column's place in the file, or {@link CsvFile#ABSENT} to leave it null. */
    RowValues(CsvFile file, Reading reading, TableShape shape, Function<SourceColumn, Integer> indexOf) {
        this.file = file;
        this.reading = reading;
        columns = shape.columns().stream().map(column -> new Column(column.type(), indexOf.apply(column))).toArray(Column[]::new);
        hexFields = file.indexOf(HEX_FIELDS);
        cutLength = hexFields != CsvFile.ABSENT ? -1 : file.header().sqlcmd() ? SQLCMD_CUT : SSMS_CUT;
        bcp = reading.nullText().isEmpty();
    }

    @Nullable Object[] read() {
        @Nullable Object[] values = new Object[columns.length];
        for (int i = 0; i < values.length; i++) {
            values[i] = valueOf(columns[i]);
        }
        String listed = file.token(hexFields);
        if (listed != null) {
            decodeHexFields(List.of(listed.split(" ")), values);
        }
        return values;
    }

    private @Nullable Object valueOf(Column column) {
        String text = file.text(column.index);
        if (text == null) {
            return null;
        }
        if (text.length() == cutLength && (column.type.isLargeObject() || column.type.equals(SqlType.UNTYPED))) {
            reading.warnings().accept(file.path() + ": column " + file.header().names().get(column.index) + " has a value of exactly "
                    + cutLength + " characters, where " + (cutLength == SQLCMD_CUT ? "sqlcmd" : "SSMS")
                    + " cuts long values. If it was cut, export with a tool that keeps it whole.");
        }
        // With an empty field for NULL, bcp writes an empty value as one NUL.
        boolean empty = bcp && text.equals("\0");
        return switch (column.type.family()) {
            case TEXT -> empty ? "" : text;
            case BINARY -> empty ? new byte[0] : file.parsed(column.index, column.parser);
            default -> {
                if (!text.equals(column.lastText)) {
                    column.lastValue = file.parsed(column.index, column.parser);
                    column.lastText = text;
                }
                yield column.lastValue;
            }
        };
    }

    private void decodeHexFields(List<String> listed, @Nullable Object[] values) {
        for (int i = 0; i < values.length; i++) {
            if (values[i] instanceof String && listed.contains(String.valueOf(columns[i].index + 1))) {
                byte[] units = file.bytes(columns[i].index);
                values[i] = units == null ? null : ByteBuffer.wrap(units).asCharBuffer().toString();
            }
        }
    }
}
