package dev.hindsight.warehouse.postgres;

import dev.hindsight.cdc.SqlType;
import dev.hindsight.warehouse.Alterations;
import dev.hindsight.warehouse.Column;
import dev.hindsight.warehouse.ForeignTable.Reading;
import dev.hindsight.warehouse.Reference;
import dev.hindsight.warehouse.TableDefinition;
import dev.hindsight.warehouse.jdbc.Session;
import dev.hindsight.warehouse.jdbc.StandardDialect;
import dev.hindsight.warehouse.jdbc.StandardReadings;
import dev.hindsight.warehouse.jdbc.UsersObjects;
import dev.hindsight.warehouse.jdbc.Widening;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

record PostgresUsersObjects(Session session, PostgresDialect sql, PostgresColumns columns) implements UsersObjects {
    private static final int MOST_DIGITS = 38;
    private static final int LONGEST_TEXT = 4000;
    private static final Pattern SIZED_TEXT = Pattern.compile("character( varying)?\\((\\d+)\\)");
    private static final Pattern SIZED_NUMBER = Pattern.compile("numeric\\((\\d+),(\\d+)\\)");

    /** The scale of NaN and of infinity is NULL. */
    private static final String FINITE = "case when scale({0}) is not null then {0} end";

    @Override
    public List<List<String>> tables() {
        return session.rows("select nspname, relname from pg_class join pg_namespace n on n.oid = relnamespace"
                + " where relkind in ('r', 'p', 'v', 'm', 'f')");
    }

    /** A domain is read as the type under it. */
    @Override
    public List<Reading> readings(String table) {
        return session
                .rows("select attname, case typtype when 'd' then format_type(typbasetype, typtypmod)"
                        + " else format_type(atttypid, atttypmod) end from pg_attribute join pg_type t on t.oid = atttypid"
                        + " where attrelid = " + sql.oid(table)
                        + " and attnum > 0 and not attisdropped order by attnum")
                .stream()
                .map(column -> reading(table, column.get(0), column.get(1)))
                .toList();
    }

    private Reading reading(String table, String column, String type) {
        if (type.matches("numeric(\\(.*\\))?")) {
            return StandardReadings.of(sql, column, decimal(table, column, type), FINITE);
        }
        // REPLACE refuses a collation that ignores letter case.
        String text = "cast({0} as text) collate \"default\"";
        Matcher sized = SIZED_TEXT.matcher(type);
        if (sized.matches() && Integer.parseInt(sized.group(2)) <= LONGEST_TEXT) {
            int length = Integer.parseInt(sized.group(2));
            return sized.group(1) == null
                    ? StandardReadings.of(
                            sql, column, SqlType.of("nchar", length, 0), "rpad(" + text + ", " + length + ")")
                    : StandardReadings.of(sql, column, SqlType.of("nvarchar", length, 0), text);
        }
        return switch (type) {
            case "money" -> StandardReadings.of(sql, column, SqlType.parse("decimal(23,4)"), "{0}");
            case "bit(1)" -> StandardReadings.of(sql, column, SqlType.BIT, "cast({0} as integer)");
            default -> {
                SqlType nearest = StandardDialect.storedType(type.replaceFirst("\\(\\d\\)", ""))
                        .orElse(SqlType.TEXT);
                yield StandardReadings.of(sql, column, nearest, nearest.equals(SqlType.TEXT) ? text : "{0}");
            }
        };
    }

    /** Where the declaration fits no decimal the values decide, and a fraction is rounded to the digits that are left. */
    private SqlType decimal(String table, String column, String type) {
        Matcher sized = SIZED_NUMBER.matcher(type);
        if (sized.matches()) {
            int digits = Integer.parseInt(sized.group(1));
            int scale = Integer.parseInt(sized.group(2));
            if (digits <= MOST_DIGITS && scale <= digits) {
                return SqlType.of("decimal", digits, scale);
            }
        }
        List<String> most = session.rows(
                        "select coalesce(length(round(max(abs(n)))::text), 0), coalesce(max(scale(n)), 0)"
                                + " from (select " + sql.quote(column) + " as n from " + sql.quoteTable(table)
                                + ") as s where scale(n) is not null")
                .get(0);
        int room = MOST_DIGITS - Integer.parseInt(most.get(0));
        return room < 0
                ? SqlType.TEXT
                : SqlType.of("decimal", MOST_DIGITS, Math.min(room, Integer.parseInt(most.get(1))));
    }

    @Override
    public List<Reference> referencesTo(String table) {
        return references(table, ForeignKey.ENFORCED);
    }

    private List<Reference> references(String table, String condition) {
        return UsersObjects.references(
                session.rows(
                        "select conname, nspname, relname, (confdeltype not in ('a', 'r'))::int, a.attname, b.attname"
                                + " from pg_constraint k join pg_class c on c.oid = conrelid"
                                + " join pg_namespace n on n.oid = relnamespace"
                                + " cross join unnest(conkey, confkey) with ordinality as pair (theirs, ours, place)"
                                + " join pg_attribute a on a.attrelid = conrelid and a.attnum = theirs"
                                + " join pg_attribute b on b.attrelid = confrelid and b.attnum = ours"
                                + " where conparentid = 0 and confrelid = " + sql.oid(table) + " and " + condition
                                + " order by k.oid, place"),
                session.column("select current_schema()").get(0));
    }

    /** Follows {@link Refill#run}, which drops every key and makes it again if any column changes its type. */
    @Override
    public List<String> obstaclesToReplacing(TableDefinition table) {
        Map<String, Optional<SqlType>> stored = columns.stored(table.name());
        Alterations changes = columns.changes(table, stored);
        List<String> unlike = table.columns().stream()
                .filter(column -> changes.retyped().contains(column.name()))
                .filter(column -> stored.getOrDefault(column.name(), Optional.empty())
                        .filter(old -> comparable(old, column.type()))
                        .isEmpty())
                .map(Column::name)
                .toList();
        List<String> obstacles = new ArrayList<>();
        for (Reference key : references(table.name(), "true")) {
            for (String column : key.referenced()) {
                if (changes.added().contains(column) || unlike.contains(column)) {
                    obstacles.add(UsersObjects.needsColumn(key, table.name(), column, !unlike.contains(column)));
                }
            }
        }
        if (!changes.retyped().isEmpty()) {
            ForeignKey.to(session, sql.oid(table.name())).stream()
                    .filter(key -> !key.ours())
                    .forEach(key -> obstacles.add(key.notOurs(session)));
        }
        return obstacles;
    }

    private static boolean comparable(SqlType old, SqlType wanted) {
        return old.family() == wanted.family()
                || (old.family() != SqlType.Family.BOOLEAN
                        && wanted.family() != SqlType.Family.TEXT
                        && Widening.holds(wanted, old));
    }
}
