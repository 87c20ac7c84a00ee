package dev.hindsight.scalar;

import dev.hindsight.cdc.SqlType;
import dev.hindsight.expression.ColumnName;
import dev.hindsight.expression.Expression;
import dev.hindsight.expression.Expression.Comparison.Operator;
import dev.hindsight.warehouse.Dialect;
import dev.hindsight.warehouse.LikePattern;
import dev.hindsight.warehouse.Scalars;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.QueryPart;
import org.jooq.impl.DSL;

/**
 * Writes an expression as SQL that gives what SQL Server would, on every engine, and that no value can make fail. It
 * runs no query. A type error is an IllegalArgumentException with the cause and the remedy.
 */
public final class Evaluator {
    /** Some operations must repeat an operand, so nesting them multiplies the length of the SQL. */
    private static final int LONGEST_SQL = 500_000;

    private final Dialect dialect;
    private final Scalars scalars;
    private final Function<ColumnName, Operand> columns;
    private final Casts casts;
    private final Numbers numbers;
    private final Comparisons comparisons;

    /** The two sides of an equality, which holds if plain {@code =} does for each pair. Each reads only its own side. */
    public record Sides(List<Field<?>> left, List<Field<?>> right) {}

    public Evaluator(Dialect dialect, Function<ColumnName, Operand> columns) {
        this.dialect = dialect;
        this.columns = columns;
        scalars = dialect.scalars();
        casts = new Casts(dialect);
        numbers = new Numbers(scalars, casts);
        comparisons = new Comparisons(dialect, casts);
    }

    public Condition condition(Expression e) {
        return bounded(predicate(e.requireCondition()));
    }

    /** As CAST would give it, in exactly the engine's type for {@code type}. */
    public Field<?> value(Expression e, SqlType type) {
        return bounded(scalars.typed(casts.cast(term(e), type).field(), type));
    }

    /** A stand-in for the value that sorts alike on all engines. */
    public Field<?> ordered(Expression e) {
        return comparisons.comparable(List.of(term(e)), true).get(0);
    }

    /** @param loose whether letter case and trailing spaces are ignored in text */
    public Sides equality(Expression left, Expression right, boolean loose) {
        return comparisons.sides(side(left), side(right), loose);
    }

    /** A bare column keeps even a time's seventh digit, so that an index on it serves. */
    private Term side(Expression e) {
        return e instanceof Expression.Column column ? stored(column) : term(e);
    }

    private Condition predicate(Expression e) {
        if (e instanceof Expression.And) {
            return DSL.and(e.operands().stream().map(this::condition).toList());
        } else if (e instanceof Expression.Or) {
            return DSL.or(e.operands().stream().map(this::condition).toList());
        } else if (e instanceof Expression.Not not) {
            // As a template it has parentheses of its own, so that no NOT follows a NOT.
            return DSL.condition("not ({0})", condition(not.condition()));
        } else if (e instanceof Expression.IsNull test) {
            return DSL.condition("({0}) is null", term(test.value()).field());
        } else if (e instanceof Expression.Like like) {
            return like(like);
        } else if (e instanceof Expression.Comparison comparison) {
            return compare(comparison.operator(), term(comparison.left()), term(comparison.right()));
        } else if (e instanceof Expression.Between between) {
            Term value = term(between.value());
            return compare(Operator.GREATER_OR_EQUAL, value, term(between.low()))
                    .and(compare(Operator.LESS_OR_EQUAL, value, term(between.high())));
        }
        List<Field<?>> in = comparisons.comparable(terms(e), false);
        return DSL.condition("{0} in ({1})", in.get(0), DSL.list(in.subList(1, in.size())));
    }

    private Condition compare(Operator operator, Term left, Term right) {
        boolean ordered = operator != Operator.EQUAL && operator != Operator.NOT_EQUAL;
        List<Field<?>> sides = comparisons.comparable(List.of(left, right), ordered);
        return DSL.condition("{0} " + operator.symbol() + " {1}", sides.get(0), sides.get(1));
    }

    private Condition like(Expression.Like like) {
        Field<?> text = text(term(like.value()));
        if (like.pattern() instanceof Expression.Text pattern) {
            return scalars.like(text, LikePattern.of(pattern.text(), like.escape()));
        } else if (like.escape() != null) {
            throw new IllegalArgumentException("a computed pattern takes no ESCAPE: write the pattern as one text");
        }
        return scalars.like(text, text(term(like.pattern())));
    }

    private List<Term> terms(Expression e) {
        return e.operands().stream().map(this::term).toList();
    }

    private Term term(Expression e) {
        if (e.requireValue() instanceof Expression.Leaf leaf) {
            return leaf(leaf);
        }
        Term term;
        if (e instanceof Expression.Negation minus) {
            term = minus.value() instanceof Expression.Numeral numeral
                    ? numeral(e, numeral.number().negate(), numeral.type())
                    : numbers.signed(e, false, term(minus.value()));
        } else if (e instanceof Expression.Arithmetic arithmetic) {
            term = arithmetic(arithmetic);
        } else if (e instanceof Expression.Cast cast) {
            term = new Term(e, casts.cast(term(cast.value()), cast.type()).field(), cast.type());
        } else {
            term = e instanceof Expression.Case choice ? choice(choice) : call((Expression.Call) e);
        }
        bounded(term.field());
        return term;
    }

    private Term leaf(Expression.Leaf e) {
        if (e instanceof Expression.Column column) {
            Term stored = stored(column);
            Field<?> shared = dialect.toMicroseconds(stored.field(), stored.type());
            return stored.as(shared, stored.type()).untyped(stored.untyped());
        } else if (e instanceof Expression.Numeral numeral) {
            return numeral(e, numeral.number(), numeral.type());
        }
        return e instanceof Expression.Text text
                ? new Term(e, casts.constant(text.text()), SqlType.TEXT)
                : new Term(e, dialect.literal(null, SqlType.INT), SqlType.INT);
    }

    private Term stored(Expression.Column column) {
        Operand operand = columns.apply(column.name());
        Term term = new Term(column, operand.field(), operand.type());
        return term.untyped(operand.convertible() && term.isText());
    }

    private Term numeral(Expression e, BigDecimal number, SqlType type) {
        Object value =
                switch (type.family()) {
                    case INTEGER -> number.longValueExact();
                    case DOUBLE -> number.doubleValue();
                    default -> number;
                };
        Term term = new Term(e, dialect.literal(value, type), type);
        return type.equals(SqlType.INT) ? term.reaching(number.toBigInteger().abs()) : term;
    }

    /** Whether {@code +} joins or adds two untyped texts depends on what is then done with the result. */
    private Term arithmetic(Expression.Arithmetic e) {
        Term left = term(e.left());
        Term right = term(e.right());
        boolean joins = e.operator() == '+'
                && (left.isText() || right.isText())
                && Stream.of(left, right).allMatch(term -> term.isText() || term.isNull());
        if (!joins) {
            return numbers.arithmetic(e, left, right);
        }
        Term joined = new Term(e, scalars.concat(text(left), text(right)), SqlType.TEXT);
        return left.untyped() && right.untyped() ? joined.orSum(numbers.arithmetic(e, left, right)) : joined;
    }

    private Term choice(Expression.Case e) {
        Expression subject = e.subject();
        Term compared = subject == null ? null : term(subject);
        List<Term> results = Stream.concat(
                        e.branches().stream().map(Expression.Case.Branch::then), Stream.of(e.otherwise()))
                .map(this::term)
                .toList();
        return oneOf(e, results, values -> {
            List<QueryPart> branches = new ArrayList<>();
            for (Expression.Case.Branch branch : e.branches()) {
                Condition when = compared == null
                        ? condition(branch.when())
                        : compare(Operator.EQUAL, compared, term(branch.when()));
                branches.add(DSL.sql("when {0} then {1}", when, values.get(branches.size())));
            }
            branches.add(DSL.sql("else {0}", values.get(branches.size())));
            StringBuilder template = new StringBuilder("case");
            for (int i = 0; i < branches.size(); i++) {
                template.append(" {").append(i).append('}');
            }
            return DSL.field(template + " end", branches.toArray(QueryPart[]::new));
        });
    }

    /** A result that is one of several values, which are first brought to one type. */
    private Term oneOf(Expression e, List<Term> results, Function<List<Field<?>>, Field<?>> pick) {
        SqlType type = Types.common(results);
        boolean text = type.family() == SqlType.Family.TEXT;
        List<Field<?>> values = results.stream()
                .<Field<?>>map(
                        result -> text ? text(result) : casts.cast(result, type).field())
                .toList();
        boolean untyped = results.stream().anyMatch(Term::untyped)
                && (text ? results.stream().allMatch(Term::adapts) : type.family() == SqlType.Family.DECIMAL);
        Term chosen = new Term(e, pick.apply(values), text ? SqlType.TEXT : type)
                .untyped(untyped)
                .reaching(Reach.ofAny(results));
        return text && untyped && results.stream().anyMatch(result -> result.sum() != null)
                ? chosen.orSum(oneOf(
                        e, results.stream().map(result -> guessed(e, result)).toList(), pick))
                : chosen;
    }

    /** As a number. A constant that is none is not refused, since the text may be what is wanted. */
    private Term guessed(Expression e, Term text) {
        return numbers.number(text.untyped() ? text : new Term(e, text(text), SqlType.TEXT).untyped(true));
    }

    private static Term unless(Expression e, Condition equal, Term value) {
        Field<?> field = DSL.field("case when {0} then null else {1} end", equal, value.field());
        Term result = new Term(e, field, value.type()).untyped(value.untyped()).reaching(value.reach());
        Term sum = value.sum();
        return sum == null ? result : result.orSum(unless(e, equal, sum));
    }

    private Term call(Expression.Call e) {
        List<Term> arguments = terms(e);
        Term first = arguments.get(0);
        return switch (e.function()) {
            case COALESCE -> oneOf(e, arguments, values -> DSL.field("coalesce({0})", DSL.list(values)));
            case NULLIF -> unless(e, compare(Operator.EQUAL, first, arguments.get(1)), first);
            case ABS -> numbers.signed(e, true, first);
            case ROUND -> numbers.round(e, first);
            case YEAR, MONTH, DAY -> {
                String part = e.function().name().toLowerCase(Locale.ROOT);
                yield new Term(e, scalars.datePart(part, date(first)), SqlType.INT);
            }
            case CONCAT -> new Term(e, concat(arguments), SqlType.TEXT);
            case UPPER -> new Term(e, scalars.upper(text(first)), SqlType.TEXT);
            case LOWER -> new Term(e, scalars.lower(text(first)), SqlType.TEXT);
            case TRIM -> new Term(e, scalars.trimStart(scalars.trimEnd(text(first))), SqlType.TEXT);
            case LEFT, SUBSTRING -> {
                Field<?> start = arguments.size() == 2 ? dialect.literal(1L, SqlType.INT) : integer(arguments.get(1));
                Field<?> length = integer(arguments.get(arguments.size() - 1));
                yield new Term(e, scalars.substring(text(first), start, length), SqlType.TEXT);
            }
        };
    }

    /** Halves the list, so that a long one does not nest deeply. */
    private Field<?> concat(List<Term> parts) {
        int half = parts.size() / 2;
        return half == 0
                ? DSL.field("coalesce({0}, {1})", text(parts.get(0)), casts.constant(""))
                : scalars.concat(concat(parts.subList(0, half)), concat(parts.subList(half, parts.size())));
    }

    private Field<?> text(Term term) {
        return casts.text(term).field();
    }

    private Field<?> integer(Term term) {
        return casts.cast(numbers.number(term), SqlType.INT).field();
    }

    private Field<?> date(Term term) {
        if (!term.adapts() && !Types.hasDate(term.type())) {
            throw new IllegalArgumentException("a date is needed, and " + term + " is none: CAST it to date");
        }
        return casts.cast(term, Types.DATE).field();
    }

    private static <T extends QueryPart> T bounded(T sql) {
        if (sql.toString().length() > LONGEST_SQL) {
            throw new IllegalArgumentException("the expression needs more than " + LONGEST_SQL
                    + " characters of SQL in this warehouse: nest its operations less deeply");
        }
        return sql;
    }
}
