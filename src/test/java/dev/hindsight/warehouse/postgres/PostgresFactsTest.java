package dev.hindsight.warehouse.postgres;

import static dev.hindsight.warehouse.Fixtures.SILENT;
import static dev.hindsight.warehouse.Fixtures.commit;
import static dev.hindsight.warehouse.Fixtures.fill;
import static dev.hindsight.warehouse.Fixtures.replace;
import static dev.hindsight.warehouse.Fixtures.reshaped;
import static dev.hindsight.warehouse.Fixtures.row;
import static dev.hindsight.warehouse.Fixtures.rows;
import static dev.hindsight.warehouse.Fixtures.stage;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hindsight.config.WarehouseSettings;
import dev.hindsight.warehouse.Fixtures;
import dev.hindsight.warehouse.Formats;
import dev.hindsight.warehouse.Reference;
import dev.hindsight.warehouse.Stage;
import dev.hindsight.warehouse.TableDefinition;
import dev.hindsight.warehouse.TableDefinition.Role;
import dev.hindsight.warehouse.TestEngine;
import dev.hindsight.warehouse.Warehouse;
import java.nio.file.Path;
import java.util.List;
import org.jooq.Field;
import org.jooq.impl.DSL;
import org.junit.jupiter.api.Test;

/** What only PostgreSQL has to do for fact tables and their foreign keys. */
class PostgresFactsTest {
    private static final TableDefinition PEOPLE = Fixtures.table("people", Role.DIMENSION, "code int", "name ntext");
    private static final TableDefinition SALES = Fixtures.table("sales", Role.DIMENSION, "person bigint");

    private final String url = TestEngine.POSTGRESQL.urlFromTemplate(Path.of(""));

    @Test
    void ourOwnRemovalsLeaveTheRemovalMarkWhereItWas() throws InterruptedException {
        String mark;
        try (Warehouse warehouse = open(url)) {
            fill(warehouse, SALES, row(1L, 1L), row(2L, 1L), row(3L, 1L));
            mark = warehouse.removalMark("sales", 3);
            for (long id = 1; id <= 2; id++) {
                try (Stage gone = stage(warehouse, reshaped(SALES, "person bigint", "_gone bigint"), row(id, 1L, 1L))) {
                    commit(warehouse, () -> warehouse.upsertAndRemove(SALES, gone));
                }
            }
        }
        String deleted = "select pg_stat_get_tuples_deleted('sales'::regclass)";
        for (int polls = 0; polls < 600 && !TestEngine.column(url, deleted).contains("2"); polls++) {
            Thread.sleep(50);
        }
        assertThat(TestEngine.column(url, deleted)).containsExactly("2");
        try (Warehouse warehouse = open(url)) {
            // A new database's statistics get their start time, which ends the mark, only at their first report.
            assertThat(warehouse.removalMark("sales", 1)).startsWith(mark);
        }
    }

    @Test
    void aSearchGetsOneIndexOfAllRowsWhichComesBackAfterARetype() {
        String searches = "select indexdef from pg_indexes where indexname like 'people__hj%'";
        Field<?> name = DSL.field(DSL.name("name"));
        try (Warehouse warehouse = open(url)) {
            fill(warehouse, PEOPLE, row(1L, 1L, "Ada"));
            warehouse.expectSearches(PEOPLE, List.of(DSL.field(DSL.name("code"))));
            assertThat(TestEngine.column(url, searches)).isEmpty();
            for (int times = 0; times < 2; times++) {
                warehouse.expectSearches(PEOPLE, List.of(warehouse.dialect().folded(name)));
            }
            replace(warehouse, PEOPLE, () -> {}, row(2L, 1L, "Bo"));
            assertThat(TestEngine.column(url, searches))
                    .singleElement()
                    .asString()
                    .doesNotContain("WHERE");
            TableDefinition retyped = reshaped(PEOPLE, "code int", "name int");
            replace(warehouse, retyped, () -> {}, row(2L, 1L, 7L));
            warehouse.expectSearches(retyped, List.of(name));
            assertThat(TestEngine.column(url, searches))
                    .singleElement()
                    .asString()
                    .doesNotContain("upper");
        }
    }

    @Test
    void keysAreToldApartByActionOwnerAndState() {
        TableDefinition retyped = reshaped(PEOPLE, "code bigint", "name ntext");
        TestEngine.execute(
                url,
                "create role fact_loader login",
                "grant all on schema public to fact_loader",
                "grant all on all tables in schema public to fact_loader");
        try (Warehouse warehouse = open(url.replace("user=postgres", "user=fact_loader"))) {
            fill(warehouse, PEOPLE, row(1L, 1L, "Ada"), row(2L, 2L, "Bo"));
            fill(warehouse, SALES, row(1L, 1L));
            TestEngine.execute(
                    url,
                    "alter table sales add foreign key (person) references people (id) deferrable initially deferred");
            warehouse.atomically(() -> {
                fill(warehouse, SALES, row(1L, 2L));
                replace(warehouse, retyped, () -> {}, row(2L, 2L, "Bo"));
            });
            assertThat(rows(warehouse, SALES)).containsExactly(row(1L, 2L));

            TestEngine.execute(
                    url,
                    "alter table sales drop constraint sales_person_fkey",
                    "create unique index on people (code, id)",
                    "create schema \"Mart\"",
                    "create table \"Mart\".\"Old Sales\" (a bigint, b bigint,"
                            + " constraint \"To People\" foreign key (b, a) references people (id, code) on delete cascade)");
            assertThat(warehouse.referencesTo("people"))
                    .containsExactly(new Reference(
                            "To People", "Mart.Old Sales", List.of("b", "a"), List.of("id", "code"), true));
            assertThat(warehouse.obstaclesToReplacing(retyped)).isEmpty();
            assertThat(warehouse.obstaclesToReplacing(reshaped(PEOPLE, "code date", "name ntext")))
                    .anyMatch(obstacle -> obstacle.contains("people.code, which would change its type"));
            List<String> obstacles = warehouse.obstaclesToReplacing(PEOPLE);
            assertThat(obstacles).singleElement().asString().contains("member of the role postgres");
            assertThatThrownBy(() -> replace(warehouse, PEOPLE, () -> {})).hasMessageContaining(obstacles.get(0));

            TestEngine.execute(url, "alter table people disable trigger all");
            assertThat(warehouse.referencesTo("people")).isEmpty();
        }
    }

    private static Warehouse open(String url) {
        return PostgresWarehouse.open(WarehouseSettings.of(url, Path.of("")), true, Formats.KNOWN, SILENT);
    }
}
