package dev.hindsight.scalar;

import dev.hindsight.cdc.SqlType;
import dev.hindsight.cdc.ValueText;
import dev.hindsight.expression.Expression;
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.Column;
import dev.hindsight.warehouse.Dialect;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.jooq.Field;
import org.jooq.impl.DSL;

/** The expressions in {@code expressions/cases.txt}, and the one row that they read. */
public final class Cases {
    private static final Pattern VARIABLE_TEXT = Pattern.compile("\\$'([^']*)'");

    public final List<Column> columns = new ArrayList<>();
    public final List<Object> row = new ArrayList<>();
    public final List<Case> all = new ArrayList<>();

    /** A condition's value is the text true, false or unknown. */
    public record Case(String line, Expression expression, SqlType type, Object expected) {
        public Field<?> field(Evaluator evaluator) {
            return expression instanceof Expression.Predicate
                    ? DSL.field(
                            "case when {0} then 'true' when not {0} then 'false' else 'unknown' end",
                            evaluator.condition(expression))
                    : evaluator.value(expression, type);
        }
    }

    public Cases() {
        for (String line : lines("columns.txt")) {
            String[] parts = line.split(" \\| ");
            SqlType type = SqlType.parse(parts[1]);
            add(parts[0], type, value(parts[2], type));
        }
        for (String line : lines("cases.txt")) {
            String[] parts = line.split(" \\| ");
            String sql = VARIABLE_TEXT
                    .matcher(parts[0])
                    .replaceAll(text -> add("c" + columns.size(), SqlType.parse("nvarchar(50)"), text.group(1)));
            SqlType type = parts.length == 2 ? SqlType.TEXT : SqlType.parse(parts[1]);
            Expression expression = parts.length == 2 ? Expression.condition(sql) : Expression.value(sql);
            all.add(new Case(line, expression, type, value(parts[parts.length - 1], type)));
        }
    }

    public Evaluator evaluator(Dialect dialect, Alias table) {
        return new Evaluator(dialect, name -> {
            SqlType type = columns.stream()
                    .filter(column -> column.name().equals(name.column()))
                    .findFirst()
                    .orElseThrow()
                    .type();
            return new Operand(table.get(name.column()), type, type.equals(SqlType.UNTYPED));
        });
    }

    /** A value as text, which is equal for equal values. */
    public static String shown(Object value) {
        return value == null
                ? "NULL"
                : "'" + ValueText.format(value instanceof OffsetDateTime time ? time.toInstant() : value) + "'";
    }

    private String add(String name, SqlType type, Object value) {
        columns.add(new Column(name, type));
        row.add(value);
        return name;
    }

    private static Object value(String text, SqlType type) {
        return text.equals("NULL")
                ? null
                : ValueText.parse(text.replaceAll("^'(.*)'$", "$1").replace("\\n", "\n"), type);
    }

    private static List<String> lines(String file) {
        try (InputStream in = Cases.class.getResourceAsStream("/expressions/" + file)) {
            return new String(in.readAllBytes(), StandardCharsets.UTF_8)
                    .lines()
                    .filter(line -> !line.isEmpty() && !line.startsWith("#"))
                    .toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
