package dev.hindsight.backup;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.archive.seal.Seal;
import dev.hindsight.auditor.Auditor;
import dev.hindsight.auditor.JdbcTables;
import dev.hindsight.auditor.Row;
import dev.hindsight.cli.Cli;
import dev.hindsight.config.WarehouseSettings;
import dev.hindsight.released.FileDigests;
import dev.hindsight.warehouse.Fixtures;
import dev.hindsight.warehouse.TestEngine;
import dev.hindsight.warehouse.Warehouse;
import dev.hindsight.warehouse.Warehouses;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.apache.commons.io.file.PathUtils;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BackupTest {
    private static final String CUSTOMERS = "archive_dbo_customer";

    @TempDir
    Path root;

    private Path backup;
    private Site site;
    private int sites;

    /** Only the customers, whose dimension has a key map, and the products, whose name is widened on the second day. */
    @BeforeEach
    void loadTheFirstDay() throws IOException {
        backup = root.resolve("it's a [backup]");
        site = emptySite();
        site.loadDays(1);
    }

    private Site emptySite() throws IOException {
        Site empty = Site.in(root.resolve("site" + ++sites), TestEngine.DUCKDB::urlFromTemplate);
        PathUtils.cleanDirectory(empty.folder().resolve("mappings"));
        empty.cli()
                .write("mappings/customer.yaml", "source: dbo.customer\ndimension: dim_customer\nfirst_key: 100\n")
                .write("mappings/product.yaml", "source: dbo.product\n");
        return empty;
    }

    private List<Path> files(String table) throws IOException {
        try (Stream<Path> files = Files.list(backup.resolve(table))) {
            return files.sorted().toList();
        }
    }

    /** The backup's tables as the manual says to read them, with none of the product's code. */
    private Map<String, List<Row>> tables() throws IOException, SQLException {
        Path plain = Files.createTempDirectory(root, "plain");
        PathUtils.copyDirectory(backup, plain);
        String url = "jdbc:duckdb:" + plain.resolve("reader.duckdb");
        for (String table : TestEngine.column(
                url,
                "select distinct f.table from (select unnest(files) as f from '%s/manifest.json')".formatted(plain))) {
            TestEngine.execute(
                    url,
                    "create table %s as from read_parquet('%s/%1$s/*.parquet', union_by_name = true)"
                            .formatted(table, plain));
        }
        return JdbcTables.read(url);
    }

    @Test
    void aLaterRunAddsWhatIsNewAndRewritesOnlyWhatAnErasureTouched() throws Exception {
        site.run("backup", backup);
        Path firstDay = files(CUSTOMERS).get(0);
        FileTime longAgo = FileTime.fromMillis(0);
        Files.setLastModifiedTime(firstDay, longAgo);
        Files.setLastModifiedTime(files("hindsight_tables").get(0), longAgo);
        assertThat(site.run("backup", backup).get("files_written").asInt()).isZero();

        site.loadDays(2);
        site.run("backup", backup);
        site.loadDays(3);
        site.run("backup", backup);
        List<Path> days = files(CUSTOMERS);
        assertThat(days).hasSize(3).startsWith(firstDay);
        assertThat(files("hindsight_keys_1")).hasSize(3);
        assertThat(List.of(firstDay, files("hindsight_tables").get(0)))
                .map(Files::getLastModifiedTime)
                .containsOnly(longAgo);
        assertThat(tables().toString()).contains("Lagoon");

        // Customer 12 comes on the second day, and does not change after it.
        String head = site.run("erase dbo.customer 12 --columns name --reason asked --yes")
                .get("head")
                .asText();
        assertThat(site.run("backup", backup).get("head").asText()).isEqualTo(head);
        assertThat(files(CUSTOMERS))
                .hasSize(3)
                .contains(days.get(0), days.get(2))
                .doesNotContain(days.get(1));
        Map<String, List<Row>> tables = tables();
        assertThat(tables.toString()).doesNotContain("Lagoon");
        assertThat(Auditor.check(name -> tables.getOrDefault(name, List.of())).head())
                .isEqualTo(head);

        Site restored = emptySite();
        restored.run("restore", backup);
        restored.attempt("verify --head " + head).expect(0);
        assertThat(TestEngine.column(restored.url(), "select count(*) from states_dbo_product"))
                .containsExactlyElementsOf(TestEngine.column(site.url(), "select count(*) from states_dbo_product"));
    }

    @Test
    void aMissingCutOrAlteredFileIsNamedAndRefusedAndTheNextBackupMendsIt() throws IOException {
        site.run("backup", backup);
        Path missing = files("hindsight_keys_1").get(0);
        Path cut = files("hindsight_positions").get(0);
        Path altered = files(CUSTOMERS).get(0);
        Files.delete(missing);
        Files.write(cut, Arrays.copyOf(Files.readAllBytes(cut), 100));
        byte[] bytes = Files.readAllBytes(altered);
        bytes[bytes.length / 2]++;
        Files.write(altered, bytes);
        String[] named = {missing + " is missing", cut + " is cut", altered + " is altered"};
        Site target = Site.in(root.resolve("target"), TestEngine.DUCKDB::freshUrl);

        assertThat(target.attempt("restore", backup).expect(2).err()).contains(named);
        assertThat(target.folder()).isDirectoryNotContaining("glob:**.duckdb");

        assertThat(site.attempt("backup", backup).expect(0).err()).contains(named);
        emptySite().run("restore", backup);
    }

    @Test
    void aManifestThatIsNotAsItWasWrittenIsRefused() throws IOException {
        site.run("backup", backup);
        Path manifest = backup.resolve("manifest.json");
        String text = Files.readString(manifest);
        Site target = emptySite();
        for (String bad : List.of("", text.substring(0, 500), text.replaceFirst(".*hindsight_shapes.*\n", ""))) {
            Files.writeString(manifest, bad);
            assertThat(target.attempt("restore", backup).expect(2).err()).contains(manifest + " is cut or altered");
            site.attempt("backup", backup).expect(2);
        }

        Files.writeString(manifest, text.replace("\n", "\r\n"));
        assertThat(target.attempt("restore", backup).expect(2).err()).contains("Change them back to LF");

        String rest = text.substring(text.indexOf('\n') + 1);
        for (String format : List.of("backup_format", "warehouse_format")) {
            writeManifest(rest.replace(format + "\":", format + "\":9"));
            assertThat(target.attempt("restore", backup).expect(2).err()).contains("a newer Hindsight");
        }
        writeManifest(rest.replace("\"path\":\"", "\"path\":\"../"));
        assertThat(target.attempt("restore", backup).expect(2).err())
                .contains("not the manifest of a Hindsight backup");

        Files.delete(manifest);
        assertThat(target.attempt("restore", backup).expect(2).err()).contains(manifest + " is missing");
        assertThat(site.attempt("backup", backup).expect(2).err()).contains("holds files, and no manifest.json");

        writeManifest("\"from_a_later_release\":[{}],\n" + rest);
        target.run("restore", backup);
    }

    private void writeManifest(String rest) throws IOException {
        String digest = HexFormat.of().formatHex(Seal.sha256().digest(rest.getBytes(StandardCharsets.UTF_8)));
        Files.writeString(backup.resolve("manifest.json"), "{\"sha256\":\"" + digest + "\",\n" + rest);
    }

    @Test
    void nothingIsOverwritten() throws IOException {
        site.run("backup", backup);
        Site earlier = emptySite();
        earlier.execute("create table dim_customer_keys (mine int)");
        assertThat(earlier.attempt("restore", backup).expect(2).err()).contains("already has: dim_customer_keys.");
        earlier.execute("drop table dim_customer_keys");
        earlier.run("restore", backup);
        assertThat(earlier.attempt("restore", backup).expect(2).err()).contains("has been restored");
        assertThat(site.attempt("restore", backup).expect(2).err()).contains("already has an archive");

        site.loadDays(2);
        site.run("backup", backup);
        Map<String, String> whole = FileDigests.under(backup);
        assertThat(earlier.attempt("backup", backup).expect(2).err()).contains("history that this warehouse lacks");
        earlier.loadDays(2);
        assertThat(earlier.attempt("backup", backup).expect(2).err()).contains("history that this warehouse lacks");
        assertThat(emptySite().attempt("backup", backup).expect(2).err()).contains("no archive to back up");
        assertThat(FileDigests.under(backup)).isEqualTo(whole);

        assertThat(site.attempt("backup mappings").expect(2).err()).contains("holds files");
        assertThat(site.attempt("backup hindsight.yaml").expect(2).err()).contains("is a file");
        assertThat(site.attempt("backup unmounted/shop").expect(2).err()).contains("unmounted does not exist");
    }

    @Test
    void damageToTheWarehouseNeverReachesASoundBackup() throws IOException {
        site.run("backup", backup);
        String head = site.loadDays(2);
        List<String> answers = site.answers(List.of("export dim_customer", "history dbo.customer 2"));

        // What the backup has already is not needed, so a restore mends this.
        site.execute(
                "delete from archive_dbo_customer where _row = 2",
                "delete from hindsight_keys_1 where entry_number = 2");
        site.run("backup", backup);
        Site mended = emptySite();
        mended.run("restore", backup);
        mended.attempt("verify --head " + head).expect(0);
        assertThat(mended.answers(List.of("export dim_customer", "history dbo.customer 2")))
                .isEqualTo(answers);

        mended.run("erase dbo.customer 1 --columns email --reason asked --yes");
        mended.execute("update archive_dbo_customer set city = 'Atlantis' where id = 3", "delete from hindsight_ddl");
        Map<String, String> sound = FileDigests.under(backup);
        assertThat(mended.attempt("backup", backup).expect(4).err())
                .contains("altered or reordered", "missing from hindsight_ddl");
        assertThat(mended.attempt("backup --no-verify", backup).expect(2).err()).contains("Name another folder");
        assertThat(FileDigests.under(backup)).isEqualTo(sound);

        site.run("backup --no-verify evidence");
        Site copy = emptySite();
        assertThat(copy.attempt("restore", site.folder().resolve("evidence"))
                        .expect(4)
                        .err())
                .contains("--no-verify", "dim_customer could not be derived", "has lost 1 row");
        assertThat(copy.attempt("verify").expect(4).out()).contains("row 2: sealed, and now missing");
    }

    @Test
    void onDuckDbItWaitsForALoadAndKeepsASecondBackupOut() throws Exception {
        CompletableFuture<Cli.Result> waiting;
        try (Warehouse load = Warehouses.openForWriting(WarehouseSettings.of(site.url(), root), Fixtures.SILENT)) {
            assertThat(load.exists(CUSTOMERS)).isTrue();
            assertThat(site.attempt("backup --wait 1s impatient").expect(1).err())
                    .contains("Waiting", "locked");
            try (FolderUpdate other = FolderUpdate.begin(new BackupFolder(backup))) {
                other.startWork();
                assertThat(site.attempt("backup", backup).expect(1).err()).contains("Another backup");
            }
            waiting = CompletableFuture.supplyAsync(() -> site.attempt("backup", backup));
        }
        waiting.get().expect(0);
        assertThat(backup.resolve(".unfinished")).doesNotExist();
    }
}
