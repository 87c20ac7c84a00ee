package dev.hindsight.standin;

import dev.hindsight.standin.sql.Column;
import dev.hindsight.standin.sql.DataType;
import org.jspecify.annotations.Nullable;

/**
 * A column of a source table. A row holds its value at {@link #slot()}, for the table's whole life.
 *
 * @param computedFrom for a computed column, the column that it repeats
 */
record SourceColumn(int id, String name, DataType type, @Nullable SourceColumn computedFrom) {
    int slot() {
        return id - 1;
    }

    boolean isComputed() {
        return computedFrom != null;
    }

    boolean isRowVersion() {
        return type.name().equals("timestamp");
    }

    SourceColumn withType(DataType other) {
        return new SourceColumn(id, name, other, computedFrom);
    }

    Column asColumn() {
        return new Column(name, type);
    }
}
