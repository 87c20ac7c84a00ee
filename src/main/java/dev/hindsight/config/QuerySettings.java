package dev.hindsight.config;

import dev.hindsight.cdc.TableName;
import dev.hindsight.expression.ColumnName;
import dev.hindsight.expression.Expression;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What a mapping says about its rows: the tables that it joins to its source, and the rows that count.
 *
 * @param match how the business key's text is compared
 */
public record QuerySettings(List<JoinSettings> joins, @Nullable Expression where, Match match) {
    /** Each join has a bit in a number that says which tables a transaction changed. */
    public static final int MOST_JOINS = 30;

    /** Every row of the source, and nothing else. */
    public static final QuerySettings PLAIN = new QuerySettings(List.of(), null, Match.EXACT);

    public QuerySettings {
        joins = List.copyOf(joins);
    }

    /** 0 for the source, which has no name, and from 1 for the joins. */
    public OptionalInt input(@Nullable String join) {
        return join == null
                ? OptionalInt.of(0)
                : IntStream.rangeClosed(1, joins.size())
                        .filter(input -> joins.get(input - 1).name().equalsIgnoreCase(join))
                        .findFirst();
    }

    /** All that decides which rows there are, by the path of its setting. */
    public Map<List<String>, Expression> conditions() {
        Map<List<String>, Expression> conditions = new LinkedHashMap<>();
        for (JoinSettings join : joins) {
            conditions.put(List.of("join", join.name(), "on"), join.on());
            if (join.prefer() != null) {
                conditions.put(List.of("join", join.name(), "prefer"), join.prefer());
            }
        }
        if (where != null) {
            conditions.put(List.of("where"), where);
        }
        return conditions;
    }

    /** Reads a column's {@code from}. It is {@code JOIN.column} only if there is such a join, as a name may have a dot. */
    public ColumnName columnName(String from) {
        for (JoinSettings join : joins) {
            for (String prefix : List.of(join.name() + ".", "[" + join.name() + "].")) {
                if (from.regionMatches(true, 0, prefix, 0, prefix.length())) {
                    return new ColumnName(join.name(), unbracketed(from.substring(prefix.length())));
                }
            }
        }
        return new ColumnName(null, unbracketed(from));
    }

    private static String unbracketed(String name) {
        return name.matches("\\[(?:[^\\]]|]])++]")
                ? name.substring(1, name.length() - 1).replace("]]", "]")
                : name;
    }

    /**
     * An entry under {@code join}.
     *
     * @param prefer the joined table's column whose highest value picks one of several matches
     */
    public record JoinSettings(String name, TableName table, Expression on, Match match, @Nullable Expression prefer) {}
}
