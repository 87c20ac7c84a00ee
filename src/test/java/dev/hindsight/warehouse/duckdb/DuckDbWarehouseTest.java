package dev.hindsight.warehouse.duckdb;

import static dev.hindsight.warehouse.Fixtures.SILENT;
import static dev.hindsight.warehouse.Fixtures.commit;
import static dev.hindsight.warehouse.Fixtures.fill;
import static dev.hindsight.warehouse.Fixtures.replace;
import static dev.hindsight.warehouse.Fixtures.reshaped;
import static dev.hindsight.warehouse.Fixtures.row;
import static dev.hindsight.warehouse.Fixtures.rows;
import static dev.hindsight.warehouse.Fixtures.write;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hindsight.cdc.SqlType;
import dev.hindsight.config.WarehouseSettings;
import dev.hindsight.report.ExitStatus;
import dev.hindsight.report.Failure;
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.FileStates;
import dev.hindsight.warehouse.FixedTables;
import dev.hindsight.warehouse.Fixtures;
import dev.hindsight.warehouse.Formats;
import dev.hindsight.warehouse.Sql;
import dev.hindsight.warehouse.Stage;
import dev.hindsight.warehouse.TableDefinition;
import dev.hindsight.warehouse.TableDefinition.Role;
import dev.hindsight.warehouse.TestEngine;
import dev.hindsight.warehouse.Warehouse;
import dev.hindsight.warehouse.WarehouseBusy;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jooq.Select;
import org.jooq.impl.DSL;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DuckDbWarehouseTest {
    private static final TableDefinition PEOPLE =
            Fixtures.table("people", Role.DIMENSION, "email nvarchar(99)", "age int");

    @TempDir
    Path folder;

    @Test
    void theSchemaCannotHaveTheFilesNameEvenBeforeThereIsAFile() {
        WarehouseSettings settings =
                WarehouseSettings.of("jdbc:duckdb:dw.2026.duckdb", folder).inSchema("DW");

        assertThatThrownBy(() -> DuckDbRights.check(settings)).hasMessageContaining("calls the whole file");
        assertThatThrownBy(() -> new DuckDbEngine().open(settings, true, Formats.KNOWN, Fixtures.SILENT))
                .hasMessageContaining("calls the whole file");
    }

    @Test
    void workBeyondTheMemoryLimitSpillsBesideTheFile() throws IOException {
        WarehouseSettings capped =
                new WarehouseSettings("jdbc:duckdb:w.duckdb", null, null, folder, "100MB", Map.of("threads", "2"));
        Path leftOver = Files.createDirectory(folder.resolve("w.duckdb.tmp")).resolve("duckdb_temp_block-1.block");
        Files.writeString(leftOver, "from a killed load");
        try (Warehouse warehouse = new DuckDbEngine().open(capped, true, Formats.KNOWN, SILENT);
                Stage big = warehouse.stage(DSL.selectFrom(
                        "(select range as id, repeat('x', 200) || range as email, 1 as age from range(800000))"))) {
            assertThat(leftOver).doesNotExist();
            assertThat(leftOver.getParent()).isNotEmptyDirectory();
            Alias s = Alias.of(big.table(), "s");
            Alias ranked = Alias.of(
                    DSL.select(DSL.rowNumber()
                                    .over(DSL.partitionBy(s.get("email")))
                                    .as("n"))
                            .from(s.table()),
                    "r");
            assertThat(Sql.numbers(
                            warehouse, DSL.select(DSL.sum(ranked.number("n"))).from(ranked.table())))
                    .containsExactly(800_000);
        }
    }

    @ParameterizedTest
    @CsvSource({"v1.0.0, false", "v1.4.0, true"})
    void aLongViewIsKeptAsTextUnlessTheFileIsForClientsThatCannotReadThat(String version, boolean asText) {
        WarehouseSettings settings = new WarehouseSettings(
                "jdbc:duckdb:w.duckdb", null, null, folder, null, Map.of("storage_compatibility_version", version));
        String words = "it's long ".repeat(200);
        try (Warehouse warehouse = new DuckDbEngine().open(settings, true, Formats.KNOWN, SILENT)) {
            warehouse.transaction(() -> {
                warehouse.view("wordy", DSL.select(DSL.inline(words).as("words")));
                return true;
            });
            Select<?> stored = DSL.selectFrom("(select words, contains(sql, 'query') as as_text"
                    + " from wordy, duckdb_views() where view_name = 'wordy')");
            assertThat(warehouse.first(stored, List.of(SqlType.TEXT, SqlType.parse("bit"))))
                    .hasValueSatisfying(row -> assertThat(row).containsExactly(words, asText));
        }
    }

    @Test
    void aLimitTooLowToWorkInNamesItsSetting() {
        open(true).close();
        WarehouseSettings capped = new WarehouseSettings("jdbc:duckdb:w.duckdb", null, null, folder, "100KB", Map.of());
        assertThatThrownBy(() -> new DuckDbEngine()
                        .open(capped, true, Formats.KNOWN, SILENT)
                        .close())
                .isInstanceOf(Failure.class)
                .hasMessageContaining("warehouse.memory_limit");
    }

    @Test
    @DisabledOnOs(OS.WINDOWS)
    void aPurgeLeavesNoTraceInTheFileAndKeepsWhatUsersMade() throws IOException {
        String secret = "ada.lovelace@example.com";
        Path file = folder.resolve("w.duckdb");
        try (Warehouse warehouse = open(true)) {
            fill(warehouse, PEOPLE, row(1L, secret, 36L), row(2L, "bo@example.com", 7L));
        }
        TestEngine.execute(
                url(),
                "create schema mart",
                "create type mood as enum ('glad')",
                "create sequence numbers start 5",
                "create macro twice(n) as 2 * n",
                "create table mart.z (id int primary key default nextval('numbers'), m mood, twin int as (id))",
                "create table mart.a (z int references mart.z (id))",
                "insert into mart.z (m) values ('glad')",
                "insert into mart.a values (5)",
                "create view mart.ages as select twice(age) as n from people",
                "comment on table people is 'Ours'",
                "create table gone (n int)",
                "create view broken as from gone",
                "drop table gone");
        Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-r-----"));
        assertThat(Files.readString(file, StandardCharsets.ISO_8859_1)).contains(secret);

        try (Warehouse warehouse = open(true)) {
            fill(warehouse, PEOPLE, row(1L, null, 36L));
            warehouse.purge(PEOPLE);
        }

        // Statistics keep a value's first eight bytes.
        assertThat(Files.readString(file, StandardCharsets.ISO_8859_1).contains(secret.substring(0, 8)))
                .isFalse();
        assertThat(folder.toFile().list()).containsExactlyInAnyOrder("w.duckdb", "w.duckdb.lock");
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
                .isEqualTo("rw-r-----");
        assertThat(TestEngine.column(
                        url(),
                        "select concat_ws(' ', (select sum(n) from mart.ages), (from mart.a),"
                                + " nextval('numbers'), comment) from duckdb_tables() where table_name = 'people'"))
                .containsExactly("86 5 6 Ours");
    }

    @Test
    void aReaderFindsTheViewsThatNeedAColumnWhereverTheyAre() {
        try (Warehouse warehouse = open(true)) {
            fill(warehouse, PEOPLE, row(1L, "a", 1L));
        }
        TestEngine.execute(
                url(),
                "create schema mart",
                "create view mart.adults as select id from main.people where age > 17",
                "create view everything as from people",
                "create view ages as select age from everything",
                "create table gone (n int)",
                "create view broken as select age from people, gone",
                "drop table gone");
        try (Warehouse reader = open(false)) {
            assertThat(reader.viewsNeeding("people", List.of("people_current"), Set.of("age")))
                    .containsExactly("ages", "mart.adults");
            assertThat(rows(reader, PEOPLE)).containsExactly(row(1L, "a", 1L));
        }
        try (Warehouse warehouse = open(true)) {
            replace(warehouse, reshaped(PEOPLE, "age int"), () -> {}, row(1L, 2L));
        }
        assertThat(TestEngine.column(url(), "select age from everything")).containsExactly("2");
    }

    @Test
    void aConstraintFailureThatTheWorkSwallowsStillFailsTheTransaction() {
        TableDefinition table = Fixtures.table("guarded", Role.ARCHIVE);
        TestEngine.execute(url(), "create table guarded (id bigint check (id > 0))");
        try (Warehouse warehouse = open(true)) {
            assertThatThrownBy(() ->
                            commit(warehouse, () -> assertThatThrownBy(() -> write(warehouse, table, row(1L), row(-1L)))
                                    .isInstanceOf(Failure.class)))
                    .isInstanceOf(Failure.class)
                    .hasMessageContaining("constraint");
            assertThat(rows(warehouse, table)).isEmpty();
        }
    }

    @Test
    void aWriterWaitsForAReaderAndThenSaysWhatIsInItsWay() {
        open(true).close();
        try (Warehouse reader = open(false)) {
            assertThatThrownBy(() ->
                            DuckDbWarehouse.open(settings(url()), true, Formats.KNOWN, SILENT, Duration.ofMillis(50)))
                    .isInstanceOf(WarehouseBusy.class)
                    .hasMessageContaining("SQL client");
            assertThat(reader.read(FixedTables.TABLES)).isEmpty();
        }
    }

    @Test
    @DisabledOnOs(OS.WINDOWS)
    void aReaderOfABackupReplaysItsLogInMemoryAndWritesNothing() throws IOException {
        Path backup = Files.createDirectory(folder.resolve("backup"));
        try (Warehouse writer = open(true)) {
            fill(writer, PEOPLE, row(1L, "ada@example.com", 36L));
            for (String name : List.of("w.duckdb", "w.duckdb.wal")) {
                Files.copy(folder.resolve(name), backup.resolve(name));
            }
        }
        Map<Path, String> before = FileStates.under(backup);
        try (Warehouse reader =
                        new DuckDbEngine().open(settings("jdbc:duckdb:backup/w.duckdb"), false, Formats.KNOWN, SILENT);
                Stage copy = reader.stage(Fixtures.select(Fixtures.alias(reader, PEOPLE), PEOPLE))) {
            assertThat(copy.size()).isEqualTo(1);
        }
        assertThat(FileStates.under(backup)).isEqualTo(before);
    }

    @Test
    void aReaderThatSpillsLeavesNothingBehind() {
        open(true).close();
        String[] before = folder.toFile().list();
        WarehouseSettings capped = new WarehouseSettings(url(), null, null, folder, "20MB", Map.of("threads", "1"));
        try (Warehouse reader = new DuckDbEngine().open(capped, false, Formats.KNOWN, SILENT);
                Stage big = reader.stage(
                        DSL.selectFrom("(select md5(range::text) || repeat('x', 200) as t from range(200000))"))) {
            assertThat(big.size()).isEqualTo(200_000);
            assertThat(folder.toFile().list()).hasSize(before.length + 1);
        }
        assertThat(folder.toFile().list()).containsExactlyInAnyOrder(before);
    }

    @Test
    void whatAKilledFirstLoadLeftIsNoObstacle() throws IOException {
        Files.writeString(Files.createDirectory(folder.resolve("w.duckdb.new")).resolve("w.duckdb"), "half a header");
        Files.writeString(folder.resolve("w.duckdb.wal"), "the log of a deleted warehouse");
        open(true).close();
        assertThat(folder.toFile().list()).containsExactlyInAnyOrder("w.duckdb", "w.duckdb.lock");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
            jdbc:duckdb:                    | must name a local file
            jdbc:duckdb::memory:            | must name a local file
            jdbc:duckdb:.                   | names the folder
            jdbc:duckdb:missing/w.duckdb    | does not exist
            jdbc:duckdb:w.duckdb;threads=1  | warehouse.properties
            jdbc:duckdb:notes.txt           | no DuckDB file
            jdbc:duckdb:notes.csv           | no DuckDB file
            """)
    void aWrongUrlIsExplainedAndHarmsNoFile(String url, String explanation) throws IOException {
        List<Path> notes = List.of(folder.resolve("notes.txt"), folder.resolve("notes.csv"));
        for (Path file : notes) {
            Files.writeString(file, "a,b\n1,2\n");
        }
        assertThatThrownBy(() -> new DuckDbEngine()
                        .open(settings(url), true, Formats.KNOWN, SILENT)
                        .close())
                .isInstanceOfSatisfying(
                        Failure.class, e -> assertThat(e.status()).isEqualTo(ExitStatus.BAD_INPUT))
                .hasMessageContaining(explanation);
        assertThat(notes).allSatisfy(file -> assertThat(file).hasContent("a,b\n1,2\n"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"it's größer.db", "main.duckdb", "temp.duckdb", "people.duckdb", "w.v2.duckdb", "w"})
    void theFileMayHaveAnyName(String name) {
        try (Warehouse warehouse =
                new DuckDbEngine().open(settings("jdbc:duckdb:" + name), true, Formats.KNOWN, SILENT)) {
            fill(warehouse, Fixtures.table("people", Role.ARCHIVE), row(1L));
            warehouse.purge(PEOPLE);
        }
        assertThat(TestEngine.column("jdbc:duckdb:" + folder.resolve(name), "from people"))
                .containsExactly("1");
    }

    @ParameterizedTest
    @ValueSource(strings = {"W.people", "temp.people", "information_schema.people"})
    void aSchemaCannotBeNamedAsTheFileOrAsOneOfDuckDbsOwn(String name) {
        try (Warehouse warehouse = open(true)) {
            assertThatThrownBy(() -> fill(warehouse, Fixtures.table(name, Role.DIMENSION)))
                    .hasMessageContaining("no schema can be named");
        }
    }

    @Test
    void aUsersOtherObjectsDoNotHinderTheSearchForViewsOnATableInASchema() {
        TableDefinition table = Fixtures.table("Dimension.People", Role.DIMENSION, "Age int");
        try (Warehouse warehouse = open(true)) {
            fill(warehouse, table, row(1L, 1L));
        }
        TestEngine.execute(
                url(),
                "create type mood as enum ('glad')",
                "create macro twice(n) as 2 * n",
                "create table shops (id int primary key, how mood)",
                "create table sales (shop int references shops, person bigint)",
                "create table lost (n int)",
                "create view broken as from lost",
                "drop table lost",
                "create view buyers as select twice(age) from sales join dimension.people on id = person",
                "create view ids as select id, shop from sales join dimension.people on id = person");
        try (Warehouse warehouse = open(true)) {
            assertThat(warehouse.viewsNeeding(table.name(), List.of(), Set.of("Age")))
                    .containsExactly("buyers");
            assertThat(rows(warehouse, table)).containsExactly(row(1L, 1L));
        }
    }

    private Warehouse open(boolean writable) {
        return new DuckDbEngine().open(settings(url()), writable, Formats.KNOWN, SILENT);
    }

    private String url() {
        return "jdbc:duckdb:" + folder.resolve("w.duckdb");
    }

    private WarehouseSettings settings(String url) {
        return WarehouseSettings.of(url, folder);
    }
}
