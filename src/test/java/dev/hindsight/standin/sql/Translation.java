package dev.hindsight.standin.sql;

import dev.hindsight.standin.sql.Namespace.Arguments;
import dev.hindsight.standin.sql.Namespace.Scalar;
import dev.hindsight.standin.sql.Token.Kind;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.h2.util.HasSQL;
import org.h2.value.Value;
import org.jspecify.annotations.Nullable;

/** One T-SQL query rewritten for H2, token by token, and the objects that its names resolved to. */
final class Translation {
    /** H2 would accept these, and SQL Server would not. */
    private static final Set<String> FOREIGN = Set.of("LIMIT", "TRUE", "FALSE", "ILIKE", "NULLS");

    final Map<String, Relation> tables = new LinkedHashMap<>();
    final List<Function<Value[], @Nullable Object>> calls = new ArrayList<>();
    final List<@Nullable Object> parameters = new ArrayList<>();

    private final Namespace namespace;
    private final Map<String, @Nullable Object> variables;
    private final Function<Value, @Nullable Object> toJava;

    Translation(
            Namespace namespace, Map<String, @Nullable Object> variables, Function<Value, @Nullable Object> toJava) {
        this.namespace = namespace;
        this.variables = variables;
        this.toJava = toJava;
    }

    String rewrite(List<Token> tokens) {
        StringBuilder out = new StringBuilder();
        int at = 0;
        while (at < tokens.size()) {
            boolean tableDue = at > 0
                    && (tokens.get(at - 1).is("FROM") || tokens.get(at - 1).is("JOIN"));
            at += rewriteFirst(tokens.subList(at, tokens.size()), tableDue, out);
            out.append(' ');
        }
        return out.toString();
    }

    /** Writes the construct that the tokens begin with, and says how many tokens it took. */
    private int rewriteFirst(List<Token> tokens, boolean tableDue, StringBuilder out) {
        Token first = tokens.get(0);
        if (first.is("COLLATE")) {
            return 2; // All text is in H2's order.
        }
        boolean dotted = first.isName() && tokens.size() > 2 && tokens.get(1).is(".");
        int length = dotted ? 3 : 1;
        boolean called = tokens.size() > length && tokens.get(length).kind() == Kind.GROUP;
        List<Token> inner = called ? tokens.get(length).inner() : List.of();
        if (dotted && tableDue) {
            Name name = new Name(first.text(), tokens.get(2).text());
            tables.put(name.object(), called ? namespace.tableFunction(name, arguments(inner)) : namespace.table(name));
            out.append(quote(name.object()));
            return called ? 4 : 3;
        }
        if (called && first.kind() == Kind.WORD) {
            Optional<String> call =
                    call(dotted ? first.text() + "." + tokens.get(2).text() : upper(first), inner);
            if (call.isPresent()) {
                out.append(call.get());
                return length + 1;
            }
        }
        out.append(single(first));
        return 1;
    }

    private Optional<String> call(String name, List<Token> inner) {
        return switch (name) {
            case "WITH", "OPTION" -> Optional.of(""); // Hints change no result.
            case "COUNT_BIG" -> Optional.of("COUNT(" + rewrite(inner) + ")");
            case "CAST" -> Optional.of(convert(Token.split(inner, "AS"), 0, 1));
            case "CONVERT" -> Optional.of(convert(Token.split(inner, ","), 1, 0));
            default -> namespace.function(name).map(f -> call(f, Token.split(inner, ",")));
        };
    }

    private String convert(List<List<Token>> parts, int valueAt, int typeAt) {
        if (parts.size() != 2) {
            throw new ServerError(9809, "The stand-in converts without styles only.");
        }
        DataType target = DataType.parse(parts.get(typeAt));
        return callJava(target, List.of(parts.get(valueAt)), values -> {
            Object value = toJava.apply(values[0]);
            boolean toText = value != null && target.name().endsWith("char");
            return toText ? declaredType(parts.get(valueAt), values[0]).format(value) : value;
        });
    }

    /** H2's values forget their column's scale, which decides how many digits a time shows. */
    private DataType declaredType(List<Token> expression, Value value) {
        String last = expression.get(expression.size() - 1).text();
        return tables.values().stream()
                .flatMap(table -> table.columns().stream())
                .filter(column -> column.name().equals(last))
                .map(Column::type)
                .findFirst()
                .orElseGet(() -> H2Types.nearest(value.getType()));
    }

    private String call(Scalar function, List<List<Token>> arguments) {
        return callJava(function.type(), arguments, values -> {
            List<@Nullable Object> given = new ArrayList<>();
            for (Value value : values) {
                given.add(toJava.apply(value));
            }
            return function.body().apply(new Arguments(List.of(), given));
        });
    }

    private String callJava(DataType type, List<List<Token>> arguments, Function<Value[], @Nullable Object> body) {
        String list = arguments.stream().map(a -> ", " + rewrite(a)).collect(Collectors.joining());
        calls.add(values -> type.convert(body.apply(values)));
        return "CAST(CALL_JAVA(%d%s) AS %s)"
                .formatted(calls.size() - 1, list, H2Types.of(type).getSQL(HasSQL.DEFAULT_SQL_FLAGS));
    }

    private String single(Token token) {
        return switch (token.kind()) {
            case GROUP -> "(" + rewrite(token.inner()) + ")";
            case QUOTED -> quote(token.text());
            case STRING -> "'" + token.text().replace("'", "''") + "'";
            case BINARY -> "X'" + token.text() + "'";
            case VARIABLE -> variable(token);
            case NUMBER, SYMBOL -> token.text();
            case WORD -> {
                if (FOREIGN.contains(upper(token))) {
                    throw Token.syntaxError(token.text());
                }
                yield token.text();
            }
        };
    }

    private String variable(Token token) {
        Optional<Scalar> system = namespace.function(upper(token));
        if (system.isPresent()) {
            return call(system.get(), List.of());
        }
        parameters.add(constant(token));
        return "?" + parameters.size();
    }

    /** The arguments of a procedure or table function, which are literals or variables. */
    Arguments arguments(List<Token> tokens) {
        List<String> names = new ArrayList<>();
        List<@Nullable Object> values = new ArrayList<>();
        for (List<Token> argument : Token.split(tokens, ",")) {
            boolean named = argument.size() == 3 && argument.get(1).is("=");
            if (!named && argument.size() > 1) {
                throw Token.syntaxError(argument.get(1).text());
            }
            names.add(named ? argument.get(0).text() : "");
            values.add(constant(argument.get(argument.size() - 1)));
        }
        return new Arguments(names, values);
    }

    private @Nullable Object constant(Token token) {
        if (token.kind() == Kind.VARIABLE && !variables.containsKey(token.text())) {
            throw new ServerError(137, "Must declare the scalar variable \"" + token.text() + "\".");
        }
        return switch (token.kind()) {
            case VARIABLE -> variables.get(token.text());
            case BINARY -> HexFormat.of().parseHex(token.text());
            case NUMBER -> Long.valueOf(token.text());
            default -> token.is("NULL") ? null : token.text();
        };
    }

    private static String upper(Token token) {
        return token.text().toUpperCase(Locale.ROOT);
    }

    private static String quote(String name) {
        return '"' + name.replace("\"", "\"\"") + '"';
    }
}
