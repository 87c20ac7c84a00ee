package dev.hindsight.config;

import dev.hindsight.cdc.SqlType;
import dev.hindsight.cdc.TableName;
import dev.hindsight.config.DimensionSettings.UnknownMemberSettings;
import dev.hindsight.config.QuerySettings.JoinSettings;
import dev.hindsight.expression.ColumnName;
import dev.hindsight.expression.Expression;
import dev.hindsight.naming.Spelling;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads what a mapping says about its dimension. The configuration's defaults fill in what it does not say. */
record DimensionReader(Setting root, Setting defaults) {
    /** Each join has a bit in a number that says which tables a transaction changed. */
    private static final int MOST_JOINS = 30;

    private static final String SKIP = "skip";

    DimensionSettings read(List<String> key) {
        Spelling spelling = setting("names").ifGiven(Spelling::parse).orElse(Spelling.SNAKE_CASE);
        List<MappedColumn> own = columns(root.get("columns"), false);
        List<MappedColumn> columns = new ArrayList<>(own);
        for (MappedColumn shared : columns(defaults.get("columns"), true)) {
            if (own.stream().noneMatch(column -> overrides(column, shared, spelling))) {
                columns.add(shared);
            }
        }
        Setting others = setting("other_columns");
        return new DimensionSettings(
                root.get("dimension").as(spelling::table),
                key,
                new QuerySettings(
                        joins(root.get("join")),
                        where(),
                        setting("match").ifGiven(Match::parse).orElse(Match.EXACT)),
                columns,
                others.isWritten()
                        ? scd(others)
                        : own.stream().allMatch(column -> column.scd() == null) ? Scd.VERSIONED : null,
                spelling,
                renames(spelling),
                hasNullOpenEnd(setting("open_end")),
                unknownMember(),
                setting("first_key").ifGiven(DimensionReader::firstKey).orElse(null));
    }

    private Setting setting(String name) {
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

    private static List<MappedColumn> columns(Setting section, boolean optional) {
        if (section.isList() || (section.isSection() && section.entries().isEmpty())) {
            throw section.fault(
                    "give each column a line with its type and no dash, as in city: 2. Or leave columns out,"
                            + " for every column as type 2.");
        }
        List<MappedColumn> columns = new ArrayList<>();
        section.entries()
                .forEach((name, column) -> columns.add(
                        column.isSection()
                                ? new MappedColumn(name, formula(name, column), scd(column.get("scd")), optional)
                                : new MappedColumn(name, new MappedColumn.From(name), scd(column), optional)));
        return columns;
    }

    private static MappedColumn.Formula formula(String name, Setting column) {
        column.allowing(List.of("from", "sql", "type", "scd"));
        Setting from = column.get("from");
        Setting type = column.get("type");
        if (!column.get("sql").isWritten()) {
            if (type.isWritten()) {
                throw type.fault("it goes only with sql. For the type of history, write scd.");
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

    /** Null for {@code skip}. */
    private static @Nullable Scd scd(Setting type) {
        String label = type.isGiven() ? type.anyText().strip() : "";
        if (label.equalsIgnoreCase(SKIP)) {
            return null;
        }
        return Arrays.stream(Scd.values())
                .filter(scd -> scd.label().equalsIgnoreCase(label))
                .findFirst()
                .orElseThrow(() -> type.fault(
                        label.equals("6")
                                ? "for type 6, map the column more than once: as 2, and as { from: COLUMN, scd: 1 } under another name."
                                : (label.isEmpty() ? "it has no type" : label + " is not a type")
                                        + ". Write 0, 1, 1-current, 2 or 3, or skip."));
    }

    private Map<String, String> renames(Spelling spelling) {
        Map<String, String> renames = new HashMap<>();
        for (Setting section : List.of(defaults.get("rename"), root.get("rename"))) {
            section.allowing(DimensionSettings.HOUSEKEEPING)
                    .entries()
                    .forEach((usual, name) ->
                            renames.put(usual, name.as(typed -> Spelling.requireUsable(spelling.column(typed)))));
        }
        return renames;
    }

    private static boolean hasNullOpenEnd(Setting end) {
        if (!end.isWritten()) {
            return false;
        }
        if (end.isNull() || end.text().equalsIgnoreCase("null")) {
            return true;
        }
        if (!end.text().equals("9999-12-31")) {
            throw end.fault("write null or 9999-12-31.");
        }
        return false;
    }

    private @Nullable UnknownMemberSettings unknownMember() {
        Setting member = setting("unknown_member");
        if (!member.isSection()) {
            return member.isTrue() ? UnknownMemberSettings.USUAL : null;
        }
        member.allowing(List.of("key", "values"));
        Map<String, String> values = new HashMap<>();
        member.get("values").entries().forEach((column, value) -> {
            if (!value.isNull()) {
                values.put(column, value.anyText());
            }
        });
        return new UnknownMemberSettings(
                member.get("key").ifGiven(DimensionReader::unknownKey).orElse(UnknownMemberSettings.USUAL.key()),
                values,
                !root.get("unknown_member").isWritten());
    }

    private static long unknownKey(String text) {
        if (!text.matches("0|-\\d{1,18}")) {
            throw new IllegalArgumentException("write 0 or a negative whole number, as the others are versions' keys");
        }
        return Long.parseLong(text);
    }

    private static long firstKey(String text) {
        if (!text.matches("[1-9]\\d{0,17}")) {
            throw new IllegalArgumentException(
                    "write a whole number from 1, of at most 18 digits and with no separators");
        }
        return Long.parseLong(text);
    }
}
