package dev.hindsight.warehouse.sqlserver;

import static dev.hindsight.warehouse.Fixtures.alias;
import static dev.hindsight.warehouse.Fixtures.commit;
import static dev.hindsight.warehouse.Fixtures.fill;
import static dev.hindsight.warehouse.Fixtures.replace;
import static dev.hindsight.warehouse.Fixtures.reshaped;
import static dev.hindsight.warehouse.Fixtures.row;
import static dev.hindsight.warehouse.Fixtures.select;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hindsight.config.WarehouseSettings;
import dev.hindsight.report.ExitStatus;
import dev.hindsight.report.Failure;
import dev.hindsight.report.Reporter;
import dev.hindsight.standin.StandIn;
import dev.hindsight.warehouse.FixedTables;
import dev.hindsight.warehouse.Fixtures;
import dev.hindsight.warehouse.TableDefinition;
import dev.hindsight.warehouse.TableDefinition.Role;
import dev.hindsight.warehouse.TestFormats;
import dev.hindsight.warehouse.Warehouse;
import dev.hindsight.warehouse.WarehouseBusy;
import dev.hindsight.warehouse.Warehouses;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the warehouse sends in each state of the catalog, and makes of errors. Every statement is also parsed. */
class SqlServerStatementsTest {
    private static final TableDefinition PEOPLE =
            Fixtures.table("people", Role.DIMENSION, "email nvarchar(99)", "age int");

    private final ScriptedServer server = new ScriptedServer();
    private final List<String> warnings = new ArrayList<>();

    @AfterEach
    void parseEverything() {
        if (!server.statements.isEmpty()) {
            GeneratedTsqlTest.assertTsql(server.statements);
        }
    }

    @Test
    void aWriterHoldsItsLockAndKeepsOutReadersOnlyWhileItWrites() {
        commit(open(true), () -> {});
        assertSent(
                "writers', @LockMode = N'Exclusive'",
                "commits', @LockMode = N'Exclusive'",
                "commit",
                "sp_releaseapplock");
    }

    @Test
    void aReaderLocksOnlyWhereItCanHaveNoSnapshot() {
        server.answer("db_name()", "history,dbo,1,1,Microsoft");
        open(false);
        assertThat(server.statements).noneMatch(sql -> sql.contains("sp_getapplock"));
        server.answer("db_name()", "history,dbo,1,0,Microsoft");
        open(false);
        assertSent("commits', @LockMode = N'Shared'");
    }

    @Test
    void aReaderOfAnOlderFormatSendsNoChangeAndNamesNoTableThatItLacks() {
        server.answer("select object_id(", "5").answer("max(version)", "1");
        Warehouse reader = server.open(false, Fixtures.SILENT).checkAndUpgrade(TestFormats.NEWER);
        assertThat(reader.read(TestFormats.NOTES)).isEmpty();
        assertThat(server.statements)
                .allMatch(sql -> sql.matches("(set|select|declare) .*"))
                .noneMatch(sql -> sql.contains(TestFormats.NOTES.name()));
    }

    @Test
    void aLockThatIsHeldIsReportedWithItsRemedy() {
        Warehouse writer = open(true);
        server.answer("sp_getapplock", "-1");
        assertThatThrownBy(() -> open(true)).isInstanceOf(WarehouseBusy.class).hasMessageContaining("another load");
        assertThatThrownBy(() -> commit(writer, () -> {})).hasMessageContaining("ALLOW_SNAPSHOT_ISOLATION");
    }

    @Test
    void historyNeverLandsInMaster() {
        server.answer("db_name()", "master,dbo,1,1,Microsoft");
        assertFails(() -> open(true), ExitStatus.BAD_INPUT, "databaseName");
    }

    @Test
    void aLoadOnBabelfishWarnsOfItsLimits() {
        server.answer("db_name()", "history,dbo,1,1,Babelfish for PostgreSQL");
        open(true);
        assertThat(warnings).singleElement().asString().contains("Babelfish", "trials");
    }

    @Test
    void everyMissingGrantIsNamedAtOnce() {
        SqlServerSession session =
                server.answer("has_perms_by_name", "1,0,1,0,1").session();
        assertFails(
                () -> DefaultSchema.checkRights(session, null),
                ExitStatus.BAD_INPUT,
                "grant it CREATE VIEW, CONTROL ON SCHEMA::[dbo]:");
    }

    @Test
    void aNamedSchemaHasItsOwnLockAndStandsBeforeEveryTableButAStage() {
        server.answer("sys.schemas", "North,9");
        Warehouse north = SqlServerWarehouse.enter(server.session(), "north", true, Fixtures.SILENT);
        replace(north, PEOPLE, () -> {
            north.view("everyone", Fixtures.select(Fixtures.alias(north, PEOPLE), PEOPLE));
            north.put(FixedTables.FORMAT, List.<Object[]>of(Fixtures.row(1L)));
        });

        assertSent(
                "hindsight:9:writers",
                "create table [#hindsight_stage_1]",
                "create table [North].[people]",
                "create view [North].[everyone]",
                "insert into [North].[hindsight_format]");
        assertThat(server.statements).noneMatch(sql -> sql.matches(".*(\\[dbo]| \\[people]|\\.\\[#).*"));
    }

    @Test
    void aMissingNamedSchemaIsLeftToAWriterWithTheGrant() {
        assertFails(
                () -> SqlServerWarehouse.enter(server.session(), "north", false, Fixtures.SILENT),
                ExitStatus.BAD_INPUT,
                "holds no history");
        server.answer("has_perms_by_name", "1,1,1,0,1");
        assertFails(
                () -> DefaultSchema.checkRights(server.session(), "north"),
                ExitStatus.BAD_INPUT,
                "grant it CREATE SCHEMA:");
        assertThat(server.statements).noneMatch(sql -> sql.startsWith("create"));

        server.fail("create schema [north]", 15247, "User does not have permission to perform this action.");
        assertFails(
                () -> SqlServerWarehouse.enter(server.session(), "north", true, Fixtures.SILENT),
                ExitStatus.BAD_INPUT,
                "grant the user CREATE SCHEMA");
    }

    @Test
    void onlyLookupColumnsThatFitAKeyAreIndexed() {
        server.answer(
                "sys.columns",
                "id,bigint,8,19,0",
                "a,nvarchar,-1,0,0",
                "b,nvarchar,1600,0,0",
                "c,nvarchar,200,0,0",
                "d,int,4,10,0");
        TableDefinition wide = reshaped(PEOPLE, "a nvarchar(max)", "b nvarchar(800)", "c nvarchar(100)", "d int");
        fill(
                open(true),
                new TableDefinition("people", Role.DIMENSION, wide.columns(), wide.key(), List.of("a", "b", "c", "d")));
        assertSent("on [people] ([b], [d])");
    }

    @Test
    void aWidenedColumnTakesOurConversionAndItsViewsAreBoundAnewInOrder() {
        server.answer("sys.columns", "id,bigint,8,19,0", "code,varbinary,4,0,0", "seen,datetime,8,23,3")
                .answer("sys.indexes", "hindsight_key", "hindsight_lookup_0000002a")
                .answer("in (object_id(N'[dbo].[people]'))", "7,mart,above", "8,dbo,below")
                .answer("in (8)", "7,mart,above");
        fill(open(true), reshaped(PEOPLE, "code nvarchar(max)", "seen datetime2(7)"));
        assertSent(
                "drop index [hindsight_lookup_0000002a]",
                "convert(nvarchar(max), [code], 1)",
                "alter column [code] nvarchar(max)",
                "drop column [__widening]",
                "[seen] datetime2(3)",
                "[seen] datetime2(7)",
                "commit",
                "sp_refreshview N'[dbo].[below]'",
                "sp_refreshview N'[mart].[above]'");
    }

    @Test
    void aBrokenViewDoesNotHoldUpAWidening() {
        server.answer("sys.columns", "id,bigint,8,19,0", "email,nvarchar,10,0,0", "age,int,4,10,0")
                .answer("in (object_id(N'[dbo].[people]'))", "7,mart,report")
                .fail("sp_refreshview", 208, "Invalid object name 'sales'.");
        fill(open(true), PEOPLE);
        assertThat(server.statements).contains("commit");
        assertThat(warnings).singleElement().asString().contains("mart.report");
    }

    @Test
    void aReplacementThatBreaksAViewNamesItAndRollsBack() {
        server.answer("sys.columns", "id,bigint,8,19,0", "email,nvarchar,10,0,0", "gone,int,4,10,0")
                .answer("in (object_id(N'[dbo].[people]'))", "7,mart,report")
                .fail("sp_refreshview", 207, "Invalid column name 'gone'.");
        assertFails(() -> replace(open(true), PEOPLE, () -> {}), ExitStatus.BAD_INPUT, "mart.report");
        assertSent(
                "truncate table",
                "alter column [email] nvarchar(99)",
                "drop column [gone]",
                "add [age] int",
                "rollback");
        assertThat(server.statements).doesNotContain("commit");
    }

    @Test
    void aTableUnderAForeignKeyIsNeverEmptiedAndNoDeleteCascades() {
        server.answer("sys.columns", "id,bigint,8,19,0", "email,nvarchar,198,0,0", "age,int,4,10,0")
                .answer("sys.foreign_keys", "fk_person,sales,0");
        replace(open(true), PEOPLE, () -> {});
        assertSent(
                "delete t from [people]",
                "update t set [email] = s.[email], [age] = s.[age]",
                "insert into [people]",
                "commit");
        assertThat(server.statements).noneMatch(sql -> sql.startsWith("truncate"));
        server.answer("sys.foreign_keys", "fk_person,sales,1").answer("select top 1 1", "1");
        assertFails(() -> replace(open(true), PEOPLE, () -> {}), ExitStatus.BAD_INPUT, "fk_person");
    }

    @Test
    void ourViewIsAlteredInPlaceAndOnlyWhenItsQueryHasChanged() {
        server.answer("select object_id(", "5")
                .answer("object_definition", "CREATE view [v] as select [t].[id] from [people] as [t]");
        Warehouse warehouse = open(true);
        commit(warehouse, () -> warehouse.view("v", select(alias(warehouse, PEOPLE), reshaped(PEOPLE))));
        assertThat(server.statements).noneMatch(sql -> sql.contains(" view [v]"));
        commit(warehouse, () -> warehouse.view("v", select(alias(warehouse, PEOPLE), PEOPLE)));
        assertSent("alter view [v]");
    }

    @Test
    void usersViewsThatNeedAColumnAreFound() {
        server.answer("select object_id(", "1,2")
                .answer("sql_expression_dependencies", "2,dbo,people_current", "3,mart,ages", "4,mart,emails")
                .answer("dm_sql_referenced_entities", "", "age")
                .answer("N'[mart].[emails]'", "", "email");
        assertThat(open(true).viewsNeeding("people", List.of("people_current"), Set.of("age")))
                .containsExactly("mart.ages");
    }

    @Test
    void aTableInAnotherSchemaIsNamedWithItAndItsViewNamesOurs() {
        server.answer("db_name()", "dw,history,5,0,Microsoft");
        TableDefinition table = Fixtures.table("It's [a].Dim \"b\"", Role.DIMENSION, "No. [1] int");
        Warehouse warehouse = open(true);
        fill(warehouse, table);
        replace(
                warehouse,
                table,
                () -> warehouse.view(table.name() + "_keys", select(alias(warehouse, PEOPLE), PEOPLE)));
        warehouse.purge(table);
        assertSent(
                "create schema [It's [a]]]",
                "object_id(N'[It''s [a]]].[Dim \"b\"]')",
                "create table [It's [a]]].[Dim \"b\"] ([id] bigint, [No. [1]]] int)",
                "create view [It's [a]]].[Dim \"b\"_keys] as select [t].[id]",
                "from [history].[people] as [t]",
                "alter index all on [It's [a]]].[Dim \"b\"]");
    }

    @Test
    void aSchemaIsCreatedOnlyIfItIsMissing() {
        TableDefinition table = Fixtures.table("Dimension.Customer", Role.DIMENSION);
        server.fail("create schema", 15247, "User does not have permission to perform this action.");
        assertFails(() -> fill(open(true), table), ExitStatus.BAD_INPUT, "The schema Dimension is missing");
        server.answer("sys.schemas", "1");
        fill(open(true), table);
        assertSent("create table [Dimension].[Customer]", "commit");
    }

    @ParameterizedTest
    @ValueSource(strings = {"#people", "Dimension.#people", "SYS.people", "people "})
    void aNameThatTheServerWouldReadAsAnotherIsRefused(String name) {
        assertFails(() -> fill(open(true), Fixtures.table(name, Role.DIMENSION)), ExitStatus.BAD_INPUT, "cannot hold");
    }

    @Test
    void aKeyWithAnotherNameIsClusteredAnew() {
        server.answer("sys.columns", "person_key,bigint,8,19,0").answer("sys.indexes", "hindsight_key");
        replace(open(true), PEOPLE, () -> {});
        assertSent(
                "drop index hindsight_key on [people]",
                "add [__replacing]",
                "drop column [person_key]",
                "add [id]",
                "drop column [__replacing]",
                "clustered index hindsight_key on [people] ([id])");
    }

    @Test
    void aPurgeThatTheServerRefusesLeavesAWarningWithTheStatement() {
        server.fail("alter index", 1105, "Could not allocate space.");
        open(true).purge(PEOPLE);
        assertSent("alter index all on [people] rebuild", "update statistics [people]");
        assertThat(warnings)
                .singleElement()
                .asString()
                .contains("alter index all on [people] rebuild", "run out of space");
    }

    @Test
    void aValueThatWouldBeChangedIsRefusedUnquoted() {
        assertThatThrownBy(() -> Fixtures.stage(open(true), PEOPLE, row(1L, "ada".repeat(40), 1L)))
                .hasMessageContainingAll("email", "nvarchar(99)")
                .hasMessageNotContaining("adaada");
    }

    @ParameterizedTest
    @CsvSource({
        "229, BAD_INPUT, grants", "2601, BAD_INPUT, refused rows", "5074, BAD_INPUT, in the way",
                "1205, FAILED, Run again",
        "1222, FAILED, locked", "9002, FAILED, space", "8632, BAD_INPUT, exclude", "50000, FAILED, error 50000"
    })
    void anErrorIsExplainedByItsNumber(int number, ExitStatus status, String words) {
        server.fail("create table [people]", number, "In any language.");
        assertFails(() -> fill(open(true), PEOPLE), status, words);
    }

    @Test
    void aDuplicateKeysValueIsNotRepeated() {
        server.fail("create table [people]", 2601, "The duplicate key value is (ada@example.com).");
        assertThatThrownBy(() -> fill(open(true), PEOPLE))
                .hasMessageNotContaining("ada@")
                .hasNoCause();
    }

    @Test
    void aWrongConnectionIsExplainedWithoutItsPassword() {
        try (StandIn real = StandIn.start()) {
            assertFails(
                    () -> connect(real.url() + ";user=nobody;password=hunter2"),
                    ExitStatus.BAD_INPUT,
                    "warehouse.password");
            assertFails(
                    () -> connect(real.url() + ";password=hunter2;lockTimeout=hunter2"),
                    ExitStatus.BAD_INPUT,
                    "properties");
            assertFails(
                    () -> connect("jdbc:sqlserver://me:hunter2@127.0.0.1:" + real.port()),
                    ExitStatus.BAD_INPUT,
                    "cannot be read");
            // Encryption is asked for unless the URL says otherwise, and this server offers none.
            assertFails(
                    () -> connect("jdbc:sqlserver://127.0.0.1:" + real.port() + ";user=me;password=hunter2"),
                    ExitStatus.FAILED,
                    "SSL");
        }
    }

    private static void connect(String url) {
        Warehouses.openForWriting(WarehouseSettings.of(url, Path.of("")), Fixtures.SILENT)
                .close();
    }

    private Warehouse open(boolean writable) {
        return server.open(writable, new Reporter() {
            @Override
            public void note(String message) {}

            @Override
            public void warn(String message) {
                warnings.add(message);
            }
        });
    }

    private void assertSent(String... partsInOrder) {
        assertThat(String.join("\n", server.statements)).containsSubsequence(partsInOrder);
    }

    static void assertFails(Runnable failing, ExitStatus status, String words) {
        assertThatThrownBy(failing::run)
                .hasMessageContaining(words)
                .hasMessageNotContaining("hunter2")
                .isInstanceOfSatisfying(
                        Failure.class, failure -> assertThat(failure.status()).isEqualTo(status));
    }
}
