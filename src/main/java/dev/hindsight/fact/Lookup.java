package dev.hindsight.fact;

import dev.hindsight.cdc.SqlType;
import dev.hindsight.config.LookupSettings;
import dev.hindsight.config.LookupSettings.At;
import dev.hindsight.config.Match;
import dev.hindsight.warehouse.Column;
import dev.hindsight.warehouse.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jooq.Field;
import org.jooq.impl.DSL;

/**
 * A lookup's columns in its fact table. Beside the surrogate key lie hidden ones with the question, the business key and the
 * moment, so that a change of the dimension is answered from the table alone.
 *
 * @param column has the surrogate key
 * @param wholeDay whether the time column is a date, so that its moment is just before {@link #time}
 */
record Lookup(int index, String column, LookupSettings settings, List<SqlType> keyTypes, boolean wholeDay) {
    static final Field<Long> VERSION = Sql.ZERO;
    static final Field<Long> UNKNOWN = Sql.ONE;
    static final Field<Long> INFERRED = DSL.inline(2L);

    String dimension() {
        return settings.dimension();
    }

    boolean isInto(String name) {
        return dimension().equalsIgnoreCase(name);
    }

    boolean isAt(At at) {
        return settings.at() == at;
    }

    boolean loose() {
        return settings.match() == Match.LOOSE;
    }

    List<Column> key() {
        return IntStream.range(0, keyTypes.size())
                .mapToObj(i -> new Column(hidden("key" + i), keyTypes.get(i)))
                .toList();
    }

    /** {@link #VERSION}, {@link #UNKNOWN} or {@link #INFERRED}. */
    String found() {
        return hidden("found");
    }

    /** In UTC. */
    String time() {
        return hidden("time");
    }

    /** With {@link #lsn} and {@link #phase}, the commit's place in the {@link LogOrder} of the fact's source alone. */
    String era() {
        return hidden("era");
    }

    /** NULL where {@code initial_at} gives the moment. */
    String lsn() {
        return hidden("lsn");
    }

    String phase() {
        return hidden("phase");
    }

    List<Column> hiddenColumns() {
        List<Column> columns = new ArrayList<>(key());
        if (!isAt(At.CURRENT)) {
            columns.add(new Column(time(), SqlType.TIMESTAMP));
        }
        if (isAt(At.COMMIT)) {
            columns.add(new Column(era(), SqlType.INT));
            columns.add(new Column(lsn(), SqlType.LSN));
            columns.add(new Column(phase(), SqlType.SMALLINT));
        }
        columns.add(new Column(found(), SqlType.SMALLINT));
        return columns;
    }

    private String hidden(String part) {
        return "_l" + index + "_" + part;
    }
}
