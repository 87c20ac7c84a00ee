package dev.hindsight.warehouse.sqlserver;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.hindsight.cdc.SqlType;
import dev.hindsight.expression.Expression;
import dev.hindsight.scalar.Cases;
import dev.hindsight.scalar.Evaluator;
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.Sql;
import java.util.List;
import org.jooq.Field;
import org.jooq.impl.DSL;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the evaluator writes for SQL Server, and what it refuses to. */
class ExpressionTsqlTest {
    private static final Cases CASES = new Cases();

    private final SqlServerDialect dialect = new SqlServerDialect();
    private final Alias table = Alias.of(dialect.table("t"), "t");
    private final Evaluator evaluator = CASES.evaluator(dialect, table);

    @Test
    void everyCaseIsTsql() {
        GeneratedTsqlTest.assertTsql(
                CASES.all.stream().map(one -> select(one.field(evaluator))).toList());
    }

    @ParameterizedTest
    @CsvSource({"name, padded", "u_int, seven", "yes, no", "bytes, longer", "legacy, stamp"})
    void aJoinAndAnOrderAreTsql(String left, String right) {
        for (boolean loose : List.of(true, false)) {
            Evaluator.Sides sides = evaluator.equality(Expression.value(left), Expression.value(right), loose);
            GeneratedTsqlTest.assertTsql(List.of(
                    select(Sql.flag(Sql.pairwise(sides.left(), sides.right(), Sql::equal))),
                    select(evaluator.ordered(Expression.value(left)))));
        }
    }

    @ParameterizedTest
    @CsvSource({"seven, big", "price, amount", "guid, guid", "stamp, last", "day, first"})
    void aJoinLeavesColumnsOfOneFamilyBare(String left, String right) {
        Evaluator.Sides sides = evaluator.equality(Expression.value(left), Expression.value(right), true);
        assertThat(sides.left()).containsExactly(table.get(left));
        assertThat(sides.right()).containsExactly(table.get(right));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            textBlock =
                    """
            name = 1                      | [name] (text) and 1 (int) do not go together
            name > day                    | do not go together
            day = 20240229                | do not go together
            COALESCE(seven, name) = 1     | do not go together
            name * 2 = 1                  | a number is needed
            name + 1 = 1                  | a number is needed
            day + 1 = day                 | a number is needed
            YEAR(name) = 1                | a date is needed
            day = '2023-02-29'            | '2023-02-29' is not a date
            day = '01/02/2024'            | '01/02/2024' is not a date
            seven = 'seven'               | 'seven' is not a value of int
            guid = 'x'                    | 'x' is not a uniqueidentifier
            guid < guid                   | different orders
            ratio % 2 = 1                 | no remainder
            ROUND(price, seven) = 1       | not a constant
            CAST(day AS int) = 1          | cannot convert [day] (date) to int
            name LIKE '[a'                | write [[] for a [
            name LIKE '[z-a]'             | backwards
            name LIKE 'a!' ESCAPE '!'     | ends with its ESCAPE
            name LIKE path ESCAPE '!'     | takes no ESCAPE
            """)
    void aTypeErrorIsRefused(String sql, String cause) {
        Expression condition = Expression.condition(sql);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> evaluator.condition(condition))
                .withMessageContaining(cause)
                .withMessageMatching("[a-z].*: .*[^.]");
    }

    @Test
    void sqlThatWouldGrowWithoutBoundIsRefused() {
        Expression product = Expression.value("ratio" + " * ratio".repeat(40));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> evaluator.value(product, SqlType.INT))
                .withMessageContaining("characters of SQL");
    }

    @Test
    void aLongSumStaysShortAndFlat() {
        for (String column : List.of("seven", "price", "wide", "ratio", "name")) {
            String sql = select(evaluator.value(Expression.value(column + (" + " + column).repeat(14)), SqlType.TEXT));
            assertThat(sql).hasSizeLessThan(5000);
            GeneratedTsqlTest.assertTsql(List.of(sql));
        }
    }

    private String select(Field<?> field) {
        return dialect.render(DSL.select(field.as("v")).from(table.table()));
    }
}
