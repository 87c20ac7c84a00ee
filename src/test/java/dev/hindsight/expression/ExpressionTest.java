package dev.hindsight.expression;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.hindsight.cdc.SqlType;
import dev.hindsight.expression.Expression.Call.Function;
import dev.hindsight.expression.Expression.Comparison.Operator;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ExpressionTest {
    private final Random random = new Random(1);

    /** Warehouses hold these spellings, so none may change. */
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            textBlock =
                    """
            ((Is_Deleted))=0                         | [is_deleted] = 0
            City . "Full ""Name" != N'It''s'         | [city].[full "name] <> 'It''s'
            [a]]b] is not null -- why                | NOT [a]]b] IS NULL
            a /* why */ not in (1, 2.50, 3., 01e+02) | NOT [a] IN (1, 2.50, 3., 1E2)
            a in (1) and (b = 2 and c = 3) or d = 4  | [a] IN (1) AND [b] = 2 AND [c] = 3 OR [d] = 4
            not a = 1 and not (b < 2 or c >= .5)     | NOT [a] = 1 AND NOT ([b] < 2 OR [c] >= 0.5)
            a not between -1 and +2 and b = 1        | NOT [a] BETWEEN -1 AND 2 AND [b] = 1
            a like '!%' escape '!' and b like c + '%' | [a] LIKE '!%' ESCAPE '!' AND [b] LIKE [c] + '%'
            (a - b) - (c - d) * (e % f) = -(a + b)   | [a] - [b] - ([c] - [d]) * ([e] % [f]) = -([a] + [b])
            case a when 1 then b else null end = 1   | CASE [a] WHEN 1 THEN [b] END = 1
            case when a = 1 then b else c end = 1    | CASE WHEN [a] = 1 THEN [b] ELSE [c] END = 1
            cast(a as VarChar) = cast(b as numeric (5, 2)) | CAST([a] AS varchar(30)) = CAST([b] AS decimal(5,2))
            left (trim(a), 2) = concat(year(b), null) | LEFT(TRIM([a]), 2) = CONCAT(YEAR([b]), NULL)
            a = 2147483648 and b = '\\'              | [a] = 2147483648. AND [b] = '\\'
            """)
    void hasOneSpelling(String typed, String canonical) {
        assertThat(Expression.condition(typed).canonical()).isEqualTo(canonical);
        assertThat(Expression.condition(canonical).canonical()).isEqualTo(canonical);
    }

    @ParameterizedTest
    @ValueSource(strings = {"value", "key", "name", "year", "date", "order", "left", "interval", "top", "n", "größe"})
    void aColumnMayBeNamedLikeAKeyword(String name) {
        assertThat(Expression.condition(name + " = " + name + "." + name).columns())
                .containsExactly(new ColumnName(null, name), new ColumnName(name, name));
    }

    @ParameterizedTest
    @ValueSource(strings = {"plain", "two words", "a]b", "and", "user", "1st", "a.b", "x'y"})
    void aColumnsNameReadsBack(String name) {
        for (ColumnName column : List.of(new ColumnName(null, name), new ColumnName(name, name))) {
            assertThat(Expression.value(column.toString())).isEqualTo(new Expression.Column(column));
        }
    }

    @Test
    void listsColumnsAndConjuncts() {
        Expression e = Expression.condition("(c.id = b AND (a = 1 OR b = 2)) AND CASE d WHEN e THEN a END = 1");
        assertThat(e.columns()).map(ColumnName::toString).containsExactly("c.id", "b", "a", "d", "e");
        assertThat(e.conjuncts()).hasSize(3).first().isEqualTo(Expression.condition("c.id = b"));
    }

    @ParameterizedTest
    @CsvSource(
            delimiterString = "=>",
            quoteCharacter = '`',
            textBlock =
                    """
            (select 1)                 => subquery
            a in (select 1)            => subquery
            getdate()                  => GETDATE
            current_timestamp          => CURRENT_TIMESTAMP
            rand()                     => RAND
            dbo.f(a)                   => DBO.F
            isnull(a, 1)               => ISNULL
            try_cast(a as int)         => TRY_CAST
            abs(a) over ()             => OVER
            abs(distinct a)            => DISTINCT
            abs(all a)                 => at a
            abs(*)                     => *
            abs(a)(b)                  => abs(a)(b)
            substring(a from 1 for 2)  => from
            trim('x' from a)           => from
            round(a, 1, 1)             => ROUND
            a collate x                => collate
            a ilike 'b'                => ilike
            a like 'b' escape 'xy'     => ESCAPE
            a is true                  => TRUE
            a::int                     => ::
            a || b                     => ||
            a & 1                      => &
            a = b(+)                   => function B
            @a                         => @a
            ?                          => ?
            0x1F                       => 0x1F
            date '2024-01-01'          => '2024-01-01'
            a;                         => ;
            a b                        => at b
            a as b                     => cast to b
            (a, b)                     => (a, b)
            a in ()                    => IN ()
            a.b.c                      => too many parts
            'a                         => not closed
            a /* b                     => not closed
            cast(a as boolean)         => boolean
            1e999                      => out of range
            a = 1                      => a condition is no value
            case when a then 1 end     => a value is no condition
            ` `                        => empty
            """)
    void refusesByName(String sql, String named) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Expression.value(sql))
                .withMessageContaining(named)
                .withMessageMatching("[a-z].*: .*[^.]");
    }

    @ParameterizedTest
    @CsvSource({
        "(, )",
        "abs(, )",
        "cast(, ' as int)'",
        "'coalesce(1, (', ' + 1))'",
        "'case when a = 1 then ', ' end'",
        "'case when (', ') = 1 then 1 end'",
        "'case when a in (', ') then 1 end'",
        "'case ', ' when 1 then 1 end'"
    })
    void deepNestingIsQuickWhetherReadOrRefused(String before, String after) {
        Assertions.assertTimeout(Duration.ofSeconds(10), () -> {
            for (int depth : List.of(Tokens.DEEPEST_NESTING / 2, Tokens.DEEPEST_NESTING)) {
                readOrRefused(before.repeat(depth) + "a" + after.repeat(depth));
                readOrRefused(before.repeat(depth) + "a +" + after.repeat(depth));
            }
        });
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Expression.value(before.repeat(17) + "a" + after.repeat(17)))
                .withMessageContaining("16 deep");
    }

    @Test
    void lengthHasLimits() {
        assertThat(Expression.condition("a = 1" + " or a = 1".repeat(490)).operands())
                .hasSize(491);
        assertThat(Expression.condition("a in (1" + ", 1".repeat(990) + ")").operands())
                .hasSize(992);
        for (String sql : List.of(
                "(".repeat(99_999),
                "a" + " + a".repeat(900),
                "a" + " + a".repeat(99_999),
                "not ".repeat(1900) + "a = 1",
                "- ".repeat(1900) + "a",
                "'" + "''".repeat(99_999) + "'",
                "9".repeat(999_999),
                "/*" + "x".repeat(999_999))) {
            assertThatIllegalArgumentException().isThrownBy(() -> Expression.value(sql));
        }
    }

    @Test
    void leavesNoThread() {
        Set<Thread> before = Thread.getAllStackTraces().keySet();
        Expression.value("a + 1");
        readOrRefused("a +");
        assertThat(before).containsAll(Thread.getAllStackTraces().keySet());
    }

    /** So the library gives each operator the precedence that T-SQL does. */
    @Test
    void anyTreeReadsBackFromItsCanonicalText() {
        for (int i = 0; i < 1500; i++) {
            Expression tree = condition(1 + i % 4);
            assertThat(readOrRefused(tree.canonical())).as(tree.canonical()).isEqualTo(tree);
        }
    }

    @Test
    void anyTextIsReadWithNoWordLostOrElseRefused() {
        List<String> words = List.of(("a b.c 1 2.5 'x' null ( ( ) ) , + - * / % = <> < >= and or not is in between"
                        + " like escape case when then else end as int cast( abs( coalesce( [ ' . ; é \0")
                .split(" "));
        for (int i = 0; i < 6000; i++) {
            List<String> parts = Stream.of(condition(i % 3).canonical().split(" |(?=[(),])|(?<=\\()"))
                    .collect(Collectors.toList());
            for (int edits = 1 + random.nextInt(3); edits > 0; edits--) {
                int at = random.nextInt(parts.size());
                parts.set(at, (random.nextBoolean() ? parts.get(at) + " " : "") + pick(words));
            }
            String sql = String.join(" ", parts);
            Expression read = readOrRefused(sql);
            if (read != null) {
                assertThat(Expression.condition(read.canonical()).canonical())
                        .as(sql)
                        .isEqualTo(read.canonical());
                assertThat(operandsIn(read.canonical())).as(sql).isEqualTo(operandsIn(sql));
            }
        }
    }

    /** The words that name columns or are constants. */
    private static long operandsIn(String sql) {
        return Pattern.compile("\\b[abx12]\\b").matcher(sql).results().count();
    }

    private static Expression readOrRefused(String sql) {
        try {
            return Expression.condition(sql);
        } catch (IllegalArgumentException refused) {
            assertThat(refused).as(sql).isExactlyInstanceOf(IllegalArgumentException.class);
            return null;
        }
    }

    private Expression condition(int depth) {
        int inner = depth - 1;
        return switch (random.nextInt(depth <= 0 ? 5 : 9)) {
            case 0 -> new Expression.Comparison(pick(List.of(Operator.values())), value(inner), value(inner));
            case 1 -> new Expression.IsNull(value(inner));
            case 2 -> new Expression.In(value(inner), values(1 + random.nextInt(2), inner));
            case 3 -> new Expression.Between(value(inner), value(inner), value(inner));
            case 4 -> new Expression.Like(value(inner), value(inner), random.nextBoolean() ? '!' : null);
            case 5, 6 -> new Expression.Not(condition(inner));
            case 7 -> new Expression.And(conditions(Expression.And.class, inner));
            default -> new Expression.Or(conditions(Expression.Or.class, inner));
        };
    }

    private List<Expression> conditions(Class<?> except, int depth) {
        return Stream.generate(() -> condition(depth))
                .filter(condition -> !except.isInstance(condition))
                .limit(2 + random.nextInt(2))
                .toList();
    }

    private List<Expression> values(int count, int depth) {
        return Stream.generate(() -> value(depth)).limit(count).toList();
    }

    private Expression value(int depth) {
        int inner = depth - 1;
        return switch (random.nextInt(depth <= 0 ? 4 : 12)) {
            case 0 -> new Expression.Column(new ColumnName(null, "a"));
            case 1 -> new Expression.Text("x");
            case 2 -> new Expression.Numeral(BigDecimal.ONE, SqlType.INT);
            case 3 -> new Expression.Null();
            case 4 -> new Expression.Negation(value(inner));
            case 5 -> new Expression.Cast(value(inner), SqlType.INT);
            case 6 -> new Expression.Call(Function.COALESCE, values(2, inner));
            case 7 ->
                new Expression.Case(
                        null, List.of(new Expression.Case.Branch(condition(inner), value(inner))), value(inner));
            case 8 ->
                new Expression.Case(
                        value(inner), List.of(new Expression.Case.Branch(value(inner), value(inner))), value(inner));
            default -> new Expression.Arithmetic("+-*/%".charAt(random.nextInt(5)), value(inner), value(inner));
        };
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
