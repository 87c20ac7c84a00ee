package dev.hindsight.audit;

import dev.hindsight.archive.layout.HistoryColumn;
import dev.hindsight.cdc.SqlType;
import dev.hindsight.output.Text;
import dev.hindsight.report.Failure;
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.Dialect;
import dev.hindsight.warehouse.Sql;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.impl.DSL;

/** The text that a search looks for: anywhere in a value as it is printed, in any letter case. The empty one finds all. */
record SearchText(String text) {
    private static final int LONGEST = 1000;

    static SearchText of(String typed) {
        if (typed.length() > LONGEST) {
            throw Failure.badInput(
                    "A search takes at most " + Text.count(LONGEST, "character") + ". Look for a part of the text.");
        }
        return new SearchText(typed.strip());
    }

    /** Whether an archived row holds it in one of some columns. */
    Condition isIn(Dialect dialect, List<HistoryColumn> columns, Alias row) {
        if (text.isEmpty()) {
            return DSL.noCondition();
        }
        List<Condition> places = new ArrayList<>(List.of(Sql.ONE.eq(Sql.ZERO)));
        for (HistoryColumn column : columns) {
            SqlType type = column.type();
            if (canBeIn(type)) {
                Field<?> value = column.parts(dialect, row).get(0);
                places.add(dialect.contains(dialect.convert(value, type, SqlType.TEXT), spelledFor(type)));
            }
        }
        return DSL.or(places);
    }

    /** The chosen values of a row that hold it. */
    Map<String, Object> matches(Row row, Projection projection) {
        Map<String, Object> matches = new LinkedHashMap<>();
        List<SqlType> types = projection.types();
        for (int i = 0; i < types.size() && !text.isEmpty(); i++) {
            Object value = row.values()[i];
            if (value != null
                    && canBeIn(types.get(i))
                    && projection.chosen().contains(row.columns().get(i))
                    && Pattern.compile(
                                    spelledFor(types.get(i)),
                                    Pattern.LITERAL | Pattern.CASE_INSENSITIVE | Pattern.UNICODE_CASE)
                            .matcher(Text.of(value))
                            .find()) {
                matches.put(row.columns().get(i), value);
            }
        }
        return matches;
    }

    /** Turning every number and time into text is the dear part of a search, and a name is in none of them. */
    private boolean canBeIn(SqlType type) {
        return switch (type.family()) {
            case TEXT -> true;
            case INTEGER -> text.matches("-?\\d+");
            case DECIMAL, REAL, DOUBLE -> text.matches("-?\\.?\\d[\\d.]*");
            case DATE, TIME, TIMESTAMP, OFFSET_TIMESTAMP -> text.matches("\\d+[-:][\\d:.Tt -]*");
            case GUID -> text.matches("[\\p{XDigit}-]{8,}");
            case BINARY -> text.matches("0[xX]\\p{XDigit}+");
            case BOOLEAN -> false;
        };
    }

    private String spelledFor(SqlType type) {
        return type.family() == SqlType.Family.TEXT ? text : text.replace(' ', 'T');
    }
}
