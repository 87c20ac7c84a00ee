package dev.hindsight.config;

import static dev.hindsight.config.QuerySettings.MOST_JOINS;

import dev.hindsight.cdc.SqlType;
import dev.hindsight.cdc.TableName;
import dev.hindsight.config.QuerySettings.JoinSettings;
import dev.hindsight.expression.ColumnName;
import dev.hindsight.expression.Expression;
import dev.hindsight.naming.Spelling;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads what a mapping says alike about a dimension and a fact table. The configuration's defaults fill in what it does not say. */
record TableReader(Setting root, Setting defaults) {

    static final String SKIP = "skip";

    /**
     * @param kind the setting that has the table's name
     * @param own the mapping's entries under {@code columns}
     * @param shared those of the defaults
     * @param housekeeping the usual names of those columns
     */
    TableSettings read(
            String kind,
            List<String> key,
            List<MappedColumn> own,
            List<MappedColumn> shared,
            @Nullable Scd otherColumns,
            List<String> housekeeping) {
        Spelling spelling = setting("names").ifGiven(Spelling::parse).orElse(Spelling.SNAKE_CASE);
        List<MappedColumn> columns = new ArrayList<>(own);
        shared.stream()
                .filter(fallback -> own.stream().noneMatch(column -> overrides(column, fallback, spelling)))
                .forEach(columns::add);
        return new TableSettings(
                root.get(kind).as(spelling::table),
                key,
                new QuerySettings(
                        joins(root.get("join")),
                        where(),
                        setting("match").ifGiven(Match::parse).orElse(Match.EXACT)),
                columns,
                otherColumns,
                spelling,
                renames(spelling, housekeeping));
    }

    Setting setting(String name) {
        return root.get(name).isWritten() ? root.get(name) : defaults.get(name);
    }

    /** An empty one is a slip, unless it is there to lift the default. */
    private @Nullable Expression where() {
        Setting where = setting("where");
        return !where.isWritten() || (where.isNull() && defaults.get("where").isWritten())
                ? null
                : where.as(Expression::condition);
    }

    private static boolean overrides(MappedColumn own, MappedColumn shared, Spelling spelling) {
        return spelling.column(own.name()).equalsIgnoreCase(spelling.column(shared.name()))
                || (own.scd() != Scd.PREVIOUS
                        && own.formula().canonical().equals(shared.formula().canonical()));
    }

    private static List<JoinSettings> joins(Setting section) {
        if (section.isList()) {
            throw section.fault("give each join a line with its name and no dash, as in"
                    + " city: { table: geo.city, on: city.id = city_id }.");
        }
        List<JoinSettings> joins = new ArrayList<>();
        section.entries().forEach((name, join) -> {
            if (joins.size() == MOST_JOINS) {
                throw join.fault("a mapping may have at most " + MOST_JOINS + " joins.");
            }
            if (joins.stream().anyMatch(other -> other.name().equalsIgnoreCase(name))) {
                throw join.fault("another join has this name, in other letter case. Rename one of them.");
            }
            join.allowing(List.of("table", "on", "match", "prefer"));
            joins.add(new JoinSettings(
                    name,
                    join.get("table").as(TableName::parse),
                    join.get("on").as(Expression::condition),
                    join.get("match").ifGiven(Match::parse).orElse(Match.LOOSE),
                    join.get("prefer")
                            .ifGiven(column -> ownColumn(name, column))
                            .orElse(null)));
        });
        return joins;
    }

    /** Only the joined table's columns can tell its rows apart, so here a bare name is one of those. */
    private static Expression ownColumn(String join, String text) {
        if (Expression.value(text) instanceof Expression.Column column
                && (column.name().join() == null
                        || join.equalsIgnoreCase(column.name().join()))) {
            return new Expression.Column(new ColumnName(join, column.name().column()));
        }
        throw new IllegalArgumentException("name one column of " + join + ", as in prefer: id");
    }

    static MappedColumn.Formula formula(String name, Setting column) {
        Setting from = column.get("from");
        Setting type = column.get("type");
        if (!column.get("sql").isWritten()) {
            if (type.isWritten()) {
                throw type.fault("it goes only with sql. For a dimension's type of history, write scd.");
            }
            return new MappedColumn.From(from.isWritten() ? from.text() : name);
        }
        if (from.isWritten()) {
            throw from.fault("a column has either from or sql. Remove one of the two.");
        }
        Expression sql = column.get("sql").as(Expression::value);
        if (!type.isGiven()) {
            throw type.fault("a column with sql needs the type of its result, as in type: varchar(20).");
        }
        return new MappedColumn.Computed(sql, type.as(SqlType::parse));
    }

    private Map<String, String> renames(Spelling spelling, List<String> housekeeping) {
        List<String> ofAnyTable = Stream.concat(
                        DimensionSettings.HOUSEKEEPING.stream(), FactSettings.HOUSEKEEPING.stream())
                .toList();
        Map<String, String> renames = new HashMap<>();
        for (Setting section : List.of(
                defaults.get("rename").allowing(ofAnyTable), root.get("rename").allowing(housekeeping))) {
            section.entries()
                    .forEach((usual, name) ->
                            renames.put(usual, name.as(typed -> Spelling.requireUsable(spelling.column(typed)))));
        }
        renames.keySet().retainAll(housekeeping);
        if (root.get("key").isSection()) {
            root.get("key")
                    .entries()
                    .forEach((name, column) -> renames.put(TableSettings.ofKey(column.text()), spelling.column(name)));
        }
        return renames;
    }
}
