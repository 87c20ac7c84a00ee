package dev.hindsight.erase;

import static dev.hindsight.verify.Customers.TABLE;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.hindsight.cli.Cli;
import dev.hindsight.standin.Transaction;
import dev.hindsight.verify.Customers;
import dev.hindsight.warehouse.TestEngine;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class EraseTest {
    static final String COLUMNS = "id int primary key, code varchar(5), email nvarchar(40), note nvarchar(max)";

    @TempDir
    Path folder;

    private Customers shop;

    private void start(TestEngine engine) {
        shop = new Customers(folder, engine, COLUMNS);
        shop.insert(1, "a", "ada@example.com", "likes tea");
        shop.insert(2, "b", "bo@example.com", null);
        shop.update(1, "email", "ada@example.org");
    }

    @AfterEach
    void stop() {
        shop.close();
    }

    @ParameterizedTest
    @EnumSource(TestEngine.class)
    void valuesStayGoneThroughLoadsRepairsAndRebuilds(TestEngine engine) {
        start(engine);
        String head = shop.load();
        String salts = "select cast(_salt as text) from archive_dbo_customer where id = 1";
        List<String> oldSalts = TestEngine.column(shop.url, salts);
        assertThat(shop.erase(1, "EMAIL").expect(0).out())
                .contains(
                        "Erased email of dbo.customer id = 1: 3 archived rows",
                        "backups",
                        "extract files",
                        "change tables",
                        "free space");
        assertThat(TestEngine.column(shop.url, salts)).hasSize(3).doesNotContainAnyElementsOf(oldSalts);

        shop.update(1, "email", "ada@example.net");
        shop.load();
        shop.erase(1, "note").expect(0);
        shop.server.commit(tx -> tx.update(TABLE, 1, "email", "ada@example.edu", "code", "z"));
        shop.server.cleanup(shop.server.heartbeat());
        shop.load("--repair");
        shop.cli.run("rebuild", "dim_customer").expect(0);

        assertThat(shop.export("dim_customer").stream()
                        .filter(row -> row.get("id").asInt() == 1)
                        .map(row -> row.get("opened_by").asText()))
                .containsExactly("insert", "update", "update", "repair");
        assertThat(shop.everything()).contains("bo@example.com").doesNotContain("ada@", "likes tea");
        assertThat(shop.cli.run("verify", "--head", head, "--source").expect(0).out())
                .contains("erasure 1 at", "erasure 2 at");
        assertThat(shop.erase(1, "email,note").expect(0).out()).contains("already on record");
        assertThat(TestEngine.column(shop.url, "select count(*) from hindsight_erasures"))
                .containsExactly("2");
    }

    @Test
    void aPreviewOrARefusalChangesNothing() {
        start(TestEngine.DUCKDB);
        shop.cli.write("mappings/code.yaml", "source: dbo.customer\nkey: [code]\ndimension: by_code\n");
        shop.update(1, "id", 5);
        shop.load();
        String before = shop.everything();

        Cli.Result preview = shop.cli
                .run("erase", TABLE, "5", "--columns", "email, note", "--reason", "x")
                .expect(0);
        assertThat(preview.out())
                .contains("This would erase email, note", "by_code, dim_customer", "Add --yes")
                .doesNotContain("ada@");
        assertThat(preview.err()).contains("has also had the key id = 1");
        assertThat(shop.erase(1, "email,ID").expect(2).err()).contains("id is part of the key of dbo.customer");
        assertThat(shop.erase(1, "code").expect(2).err()).contains("business key of by_code");
        assertThat(shop.erase(1, "emial").expect(2).err()).contains("Did you mean email?");
        assertThat(shop.erase(9, "email").expect(2).err()).contains("no row with id = 9");
        assertThat(shop.erase("1 or 1=1", "email").expect(2).err()).contains("cannot hold");
        assertThat(shop.cli
                        .run("erase", TABLE, "1", "--columns", "email", "--reason", "asked by Ada@example.com", "--yes")
                        .expect(2)
                        .err())
                .contains("repeats a value of email");
        assertThat(shop.everything()).isEqualTo(before);
    }

    @Test
    void aStoppedDimensionAndTheMessagesOfPastRunsLoseTheValuesToo() throws IOException {
        start(TestEngine.DUCKDB);
        shop.cli.write("mappings/code.yaml", "source: dbo.customer\nkey: [code]\ndimension: by_code\n");
        shop.load();
        shop.cli.write("mappings/email.yaml", "source: dbo.customer\nkey: [email]\ndimension: by_email\n");
        shop.insert(3, "a", "ada@example.org", null);
        assertThat(shop.cli.run("load").expect(2).err()).contains("email = ada@example.org", "code = a");

        shop.erase(1, "email").expect(0);
        shop.erase(3, "email").expect(0);
        assertThat(shop.everything()).doesNotContain("ada@").contains("code = a");
        assertThat(Files.readString(Path.of(shop.url.substring("jdbc:duckdb:".length())), StandardCharsets.ISO_8859_1))
                .doesNotContain("ada@");
        shop.cli.run("verify").expect(0);
    }

    @Test
    void noFingerprintOfAnExportDependsOnAnErasedValue() throws IOException {
        start(TestEngine.DUCKDB);
        Path changes = shop.extractForEditing().resolve("dbo_customer_CT.csv");
        shop.cli.write(
                "hindsight.yaml",
                "source: { extracts: extracts, time_zone: UTC }\nwarehouse: { url: '" + shop.url + "' }\n");
        shop.load();
        String query = "select fingerprint from hindsight_exports";
        List<String> ofValues = TestEngine.column(shop.url, query);
        shop.erase(1, "email").expect(0);
        assertThat(TestEngine.column(shop.url, query)).containsExactly("erased");
        assertThat(shop.cli.run("load").expect(0).out()).contains("Nothing new");
        List<String> fingerprint = TestEngine.column(shop.url, query);

        var written = Files.getLastModifiedTime(changes);
        Files.setLastModifiedTime(
                Files.writeString(changes, Files.readString(changes).replace("ada@", "another@")), written);
        shop.load();
        assertThat(TestEngine.column(shop.url, query)).isEqualTo(fingerprint).isNotEqualTo(ofValues);
    }

    @ParameterizedTest
    @EnumSource(TestEngine.class)
    void everyVersionAndSurrogateKeyStays(TestEngine engine) {
        Random random = new Random(Long.getLong("hindsight.seed", 4) + engine.ordinal());
        shop = new Customers(folder, engine, COLUMNS);
        shop.server.dropCommandId("dbo_customer");
        shop.cli.write(
                "mappings/email.yaml",
                "source: dbo.customer\ndimension: by_email\ncolumns: { email: 2, note: 1, was: { from: email, scd: 3 }, first: { from: note, scd: 0 } }\n");
        Set<Integer> present = new HashSet<>();
        for (int i = 0; i < 120; i++) {
            shop.server.commit(
                    tx -> IntStream.rangeClosed(0, random.nextInt(3)).forEach(unused -> change(tx, random, present)));
        }
        String head = shop.load();
        Map<String, List<JsonNode>> expected =
                Map.of("dim_customer", shop.export("dim_customer"), "by_email", shop.export("by_email"));
        for (int id = 0; id < 2; id++) {
            shop.erase(id, "email,note").expect(0);
        }
        expected.forEach((dimension, rows) -> {
            rows.stream().filter(row -> row.get("id").asInt() < 2).forEach(row -> Stream.of(
                            "email", "note", "was", "first")
                    .filter(row::has)
                    .forEach(((ObjectNode) row)::putNull));
            assertThat(shop.export(dimension)).hasSizeGreaterThan(30).isEqualTo(rows);
        });
        shop.cli.run("verify", "--head", head).expect(0);
    }

    static void change(Transaction tx, Random random, Set<Integer> present) {
        int id = random.nextInt(3);
        String value = Arrays.asList(null, "", "x", "X", "y").get(random.nextInt(5));
        String column = List.of("code", "email", "email", "note").get(random.nextInt(4));
        if (present.add(id)) {
            tx.insert(TABLE, id, "c", value, value);
        } else if (random.nextInt(8) == 0) {
            present.remove(id);
            tx.delete(TABLE, id);
        } else if (random.nextInt(4) == 0) {
            tx.deferredUpdate(TABLE, id, column, value);
        } else {
            tx.update(TABLE, id, column, value);
        }
    }

    @Test
    void aVersionStaysWhereTheInsertSortsBeforeItsDelete() {
        shop = new Customers(folder, TestEngine.DUCKDB, COLUMNS);
        shop.cli
                .write("hindsight.yaml", "source: { extracts: extracts, time_zone: UTC }\n")
                .write("mappings/customer.yaml", "source: dbo.customer\nkey: [id]\ndimension: dim_customer\n")
                .write(
                        "extracts/dbo_customer_CT.csv",
                        """
                        __$start_lsn,__$seqval,__$operation,tran_end_time,id,email
                        0x00000001000000010001,0x00000001000000010001,2,2026-01-01 10:00:00,1,old
                        0x00000001000000020005,0x00000001000000020001,2,2026-01-01 11:00:00,1,new
                        0x00000001000000020005,0x00000001000000020002,1,2026-01-01 11:00:00,1,old
                        """);
        shop.load();
        shop.erase(1, "email").expect(0);
        assertThat(shop.export("dim_customer"))
                .extracting(row -> row.get("surrogate_key").asInt())
                .containsExactly(1, 2);
    }

    @Test
    void aVersionStaysWhereAnotherRowTakesOverTheBusinessKey() {
        start(TestEngine.DUCKDB);
        shop.cli.write(
                "mappings/code.yaml", "source: dbo.customer\nkey: [code]\ndimension: by_code\ncolumns: { email: 2 }\n");
        shop.server.commit(tx -> tx.delete(TABLE, 1).insert(TABLE, 3, "a", null, null));
        String head = shop.load();
        List<JsonNode> keys = shop.export("by_code").stream()
                .map(row -> row.get("surrogate_key"))
                .toList();
        shop.erase(1, "email").expect(0);
        assertThat(shop.export("by_code"))
                .hasSize(4)
                .extracting(row -> row.get("surrogate_key"))
                .isEqualTo(keys);
        shop.cli.run("verify", "--head", head).expect(0);
    }

    @Test
    void aVersionOpensWhereAnErasedTextColumnIsCleared() {
        shop = new Customers(folder, TestEngine.DUCKDB, "id int primary key, notes text");
        shop.insert(1, "private");
        shop.load();
        shop.erase(1, "notes").expect(0);

        shop.update(1, "notes", null);
        shop.load();

        assertThat(shop.export("dim_customer")).hasSize(2);
    }
}
