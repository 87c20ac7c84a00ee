package dev.hindsight.warehouse.sqlserver;

import static dev.hindsight.warehouse.Fixtures.alias;
import static dev.hindsight.warehouse.Fixtures.commit;
import static dev.hindsight.warehouse.Fixtures.fill;
import static dev.hindsight.warehouse.Fixtures.ids;
import static dev.hindsight.warehouse.Fixtures.replace;
import static dev.hindsight.warehouse.Fixtures.reshaped;
import static dev.hindsight.warehouse.Fixtures.row;
import static dev.hindsight.warehouse.Fixtures.rows;
import static dev.hindsight.warehouse.Fixtures.select;
import static dev.hindsight.warehouse.sqlserver.SqlServerStatementsTest.assertFails;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hindsight.config.WarehouseSettings;
import dev.hindsight.report.ExitStatus;
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.FixedTables;
import dev.hindsight.warehouse.Fixtures;
import dev.hindsight.warehouse.Formats;
import dev.hindsight.warehouse.Stage;
import dev.hindsight.warehouse.TableDefinition;
import dev.hindsight.warehouse.TableDefinition.Role;
import dev.hindsight.warehouse.TestEngine;
import dev.hindsight.warehouse.Warehouse;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.util.List;
import org.jooq.impl.DSL;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What is particular to SQL Server, on a server. */
class SqlServerWarehouseTest {
    private static final TableDefinition PEOPLE =
            Fixtures.table("people", Role.DIMENSION, "email nvarchar(99)", "age int");
    private static final Object[] ADA = {1L, "ada@example.com", 36L};

    @AutoClose
    private static final TestServer SERVER = new TestServer();

    private String url = SERVER.freshUrl();

    @BeforeAll
    static void findServer() {
        SERVER.find();
    }

    @Test
    void aTablesLifeGivesTheSameRowsAsOnDuckDb(@TempDir Path here, @TempDir Path there) {
        assertThat(Workload.run(here, url).rows())
                .isNotEmpty()
                .isEqualTo(
                        Workload.run(there, TestEngine.DUCKDB.freshUrl(there)).rows());
    }

    @Test
    void aForeignKeyToATableInAnotherSchemaSurvivesAReplacement() {
        TableDefinition table = Fixtures.table("Dimension.Dim Person", Role.DIMENSION, "Full Name nvarchar(9)");
        try (Warehouse warehouse = open(true)) {
            fill(warehouse, table, row(1L, "Ada"), row(2L, "Bo"));
            TestEngine.execute(
                    url,
                    "create table sales (person bigint references Dimension.[Dim Person] (id))",
                    "insert into sales values (1)");
            Fixtures.replace(warehouse, table, () -> {}, row(1L, "Ada L."));
            assertThatThrownBy(() -> Fixtures.replace(warehouse, table, () -> {}))
                    .hasMessageContaining("refused rows");
            assertThat(rows(warehouse, table)).containsExactly(row(1L, "Ada L."));
        }
    }

    @Test
    void aReaderSeesOneSnapshotWhileALoadGoesOn() {
        if (TestEngine.column(url, "select snapshot_isolation_state from sys.databases where name = db_name()")
                .contains("0")) {
            TestEngine.execute(url, "alter database current set allow_snapshot_isolation on");
        }
        try (Warehouse writer = open(true)) {
            fill(writer, PEOPLE, ADA);
            try (Warehouse reader = open(false)) {
                fill(writer, PEOPLE, row(1L, "new", 37L), row(2L, "bo", 7L));
                try (Stage copy = reader.stage(select(alias(reader, PEOPLE), PEOPLE))) {
                    assertThat(rows(reader, Alias.of(copy.table(), "c"), PEOPLE))
                            .containsExactly(ADA);
                }
            }
        }
    }

    @Test
    void withoutSnapshotsNothingCommitsUnderAReader() {
        TestEngine.execute(url, "alter database current set allow_snapshot_isolation off");
        url += ";lockTimeout=50";
        try (Warehouse writer = open(true)) {
            fill(writer, PEOPLE, ADA);
            try (Warehouse reader = open(false)) {
                assertFails(() -> fill(writer, PEOPLE, row(2L, "bo", 7L)), ExitStatus.FAILED, "reading");
                assertThat(rows(reader, PEOPLE)).containsExactly(ADA);
            }
        }
    }

    @Test
    void aStageComparesWithADatabaseWhoseCollationIsNotTempdbs() {
        url = SERVER.freshUrl("collate Turkish_CI_AI");
        try (Warehouse warehouse = open(true);
                Stage stage = Fixtures.stage(warehouse, PEOPLE, ADA)) {
            fill(warehouse, PEOPLE, ADA);
            Alias t = alias(warehouse, PEOPLE);
            Alias s = Alias.of(stage.table(), "s");
            assertThat(ids(
                            warehouse,
                            t,
                            t.get("email").in(DSL.select(s.get("email")).from(s.table()))))
                    .containsExactly(1L);
        }
    }

    @Test
    void aBackslashBeforeALineBreakSurvivesAsALiteral() {
        Object[] ddl = row(1L, 1L, null, null, "-- C:\\\r\nalter \\\n");
        try (Warehouse warehouse = open(true)) {
            commit(warehouse, () -> warehouse.put(FixedTables.DDL, List.<Object[]>of(ddl)));
            assertThat(warehouse.read(FixedTables.DDL)).containsExactly(ddl);
        }
    }

    @Test
    void aWidenedDatetimeKeepsItsPrintedValue() {
        Object[] values = row(1L, LocalDateTime.parse("2024-01-01T00:00:00.003"));
        TableDefinition wide = reshaped(PEOPLE, "seen datetime2(6)");
        try (Warehouse warehouse = open(true)) {
            fill(warehouse, reshaped(PEOPLE, "seen datetime"), values);
            fill(warehouse, wide);
            assertThat(rows(warehouse, wide)).containsExactly(values);
        }
    }

    @Test
    void aFactTablesForeignKeySurvivesAReplacement() {
        try (Warehouse warehouse = open(true)) {
            fill(warehouse, PEOPLE, ADA, row(2L, "bo", 7L));
            TestEngine.execute(
                    url, "create table sales (person bigint references people (id))", "insert into sales values (1)");
            replace(warehouse, PEOPLE, () -> {}, row(1L, "new", 37L));
            assertFails(
                    () -> replace(warehouse, PEOPLE, () -> {}, row(2L, "bo", 7L)),
                    ExitStatus.BAD_INPUT,
                    "refused rows");
            assertThat(rows(warehouse, PEOPLE)).containsExactly(row(1L, "new", 37L));
        }
    }

    @Test
    void grantsSurviveAReplacement() {
        try (Warehouse warehouse = open(true)) {
            fill(warehouse, PEOPLE, ADA);
            TestEngine.execute(url, "create role analyst", "grant select on people to analyst");
            replace(warehouse, reshaped(PEOPLE, "age bigint"), () -> {}, row(1L, 5L));
        }
        assertThat(TestEngine.column(
                        url,
                        "select permission_name from sys.database_permissions where major_id = object_id('people')"))
                .containsExactly("SELECT");
    }

    private Warehouse open(boolean writable) {
        return SqlServerWarehouse.open(
                WarehouseSettings.of(url, Path.of("")), writable, Formats.KNOWN, Fixtures.SILENT);
    }
}
