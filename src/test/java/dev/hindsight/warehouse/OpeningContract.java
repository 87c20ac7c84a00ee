package dev.hindsight.warehouse;

import static dev.hindsight.warehouse.Fixtures.alias;
import static dev.hindsight.warehouse.Fixtures.commit;
import static dev.hindsight.warehouse.Fixtures.fill;
import static dev.hindsight.warehouse.Fixtures.row;
import static dev.hindsight.warehouse.Fixtures.rows;
import static dev.hindsight.warehouse.Fixtures.select;
import static dev.hindsight.warehouse.Fixtures.stage;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hindsight.cdc.SqlType;
import dev.hindsight.cdc.ValueText;
import dev.hindsight.report.ExitStatus;
import dev.hindsight.report.Failure;
import dev.hindsight.warehouse.TableDefinition.Role;
import java.time.LocalDateTime;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The lock, readers, and the format of the fixed tables. */
abstract class OpeningContract {
    private final Bench bench;

    OpeningContract(Bench bench) {
        this.bench = bench;
    }

    @Test
    void aSecondWriterIsRefusedUntilTheFirstHasClosed() {
        TableDefinition table = bench.table(Role.ARCHIVE, "n int");
        Warehouse first = bench.writer();
        assertThatThrownBy(() -> bench.open(true).close())
                .isInstanceOf(WarehouseBusy.class)
                .hasMessageContaining("lock");
        fill(first, table, row(1L, 1L));
        bench.close();
        try (Warehouse second = bench.open(true)) {
            assertThat(rows(second, table)).containsExactly(row(1L, 1L));
        }
    }

    @Test
    void readersHaveStagesOfTheirOwnAndCannotWrite() {
        TableDefinition table = bench.table(Role.ARCHIVE, "n int");
        fill(bench.writer(), table, row(1L, 1L));
        bench.close();
        try (Warehouse one = bench.open(false);
                Warehouse other = bench.open(false);
                Stage queried = one.stage(select(alias(one, table), table));
                Stage written = stage(other, table, row(2L, 2L))) {
            assertThat(rows(one, Alias.of(queried.table(), "s"), table)).containsExactly(row(1L, 1L));
            assertThat(rows(other, Alias.of(written.table(), "s"), table)).containsExactly(row(2L, 2L));
            assertThatThrownBy(() -> fill(one, table, row(3L, 3L))).isInstanceOf(IllegalStateException.class);
        }
    }

    @Test
    void aWarehouseIsReadOnlyAfterItsFirstLoadAndNeverInANewerFormat() {
        try (Bench other = bench.fresh()) {
            assertThatThrownBy(() -> other.open(false).close())
                    .isInstanceOf(NothingLoaded.class)
                    .hasMessageContaining("hindsight load");
            Warehouse writer = other.writer();
            assertThat(writer.read(FixedTables.FORMAT))
                    .hasSize(Formats.KNOWN.latest())
                    .contains(row((long) Formats.KNOWN.latest()));
            commit(writer, () -> writer.put(FixedTables.FORMAT, List.<Object[]>of(row(Formats.KNOWN.latest() + 1L))));
            other.close();
            // The second writer shows that a refusal leaves no lock behind.
            for (boolean writable : List.of(true, false, true)) {
                assertThatThrownBy(() -> other.open(writable).close())
                        .isInstanceOfSatisfying(
                                Failure.class, e -> assertThat(e.status()).isEqualTo(ExitStatus.BAD_INPUT))
                        .hasMessageContaining("newer");
            }
        }
    }

    @Test
    void everyFixedTableHoldsItsColumns() {
        try (Bench other = bench.fresh()) {
            Warehouse warehouse = other.writer();
            for (TableDefinition fixed : FixedTables.ALL.subList(1, FixedTables.ALL.size())) {
                Object[] full =
                        fixed.types().stream().map(OpeningContract::largest).toArray();
                Object[] sparse = new Object[full.length];
                System.arraycopy(full, 0, sparse, 0, fixed.key().size());
                for (Object[] row : List.of(full, sparse)) {
                    commit(warehouse, () -> warehouse.put(fixed, List.<Object[]>of(row)));
                    assertThat(warehouse.read(fixed)).as(fixed.name()).containsExactly(row);
                }
            }
        }
    }

    private static Object largest(SqlType type) {
        return switch (type.family()) {
            case BOOLEAN -> true;
            case INTEGER -> type.kind() == SqlType.Kind.BIGINT ? Long.MAX_VALUE : (long) Integer.MAX_VALUE;
            case TIMESTAMP -> LocalDateTime.parse("9999-12-31T23:59:59.999999");
            case BINARY -> ValueText.parse("FE".repeat(type.size() > 0 ? type.size() : 9000), type);
            default -> "語".repeat(type.size() > 0 ? type.size() : 9000);
        };
    }
}
