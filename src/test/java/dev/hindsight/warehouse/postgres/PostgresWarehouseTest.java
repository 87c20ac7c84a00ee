package dev.hindsight.warehouse.postgres;

import static dev.hindsight.warehouse.Fixtures.SILENT;
import static dev.hindsight.warehouse.Fixtures.alias;
import static dev.hindsight.warehouse.Fixtures.commit;
import static dev.hindsight.warehouse.Fixtures.fill;
import static dev.hindsight.warehouse.Fixtures.replace;
import static dev.hindsight.warehouse.Fixtures.reshaped;
import static dev.hindsight.warehouse.Fixtures.row;
import static dev.hindsight.warehouse.Fixtures.rows;
import static dev.hindsight.warehouse.Fixtures.select;
import static dev.hindsight.warehouse.Fixtures.write;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hindsight.config.WarehouseSettings;
import dev.hindsight.report.ExitStatus;
import dev.hindsight.report.Failure;
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.Fixtures;
import dev.hindsight.warehouse.Formats;
import dev.hindsight.warehouse.Stage;
import dev.hindsight.warehouse.TableDefinition;
import dev.hindsight.warehouse.TableDefinition.Role;
import dev.hindsight.warehouse.TestEngine;
import dev.hindsight.warehouse.TestFormats;
import dev.hindsight.warehouse.Warehouse;
import dev.hindsight.warehouse.WarehouseBusy;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.jooq.impl.DSL;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PostgresWarehouseTest {
    private static final TableDefinition PEOPLE =
            Fixtures.table("people", Role.DIMENSION, "email nvarchar(99)", "age int");
    private static final Object[] ADA = {1L, "ada@example.com", 36L};

    private final String url = TestEngine.POSTGRESQL.freshUrl(Path.of(""));

    @Test
    void aReaderSeesOneSnapshotWhileALoadGoesOnEvenAfterAFailedQuery() {
        try (Warehouse writer = open(true)) {
            fill(writer, PEOPLE, ADA);
            try (Warehouse reader = open(false)) {
                fill(writer, PEOPLE, row(1L, "new", 37L), row(2L, "bo", 7L));
                assertThatThrownBy(() -> rows(reader, reshaped(PEOPLE, "missing int")))
                        .isInstanceOf(Failure.class);
                try (Stage copy = reader.stage(select(alias(reader, PEOPLE), PEOPLE))) {
                    assertThat(rows(reader, Alias.of(copy.table(), "c"), PEOPLE))
                            .containsExactly(ADA);
                }
            }
        }
    }

    @Test
    void aRoleThatMayOnlySelectReadsAnOlderFormat() {
        try (Warehouse writer =
                PostgresWarehouse.open(WarehouseSettings.of(url, Path.of("")), true, TestFormats.OLDER, SILENT)) {
            fill(writer, PEOPLE, ADA);
        }
        TestEngine.execute(
                url,
                "create role format_auditor login",
                "revoke create on schema public from public",
                "grant select on all tables in schema public to format_auditor");
        WarehouseSettings auditor =
                WarehouseSettings.of(url.replace("user=postgres", "user=format_auditor"), Path.of(""));
        try (Warehouse reader = PostgresWarehouse.open(auditor, false, TestFormats.NEWER, SILENT);
                Stage copy = reader.stage(select(alias(reader, PEOPLE), PEOPLE))) {
            assertThat(rows(reader, Alias.of(copy.table(), "c"), PEOPLE)).containsExactly(ADA);
            assertThat(reader.read(TestFormats.NOTES)).isEmpty();
        }
        assertThatThrownBy(() -> PostgresWarehouse.open(auditor, true, TestFormats.NEWER, SILENT))
                .hasMessageContaining("denied a permission");
    }

    @Test
    void aReplacementNeverEmptiesATableUnderAReader() {
        try (Warehouse writer = open(url + "&options=-c%20lock_timeout=50", true)) {
            fill(writer, PEOPLE, ADA);
            try (Warehouse reader = open(false)) {
                assertThatThrownBy(() -> replace(writer, reshaped(PEOPLE, "age bigint"), () -> {}))
                        .isInstanceOf(WarehouseBusy.class);
                replace(writer, PEOPLE, () -> {});
                assertThat(rows(reader, PEOPLE)).containsExactly(ADA);
            }
        }
    }

    @Test
    void grantsCommentsAndOptionsSurviveAReplacementWithOtherTypes() {
        try (Warehouse warehouse = open(true)) {
            replace(warehouse, PEOPLE, () -> current(warehouse, PEOPLE), ADA);
        }
        TestEngine.execute(
                url,
                "create role analyst",
                "grant select on people, people_current to analyst",
                "create schema mart",
                "create view mart.\"Ages\" with (security_barrier) as select id, age from people_current",
                "grant select (age) on mart.\"Ages\" to analyst",
                "comment on view mart.\"Ages\" is 'It''s ours'",
                "create materialized view oldest as select max(age) as age from mart.\"Ages\"",
                "create index on oldest (age)",
                "alter materialized view oldest owner to analyst",
                "alter default privileges grant select on tables to public");
        String facts =
                "select concat_ws(' ', relname, relowner::regrole, coalesce(relacl, acldefault('r', relowner)), reloptions,"
                        + " obj_description(oid), (select string_agg(attacl::text, '') from pg_attribute where attrelid = c.oid))"
                        + " from pg_class c where relname in ('people', 'people_current', 'Ages', 'oldest', 'oldest_age_idx') order by 1";
        List<String> before = TestEngine.column(url, facts);

        TableDefinition next = reshaped(PEOPLE, "age bigint");
        try (Warehouse warehouse = open(true)) {
            replace(warehouse, next, () -> current(warehouse, next), row(1L, 5_000_000_000L));
        }

        assertThat(TestEngine.column(url, facts)).hasSize(5).isEqualTo(before);
        assertThat(TestEngine.column(url, "select age from oldest")).containsExactly("5000000000");
    }

    @Test
    void aFactTablesForeignKeySurvivesAReplacementAndItsRowsAreNeverDeleted() {
        try (Warehouse warehouse = open(true)) {
            fill(warehouse, PEOPLE, ADA, row(2L, "bo", 7L));
            TestEngine.execute(
                    url, "create table sales (person bigint references people (id))", "insert into sales values (1)");
            replace(warehouse, PEOPLE, () -> {}, row(1L, "new", 37L));
            assertBadInput(() -> replace(warehouse, PEOPLE, () -> {}, row(2L, "bo", 7L)), "sales");
            TestEngine.execute(
                    url,
                    "alter table sales drop constraint sales_person_fkey,"
                            + " add foreign key (person) references people (id) on delete cascade");
            assertBadInput(() -> replace(warehouse, PEOPLE, () -> {}, row(2L, "bo", 7L)), "ON DELETE");
            assertThat(rows(warehouse, PEOPLE)).containsExactly(row(1L, "new", 37L));
        }
        assertThat(TestEngine.column(url, "select person from sales")).containsExactly("1");
    }

    @Test
    void aFewKeysAreFoundThroughTheIndexesThatFollowABigWrite() {
        try (Warehouse warehouse = open(true)) {
            fill(
                    warehouse,
                    PEOPLE,
                    LongStream.range(0, 20_000)
                            .mapToObj(n -> row(n, "p" + n, n))
                            .toArray(Object[][]::new));
        }
        assertThat(TestEngine.column(url, "select indexname from pg_indexes where tablename = 'people'"))
                .hasSize(2);
        TestEngine.execute(url, "create table keys as values ('p7'), (null)", "analyze keys");
        PostgresDialect sql = new PostgresDialect();
        String join = sql.render(sql.sameInJoin(DSL.field("people.email"), DSL.field("keys.column1")));
        assertThat(String.join("\n", TestEngine.column(url, "explain select id from keys join people on " + join)))
                .contains("people__hs")
                .doesNotContain("Seq Scan on people");
    }

    @Test
    void aBigArchiveIsIndexedWhileANewDimensionIsFilled() {
        TableDefinition archive = Fixtures.table("changes", Role.ARCHIVE);
        try (Warehouse warehouse = open(true)) {
            fill(
                    warehouse,
                    archive,
                    LongStream.range(0, 20_000).mapToObj(n -> row(n)).toArray(Object[][]::new));
            String indexes = "select indexname from pg_indexes where tablename = 'changes'";
            assertThat(TestEngine.column(url, indexes)).isEmpty();

            Fixtures.replace(warehouse, PEOPLE, () -> {}, row(1L, "ada", 36L));

            assertThat(TestEngine.column(url, indexes)).isNotEmpty();
        }
    }

    @Test
    void aConnectionCutMidWriteKeepsNothingAndFreesTheLock() {
        TableDefinition archive = Fixtures.table("changes", Role.ARCHIVE);
        try (Warehouse warehouse = open(true)) {
            fill(warehouse, archive, row(1L));
            assertThatThrownBy(() -> commit(warehouse, () -> {
                        write(warehouse, archive, row(2L));
                        TestEngine.execute(
                                url,
                                "select pg_terminate_backend(pid, 10000) from pg_stat_activity"
                                        + " where datname = current_database() and application_name = 'Hindsight'");
                    }))
                    .isInstanceOfSatisfying(
                            Failure.class, e -> assertThat(e.status()).isEqualTo(ExitStatus.FAILED))
                    .hasMessageContaining("not confirmed");
            assertThatThrownBy(() -> rows(warehouse, archive)).hasMessageContaining("not confirmed");
            try (Warehouse next = open(true)) {
                assertThat(rows(next, archive)).containsExactly(row(1L));
            }
        }
    }

    @Test
    void aRefusedRowIsNotQuoted() {
        try (Warehouse warehouse = open(true)) {
            fill(warehouse, PEOPLE, ADA);
            TestEngine.execute(url, "alter table people add constraint adults check (age > 17)");
            assertThatThrownBy(() -> fill(warehouse, PEOPLE, row(2L, "bo@example.com", 7L)))
                    .hasMessageContaining("adults")
                    .hasMessageNotContaining("bo@example.com");
        }
    }

    @Test
    void eachSchemaIsAWarehouseWithItsOwnLock() {
        TestEngine.execute(url, "create schema \"Shop History\"");
        try (Warehouse first = open(true);
                Warehouse second = open(url + "&currentSchema=%22Shop%20History%22,public", true)) {
            fill(first, PEOPLE, ADA);
            assertThat(second.exists("people")).isFalse();
            fill(second, PEOPLE, row(2L, "bo", 7L));
            assertThat(rows(first, PEOPLE)).containsExactly(ADA);
        }
    }

    @Test
    void aSchemaIsCreatedOnlyIfItIsMissing() {
        TestEngine.execute(
                url,
                "create role mart_loader login",
                "grant create on schema public to mart_loader",
                "create schema \"Granted\"",
                "grant usage, create on schema \"Granted\" to mart_loader");
        try (Warehouse warehouse = open(url.replace("user=postgres", "user=mart_loader"), true)) {
            fill(warehouse, named("Granted.People"), row(1L, 1L));
            assertBadInput(() -> fill(warehouse, named("Absent.People")), "The schema Absent is missing");
        }
    }

    @Test
    void aNameThatPostgresKeepsOrThatWouldMoveTheWarehouseIsRefused() {
        try (Warehouse warehouse = open(true)) {
            assertBadInput(() -> fill(warehouse, named("pg_temp.People")), "no schema can be named");
            assertBadInput(() -> fill(warehouse, named("postgres.People")), "currentSchema");
            assertBadInput(
                    () -> commit(warehouse, () -> warehouse.define(reshaped(PEOPLE, "xmin int"))),
                    "no column can be named");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"Dimension.Dim Person", "public.Dim Person"})
    void indexesGrantsAndForeignKeysAreKeptInANamedSchema(String name) {
        TableDefinition table = named(name);
        String quoted = new PostgresDialect().quoteTable(name);
        try (Warehouse warehouse = open(true)) {
            Consumer<TableDefinition> rebuild = shape -> replace(
                    warehouse,
                    shape,
                    () -> warehouse.view(name + "_current", select(alias(warehouse, shape), shape)),
                    row(1L, 1L));
            rebuild.accept(table);
            rebuild.accept(reshaped(table, "Born int"));
            TestEngine.execute(
                    url,
                    "grant select on " + quoted + " to public",
                    "create table sales (person bigint references " + quoted + " (id))",
                    "insert into sales values (1)");
            rebuild.accept(reshaped(table, "Born bigint"));
            rebuild.accept(reshaped(table, "Age int"));
            assertBadInput(() -> replace(warehouse, reshaped(table, "Age int"), () -> {}), "sales");
        }
        assertThat(TestEngine.column(url, "select indexname from pg_indexes where tablename = 'Dim Person'"))
                .hasSize(2);
        assertThat(TestEngine.column(url, "select has_table_privilege('public', '" + quoted + "', 'select')"))
                .containsExactly("t");
    }

    private static TableDefinition named(String name) {
        return Fixtures.table(name, Role.DIMENSION, "Age int");
    }

    @Test
    void aWrongConnectionIsExplainedWithoutItsPassword() {
        String server = url.substring(0, url.lastIndexOf('/'));
        TestEngine.execute(
                url,
                "create role guest login",
                "revoke create on schema public from public",
                "create database latin encoding 'LATIN1' locale 'C' template template0");
        assertBadInput(() -> open(server + "/absent?user=postgres&password=hunter2", true), "Create the database");
        assertBadInput(() -> open(server + "/postgres?user=nobody&password=hunter2", true), "warehouse.user");
        assertBadInput(() -> open(server + "/postgres;password=hunter2", true), "no PostgreSQL URL");
        assertBadInput(() -> open(server + "/latin?user=postgres", true), "UTF8");
        assertBadInput(() -> open(url + "&currentSchema=absent", true), "currentSchema");
        assertBadInput(() -> open(url.replace("user=postgres", "user=guest"), true), "CREATE on the schema");
    }

    private static void assertBadInput(Runnable failing, String explanation) {
        assertThatThrownBy(failing::run)
                .isInstanceOfSatisfying(
                        Failure.class, e -> assertThat(e.status()).isEqualTo(ExitStatus.BAD_INPUT))
                .hasMessageContaining(explanation)
                .hasMessageNotContaining("hunter2");
    }

    private static void current(Warehouse warehouse, TableDefinition shape) {
        warehouse.view("people_current", select(alias(warehouse, shape), shape));
    }

    private Warehouse open(boolean writable) {
        return open(url, writable);
    }

    private static Warehouse open(String url, boolean writable) {
        return PostgresWarehouse.open(WarehouseSettings.of(url, Path.of("")), writable, Formats.KNOWN, SILENT);
    }
}
