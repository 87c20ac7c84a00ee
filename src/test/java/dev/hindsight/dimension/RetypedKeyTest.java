package dev.hindsight.dimension;

import static dev.hindsight.verify.Customers.TABLE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.archive.Archive;
import dev.hindsight.cli.Cli;
import dev.hindsight.config.WarehouseSettings;
import dev.hindsight.report.Reporter;
import dev.hindsight.verify.Customers;
import dev.hindsight.warehouse.TestEngine;
import dev.hindsight.warehouse.Warehouse;
import dev.hindsight.warehouse.Warehouses;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A key column whose type changes on a live server. */
class RetypedKeyTest {
    private static final String GUID = "6F9619FF-8B86-D011-B42D-00C04FC964FF";

    @TempDir
    Path folder;

    private Customers shop;

    @AfterEach
    void stop() {
        shop.close();
    }

    private void start(TestEngine engine, String type, String... keys) {
        shop = new Customers(folder, engine, "id " + type + " primary key, email varchar(9), city varchar(9)");
        Stream.of(keys).forEach(key -> shop.insert(key, "e" + List.of(keys).indexOf(key), "Oslo"));
        shop.load();
    }

    private List<String> versions() {
        return shop.export("dim_customer").stream()
                .map(row -> "[" + row.get("id").asText() + "] "
                        + row.get("city").asText() + " " + row.get("opened_by").asText() + ".."
                        + row.get("closed_by").asText(""))
                .toList();
    }

    private Cli.Result run(String command) {
        return shop.cli.run(command.split(" "));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "DUCKDB | uniqueidentifier | " + GUID + " | char(37) | '" + GUID + " '",
                "POSTGRESQL | varchar(40) | " + GUID + " | uniqueidentifier | 6f9619ff-8b86-d011-b42d-00c04fc964ff",
                "DUCKDB | varchar(5) | 007 | decimal(9,0) | 7",
                "DUCKDB | char(6) | AB | varchar(3) | 'AB '",
                "DUCKDB | decimal(5,2) | 7.00 | int | 7"
            })
    void aRepairAfterAGapFindsOnlyWhatChanged(TestEngine engine, String from, String key, String to, String now) {
        start(engine, from, key);
        shop.server.disable("dbo_customer");
        shop.server.alterColumn(TABLE, "id " + to);
        shop.update(now, "city", "Rome");
        shop.server.enable(TABLE);
        shop.load("--repair");
        shop.server.commit(tx -> tx.delete(TABLE, now));
        shop.load();

        assertThat(versions())
                .containsExactly("[" + now + "] Oslo insert..repair", "[" + now + "] Rome repair..delete");
        assertThat(shop.cli
                        .run("history", TABLE, now, "--format", "jsonl")
                        .expect(0)
                        .rows())
                .extracting(event -> event.get("event").asText())
                .containsExactly("insert", "repair", "delete");
        assertThat(TestEngine.column(shop.url, "select count(distinct id) from states_dbo_customer"))
                .containsExactly("1");
        run("verify").expect(0);
    }

    private List<String> archivedEmails() {
        return TestEngine.column(
                shop.url, "select distinct email from archive_dbo_customer where email is not null order by 1");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "DUCKDB | char(3) | AB | char(6) | 'AB    ' | false",
                "DUCKDB | char(3) | AB | char(6) | 'AB    ' | true",
                "POSTGRESQL | varchar(5) | 007 | int | 7 | false",
                "POSTGRESQL | varchar(5) | 007 | int | 7 | true",
                "DUCKDB | int | 7 | char(4) | '7   ' | true"
            })
    void anErasureCoversEverySpellingOfItsRecordAndNoOtherRecord(
            TestEngine engine, String from, String key, String to, String now, boolean erasedFirst) {
        start(engine, from, key, "8");
        if (erasedFirst) {
            shop.erase(from.equals("char(3)") ? key + " " : key, "email").expect(0);
        }
        shop.server.alterColumn(TABLE, "id " + to);
        shop.update(now, "city", "Rome");
        shop.load();
        if (!erasedFirst) {
            shop.erase(now, "email").expect(0);
        }
        assertThat(archivedEmails()).containsExactly("e1");

        shop.update(now, "id", "9");
        shop.load();
        shop.insert(now, "other", "Lima");
        shop.update("9", "email", "secret");
        shop.load();

        assertThat(archivedEmails()).containsExactly("e1", "other");
        run("verify").expect(0);
    }

    @Test
    void anErasureHoldsThroughARepairAfterAChangeOfType() {
        start(TestEngine.DUCKDB, "varchar(5)", "007", "8");
        shop.erase("007", "email").expect(0);
        shop.server.disable("dbo_customer");
        shop.server.alterColumn(TABLE, "id int");
        shop.update("7", "city", "Rome");
        shop.server.enable(TABLE);
        shop.load("--repair");

        assertThat(archivedEmails()).containsExactly("e1");
        assertThat(versions()).contains("[7] Rome repair..");
        run("verify").expect(0);
    }

    @Test
    void aRepairDeletesARecordUnderItsNewSpelling() {
        start(TestEngine.DUCKDB, "varchar(5)", "007");
        Stream.of("id int", "id char(3)").forEach(definition -> shop.server.alterColumn(TABLE, definition));
        shop.load();
        shop.server.disable("dbo_customer");
        shop.server.commit(tx -> tx.delete(TABLE, "7"));
        shop.server.enable(TABLE);
        shop.load("--repair");

        assertThat(versions()).containsExactly("[7  ] Oslo insert..repair");
    }

    @Test
    void aTypeThatCameAndWentBetweenTwoLoadsIsFollowed() {
        start(TestEngine.DUCKDB, "varchar(5)", "007");
        Stream.of("id int", "id varchar(5)").forEach(definition -> shop.server.alterColumn(TABLE, definition));
        shop.update("7", "city", "Rome");
        shop.insert("007", "new", "Lima");
        shop.load();

        assertThat(versions())
                .containsExactlyInAnyOrder("[7] Oslo insert..update", "[7] Rome update..", "[007] Lima insert..");
    }

    @Test
    void aKeyThatWasTidiedBeforeTheChangeIsOneRecord() {
        start(TestEngine.DUCKDB, "varchar(5)", "007", "n/a");
        shop.server.commit(
                tx -> tx.update(TABLE, "007", "id", "7", "city", "Rome").delete(TABLE, "n/a"));
        String quiet = shop.server.heartbeat();
        shop.load();
        shop.server.cleanup(quiet);
        shop.server.alterColumn(TABLE, "id int");

        assertThat(run("load").expect(0).err()).contains("1 record under two spellings");
        assertThat(versions())
                .containsExactly("[7] Oslo insert..update", "[7] Rome update..", "[n/a] Oslo insert..delete");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "POSTGRESQL | varchar(5) | 007 | 7 | int | 7 | existed side by side",
                "DUCKDB | datetime | 2026-03-02T10:00 | 2026-03-03T09:30 | date | 2026-03-03 | cannot be known"
            })
    void aChangeThatCannotBeFollowedStopsAllButArchiving(
            TestEngine engine, String from, String gone, String kept, String to, String now, String why) {
        start(engine, from, gone, kept);
        String before = shop.server.maxLsn();
        shop.server.commit(tx -> tx.delete(TABLE, gone));
        shop.load();
        List<String> versions = versions();
        shop.server.alterColumn(TABLE, "id " + to);
        String after = shop.update(now, "city", "Rome");

        for (String command : List.of(
                "load",
                "rebuild dim_customer",
                "as-of dbo.customer " + after,
                "diff dbo.customer " + before + " " + after,
                "history dbo.customer " + now,
                "changes dbo.customer --mode net")) {
            assertThat(run(command).expect(2).err()).contains("id of dbo.customer", "to " + to, why, "new warehouse");
        }
        assertThat(versions()).isEqualTo(versions);
        assertThat(run("as-of dbo.customer " + before + " --format jsonl")
                        .expect(0)
                        .rows())
                .hasSize(2);
        assertThat(run("verify").expect(0).out()).contains(why);
        assertThat(run("erase dbo.customer " + now + " --columns city --reason request")
                        .expect(why.contains("side by side") ? 2 : 0)
                        .err())
                .contains(why);

        shop.cli.write(
                "mappings/customer.yaml",
                "source: dbo.customer\nkey: [email]\ndimension: by_email\ncolumns: { city: 2 }\n");
        shop.load();
        assertThat(shop.export("by_email"))
                .extracting(row -> row.get("city").asText())
                .containsExactly("Oslo", "Oslo", "Rome");

        shop.server.disable("dbo_customer");
        shop.server.enable(TABLE);
        shop.update(now, "city", "Lima");
        assertThat(run("load --repair").expect(0).err()).contains(why, "no differences are appended");
        assertThat(run("changes dbo.customer --mode all").expect(0).out()).contains("Rome", "Lima");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aDimensionThatWasBuiltWithoutFollowingTheKeyIsMended(boolean doubled) {
        start(TestEngine.DUCKDB, "char(3)", "ABC");
        shop.server.alterColumn(TABLE, "id char(6)");
        if (doubled) {
            shop.update("ABC", "city", "Rome");
        }
        shop.load();
        deriveAsFormatOneDid();
        assertThat(versions()).hasSize(doubled ? 3 : 1).contains("[ABC] Oslo insert..");

        assertThat(run("verify").expect(doubled ? 4 : 0).out().contains("rebuild dim_customer"))
                .isEqualTo(doubled);
        shop.update("ABC", "city", "Lima");
        assertThat(run("load").expect(0).err().contains("1 record under two spellings"))
                .isEqualTo(doubled);

        assertThat(versions())
                .hasSize(doubled ? 3 : 2)
                .startsWith("[ABC   ] Oslo insert..update")
                .endsWith("[ABC   ] Lima update..");
        assertThat(TestEngine.column(shop.url, "select new_key from dim_customer_keys where old_key = 2"))
                .containsExactly("1");
        run("verify").expect(0);
    }

    /** That release stored no readings, and followed no change of type. */
    private void deriveAsFormatOneDid() {
        shop.sql("update hindsight_dimensions set settings = replace(settings, '\"readings\"', '\"unread\"')");
        try (Warehouse warehouse = Warehouses.openForWriting(WarehouseSettings.of(shop.url, folder), new Reporter() {
            @Override
            public void note(String message) {}

            @Override
            public void warn(String message) {}
        })) {
            Dimensions dimensions = Dimensions.open(Archive.open(warehouse));
            dimensions.applyErasures(dimensions.find("dim_customer").orElseThrow());
        }
    }
}
