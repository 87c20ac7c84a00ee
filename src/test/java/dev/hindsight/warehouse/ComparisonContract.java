package dev.hindsight.warehouse;

import static dev.hindsight.warehouse.Fixtures.alias;
import static dev.hindsight.warehouse.Fixtures.fill;
import static dev.hindsight.warehouse.Fixtures.ids;
import static dev.hindsight.warehouse.Fixtures.row;
import static dev.hindsight.warehouse.Fixtures.rows;
import static dev.hindsight.warehouse.Fixtures.stage;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.cdc.SqlType;
import dev.hindsight.warehouse.TableDefinition.Role;
import java.math.BigDecimal;
import java.util.List;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.Select;
import org.jooq.impl.DSL;
import org.junit.jupiter.api.Test;

/** Letter case, accents, trailing spaces, trailing zero bytes and NULL against empty all count. */
abstract class ComparisonContract {
    private final Bench bench;
    private final Warehouse warehouse;
    private final Dialect dialect;

    ComparisonContract(Bench bench) {
        this.bench = bench;
        warehouse = bench.writer();
        dialect = warehouse.dialect();
    }

    @Test
    void groupsAndPartitionsKeepDifferentValuesApart() {
        TableDefinition table = bench.table(Role.ARCHIVE, Samples.declarations());
        fill(warehouse, table, Samples.rows());
        Alias t = alias(warehouse, table);
        for (Column column : table.columns().subList(1, table.columns().size())) {
            List<Field<?>> exact = dialect.exact(t.get(column.name()), column.type());
            Alias groups =
                    Alias.of(DSL.select(DSL.count().as("n")).from(t.table()).groupBy(exact), "g");
            Alias places = Alias.of(
                    DSL.select(DSL.rowNumber()
                                    .over(DSL.partitionBy(exact).orderBy(t.get("id")))
                                    .as("n"))
                            .from(t.table()),
                    "p");
            long[] counts = Sql.numbers(
                    warehouse,
                    DSL.select(
                            DSL.field(DSL.selectCount().from(groups.table())).as("a"),
                            DSL.field(DSL.selectCount().from(places.table()).where(places.has("n")))
                                    .as("b")));
            assertThat(counts)
                    .as("%s", column.type())
                    .containsOnly(Samples.BY_TYPE.get(column.type()).size() + 1);
        }
    }

    @Test
    void aJoinPairsEachValueWithItselfAndNullWithNull() {
        TableDefinition table = bench.table(Role.ARCHIVE, Samples.declarations());
        fill(warehouse, table, Samples.rows());
        Alias t = alias(warehouse, table);
        try (Stage copy = stage(warehouse, table, Samples.rows())) {
            Alias s = Alias.of(copy.table(), "s");
            for (Column column : table.columns().subList(1, table.columns().size())) {
                long values = Samples.BY_TYPE.get(column.type()).size();
                Select<?> pairs = DSL.select(t.get("id").as("a"), s.get("id").as("b"))
                        .from(t.table())
                        .join(s.table())
                        .on(joined(t.get(column.name()), s.get(column.name()), column.type()))
                        .where(t.number("id").le(values).and(s.number("id").le(values)));
                assertThat(rows(warehouse, pairs, List.of(SqlType.BIGINT, SqlType.BIGINT)))
                        .as("%s", column.type())
                        .hasSize((int) values + 1)
                        .allMatch(pair -> pair[0].equals(pair[1]));
            }
        }
    }

    @Test
    void aJoinMatchesAKeyAcrossAWideningOfItsType() {
        TableDefinition table = bench.table(Role.ARCHIVE, "code int", "price decimal(5,2)");
        fill(warehouse, table, row(1L, -5L, new BigDecimal("1.50")));
        Alias t = alias(warehouse, table);
        SqlType wide = SqlType.parse("decimal(20,4)");
        Condition same = joined(t.get("code"), dialect.literal(-5L, SqlType.BIGINT), SqlType.BIGINT)
                .and(joined(t.get("price"), dialect.literal(new BigDecimal("1.5000"), wide), wide));
        assertThat(ids(warehouse, t, same)).containsExactly(1L);
    }

    @Test
    void sameIsNeverUnknown() {
        TableDefinition table = bench.table(Role.ARCHIVE, "a nvarchar(9)", "b nvarchar(9)");
        fill(
                warehouse,
                table,
                row(1L, null, null),
                row(2L, null, ""),
                row(3L, "", null),
                row(4L, "a", "a"),
                row(5L, "a", "A"));
        Alias t = alias(warehouse, table);
        SqlType type = table.types().get(1);
        Condition same = Sql.pairwise(dialect.exact(t.get("a"), type), dialect.exact(t.get("b"), type), dialect::same);
        assertThat(ids(warehouse, t, same)).containsExactly(1L, 4L);
        assertThat(ids(warehouse, t, DSL.not(same))).containsExactly(2L, 3L, 5L);
    }

    private Condition joined(Field<?> left, Field<?> right, SqlType type) {
        return Sql.pairwise(dialect.exact(left, type), dialect.exact(right, type), dialect::sameInJoin);
    }
}
