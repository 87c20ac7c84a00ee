package dev.hindsight.expression;

import dev.hindsight.cdc.SqlType;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/**
 * Writes an expression with keywords in capitals, names in lower case and brackets, and only the parentheses that it
 * needs. Warehouses store and compare this text, so what it gives for an expression must never change.
 */
final class Canonical {
    /** From the loosest binding to the tightest. */
    private enum Binding {
        OR,
        AND,
        NOT,
        COMPARISON,
        SUM,
        PRODUCT,
        SIGN,
        ATOM
    }

    private Canonical() {}

    static String of(Expression e) {
        if (e instanceof Expression.Column column) {
            String join = column.name().join();
            return (join == null ? "" : name(join) + ".") + name(column.name().column());
        } else if (e instanceof Expression.Text text) {
            return quoted(text.text());
        } else if (e instanceof Expression.Numeral numeral) {
            return number(numeral);
        } else if (e instanceof Expression.Negation negation) {
            return "-" + operand(negation.value(), Binding.ATOM);
        } else if (e instanceof Expression.Arithmetic arithmetic) {
            Binding own = binding(e);
            return operand(arithmetic.left(), own) + " " + arithmetic.operator() + " "
                    + operand(arithmetic.right(), own == Binding.SUM ? Binding.PRODUCT : Binding.SIGN);
        } else if (e instanceof Expression.Cast cast) {
            return "CAST(" + of(cast.value()) + " AS " + cast.type() + ")";
        } else if (e instanceof Expression.Case choice) {
            return choice(choice);
        } else if (e instanceof Expression.Call call) {
            return call.function() + list(call.operands());
        }
        return e instanceof Expression.Null ? "NULL" : predicate(e);
    }

    private static String predicate(Expression e) {
        if (e instanceof Expression.Comparison comparison) {
            return of(comparison.left()) + " " + comparison.operator().symbol() + " " + of(comparison.right());
        } else if (e instanceof Expression.Not not) {
            return "NOT " + operand(not.condition(), Binding.COMPARISON);
        } else if (e instanceof Expression.IsNull isNull) {
            return of(isNull.value()) + " IS NULL";
        } else if (e instanceof Expression.In in) {
            return of(in.value()) + " IN " + list(in.choices());
        } else if (e instanceof Expression.Between between) {
            return of(between.value()) + " BETWEEN " + of(between.low()) + " AND " + of(between.high());
        } else if (e instanceof Expression.Like like) {
            Character escape = like.escape();
            return of(like.value()) + " LIKE " + of(like.pattern())
                    + (escape == null ? "" : " ESCAPE " + quoted(escape.toString()));
        }
        Binding junction = binding(e);
        return e.operands().stream()
                .map(operand -> operand(operand, junction))
                .collect(Collectors.joining(" " + junction + " "));
    }

    private static String choice(Expression.Case choice) {
        Expression subject = choice.subject();
        return "CASE" + (subject == null ? "" : " " + of(subject))
                + choice.branches().stream()
                        .map(branch -> " WHEN " + of(branch.when()) + " THEN " + of(branch.then()))
                        .collect(Collectors.joining())
                + (choice.otherwise() instanceof Expression.Null ? "" : " ELSE " + of(choice.otherwise())) + " END";
    }

    /** The spelling gives the type: 1 is an int, 1. a decimal and 1E0 a float. */
    private static String number(Expression.Numeral numeral) {
        if (numeral.type().kind() == SqlType.Kind.FLOAT) {
            return numeral.number().unscaledValue() + "E" + -numeral.number().scale();
        }
        boolean needsPoint =
                numeral.type().kind() == SqlType.Kind.DECIMAL && numeral.type().scale() == 0;
        return numeral.number().toPlainString() + (needsPoint ? "." : "");
    }

    private static String operand(Expression e, Binding atLeast) {
        return binding(e).compareTo(atLeast) < 0 ? "(" + of(e) + ")" : of(e);
    }

    private static Binding binding(Expression e) {
        if (e instanceof Expression.Arithmetic arithmetic) {
            return arithmetic.operator() == '+' || arithmetic.operator() == '-' ? Binding.SUM : Binding.PRODUCT;
        } else if (e instanceof Expression.Or) {
            return Binding.OR;
        } else if (e instanceof Expression.And) {
            return Binding.AND;
        } else if (e instanceof Expression.Not) {
            return Binding.NOT;
        } else if (e instanceof Expression.Predicate) {
            return Binding.COMPARISON;
        }
        return e instanceof Expression.Negation ? Binding.SIGN : Binding.ATOM;
    }

    private static String list(List<Expression> values) {
        return values.stream().map(Canonical::of).collect(Collectors.joining(", ", "(", ")"));
    }

    private static String name(String name) {
        return ColumnName.bracketed(name.toLowerCase(Locale.ROOT));
    }

    private static String quoted(String text) {
        return "'" + text.replace("'", "''") + "'";
    }
}
