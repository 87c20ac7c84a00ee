package dev.hindsight.warehouse;

import static dev.hindsight.warehouse.Fixtures.alias;
import static dev.hindsight.warehouse.Fixtures.commit;
import static dev.hindsight.warehouse.Fixtures.fill;
import static dev.hindsight.warehouse.Fixtures.replace;
import static dev.hindsight.warehouse.Fixtures.reshaped;
import static dev.hindsight.warehouse.Fixtures.row;
import static dev.hindsight.warehouse.Fixtures.rows;
import static dev.hindsight.warehouse.Fixtures.select;
import static dev.hindsight.warehouse.Fixtures.stage;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.hindsight.cdc.SqlType;
import dev.hindsight.report.Failure;
import dev.hindsight.warehouse.TableDefinition.Role;
import java.time.LocalDateTime;
import java.util.List;
import java.util.stream.LongStream;
import org.jooq.Field;
import org.jooq.impl.DSL;
import org.junit.jupiter.api.Test;

/** What facts and adoption ask of an engine: work on several tables, removals, and moving times. */
abstract class StarContract {
    private final Bench bench;
    private final Warehouse warehouse;

    StarContract(Bench bench) {
        this.bench = bench;
        warehouse = bench.writer();
    }

    @Test
    void atomicWorkReadsWhatItWroteAndWritesATableManyTimes() {
        TableDefinition old = bench.table(Role.ARCHIVE, "a int");
        TableDefinition table = bench.table(Role.DIMENSION, "a int");
        TableDefinition wider = reshaped(table, "a bigint", "b int");
        TableDefinition last = reshaped(table, "a nvarchar(9)");
        fill(warehouse, table, row(1L, 10L), row(2L, 20L));
        warehouse.atomically(() -> {
            fill(warehouse, old, row(1L, 11L));
            assertThat(rows(warehouse, old)).containsExactly(row(1L, 11L));
            fill(warehouse, old, row(3L, 30L));
            try (Stage derived = warehouse.stage(select(alias(warehouse, old), old))) {
                warehouse.atomically(() -> commit(warehouse, () -> warehouse.upsert(table, derived)));
            }
            warehouse.expectSearches(table, List.of(DSL.field(DSL.name("a")), DSL.field(DSL.name("id"))));
            fill(warehouse, wider, row(3L, 31L, 1L));
            assertThat(rows(warehouse, wider))
                    .containsExactly(row(1L, 11L, null), row(2L, 20L, null), row(3L, 31L, 1L));
            replace(warehouse, last, () -> {}, row(1L, "x"));
            fill(warehouse, last, row(2L, "y"));
        });
        bench.close();
        assertThat(rows(bench.writer(), last)).containsExactly(row(1L, "x"), row(2L, "y"));
    }

    @Test
    void atomicWorkMayChangeTheColumnsOfATableThatItHasWritten() {
        TableDefinition table = bench.table(Role.DIMENSION, "a int");
        TableDefinition wider = reshaped(table, "a bigint", "b int");
        fill(warehouse, table, row(1L, 10L), row(2L, 20L));
        warehouse.atomically(() -> {
            fill(warehouse, table, row(1L, 11L));
            fill(warehouse, wider, row(3L, 30L, 1L));
        });
        assertThat(rows(warehouse, wider)).containsExactly(row(1L, 11L, null), row(2L, 20L, null), row(3L, 30L, 1L));
    }

    @Test
    void atomicWorkThatFailsLeavesNothingEvenIfItCaughtTheFailure() {
        assumeFalse(warehouse instanceof Distributed, "It has no transaction across tables.");
        TableDefinition made = bench.table(Role.ARCHIVE, "a int");
        TableDefinition table = bench.table(Role.DIMENSION, "a int");
        Object[][] many =
                LongStream.range(0, 10_000).mapToObj(id -> row(id, id)).toArray(Object[][]::new);
        RuntimeException first = new IllegalArgumentException("first");
        fill(warehouse, table, row(1L, 10L));
        try (Stages stages = new Stages(warehouse)) {
            assertThatThrownBy(() -> warehouse.atomically(() -> {
                        fill(warehouse, made, many);
                        stages.of(select(alias(warehouse, made), made));
                        replace(warehouse, reshaped(table, "b date"), () -> {});
                        assertThatThrownBy(() -> commit(warehouse, () -> {
                                    warehouse.append(made).write(row(-1L, 1L));
                                    throw first;
                                }))
                                .isSameAs(first);
                    }))
                    .isSameAs(first);
        }
        assertThat(warehouse.exists(made.name())).isFalse();
        assertThatThrownBy(() -> warehouse.atomically(() -> {
                    try (Stage stage = stage(warehouse, table, row(2L, 20L))) {
                        commit(warehouse, () -> warehouse.upsert(table, stage));
                        assertThatThrownBy(() -> rows(warehouse, made)).isInstanceOf(Failure.class);
                        fill(warehouse, table, row(3L, 30L));
                    }
                }))
                .hasMessageContaining(made.name());
        assertThatThrownBy(() -> warehouse.atomically(() -> warehouse.define(made)))
                .hasMessage("A write needs a transaction");
        assertThat(rows(warehouse, table)).containsExactly(row(1L, 10L));
    }

    @Test
    void oneWriteAddsReplacesAndRemovesRows() {
        List<Column> columns = Fixtures.table("any", Role.DIMENSION, "a int").columns();
        TableDefinition facts = new TableDefinition(
                bench.table(Role.DIMENSION).name(), Role.DIMENSION, columns, List.of("id"), List.of());
        upsertAndRemove(facts, row(1L, 10L, 0L), row(2L, 20L, 0L), row(3L, 30L, 0L), row(9L, 90L, 1L));
        warehouse.expectSearches(facts, List.of(DSL.field(DSL.name("a"))));
        upsertAndRemove(facts, row(1L, null, 1L), row(2L, 21L, 0L), row(4L, 40L, 0L), row(8L, 80L, 1L));
        assertThat(rows(warehouse, facts)).containsExactly(row(2L, 21L), row(3L, 30L), row(4L, 40L));
        upsertAndRemove(facts, row(3L, 99L, 1L));
        assertThat(rows(warehouse, facts)).containsExactly(row(2L, 21L), row(4L, 40L));
    }

    private void upsertAndRemove(TableDefinition table, Object[]... rows) {
        try (Stage stage = stage(warehouse, reshaped(table, "a int", Warehouse.GONE + " bigint"), rows)) {
            commit(warehouse, () -> {
                warehouse.define(table);
                warehouse.upsertAndRemove(table, stage);
            });
        }
    }

    @Test
    void secondsAreAddedInNoTimeZone() {
        // Havana, where the tests run, skips the hour after this midnight.
        LocalDateTime time = LocalDateTime.parse("2024-03-09T23:30:00.000001");
        LocalDateTime last = LocalDateTime.parse("9999-12-31T21:59:59.999999");
        TableDefinition table = bench.table(Role.STAGE, "t datetime2(6)", "s bigint");
        try (Stage stage = stage(
                warehouse,
                table,
                row(1L, time, 3600L),
                row(2L, time, (long) Integer.MIN_VALUE),
                row(3L, last, 3600L),
                row(4L, time, null),
                row(5L, null, 1L))) {
            Alias s = Alias.of(stage.table(), "s");
            Field<?> moved = warehouse.dialect().scalars().plusSeconds(s.get("t"), s.get("s"));
            assertThat(rows(
                            warehouse,
                            DSL.select(moved.as("moved")).from(s.table()).orderBy(s.get("id")),
                            List.of(SqlType.TIMESTAMP)))
                    .extracting(row -> row[0])
                    .containsExactly(
                            time.plusHours(1), time.plusSeconds(Integer.MIN_VALUE), last.plusHours(1), null, null);
        }
    }
}
