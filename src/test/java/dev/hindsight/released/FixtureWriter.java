package dev.hindsight.released;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.cli.Cli;
import dev.hindsight.source.KeyRange;
import dev.hindsight.standin.StandIn;
import dev.hindsight.warehouse.TestEngine;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Writes one engine's fixture of the current format. It runs only when it is named; the fixtures' README has the command. */
public abstract class FixtureWriter {
    private static final Path FORMAT = Fixture.FORMAT_2.toAbsolutePath();

    private static final List<String> EXPORTS =
            List.of("export dim_customer", "export dim_sample", "export dim_buyer", "export Town", "export fact_order");
    private static final List<String> QUESTIONS = List.of(
            "status",
            "status --runs 20",
            "ddl",
            "transaction 0x0000002A000001180020",
            "as-of dbo.customer 2026-03-09T20:00",
            "diff dbo.customer 2026-03-02T20:00 2026-03-11T20:00",
            "changes dbo.sample --mode all-with-old",
            "find dbo.customer Hazel");
    private static final List<String> HISTORIES = List.of("history dbo.customer 1", "history dbo.orders 110");

    @TempDir
    protected Path folder;

    private final Path out;
    private Cli cli;

    protected FixtureWriter(String engine) {
        out = FORMAT.resolve(engine);
    }

    /** Of a new, empty warehouse. */
    protected abstract String url() throws IOException;

    /** A shell command, run in the folder, that saves the warehouse into {@code $OUT}. */
    protected abstract String packing(String url);

    @Test
    void write() throws Exception {
        // Fails if the fixture exists: a released one is never written again.
        Files.createDirectory(out);
        // The early life runs on DuckDB, since it is slow on Spark.
        begin(TestEngine.DUCKDB.urlFromTemplate(folder));
        growIntoAStar();
        load("2-ddl");
        add("exports/3-gap", "extracts");
        cli.run("load").expect(3);
        run("load --repair");
        add("exports/4-restore", "extracts");
        Files.writeString(out.resolve("head-before-erasure.txt"), head("load --repair"));
        erase();
        run("backup moved");

        String url = url();
        cli = Fixture.cli(folder, url);
        run("restore moved");
        run("erase dbo.orders --all-keys --columns card --yes --reason", "ticket 9");
        Files.writeString(out.resolve("head.txt"), load("5-after-erasure"));
        answer("answers.txt", QUESTIONS, EXPORTS, HISTORIES);
        save(url, cli);

        load(Fixture.HELD_BACK);
        answer("answers-after-load.txt", EXPORTS, HISTORIES);
    }

    protected void save(String url, Cli project) throws IOException, InterruptedException {
        ProcessBuilder shell = new ProcessBuilder("bash", "-o", "pipefail", "-c", packing(url))
                .directory(folder.toFile())
                .redirectErrorStream(true);
        shell.environment().put("OUT", out.toString());
        Process process = shell.start();
        String said = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        assertThat(process.waitFor()).as(said).isZero();
    }

    private void begin(String url) throws IOException {
        cli = Fixture.cli(folder, url)
                .write("mappings/retired.yaml", "source: dbo.town\ndimension: dim_retired\nfirst_key: 50\n");
        for (String mapping : List.of("customer", "sample", "town")) {
            add("mappings/" + mapping + ".yaml", "mappings");
        }
        load("1-snapshot");
        snapshotInRanges(url);
    }

    /** Only a live source has ranges. No later load maps this table. */
    private void snapshotInRanges(String url) {
        System.setProperty(KeyRange.ROWS, "2");
        try (StandIn server = StandIn.start()) {
            server.setClock("2026-03-02T08:00");
            server.createTable("dbo.shelf", "id int primary key");
            server.commit(tx -> IntStream.rangeClosed(1, 5).forEach(id -> tx.insert("dbo.shelf", id)));
            server.enable("dbo.shelf");
            cli.write("live/shelf.yaml", "source: dbo.shelf\n")
                    .write(
                            "live.yaml",
                            "source: { url: '%s', user: %s, password: %s }\nwarehouse: { url: '%s' }\nmappings: live\n"
                                    .formatted(server.url(), StandIn.USER, StandIn.PASSWORD, url));
            run("-c live.yaml load");
        } finally {
            System.clearProperty(KeyRange.ROWS);
        }
    }

    private void growIntoAStar() throws IOException {
        Files.delete(folder.resolve("mappings/retired.yaml"));
        run("drop dim_retired --yes");
        add("mappings", "");
        add("old-buyers.csv", "");
        run("load --archive-only");
        run("adopt dim_buyer --file old-buyers.csv --surrogate-key BuyerKey --valid-from StartDate --valid-to EndDate"
                + " --cutover position --yes");
    }

    private void erase() {
        cli.write("keys.csv", "id\n110\n102\n");
        run("erase dbo.customer 1 --columns email --yes --reason", "request 17");
        run("erase dbo.customer 1 --columns name --yes --reason", "request 18, \"Tromsø\"");
        run("erase dbo.orders --keys keys.csv --columns note --yes --reason", "requests 19 and 20");
    }

    private String load(String export) throws IOException {
        add("exports/" + export, "extracts");
        return head("load");
    }

    private String head(String command) {
        return run(command, "--format", "jsonl").rows().get(0).get("head").asText() + "\n";
    }

    @SafeVarargs
    private void answer(String file, List<String>... questions) throws IOException {
        StringBuilder transcript = new StringBuilder();
        for (List<String> some : questions) {
            some.forEach(question -> transcript.append(Answer.PROMPT + question + "\n"
                    + run(question, "--format", "jsonl").out()));
        }
        Files.writeString(out.resolve(file), transcript);
    }

    private Cli.Result run(String words, String... more) {
        return cli.run(Stream.concat(Stream.of(words.split(" ")), Stream.of(more))
                        .toArray(String[]::new))
                .expect(0);
    }

    private void add(String input, String into) throws IOException {
        FileUtils.copyToDirectory(
                FORMAT.resolve(input).toFile(), folder.resolve(into).toFile());
    }
}
