package dev.hindsight.expression;

import dev.hindsight.cdc.SqlType;
import dev.hindsight.expression.Expression.Comparison.Operator;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import net.sf.jsqlparser.expression.BinaryExpression;
import net.sf.jsqlparser.expression.CaseExpression;
import net.sf.jsqlparser.expression.CastExpression;
import net.sf.jsqlparser.expression.Function;
import net.sf.jsqlparser.expression.NotExpression;
import net.sf.jsqlparser.expression.NullValue;
import net.sf.jsqlparser.expression.SignedExpression;
import net.sf.jsqlparser.expression.StringValue;
import net.sf.jsqlparser.expression.operators.conditional.AndExpression;
import net.sf.jsqlparser.expression.operators.conditional.OrExpression;
import net.sf.jsqlparser.expression.operators.relational.Between;
import net.sf.jsqlparser.expression.operators.relational.ExpressionList;
import net.sf.jsqlparser.expression.operators.relational.InExpression;
import net.sf.jsqlparser.expression.operators.relational.IsNullExpression;
import net.sf.jsqlparser.expression.operators.relational.LikeExpression;
import net.sf.jsqlparser.expression.operators.relational.ParenthesedExpressionList;
import net.sf.jsqlparser.parser.CCJSqlParser;
import net.sf.jsqlparser.parser.CCJSqlParserConstants;
import net.sf.jsqlparser.parser.ParseException;
import net.sf.jsqlparser.parser.Token;
import net.sf.jsqlparser.schema.Column;
import org.jspecify.annotations.Nullable;

/** Has JSqlParser read the {@link Tokens}, and turns its tree into ours. A node that is not listed here is refused. */
final class Parser {
    static final int DEEPEST_TREE = 64;

    private final Tokens tokens;
    private int depth;

    private Parser(Tokens tokens) {
        this.tokens = tokens;
    }

    static Expression parse(String sql) {
        Tokens tokens = new Tokens(sql);
        return new Parser(tokens).read(tree(tokens));
    }

    /** Calls the grammar directly: the library's own entry points start a thread. */
    private static Object tree(Tokens tokens) {
        try {
            CCJSqlParser parser = new CCJSqlParser(tokens.respelt());
            Object tree = parser.Expression();
            Token next = parser.getNextToken();
            if (next.kind != CCJSqlParserConstants.EOF) {
                throw tokens.misplacedAt(next.beginColumn);
            }
            return tree;
        } catch (ParseException e) {
            Token last = e.currentToken;
            throw tokens.misplacedAt(last == null || last.next == null ? 1 : last.next.beginColumn);
        }
    }

    private Expression read(Object node) {
        if (node instanceof ParenthesedExpressionList<?> list && list.size() == 1) {
            return read(list.get(0));
        }
        if (++depth > DEEPEST_TREE) {
            throw new IllegalArgumentException(
                    "more than " + DEEPEST_TREE + " operations are applied one to another: simplify the expression");
        }
        Expression read = node(node);
        depth--;
        return read;
    }

    private Expression node(Object node) {
        if (node instanceof Column column) {
            return tokens.meaning(column.toString(), Expression.class);
        } else if (node instanceof NullValue) {
            return new Expression.Null();
        } else if (node instanceof SignedExpression signed) {
            Expression value = value(signed.getExpression());
            return signed.getSign() == '-' ? new Expression.Negation(value) : value;
        } else if (node instanceof Function call) {
            return new Expression.Call(tokens.meaning(call.getName(), Expression.Call.Function.class), arguments(call));
        } else if (node instanceof CastExpression cast) {
            SqlType type = tokens.meaning(String.valueOf(cast.getColDataType()), SqlType.class);
            return new Expression.Cast(value(cast.getLeftExpression()), type);
        } else if (node instanceof CaseExpression choice) {
            return choice(choice);
        } else if (node instanceof NotExpression not) {
            return new Expression.Not(condition(not.getExpression()));
        } else if (node instanceof IsNullExpression test) {
            return negated(test.isNot(), new Expression.IsNull(value(test.getLeftExpression())));
        } else if (node instanceof InExpression in
                && in.getRightExpression() instanceof ParenthesedExpressionList<?> choices
                && !choices.isEmpty()) {
            return negated(in.isNot(), new Expression.In(value(in.getLeftExpression()), values(choices)));
        } else if (node instanceof Between between) {
            return negated(
                    between.isNot(),
                    new Expression.Between(
                            value(between.getLeftExpression()),
                            value(between.getBetweenExpressionStart()),
                            value(between.getBetweenExpressionEnd())));
        } else if (node instanceof LikeExpression like) {
            return negated(
                    like.isNot(),
                    new Expression.Like(
                            value(like.getLeftExpression()), value(like.getRightExpression()), escape(like)));
        } else if (node instanceof AndExpression and) {
            return new Expression.And(junction(and, Expression.And.class));
        } else if (node instanceof OrExpression or) {
            return new Expression.Or(junction(or, Expression.Or.class));
        } else if (node instanceof BinaryExpression binary) {
            return binary(binary);
        }
        throw refused(node);
    }

    private Expression binary(BinaryExpression node) {
        String symbol = node.getStringExpression().replace("!=", "<>");
        Expression left = value(node.getLeftExpression());
        Expression right = value(node.getRightExpression());
        for (Operator operator : Operator.values()) {
            if (operator.symbol().equals(symbol)) {
                return new Expression.Comparison(operator, left, right);
            }
        }
        if (!symbol.matches("[-+*/%]")) {
            throw refused(node);
        }
        return new Expression.Arithmetic(symbol.charAt(0), left, right);
    }

    /** A long chain leans left, and is walked in a loop so that it counts as one level. */
    private List<Expression> junction(BinaryExpression chain, Class<? extends Expression> kind) {
        Deque<Object> parts = new ArrayDeque<>();
        Object rest = chain;
        while (rest.getClass() == chain.getClass()) {
            parts.addFirst(((BinaryExpression) rest).getRightExpression());
            rest = ((BinaryExpression) rest).getLeftExpression();
        }
        parts.addFirst(rest);
        List<Expression> operands = new ArrayList<>();
        for (Object part : parts) {
            Expression operand = condition(part);
            operands.addAll(kind.isInstance(operand) ? operand.operands() : List.of(operand));
        }
        return List.copyOf(operands);
    }

    private Expression choice(CaseExpression node) {
        Expression subject = node.getSwitchExpression() == null ? null : value(node.getSwitchExpression());
        List<Expression.Case.Branch> branches = node.getWhenClauses().stream()
                .map(clause -> new Expression.Case.Branch(
                        subject == null ? condition(clause.getWhenExpression()) : value(clause.getWhenExpression()),
                        value(clause.getThenExpression())))
                .toList();
        return new Expression.Case(
                subject,
                branches,
                node.getElseExpression() == null ? new Expression.Null() : value(node.getElseExpression()));
    }

    private List<Expression> arguments(Function call) {
        if (call.getChainedParameters() != null
                || call.getNamedParameters() != null
                || (call.getKeywordArguments() != null
                        && !call.getKeywordArguments().isEmpty())) {
            throw refused(call);
        }
        return call.getParameters() == null ? List.of() : values(call.getParameters());
    }

    private @Nullable Character escape(LikeExpression like) {
        if (like.getEscape() == null) {
            return null;
        }
        if (like.getEscape() instanceof StringValue name
                && tokens.meaning(name.getValue(), Expression.class) instanceof Expression.Text escape
                && escape.text().length() == 1) {
            return escape.text().charAt(0);
        }
        throw new IllegalArgumentException("the ESCAPE is not one character: write it in quotes, as in ESCAPE '!'");
    }

    private List<Expression> values(ExpressionList<?> nodes) {
        return nodes.stream().map(this::value).toList();
    }

    private Expression value(Object node) {
        return read(node).requireValue();
    }

    private Expression condition(Object node) {
        return read(node).requireCondition();
    }

    private static Expression negated(boolean not, Expression condition) {
        return not ? new Expression.Not(condition) : condition;
    }

    private IllegalArgumentException refused(Object node) {
        return new IllegalArgumentException(
                "the SQL " + tokens.asTyped(node.toString()) + " is not allowed: see docs/expressions.md for what is");
    }
}
