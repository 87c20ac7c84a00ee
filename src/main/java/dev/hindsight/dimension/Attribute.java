package dev.hindsight.dimension;

import dev.hindsight.archive.layout.HistoryColumn;
import dev.hindsight.cdc.SqlType;
import dev.hindsight.config.Scd;
import dev.hindsight.query.Output;
import dev.hindsight.warehouse.Column;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A column of a dimension or fact table that shows a column of its query. Beside it may lie hidden ones, which hold what the next load
 * must know and the shown value does not tell.
 *
 * @param index its place among the attributes
 * @param scd null for a column of the business key that has one spelling
 * @param lacksOldValues whether the dimension has adopted versions from a table without it
 */
public record Attribute(int index, String name, Output source, @Nullable Scd scd, boolean lacksOldValues) {
    /** What it shows, so that it may be renamed, while another formula is another thing. */
    String reading() {
        return source.label().toLowerCase(Locale.ROOT);
    }

    public SqlType type() {
        return source.type();
    }

    /** The source column that it shows, in a dimension that has no computed one. */
    HistoryColumn column() {
        return ((Output.Shown) source).read().column();
    }

    boolean is(Scd type) {
        return scd == type;
    }

    /** Whether all versions of a key show the same value, which a later change may alter. */
    boolean isKeyWide() {
        return is(Scd.ORIGINAL) || is(Scd.LATEST) || is(Scd.PREVIOUS);
    }

    /** Whether a large object that CDC left out takes the previous state's value, rather than being skipped. */
    boolean carriesOver() {
        return !is(Scd.ORIGINAL) && !is(Scd.PREVIOUS);
    }

    /** Whether every state of an existing key has a value for it. */
    boolean isAlwaysKnown() {
        return !lacksOldValues && source.alwaysRecorded() && (carriesOver() || !source.isLargeObject());
    }

    /** The columns that keep the value which the next load compares its states with, and that value's exact parts. */
    List<Column> compared() {
        List<Column> columns = new ArrayList<>(source.exactParts().columns("_c" + index));
        if (!is(Scd.PREVIOUS)) {
            columns.set(0, new Column(name, source.type()));
        }
        return scd == null || is(Scd.VERSIONED) || is(Scd.PREVIOUS) ? columns : columns.subList(0, 1);
    }

    /** A flag that tells a NULL value from none yet, where that matters. */
    Optional<Column> knownFlag() {
        return carriesOver() || isAlwaysKnown()
                ? Optional.empty()
                : Optional.of(new Column("_c" + index + "__known", SqlType.SMALLINT));
    }

    List<Column> hidden() {
        List<Column> hidden = new ArrayList<>(compared());
        hidden.removeIf(column -> !DimensionLayout.isHidden(column));
        knownFlag().ifPresent(hidden::add);
        return hidden;
    }
}
