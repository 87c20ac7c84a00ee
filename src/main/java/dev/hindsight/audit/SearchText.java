package dev.hindsight.audit;

import dev.hindsight.archive.layout.ExactParts;
import dev.hindsight.archive.layout.HistoryColumn;
import dev.hindsight.archive.layout.Key;
import dev.hindsight.cdc.SqlType;
import dev.hindsight.cdc.ValueText;
import dev.hindsight.output.Text;
import dev.hindsight.report.Failure;
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.Dialect;
import dev.hindsight.warehouse.Sql;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.impl.DSL;

/** The text that a search looks for: anywhere in a value as it is printed, in any letter case. The empty one finds all. */
record SearchText(String text) {
    private static final int LONGEST = 1000;
    private static final Set<SqlType.Family> PRINTED_OTHERWISE = EnumSet.of(
            SqlType.Family.BOOLEAN, SqlType.Family.REAL, SqlType.Family.DOUBLE, SqlType.Family.OFFSET_TIMESTAMP);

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
            if (canBeIn(type) && !isSoughtOnlyWhole(type)) {
                Field<?> value = column.parts(dialect, row).get(0);
                places.add(dialect.contains(dialect.convert(value, type, SqlType.TEXT), spelledFor(type)));
            }
            asAValueOf(type).ifPresent(whole -> places.add(new Key(List.of(column)).is(dialect, row, List.of(whole))));
        }
        return DSL.or(places);
    }

    /** The chosen values of a row that hold it. */
    Map<String, Object> matches(Row row, Projection projection) {
        Map<String, Object> matches = new LinkedHashMap<>();
        List<SqlType> types = projection.types();
        for (int i = 0; i < types.size() && !text.isEmpty(); i++) {
            Object value = row.values()[i];
            if (value != null && projection.chosen().contains(row.columns().get(i)) && isIn(value, types.get(i))) {
                matches.put(row.columns().get(i), value);
            }
        }
        return matches;
    }

    private boolean isIn(Object value, SqlType type) {
        int flags = Pattern.LITERAL | Pattern.CASE_INSENSITIVE | Pattern.UNICODE_CASE;
        return asAValueOf(type).filter(value::equals).isPresent()
                || (canBeIn(type)
                        && Pattern.compile(spelledFor(type), flags)
                                .matcher(Text.of(value))
                                .find());
    }

    /** Whether it may be part of such a value, but engines print those otherwise than we do. */
    boolean isSoughtOnlyWhole(SqlType type) {
        return canBeIn(type) && PRINTED_OTHERWISE.contains(type.family());
    }

    /** For the types whose text in an engine lacks some of a value, or differs. */
    private Optional<Object> asAValueOf(SqlType type) {
        boolean sevenDigits = new ExactParts(type).width() > 1 && text.contains(":");
        if (!isSoughtOnlyWhole(type) && !sevenDigits) {
            return Optional.empty();
        }
        try {
            return Optional.of(ValueText.parse(text, type));
        } catch (IllegalArgumentException none) {
            return Optional.empty();
        }
    }

    /** Turning every number and time into text is the dear part of a search, and a name is in none of them. */
    private boolean canBeIn(SqlType type) {
        return switch (type.family()) {
            case TEXT -> true;
            case INTEGER -> text.matches("-?\\d+");
            case DECIMAL, REAL, DOUBLE -> text.matches("-?\\.?\\d[\\d.]*([eE]-?\\d+)?");
            case DATE, TIME, TIMESTAMP, OFFSET_TIMESTAMP -> text.matches("\\d{4}|\\d*[-:]\\d[\\d:.TtZ+ -]*|\\d+[-:]");
            case GUID -> text.matches("[\\p{XDigit}-]+");
            case BINARY -> text.matches("0[xX]\\p{XDigit}+");
            case BOOLEAN -> text.matches("(?i)true|false");
        };
    }

    private String spelledFor(SqlType type) {
        return type.family() == SqlType.Family.TEXT ? text : text.replace(' ', 'T');
    }
}
