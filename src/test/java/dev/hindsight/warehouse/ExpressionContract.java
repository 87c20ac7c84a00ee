package dev.hindsight.warehouse;

import static dev.hindsight.warehouse.Fixtures.alias;
import static dev.hindsight.warehouse.Fixtures.fill;
import static dev.hindsight.warehouse.Fixtures.row;
import static dev.hindsight.warehouse.Fixtures.rows;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.cdc.SqlType;
import dev.hindsight.expression.Expression;
import dev.hindsight.scalar.Cases;
import dev.hindsight.scalar.Cases.Case;
import dev.hindsight.scalar.Evaluator;
import dev.hindsight.scalar.Operand;
import dev.hindsight.warehouse.TableDefinition.Role;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jooq.Field;
import org.jooq.Select;
import org.jooq.impl.DSL;
import org.junit.jupiter.api.Test;

/** A mapping's expressions give the same values on every engine, and no value makes them fail. */
abstract class ExpressionContract {
    private static final int CASES_IN_A_QUERY = 40;

    private final Bench bench;
    private final Warehouse warehouse;

    ExpressionContract(Bench bench) {
        this.bench = bench;
        warehouse = bench.writer();
    }

    @Test
    void eachExpressionHasItsValue() {
        Cases cases = new Cases();
        TableDefinition table = bench.table(
                Role.ARCHIVE,
                cases.columns.stream()
                        .map(column -> column.name() + " " + column.type())
                        .toArray(String[]::new));
        fill(warehouse, table, Stream.concat(Stream.of(1L), cases.row.stream()).toArray());
        Alias t = alias(warehouse, table);
        Evaluator evaluator = cases.evaluator(warehouse.dialect(), t);
        List<String> wrong = new ArrayList<>();
        for (int from = 0; from < cases.all.size(); from += CASES_IN_A_QUERY) {
            check(cases.all.subList(from, Math.min(from + CASES_IN_A_QUERY, cases.all.size())), t, evaluator, wrong);
        }
        assertThat(String.join("\n", wrong)).isEmpty();
    }

    /** A query that fails is halved until the expression at fault is found. */
    private void check(List<Case> batch, Alias t, Evaluator evaluator, List<String> wrong) {
        try {
            List<Field<?>> fields = new ArrayList<>();
            batch.forEach(one -> fields.add(one.field(evaluator).as("v" + fields.size())));
            List<SqlType> types = batch.stream().map(Case::type).toList();
            Object[] found =
                    rows(warehouse, DSL.select(fields).from(t.table()), types).get(0);
            for (int i = 0; i < found.length; i++) {
                if (!Cases.shown(found[i]).equals(Cases.shown(batch.get(i).expected()))) {
                    wrong.add(batch.get(i).line() + " gave " + Cases.shown(found[i]));
                }
            }
        } catch (RuntimeException e) {
            if (batch.size() == 1) {
                wrong.add(batch.get(0).line() + " failed: " + e.getMessage());
            } else {
                check(batch.subList(0, batch.size() / 2), t, evaluator, wrong);
                check(batch.subList(batch.size() / 2, batch.size()), t, evaluator, wrong);
            }
        }
    }

    @Test
    void aLooseJoinIgnoresOnlyLetterCaseAndTrailingSpaces() {
        TableDefinition table = bench.table(Role.ARCHIVE, "code nvarchar(9)");
        fill(
                warehouse,
                table,
                row(1L, "éς"),
                row(2L, "ÉΣ  "),
                row(3L, "eς"),
                row(4L, " éς"),
                row(5L, "éς "),
                row(6L, "ß"),
                row(7L, "SS"),
                row(8L, null));
        assertThat(pairs(table, "a.code", "b.code", true)).containsExactly("1-2", "1-5", "2-5");
        assertThat(pairs(table, "a.code", "b.code", false)).isEmpty();
        assertThat(pairs(table, "a.code", "LEFT(b.code, 2)", false)).containsExactly("1-5");
    }

    @Test
    void aJoinBringsItsSidesToOneType() {
        TableDefinition table = bench.table(Role.ARCHIVE, "n int", "d decimal(5,2)", "u untyped");
        fill(warehouse, table, row(1L, 7L, null, "x"), row(2L, 8L, new BigDecimal("7.00"), "07"));
        assertThat(pairs(table, "a.n", "b.d", true)).containsExactly("1-2");
        assertThat(pairs(table, "a.n", "b.u", true)).containsExactly("1-2");
        assertThat(pairs(table, "a.n + 1", "b.n", false)).containsExactly("1-2");
    }

    @Test
    void textIsOrderedByItsCharactersNumbers() {
        TableDefinition table = bench.table(Role.ARCHIVE, "code nvarchar(9)");
        fill(warehouse, table, row(1L, "é"), row(2L, "a "), row(3L, "a"), row(4L, "Z"), row(5L, ""));
        Alias t = alias(warehouse, table);
        Field<?> order = evaluator(table, t, t).ordered(Expression.value("code"));
        assertThat(rows(warehouse, DSL.select(t.get("id")).from(t.table()).orderBy(order), List.of(SqlType.BIGINT)))
                .extracting(row -> row[0])
                .containsExactly(5L, 4L, 3L, 2L, 1L);
    }

    /** The ids of the different rows that match. The query also groups by one side. */
    private List<String> pairs(TableDefinition table, String left, String right, boolean loose) {
        Alias a = Alias.of(warehouse.dialect().table(table.name()), "a");
        Alias b = Alias.of(warehouse.dialect().table(table.name()), "b");
        Evaluator.Sides sides = evaluator(table, a, b).equality(Expression.value(left), Expression.value(right), loose);
        List<Field<?>> groups = new ArrayList<>(sides.right());
        groups.addAll(List.of(a.get("id"), b.get("id")));
        Select<?> query = DSL.select(a.get("id").as("a"), b.get("id").as("b"))
                .from(a.table())
                .join(b.table())
                .on(Sql.pairwise(sides.left(), sides.right(), Sql::equal))
                .where(a.number("id").lt(b.number("id")))
                .groupBy(groups);
        return rows(warehouse, query, List.of(SqlType.BIGINT, SqlType.BIGINT)).stream()
                .map(row -> row[0] + "-" + row[1])
                .sorted()
                .toList();
    }

    private Evaluator evaluator(TableDefinition table, Alias a, Alias b) {
        return new Evaluator(warehouse.dialect(), name -> {
            SqlType type = table.types().get(Sql.names(table.columns()).indexOf(name.column()));
            return new Operand(
                    ("b".equals(name.join()) ? b : a).get(name.column()), type, type.equals(SqlType.UNTYPED));
        });
    }
}
