package dev.hindsight.warehouse.duckdb;

import static dev.hindsight.warehouse.Fixtures.commit;
import static dev.hindsight.warehouse.Fixtures.fill;
import static dev.hindsight.warehouse.Fixtures.row;
import static dev.hindsight.warehouse.Fixtures.rows;
import static dev.hindsight.warehouse.Fixtures.write;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hindsight.config.WarehouseSettings;
import dev.hindsight.report.Failure;
import dev.hindsight.warehouse.Fixtures;
import dev.hindsight.warehouse.Formats;
import dev.hindsight.warehouse.RowWriter;
import dev.hindsight.warehouse.Samples;
import dev.hindsight.warehouse.TableDefinition;
import dev.hindsight.warehouse.TableDefinition.Role;
import dev.hindsight.warehouse.TestEngine;
import dev.hindsight.warehouse.Warehouse;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Writes that are long enough to go as Arrow's batches. */
class LongWriteTest {
    private static final int ROWS = 300_000;
    private static final TableDefinition PEOPLE =
            Fixtures.table("people", Role.ARCHIVE, "email nvarchar(99)", "age int");

    @TempDir
    Path folder;

    @ParameterizedTest
    @EnumSource(names = {"ARCHIVE", "DIMENSION"})
    void everyTypeIsStoredAsByAShortWrite(Role role) {
        String[] types = Samples.declarations();
        TableDefinition few = Fixtures.table("few", role, types);
        Object[][] samples = Samples.rows();
        Object[][] repeated =
                new Object[2 * AppenderWrite.MOST_HELD_BYTES / (int) RowWriter.sizeOf(new Object[types.length])][];
        Arrays.setAll(repeated, n -> {
            Object[] row = samples[n % samples.length].clone();
            row[0] = (long) n;
            return row;
        });
        try (Warehouse warehouse = open()) {
            fill(warehouse, few, samples);
            fill(warehouse, Fixtures.table("many", role, types), repeated);
        }

        String many = "select * exclude (id) from many";
        String each = "select * exclude (id) from few";
        assertThat(column("select count(*) from many")).containsExactly(String.valueOf(repeated.length));
        assertThat(column("select count(*) from ((" + many + " except " + each + ") union all (" + each + " except "
                        + many + "))"))
                .containsExactly("0");
    }

    @Test
    void rowsAreStoredWholeAndInOrderBesideAUsersColumn() {
        open().close();
        TestEngine.execute(url(), "create table people (id bigint, note text default 'none', email text, age int)");
        try (Warehouse warehouse = open()) {
            commit(warehouse, () -> write(warehouse, PEOPLE, people()));
        }

        assertThat(
                        column(
                                "select count(*) from people where id = rowid and note = 'none' and email is not distinct from"
                                        + " if(id % 7 = 0, null, 'person' || id || '@example.com') and age is not distinct from if(id % 11 = 0, null, id)"))
                .containsExactly(String.valueOf(ROWS));
    }

    @ParameterizedTest
    @ValueSource(ints = {5000, ROWS - 1})
    void aRefusedRowFailsTheWholeWriteAndNoLaterOne(int refused) {
        open().close();
        TestEngine.execute(
                url(), "create table people (id bigint, email text, age int check (age <> " + refused + "))");
        try (Warehouse warehouse = open()) {
            assertThatThrownBy(() -> commit(warehouse, () -> write(warehouse, PEOPLE, people())))
                    .isInstanceOf(Failure.class)
                    .hasMessageContaining("CHECK");
            assertThat(rows(warehouse, PEOPLE)).isEmpty();

            commit(warehouse, () -> write(warehouse, PEOPLE, row(1L, "a", 1L)));
            assertThat(rows(warehouse, PEOPLE)).hasSize(1);
        }
    }

    @Test
    void aWriteThatIsBrokenOffKeepsNothing() {
        try (Warehouse warehouse = open()) {
            fill(warehouse, PEOPLE);
            assertThatThrownBy(() -> commit(warehouse, () -> {
                        try (RowWriter writer = warehouse.append(PEOPLE)) {
                            Arrays.stream(people()).forEach(writer::write);
                        }
                    }))
                    .hasMessageContaining("broken off");
            assertThat(rows(warehouse, PEOPLE)).isEmpty();
        }
    }

    private static Object[][] people() {
        return LongStream.range(0, ROWS)
                .mapToObj(id -> row(id, id % 7 == 0 ? null : "person" + id + "@example.com", id % 11 == 0 ? null : id))
                .toArray(Object[][]::new);
    }

    private List<String> column(String query) {
        return TestEngine.column(url(), query);
    }

    private String url() {
        return "jdbc:duckdb:" + folder.resolve("w.duckdb");
    }

    private Warehouse open() {
        return new DuckDbEngine().open(WarehouseSettings.of(url(), folder), true, Formats.KNOWN, Fixtures.SILENT);
    }
}
