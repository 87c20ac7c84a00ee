package dev.hindsight.audit;

import dev.hindsight.archive.layout.ArchiveRow;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.archive.layout.HistoryColumn;
import dev.hindsight.config.Editors;
import dev.hindsight.output.Text;
import dev.hindsight.report.Failure;
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.Dialect;
import java.math.BigDecimal;
import java.util.List;
import org.jooq.Field;
import org.jspecify.annotations.Nullable;

/**
 * The column in which a table's application writes who edited a row last.
 *
 * @param wanted the editor that a question is narrowed to
 */
record Editor(HistoryColumn column, Projection reading, @Nullable String wanted) {
    /** Null if the table has no such column. A mapping's fault only fails a question that cannot do without. */
    static @Nullable Editor of(Editors editors, ArchivedTable table, @Nullable String wanted, Notices notices) {
        String name;
        try {
            name = editors.columnOf(table.name(), table.columnNames()).orElse(null);
        } catch (Failure fault) {
            if (wanted != null) {
                throw fault;
            }
            notices.give(Notice.Kind.EDITOR, table, "changed_by is left out. " + fault.getMessage());
            return null;
        }
        if (name == null) {
            return null;
        }
        notices.give(
                Notice.Kind.EDITOR,
                table,
                "changed_by is the application's word, from the column " + name + ". CDC does not check it, and a"
                        + " change that left the column alone shows the editor before. It is unknown for a delete"
                        + (wanted == null ? "." : ", so no delete is in this answer."));
        return new Editor(
                table.column(name).orElseThrow(), new Projection(table, List.of(name), null, notices), wanted);
    }

    static Failure noneIn(String place) {
        return Failure.badInput(
                "Who made a change is unknown in " + place + ", as CDC does not record it. If a column"
                        + " holds a row's last editor, name it as changed_by in the table's mapping. If that is done, hindsight doctor shows what is wrong with the file.");
    }

    /** Who made the change that left this row. */
    @Nullable
    Object of(ArchiveRow added) {
        Row row = reading.row(added);
        return row.values()[
                row.columns()
                        .indexOf(Projection.find(row.columns(), column.name()).orElseThrow())];
    }

    /** The column's value in an archived row. */
    Field<?> in(Dialect dialect, Alias row) {
        return column.parts(dialect, row).get(0);
    }

    boolean accepts(@Nullable Object editor) {
        if (wanted == null || editor == null) {
            return wanted == null;
        }
        String name = wanted.strip();
        return nameOf(editor).equalsIgnoreCase(editor instanceof Number ? name.replaceFirst("\\.0+$", "") : name);
    }

    /** The same whichever type the column had: with no padding, and a number with no zeros after its point. */
    static String nameOf(Object editor) {
        return Text.of(editor instanceof BigDecimal number ? number.stripTrailingZeros() : editor)
                .strip();
    }
}
