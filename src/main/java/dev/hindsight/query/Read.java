package dev.hindsight.query;

import dev.hindsight.archive.layout.HistoryColumn;
import dev.hindsight.cdc.SqlType;
import dev.hindsight.scalar.Operand;
import org.jooq.Field;

/**
 * A column of one of a query's tables.
 *
 * @param input 0 for the source, and from 1 for the joins
 */
public record Read(int input, HistoryColumn column) {
    boolean isOf(HistoryColumn other) {
        return column.name().equals(other.name()) && column.followed().equals(other.followed());
    }

    /** Text that the source does not hold as text, or did not always, converts to what it meets. */
    public boolean isConvertible() {
        return column.type().family() == SqlType.Family.TEXT
                && column.archiveColumns().stream()
                        .map(held -> held.type())
                        .anyMatch(type -> type.kind() == SqlType.Kind.UNTYPED || type.family() != SqlType.Family.TEXT);
    }

    Operand operand(Field<?> value) {
        return new Operand(value, column.type(), isConvertible());
    }
}
