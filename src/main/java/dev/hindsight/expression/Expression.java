package dev.hindsight.expression;

import dev.hindsight.cdc.SqlType;
import java.math.BigDecimal;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A value or a condition. Parentheses leave no trace, and {@code a NOT IN (b)} is {@code NOT a IN (b)}. */
public sealed interface Expression {
    /** @throws IllegalArgumentException with the cause and the remedy */
    static Expression value(String sql) {
        return Parser.parse(sql).requireValue();
    }

    /** @throws IllegalArgumentException with the cause and the remedy */
    static Expression condition(String sql) {
        return Parser.parse(sql).requireCondition();
    }

    /** The expressions directly inside this one, as they are written. */
    List<Expression> operands();

    /** Distinct, in order of appearance. */
    default List<ColumnName> columns() {
        return this instanceof Column column
                ? List.of(column.name())
                : operands().stream()
                        .flatMap(operand -> operand.columns().stream())
                        .distinct()
                        .toList();
    }

    /** The operands of an AND; otherwise this alone. */
    default List<Expression> conjuncts() {
        return this instanceof And ? operands() : List.of(this);
    }

    /** One spelling for all that differ only in spacing, parentheses, brackets or letter case. Warehouses store it. */
    default String canonical() {
        return Canonical.of(this);
    }

    /** This, or an IllegalArgumentException if it is a condition. */
    default Expression requireValue() {
        if (this instanceof Predicate) {
            throw new IllegalArgumentException(
                    "a condition is no value: write CASE WHEN " + canonical() + " THEN 1 ELSE 0 END");
        }
        return this;
    }

    /** This, or an IllegalArgumentException if it is a value. */
    default Expression requireCondition() {
        if (!(this instanceof Predicate)) {
            throw new IllegalArgumentException("a value is no condition: compare it, as in " + canonical() + " = 1");
        }
        return this;
    }

    /** What is true, false or unknown. */
    sealed interface Predicate extends Expression {}

    /** What has no operands. */
    sealed interface Leaf extends Expression {
        @Override
        default List<Expression> operands() {
            return List.of();
        }
    }

    record Column(ColumnName name) implements Leaf {}

    record Text(String text) implements Leaf {}

    /** @param type int, the smallest decimal that holds it, or float if it is written with an exponent */
    record Numeral(BigDecimal number, SqlType type) implements Leaf {}

    record Null() implements Leaf {}

    record Negation(Expression value) implements Expression {
        @Override
        public List<Expression> operands() {
            return List.of(value);
        }
    }

    /** @param operator one of {@code + - * / %} */
    record Arithmetic(char operator, Expression left, Expression right) implements Expression {
        @Override
        public List<Expression> operands() {
            return List.of(left, right);
        }
    }

    record Cast(Expression value, SqlType type) implements Expression {
        @Override
        public List<Expression> operands() {
            return List.of(value);
        }
    }

    /** @param subject what each branch's {@code when} is compared with; null if those are conditions */
    record Case(@Nullable Expression subject, List<Branch> branches, Expression otherwise) implements Expression {
        public record Branch(Expression when, Expression then) {}

        @Override
        public List<Expression> operands() {
            Stream<Expression> inner = branches.stream().flatMap(branch -> Stream.of(branch.when(), branch.then()));
            return Stream.concat(Stream.concat(Stream.ofNullable(subject), inner), Stream.of(otherwise))
                    .toList();
        }
    }

    record Call(Function function, List<Expression> operands) implements Expression {
        /** With the least and the most arguments of each. */
        public enum Function {
            COALESCE(2, Integer.MAX_VALUE),
            NULLIF(2, 2),
            ABS(1, 1),
            ROUND(2, 2),
            CONCAT(2, Integer.MAX_VALUE),
            UPPER(1, 1),
            LOWER(1, 1),
            TRIM(1, 1),
            LEFT(2, 2),
            SUBSTRING(3, 3),
            YEAR(1, 1),
            MONTH(1, 1),
            DAY(1, 1);

            private final int least;
            private final int most;

            Function(int least, int most) {
                this.least = least;
                this.most = most;
            }
        }

        public Call {
            if (operands.size() < function.least || operands.size() > function.most) {
                throw new IllegalArgumentException("the function " + function + " has the wrong number of arguments:"
                        + " give it " + function.least + (function.most > function.least ? " or more" : ""));
            }
        }
    }

    record Comparison(Operator operator, Expression left, Expression right) implements Predicate {
        public enum Operator {
            EQUAL("="),
            NOT_EQUAL("<>"),
            LESS("<"),
            LESS_OR_EQUAL("<="),
            GREATER(">"),
            GREATER_OR_EQUAL(">=");

            private final String symbol;

            Operator(String symbol) {
                this.symbol = symbol;
            }

            public String symbol() {
                return symbol;
            }
        }

        @Override
        public List<Expression> operands() {
            return List.of(left, right);
        }
    }

    /** No operand is itself an AND. */
    record And(List<Expression> operands) implements Predicate {}

    /** No operand is itself an OR. */
    record Or(List<Expression> operands) implements Predicate {}

    record Not(Expression condition) implements Predicate {
        @Override
        public List<Expression> operands() {
            return List.of(condition);
        }
    }

    record IsNull(Expression value) implements Predicate {
        @Override
        public List<Expression> operands() {
            return List.of(value);
        }
    }

    record In(Expression value, List<Expression> choices) implements Predicate {
        @Override
        public List<Expression> operands() {
            return Stream.concat(Stream.of(value), choices.stream()).toList();
        }
    }

    record Between(Expression value, Expression low, Expression high) implements Predicate {
        @Override
        public List<Expression> operands() {
            return List.of(value, low, high);
        }
    }

    record Like(Expression value, Expression pattern, @Nullable Character escape) implements Predicate {
        @Override
        public List<Expression> operands() {
            return List.of(value, pattern);
        }
    }
}
