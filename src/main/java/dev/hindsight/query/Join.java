package dev.hindsight.query;

import dev.hindsight.archive.layout.HistoryColumn;
import dev.hindsight.config.Match;
import dev.hindsight.config.Places;
import dev.hindsight.config.QuerySettings.JoinSettings;
import dev.hindsight.expression.Expression;
import dev.hindsight.scalar.Evaluator;
import dev.hindsight.warehouse.Dialect;
import dev.hindsight.warehouse.Sql;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/**
 * A left join of one input to those before it.
 *
 * @param parent the earlier input whose rows lead to this one's, and back
 * @param links the equalities with that input
 */
record Join(
        int input,
        String name,
        Bound on,
        boolean loose,
        @Nullable Preference prefer,
        int parent,
        List<Equality> links) {
    /** An equality between the joined table and earlier ones. */
    record Equality(Expression own, Expression earlier) {}

    static Join of(Scope scope, int input, Places places) {
        JoinSettings given = scope.settings().joins().get(input - 1);
        Expression preferred = given.prefer();
        Preference prefer = preferred == null
                ? null
                : places.checking(() -> Preference.of(scope, preferred, input), "join", given.name(), "prefer");
        return places.checking(() -> of(scope, input, given, prefer), "join", given.name(), "on");
    }

    private static Join of(Scope scope, int input, JoinSettings given, @Nullable Preference prefer) {
        // As keys, so that rows which were archived on either side of a change of type still find each other.
        Bound on = scope.bind(given.on(), input, true);
        Map<Integer, List<Equality>> byParent = new TreeMap<>();
        for (Expression condition : given.on().conjuncts()) {
            equality(on, input, condition).ifPresent(equality -> {
                List<Integer> inputs = inputs(on, equality.earlier());
                // An expression may have a value where its join found no row, and then no row leads here.
                if (inputs.equals(List.of(0)) || equality.earlier() instanceof Expression.Column) {
                    byParent.computeIfAbsent(inputs.get(0), unused -> new ArrayList<>())
                            .add(equality);
                }
            });
        }
        Map.Entry<Integer, List<Equality>> parent = byParent.entrySet().stream()
                .max(Comparator.comparingInt(entry -> entry.getValue().size()))
                .orElseThrow(() -> new IllegalArgumentException("it needs an equality between a column of "
                        + given.name() + " and one of the source or of a join above it, as in " + given.name()
                        + ".id = " + given.name() + "_id. Further conditions follow with AND"));
        Join join = new Join(
                input, given.name(), on, given.match() == Match.LOOSE, prefer, parent.getKey(), parent.getValue());
        join.condition(scope.dialect(), read -> read.column().exactParts().columns("").stream()
                .<Field<?>>map(part -> scope.dialect().literal(null, part.type()))
                .toList());
        return join;
    }

    private static Optional<Equality> equality(Bound on, int input, Expression condition) {
        if (!(condition instanceof Expression.Comparison comparison)
                || comparison.operator() != Expression.Comparison.Operator.EQUAL) {
            return Optional.empty();
        }
        return List.of(
                        new Equality(comparison.left(), comparison.right()),
                        new Equality(comparison.right(), comparison.left()))
                .stream()
                .filter(equality -> inputs(on, equality.own()).equals(List.of(input)))
                .filter(equality -> !equality.earlier().columns().isEmpty()
                        && !inputs(on, equality.earlier()).contains(input))
                .findFirst();
    }

    private static List<Integer> inputs(Bound on, Expression part) {
        return on.readsOf(part).stream().map(Read::input).distinct().toList();
    }

    /** @param parts gives a column's {@link dev.hindsight.archive.layout.ExactParts} */
    Condition condition(Dialect dialect, Function<Read, List<Field<?>>> parts) {
        Evaluator evaluator = on.evaluator(dialect, read -> parts.apply(read).get(0));
        return DSL.and(on.expression().conjuncts().stream()
                .map(condition -> equality(on, input, condition)
                        .map(equality -> holds(equality, evaluator, parts))
                        .orElseGet(() -> evaluator.condition(condition)))
                .toList());
    }

    private Condition holds(Equality equality, Evaluator evaluator, Function<Read, List<Field<?>>> parts) {
        Evaluator.Sides sides = evaluator.equality(equality.own(), equality.earlier(), loose);
        Condition equal = Sql.pairwise(sides.left(), sides.right(), Sql::equal);
        if (!(equality.own() instanceof Expression.Column && equality.earlier() instanceof Expression.Column)) {
            return equal;
        }
        List<Optional<Field<Long>>> digits = Stream.of(equality.own(), equality.earlier())
                .map(side -> on.readsOf(side).get(0))
                .map(read -> read.column().exactParts().seventhDigit(parts.apply(read)))
                .toList();
        return digits.stream().allMatch(Optional::isEmpty)
                ? equal
                : equal.and(digits.get(0).orElse(Sql.ZERO).eq(digits.get(1).orElse(Sql.ZERO)));
    }

    /** Whether each link compares two bare columns that pass a test, with no conversion between them. */
    boolean linksColumnsOfOneFamily(Predicate<HistoryColumn> test) {
        return links.stream().allMatch(link -> {
            HistoryColumn own = on.readsOf(link.own()).get(0).column();
            HistoryColumn earlier = on.readsOf(link.earlier()).get(0).column();
            return link.own() instanceof Expression.Column
                    && link.earlier() instanceof Expression.Column
                    && own.type().family() == earlier.type().family()
                    && test.test(own)
                    && test.test(earlier);
        });
    }

    /** Whether two rows match just when their {@link #linkValues} are equal. */
    boolean isOnlyLinks() {
        return links.size() == on.expression().conjuncts().size()
                && on.reads().stream()
                        .allMatch(read -> read.column().exactParts().width() == 1);
    }

    /** What the links compare, on the side of this input or of its parent. */
    List<Field<?>> linkValues(Dialect dialect, boolean own, Function<Read, Field<?>> values) {
        Evaluator evaluator = on.evaluator(
                dialect,
                read -> (read.input() == input) == own
                        ? values.apply(read)
                        : dialect.literal(null, read.column().type()));
        return links.stream()
                .map(link -> evaluator.equality(link.own(), link.earlier(), loose))
                .flatMap(sides -> (own ? sides.left() : sides.right()).stream())
                .toList();
    }
}
