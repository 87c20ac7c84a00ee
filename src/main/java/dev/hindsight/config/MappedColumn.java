package dev.hindsight.config;

import dev.hindsight.cdc.SqlType;
import dev.hindsight.expression.Expression;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * An entry under {@code columns}.
 *
 * @param name as it was typed
 * @param scd null for {@code skip}
 * @param optional whether it comes from the defaults, and so holds only for a table that has the columns that it reads
 */
public record MappedColumn(String name, Formula formula, @Nullable Scd scd, boolean optional) {
    /** Where its values come from. */
    public sealed interface Formula {
        /** The same text for formulas that differ only in how they were typed. */
        String canonical();
    }

    /** A column of the source, or {@code JOIN.column}. Only the tables can tell, since a name may have a dot. */
    public record From(String column) implements Formula {
        @Override
        public String canonical() {
            return column.toLowerCase(Locale.ROOT);
        }
    }

    /** Scalar SQL, and the type of its result. */
    public record Computed(Expression sql, SqlType type) implements Formula {
        @Override
        public String canonical() {
            return sql.canonical() + " as " + type;
        }
    }
}
