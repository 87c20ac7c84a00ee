package dev.hindsight.warehouse;

import static dev.hindsight.warehouse.Fixtures.commit;
import static dev.hindsight.warehouse.Fixtures.fill;
import static dev.hindsight.warehouse.Fixtures.replace;
import static dev.hindsight.warehouse.Fixtures.row;
import static dev.hindsight.warehouse.Fixtures.rows;
import static dev.hindsight.warehouse.Fixtures.stage;
import static dev.hindsight.warehouse.Fixtures.write;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hindsight.report.Failure;
import dev.hindsight.warehouse.TableDefinition.Role;
import java.time.LocalDateTime;
import java.util.List;
import java.util.function.LongConsumer;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** Rows and the mark that says how far they reach take effect together or not at all. */
abstract class TransactionContract {
    private static final Failure TROUBLE = Failure.tryAgain("The source went away.", null);
    private static final Object[] FIRST = {1L, "first"};

    private final Bench bench;
    private final Warehouse warehouse;

    TransactionContract(Bench bench) {
        this.bench = bench;
        warehouse = bench.writer();
    }

    @Test
    void rowsAndTheirMarkOutliveTheSession() {
        TableDefinition table = filled(Role.ARCHIVE);
        String result = warehouse.transaction(() -> {
            write(warehouse, table, row(2L, "second"));
            mark(table, 2);
            return "done";
        });
        assertThat(result).isEqualTo("done");
        bench.close();
        assertThat(rows(bench.writer(), table)).containsExactly(FIRST, row(2L, "second"));
        assertThat(marks(table)).containsExactly(2L);
    }

    @Test
    void rowsAppendedToAFixedTableJoinItsOthersWithTheirTransaction() {
        TableDefinition table = filled(Role.ARCHIVE);
        TableDefinition fixed = FixedTables.ERASED_ROWS;
        int before = warehouse.read(fixed).size();
        LongConsumer add = id -> {
            write(warehouse, table, row(id, "next"));
            write(warehouse, fixed, row(999L, 1L, id, new byte[32], new byte[32]));
        };
        commit(warehouse, () -> add.accept(2));
        assertThatThrownBy(() -> commit(warehouse, () -> {
                    add.accept(3);
                    throw TROUBLE;
                }))
                .isSameAs(TROUBLE);
        commit(warehouse, () -> add.accept(4));
        assertThat(warehouse.read(fixed))
                .hasSize(before + 2)
                .extracting(row -> row[2])
                .contains(2L, 4L);
    }

    @Test
    void aFailureAfterAFinishedWriteUndoesRowsAndMark() {
        TableDefinition table = filled(Role.ARCHIVE);
        assertUndone(
                table,
                () -> commit(warehouse, () -> {
                    write(warehouse, table, row(2L, "second"));
                    mark(table, 2);
                    throw TROUBLE;
                }));
        fill(warehouse, table, row(2L, "again"));
        assertThat(rows(warehouse, table)).containsExactly(FIRST, row(2L, "again"));
    }

    @Test
    void rowsStillBufferedAtAFailureAreNeverStored() {
        TableDefinition table = filled(Role.ARCHIVE);
        assertUndone(
                table,
                () -> commit(warehouse, () -> {
                    try (RowWriter writer = warehouse.append(table)) {
                        for (long id = 2; id < 5000; id++) {
                            writer.write(row(id, "lost ".repeat(10)));
                        }
                        throw TROUBLE;
                    }
                }));
    }

    @Test
    void aWriteThatWasNotFinishedCannotCommit() {
        TableDefinition table = filled(Role.ARCHIVE);
        assertThatThrownBy(() -> commit(warehouse, () -> {
                    mark(table, 2);
                    try (RowWriter writer = warehouse.append(table)) {
                        writer.write(row(2L, "half"));
                    }
                }))
                .isInstanceOf(RuntimeException.class);
        assertUnchanged(table);
    }

    @Test
    void aFailureUndoesAnUpsert() {
        TableDefinition table = filled(Role.DIMENSION);
        try (Stage changes = stage(warehouse, table, row(1L, "changed"), row(2L, "new"))) {
            assertUndone(
                    table,
                    () -> commit(warehouse, () -> {
                        warehouse.upsert(table, changes);
                        mark(table, 2);
                        throw TROUBLE;
                    }));
        }
    }

    @Test
    void aFailureUndoesAReplacement() {
        TableDefinition table = filled(Role.DIMENSION);
        Runnable failing = () -> {
            mark(table, 2);
            throw TROUBLE;
        };
        assertUndone(table, () -> replace(warehouse, Fixtures.reshaped(table, "other int"), failing, row(2L, 2L)));
    }

    @Test
    void transactionsDoNotNestAndWritesNeedOne() {
        TableDefinition table = filled(Role.ARCHIVE);
        assertThatThrownBy(() -> commit(warehouse, () -> commit(warehouse, () -> mark(table, 2))))
                .isInstanceOf(IllegalStateException.class);
        assertThatThrownBy(() -> mark(table, 2)).isInstanceOf(IllegalStateException.class);
        assertUnchanged(table);
    }

    @Test
    void aPutReplacesTheRowWithItsWholeKeyAndNoOther() {
        LocalDateTime time = LocalDateTime.of(2025, 1, 1, 0, 0);
        List<Object[]> many = LongStream.range(0, 1100)
                .mapToObj(n -> row(901L, "export " + n, "old", time))
                .toList();
        Object[] changed = row(901L, "export 7", "new", null);
        Object[] otherCase = row(901L, "EXPORT 8", "new", time);
        Object[] otherTable = row(902L, "export 9", "new", time);
        commit(warehouse, () -> warehouse.put(FixedTables.EXPORTS, many));
        commit(warehouse, () -> {
            warehouse.put(FixedTables.EXPORTS, List.of());
            warehouse.put(FixedTables.EXPORTS, List.of(changed, otherCase, otherTable));
        });
        assertThat(warehouse.read(FixedTables.EXPORTS))
                .hasSize(1102)
                .filteredOn(row -> row[2].equals("new"))
                .containsExactlyInAnyOrder(changed, otherCase, otherTable);
    }

    private TableDefinition filled(Role role) {
        TableDefinition table = bench.table(role, "name nvarchar(50)");
        fill(warehouse, table, FIRST);
        commit(warehouse, () -> mark(table, 1));
        return table;
    }

    private void assertUndone(TableDefinition table, Runnable failing) {
        assertThatThrownBy(failing::run).isSameAs(TROUBLE);
        assertUnchanged(table);
    }

    private void assertUnchanged(TableDefinition table) {
        // A later commit must not carry anything of the failed one with it.
        commit(warehouse, () -> warehouse.put(FixedTables.HEADS, List.<Object[]>of(row(table.name(), null, null))));
        assertThat(rows(warehouse, table)).containsExactly(FIRST);
        assertThat(marks(table)).containsExactly(1L);
    }

    @Test
    void aFixedRowIsDeletedByExactlyItsKey() {
        TableDefinition table = bench.table(Role.DIMENSION, "n int");
        commit(warehouse, () -> mark(table, 1));
        commit(warehouse, () -> {
            warehouse.delete(FixedTables.DIMENSIONS, table.name() + " ");
            warehouse.delete(FixedTables.DIMENSIONS, "' or 1 = 1 --");
        });
        assertThat(marks(table)).containsExactly(1L);
        commit(warehouse, () -> warehouse.delete(FixedTables.DIMENSIONS, table.name()));
        assertThat(marks(table)).isEmpty();
    }

    private void mark(TableDefinition table, long lastRow) {
        List<String> names = Sql.names(FixedTables.DIMENSIONS.columns());
        Object[] mark = new Object[names.size()];
        mark[0] = table.name();
        mark[names.indexOf("last_row")] = lastRow;
        warehouse.put(FixedTables.DIMENSIONS, List.<Object[]>of(mark));
    }

    private List<Object> marks(TableDefinition table) {
        int place = Sql.names(FixedTables.DIMENSIONS.columns()).indexOf("last_row");
        return bench.writer().read(FixedTables.DIMENSIONS).stream()
                .filter(row -> row[0].equals(table.name()))
                .map(row -> row[place])
                .toList();
    }
}
