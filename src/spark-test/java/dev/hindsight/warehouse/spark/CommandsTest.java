package dev.hindsight.warehouse.spark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.archive.Archive;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.cli.Cli;
import dev.hindsight.warehouse.Fixtures;
import dev.hindsight.warehouse.Sql;
import dev.hindsight.warehouse.Stage;
import dev.hindsight.warehouse.TableDefinition;
import dev.hindsight.warehouse.Warehouse;
import dev.hindsight.warehouse.spark.FaultyCatalog.Fault;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Whole commands on Spark. What DuckDB prints for the same input is the right answer. */
class CommandsTest {
    @TempDir
    Path folder;

    @Test
    void theExampleGivesWhatItGivesOnDuckDb() throws Exception {
        Cli spark = example("spark", Lakes.url(Path.of("lake")));
        Cli duckDb = example("duckdb", "jdbc:duckdb:warehouse.duckdb");
        for (String day : List.of("2026-03-02", "2026-03-03", "2026-03-04")) {
            for (String project : List.of("spark", "duckdb")) {
                FileUtils.copyDirectoryToDirectory(
                        Path.of("example/extracts", day).toFile(),
                        folder.resolve(project).resolve("extracts").toFile());
            }
            spark.run("load").expect(0);
            duckDb.run("load").expect(0);
        }
        for (String command : List.of(
                "export dim_customer",
                "export dim_product",
                "export fact_order",
                "history dbo.customer 1",
                "as-of dbo.product 2026-03-03T12:00",
                "changes dbo.orders --mode net",
                "find dbo.customer OSLO",
                "changes dbo.discount --totals",
                "erase dbo.customer 1 --columns email --reason asked --yes",
                "verify",
                "rebuild dim_customer",
                "export dim_customer",
                "history dbo.customer 1")) {
            String printed = spark.run(command.split(" ")).expect(0).out();
            String expected = duckDb.run(command.split(" ")).expect(0).out();
            // Heads are salted at random.
            if (!command.matches("(erase|verify).*")) {
                assertThat(printed).as(command).isEqualTo(expected);
            }
        }
        for (String table : List.of("archive_dbo_customer", "dim_customer")) {
            assertThat(Lakes.column(folder.resolve("spark/lake"), table, "email"))
                    .contains("basalt@example.com")
                    .doesNotContain("alder@example.com");
        }
    }

    @Test
    void loadsThatDieOrRaceLeaveWhatOneCalmLoadDoes() throws Exception {
        Path lake = folder.resolve("lake");
        Accounts accounts = new Accounts(folder);
        accounts.export(100);
        accounts.project(Lakes.url(lake)).run("load").expect(0);
        Path rivalsFolder = folder.resolve("rival");
        Cli rival = new Accounts(rivalsFolder).project(Lakes.url(lake));
        Files.createSymbolicLink(rivalsFolder.resolve("extracts"), folder.resolve("extracts"));
        Fault fault = new Fault();
        Cli faulty = accounts.project(fault.url(lake));

        // Each load dies a little later than the one before, until one gets through.
        accounts.export(100);
        int deaths = 0;
        while (true) {
            fault.dieAt(deaths);
            Cli.Result result = faulty.run("load");
            if (!fault.fired()) {
                result.expect(0);
                break;
            }
            result.expect(1);
            deaths++;
        }
        assertThat(deaths).isGreaterThan(3);

        accounts.export(100);
        fault.at(0, () -> rival.run("load").expect(0));
        assertThat(faulty.run("load").expect(1).err()).contains("Another load");

        assertThat(Lakes.column(lake, "archive_dbo_account", "_row"))
                .hasSize((int) accounts.rows())
                .doesNotHaveDuplicates();
        rival.run("verify").expect(0);
        Cli calm = accounts.project("jdbc:duckdb:warehouse.duckdb");
        calm.run("load").expect(0);
        assertThat(rival.run("export", "dim_account").expect(0).out())
                .isEqualTo(calm.run("export", "dim_account").expect(0).out());
    }

    @Test
    void executorsDoTheWorkAndANightsLoadSkipsOldHistory() throws Exception {
        Path lake = folder.resolve("lake");
        String url = Lakes.url(lake);
        Accounts accounts = new Accounts(folder);
        Cli cli = accounts.project(url);
        accounts.export(30_000);
        for (String command : List.of("load", "rebuild dim_account", "verify")) {
            Tasks tasks = Tasks.of(url, () -> cli.run(command.split(" ")).expect(0));
            assertThat(tasks.byExecutor()).as(command).containsOnlyKeys("0", "1");
            // A task's own report is some kilobytes; the archive's rows would be ten megabytes.
            assertThat(tasks.total().resultBytes())
                    .as(command)
                    .isLessThan(tasks.total().tasks() * 20_000 + 1_000_000);
        }

        // A load cannot have read what is not there.
        Path aside = Files.createDirectory(folder.resolve("aside"));
        List<Path> old = Stream.of("archive_dbo_account/data", "dim_account/data/closed_by=update")
                .flatMap(data -> Lakes.files(lake.resolve("hindsight").resolve(data)).stream())
                .toList();
        accounts.export(8000);
        cli.run("load").expect(0);
        for (Path file : old) {
            Files.move(file, aside.resolve(file.getFileName()));
        }
        accounts.export(300);
        assertThat(cli.run("load").expect(0).err()).doesNotContain("archive row");
        for (Path file : old) {
            Files.move(aside.resolve(file.getFileName()), file);
        }
        assertThat(Lakes.column(lake, "dim_account", "surrogate_key"))
                .hasSize((int) accounts.versions())
                .doesNotHaveDuplicates();

        try (Warehouse warehouse = Lakes.open(lake, true)) {
            ArchivedTable table = Archive.open(warehouse).tables().get(0);
            TableDefinition archive = table.layout().definition();
            Object[] row = warehouse
                    .first(table.rows(warehouse.dialect(), 4999, 5000), archive.types())
                    .orElseThrow();
            row[Sql.names(archive.columns()).indexOf("city")] = "Atlantis";
            try (Stage altered = Fixtures.stage(warehouse, archive, row)) {
                Fixtures.commit(warehouse, () -> warehouse.upsert(archive, altered));
            }
        }
        assertThat(cli.run("verify").expect(4).out()).containsPattern("4,?097.*altered");
    }

    @Test
    void executorsJoinTheTablesAndSealTheKeys() throws Exception {
        String url = Lakes.url(folder.resolve("lake"));
        Accounts accounts = new Accounts(folder);
        Cli cli = accounts.project(url)
                .write(
                        "mappings/account.yaml",
                        """
                        source: dbo.account
                        dimension: dim_account
                        join:
                          same: { table: dbo.account, on: same.id = id }
                        columns: { city: 2, tier: { from: same.tier, scd: 2 } }
                        """);
        accounts.export(30_000);

        Tasks tasks = Tasks.of(url, () -> cli.run("load").expect(0));

        assertThat(tasks.byExecutor()).containsOnlyKeys("0", "1");
        assertThat(tasks.total().resultBytes()).isLessThan(tasks.total().tasks() * 20_000 + 1_000_000);
        assertThat(Lakes.column(folder.resolve("lake"), "dim_account", "surrogate_key"))
                .hasSize((int) accounts.versions())
                .doesNotHaveDuplicates();
    }

    private Cli example(String name, String url) throws Exception {
        FileUtils.copyDirectoryToDirectory(
                Path.of("mappings").toFile(), folder.resolve(name).toFile());
        return new Cli(folder.resolve(name))
                .write(
                        "hindsight.yaml",
                        "source:\n  extracts: extracts\n  time_zone: Europe/Berlin\nwarehouse:\n  url: " + url
                                + "\nmappings: mappings\n");
    }
}
