package dev.hindsight.erase;

import static dev.hindsight.verify.Customers.TABLE;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.hindsight.auditor.Auditor;
import dev.hindsight.auditor.JdbcTables;
import dev.hindsight.cli.Cli;
import dev.hindsight.verify.Customers;
import dev.hindsight.warehouse.TestEngine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** {@code erase --keys} and {@code erase --all-keys}. */
class ManyKeysTest {
    private static final String MAPPING = "source: dbo.customer\ndimension: dim_customer\n";

    @TempDir
    Path folder;

    private Customers shop;

    @AfterEach
    void stop() {
        shop.close();
    }

    private Cli.Result erase(String arguments) {
        return shop.cli.run(("erase " + arguments).split(" "));
    }

    private List<String> column(String query) {
        return TestEngine.column(shop.url, query);
    }

    @ParameterizedTest
    @EnumSource(TestEngine.class)
    void eachKeyOfAFileIsErasedAsIfAlone(TestEngine engine) throws SQLException {
        shop = new Customers(folder, engine, EraseTest.COLUMNS);
        shop.server.commit(
                tx -> IntStream.rangeClosed(1, 9).forEach(id -> tx.insert(TABLE, id, "c", "gone" + id + "@", null)));
        shop.update(1, "email", "gone1@org");
        shop.update(2, "id", 20);
        shop.update(9, "email", "kept@");
        shop.insert(2, "c", "newcomer@", null);
        shop.update(4, "id", 40);
        String head = shop.load();
        List<JsonNode> versions = shop.export("dim_customer");
        shop.erase(3, "email").expect(0);
        shop.cli.write(
                "may.csv",
                "\uFEFFRequest;ID\r\na;1\r\n\r\nb;\"20\"\r\nc;3\r\nd;4\r\ne;40\r\nf;99\r\ng;1\r\nh;5\r\ni;6\r\nj;7\r\nk;8\r\n");
        String may = TABLE + " --keys may.csv --columns email --reason ";

        assertThat(erase(may + "x --yes").expect(2).err()).contains("may.csv, line 8 (id = 99)", "--skip-unknown");
        assertThat(erase(may + "GONE7@ --skip-unknown --yes").expect(2).err()).contains("repeats a value");
        assertThat(erase(may + "x --yes 1").expect(2).err()).contains("only one of");
        assertThat(erase(may + "x --yes --all-keys").expect(2).err()).contains("only one of");
        Cli.Result preview = erase(may + "x --skip-unknown").expect(0);
        assertThat(preview.out())
                .contains("would erase email of dbo.customer for 9 keys", "line's: 2 keys", "unknown: 1 key")
                .doesNotContain("id =");
        assertThat(preview.err()).contains("Line 8 is skipped", "id = 99");
        assertThat(column("select count(*) from hindsight_erasures")).containsExactly("1");

        JsonNode done = erase(may + "x --skip-unknown --yes --format jsonl")
                .expect(0)
                .rows()
                .get(0);
        assertThat(done.toString())
                .contains("\"key\":null", "\"key_count\":9", "\"unknown_keys\":[\"id = 99\"]", "id = 2\"");
        versions.stream()
                .filter(row -> row.get("email").asText().matches("gone[1-8].*"))
                .forEach(row -> ((ObjectNode) row).putNull("email"));
        assertThat(shop.export("dim_customer")).isEqualTo(versions);
        assertThat(erase(may + "x --skip-unknown --yes").expect(0).out()).contains("already on record");
        assertThat(column("select count(*) from hindsight_erasures")).containsExactly("8");

        shop.server.commit(tx -> tx.update(TABLE, 5, "id", 50, "email", "gone5@org")
                .update(TABLE, 6, "email", "gone6@org")
                .insert(TABLE, 5, "c", "successor@", null));
        shop.load();
        assertThat(shop.everything())
                .contains("gone9@", "newcomer@", "successor@")
                .doesNotContainPattern("gone[1-8]");
        assertThat(shop.cli.run("verify", "--head", head).expect(0).out())
                .contains("erasures 2 to 8 at", "rewrote 13 rows of id = 1 and id = 20", "and 5 more keys");
        assertThat(Auditor.check(JdbcTables.read(shop.url)::get).confirms(head)).isTrue();
    }

    /** A second warehouse erases nothing, and so shows which versions there must be. */
    @ParameterizedTest
    @EnumSource(TestEngine.class)
    void aColumnOfAllKeysStaysOutAndEveryVersionStays(TestEngine engine) throws IOException, SQLException {
        shop = new Customers(folder, engine, EraseTest.COLUMNS);
        shop.server.dropCommandId("dbo_customer");
        Path other = Files.createDirectory(folder.resolve("whole"));
        Cli whole = new Cli(other)
                .write("mappings/customer.yaml", MAPPING)
                .write(
                        "hindsight.yaml",
                        Files.readString(folder.resolve("hindsight.yaml"))
                                .replace(shop.url, TestEngine.DUCKDB.urlFromTemplate(other)));
        Random random = new Random(Long.getLong("hindsight.seed", 7) + engine.ordinal());
        Set<Integer> present = new HashSet<>();
        Runnable changes = () -> IntStream.range(0, 50)
                .forEach(i -> shop.server.commit(tx -> IntStream.rangeClosed(0, random.nextInt(3))
                        .forEach(unused -> EraseTest.change(tx, random, present))));
        shop.insert(7, "c", null, null);
        changes.run();
        String head = shop.load();
        String all = TABLE + " --all-keys --columns email,note --reason mistake --yes";

        assertThat(erase(all.replace("email", "id")).expect(2).err()).contains("part of the key");
        assertThat(erase(all).expect(0).out()).contains("Erased email, note of dbo.customer for all keys");
        assertThat(column("select count(*) from hindsight_erased_rows where archive_row = 1"))
                .containsExactly("0");
        changes.run();
        shop.insert(8, "c", "secret@", "secret");
        shop.load();
        whole.run("load").expect(0);
        List<JsonNode> versions = whole.run("export", "dim_customer", "--format", "jsonl")
                .expect(0)
                .rows();
        versions.forEach(row -> ((ObjectNode) row).putNull("email").putNull("note"));
        assertThat(shop.export("dim_customer")).hasSizeGreaterThan(30).isEqualTo(versions);

        shop.insert(9, "c", "secret@gap", null);
        shop.server.cleanup(shop.server.heartbeat());
        shop.load("--repair");
        shop.server.alterColumn(TABLE, "email varchar(30)");
        shop.server.enable(TABLE, "second");
        shop.update(8, "email", "secret@second");
        shop.load();
        shop.cli.write("mappings/customer.yaml", MAPPING + "exclude: [email]\n");
        shop.update(8, "email", "secret@excluded", "code", "d");
        assertThat(shop.cli.run("load").expect(0).err()).doesNotContain("archived stay");
        assertThat(erase(all).expect(0).out()).contains("already on record");
        assertThat(shop.erase(8, "email").expect(0).out()).contains("already on record");
        assertThat(shop.everything()).doesNotContain("secret");
        assertThat(shop.cli.run("history", TABLE, "9").expect(0).out()).contains("(erased)");
        assertThat(shop.cli.run("verify", "--head", head, "--source").expect(0).out())
                .contains("erasure 1 at", "of all keys without email, note");
        assertThat(Auditor.check(JdbcTables.read(shop.url)::get).confirms(head)).isTrue();

        shop.sql("update archive_dbo_customer set note = 'back' where _row = 1");
        assertThat(shop.faults()).anyMatch(fault -> fault.contains("row 1: it holds a value that was erased"));
    }

    @Test
    void aLateExcludeIsReportedUntilItsValuesAreErased() throws SQLException {
        shop = new Customers(folder, TestEngine.DUCKDB, "id int primary key, pin varchar(9)");
        shop.server.createTable("dbo.log", "line int, pin varchar(9)");
        shop.server.enable("dbo.log");
        shop.cli.write("mappings/log.yaml", "source: dbo.log\n");
        shop.server.commit(tx -> tx.insert(TABLE, 1, "secret1").insert("dbo.log", 1, "secret2"));
        shop.update(1, "pin", "secret3");
        String head = shop.load();
        shop.cli.write("mappings/customer.yaml", MAPPING + "exclude: [PIN]\n");
        shop.insert(2, "secret4");
        shop.load();
        String advice = "erase dbo.customer --all-keys --columns pin";

        assertThat(shop.cli.run("load").expect(0).err()).contains(advice);
        assertThat(shop.cli.run("verify").expect(0).out()).contains(advice);
        erase(TABLE + " --all-keys --columns pin --reason mistake --yes").expect(0);
        erase("dbo.log --all-keys --columns pin --reason mistake --yes").expect(0);
        shop.cli.write("mappings/customer.yaml", MAPPING);
        shop.server.commit(tx -> tx.insert(TABLE, 3, "secret5").insert("dbo.log", 2, "secret6"));
        assertThat(shop.cli.run("load").expect(0).err()).doesNotContain("pin");
        assertThat(shop.everything()).doesNotContain("secret");
        assertThat(column("select count(*) from dim_customer where id = 1")).containsExactly("2");
        assertThat(shop.cli.run("verify", "--head", head).expect(0).out()).doesNotContain(advice);
        assertThat(Auditor.check(JdbcTables.read(shop.url)::get).confirms(head)).isTrue();
    }

    @Test
    void aDroppedDimensionKeepsItsVersionsAndAnErasedColumnBecomesNoKey() {
        shop = new Customers(folder, TestEngine.DUCKDB, "id int primary key, code varchar(5), email varchar(9)");
        shop.server.createTable("dbo.log", "email varchar(9)");
        shop.server.enable("dbo.log");
        shop.server.commit(tx -> tx.insert(TABLE, 1, "a", "secret1").insert("dbo.log", "stranger"));
        shop.server.commit(tx -> tx.delete(TABLE, 1).insert(TABLE, 2, "a", "secret2"));
        shop.cli
                .write("mappings/customer.yaml", MAPPING + "key: [code]\ncolumns: { email: 2 }\n")
                .write(
                        "mappings/email.yaml",
                        "source: dbo.customer\ndimension: by_email\nkey: [email]\nunknown_member: true\n")
                .write(
                        "mappings/log.yaml",
                        "source: dbo.log\nfact: logged\nkey: [email]\ndeletes: keep\n"
                                + "lookups: { who: { dimension: by_email, key: email, missing: infer } }\n");
        shop.load();
        String keys = "select surrogate_key from dim_customer order by 1";
        List<String> before = column(keys);
        Stream.of("logged", "by_email", "dim_customer")
                .forEach(name -> shop.cli.run("drop", name, "--yes").expect(0));

        assertThat(erase(TABLE + " --all-keys --columns email --reason x --yes")
                        .expect(0)
                        .err())
                .contains("by_email had inferred members. Their email stays in its key map");
        shop.cli.write("mappings/log.yaml", "source: dbo.log\n");
        assertThat(shop.cli.run("load").expect(2).err()).contains("cannot be in the key of by_email");
        assertThat(column(keys)).hasSize(2).isEqualTo(before);
    }

    @Test
    void aRepairDoesNotMatchRowsByAnErasedColumn() {
        shop = new Customers(folder, TestEngine.DUCKDB, "line int, pin varchar(9)");
        shop.cli.write("mappings/customer.yaml", "source: dbo.customer\n");
        shop.insert(1, "secret1");
        shop.load();
        erase(TABLE + " --all-keys --columns pin --reason x --yes").expect(0);
        shop.cli.write("mappings/customer.yaml", "source: dbo.customer\nkey: [pin]\n");
        shop.insert(2, "secret2");
        shop.server.cleanup(shop.server.heartbeat());

        assertThat(shop.cli.run("load", "--repair").expect(0).err()).contains("has no key");
        assertThat(column("select key_columns from hindsight_tables")).containsExactly("[]");
    }
}
