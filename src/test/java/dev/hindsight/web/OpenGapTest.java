package dev.hindsight.web;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.hindsight.archive.StoredGaps;
import dev.hindsight.archive.catalog.Gap.Cause;
import dev.hindsight.archive.catalog.GapExtent;
import dev.hindsight.cdc.Lsn;
import dev.hindsight.cli.Cli;
import dev.hindsight.dimension.LiveProject;
import dev.hindsight.standin.StandIn;
import dev.hindsight.warehouse.Formats;
import dev.hindsight.warehouse.TestEngine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import org.jsoup.nodes.Document;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A gap from the load that finds it to its repair, in every command, metric, page and download. */
class OpenGapTest {
    private static final String CUSTOMER = "dbo.customer";
    private static final String TAG = "dbo.tag";
    private static final String OPEN = "not repaired yet";
    private static final String GAUGE = "hindsight_open_gaps{pipeline=\"hindsight\",table=\"dbo.customer\"} ";

    private final StandIn server = StandIn.start();

    @TempDir
    Path folder;

    private Cli cli;
    private String warehouse;
    private ServedSite site;
    private Visitor visitor;
    private String first;
    private String position;

    private void archiveTwoDays(TestEngine engine) throws IOException {
        server.setClock("2026-03-01T08:00");
        server.createTable(CUSTOMER, "id int primary key, city nvarchar(20)");
        server.createTable(TAG, "id int primary key");
        List.of(CUSTOMER, TAG).forEach(server::enable);
        first = server.commit(tx -> tx.at("2026-03-02T09:00").insert(CUSTOMER, 1, "Oslo"));
        position = move("2026-03-03T09:00", "Bergen");
        cli = new LiveProject(folder, server, engine)
                .cli()
                .write("mappings/customer.yaml", "source: dbo.customer\ndimension: dim_customer\n")
                .write("mappings/tag.yaml", "source: dbo.tag\n");
        cli.write("hindsight.yaml", read("hindsight.yaml") + "metrics: { textfile: shop.prom }\n");
        cli.run("load").expect(0);
        site = new ServedSite(folder);
        warehouse = site.config.warehouse().url();
        visitor = site.visitor;
    }

    @AfterEach
    void stop() {
        site.close();
        server.close();
    }

    private String move(String time, String city) {
        return server.commit(tx -> tx.at(time).update(CUSTOMER, 1, "city", city));
    }

    /** Returns the LSN on the far side. */
    private String loseAChange() {
        move("2026-03-04T09:00", "Bodø");
        String low = server.commit(tx ->
                tx.at("2026-03-05T09:00").update(CUSTOMER, 1, "city", "Molde").insert(TAG, 1));
        server.cleanup("dbo_customer", low);
        cli.run("load").expect(3);
        return low;
    }

    private String read(String file) throws IOException {
        return Files.readString(folder.resolve(file));
    }

    private Cli.Result run(String line) {
        return cli.run(line.split(" ")).expect(0);
    }

    private JsonNode status() {
        return run("status --format jsonl").rows().get(0);
    }

    private String downloadName(String address) {
        return visitor.get(address).headers().firstValue("Content-Disposition").orElseThrow();
    }

    @ParameterizedTest
    @EnumSource(TestEngine.class)
    void itOutlastsAFailedRepairAndALoadOfAnotherTable(TestEngine engine) throws IOException {
        archiveTwoDays(engine);
        assertThat(read("shop.prom")).contains(GAUGE + "0.0");
        String low = loseAChange();
        cli.run("load", "--repair", "--no-snapshot").expect(2);
        assertThat(run("load dbo.tag").err()).contains("dbo.customer has a gap that is " + OPEN);

        assertStatusHasItOpen(low);
        assertThat(read("shop.prom"))
                .contains(GAUGE + "1.0", "hindsight_gaps{pipeline=\"hindsight\",table=\"dbo.customer\"} 0.0");
        List<String> touched = List.of(
                "history customer 1",
                "as-of customer 2026-03-04T12:00",
                "diff customer 2026-03-03 2026-03-06",
                "changes customer",
                "transaction " + low,
                "ddl",
                "export dim_customer",
                "verify",
                "verify --format jsonl",
                "status --runs 1");
        for (String command : touched) {
            Cli.Result result = run(command);
            assertThat(result.out() + result.err()).as(command).contains(OPEN, position, low);
        }
        assertThat(run("as-of customer " + position + " --format csv").err()).isEmpty();
        assertThat(run("history tag 1").err()).isEmpty();
        assertPagesHaveItOpen(low);

        run("load --repair");
        assertThat(status().get("open_gap").isNull()).isTrue();
        assertThat(status().at("/gaps/0/before_lsn").asText()).isEqualTo(low);
        assertThat(read("shop.prom")).contains(GAUGE + "0.0");
        for (String command : touched) {
            Cli.Result result = run(command);
            assertThat(result.out() + result.err()).as(command).doesNotContain(OPEN);
        }
        assertThat(visitor.page("/").select("[role=alert]")).isEmpty();
        assertThat(visitor.page("/record?table=customer&key=1").text()).doesNotContainIgnoringCase("open gap");
        assertThat(downloadName("/diff.csv?table=customer&from=2026-03-03&to=2026-03-06"))
                .contains("_touches-a-gap");
    }

    private void assertStatusHasItOpen(String low) {
        JsonNode table = status();
        assertThat(table.get("gaps")).isEmpty();
        assertThat(List.of("cause", "after_lsn", "after_time", "before_lsn", "before_time"))
                .map(field -> table.get("open_gap").get(field).asText())
                .containsExactly("cleanup", position, "2026-03-03T09:00:00Z", low, "2026-03-05T09:00:00Z");
        assertThat(run("status").out()).contains("0 + 1 open", "Open gap in dbo.customer (cleanup)", low, "--repair");
        assertThat(run("status --format csv").out()).contains(",gaps,dimensions,open_gap", "found_at");
    }

    private void assertPagesHaveItOpen(String low) {
        Document overview = visitor.page("/");
        assertThat(overview.select("[role=alert]").eachText())
                .singleElement()
                .asString()
                .contains("Open gap in dbo.customer", low, "load --repair");
        assertThat(overview.select("#tables .tag.gap").eachText()).containsOnlyOnce("open gap");
        assertThat(shadedDays(overview)).containsExactly("2026-03-03", "2026-03-04", "2026-03-05");
        for (String address : List.of(
                "/table?table=customer",
                "/record?table=customer&key=1",
                "/as-of?table=customer&at=2026-03-04",
                "/diff?table=customer&from=2026-03-03&to=2026-03-06",
                "/transaction?lsn=" + low,
                "/schema")) {
            assertThat(visitor.page(address).select(".banner.gap").text())
                    .as(address)
                    .contains(low, "load --repair");
        }
        assertThat(visitor.page("/record?table=customer&key=2", 404)
                        .select(".banner.gap")
                        .text())
                .contains(OPEN);
        assertThat(tags("/record?table=customer&key=1")).containsExactly("insert", "update", "open gap");
        assertThat(tags("/schema?table=customer")).containsExactly("first shape", "open gap");
        Document earlier = visitor.page("/as-of?table=customer&at=" + position);
        assertThat(earlier.select(".banner.gap")).isEmpty();
        assertThat(earlier.select(".heading .tag").text()).isEqualTo("open gap");
        assertThat(downloadName("/as-of.csv?table=customer&at=2026-03-04")).contains("_touches-a-gap");
        assertThat(downloadName("/diff.csv?table=customer&from=2026-03-03&to=2026-03-06"))
                .contains("_touches-a-gap");
        assertThat(downloadName("/as-of.csv?table=customer&at=" + position)).doesNotContain("gap");
    }

    private List<String> tags(String address) {
        return visitor.page(address).select(".timeline .tag").eachText();
    }

    private static List<String> shadedDays(Document page) {
        return page.select("g:has(.lost) title").eachText().stream()
                .map(title -> title.split(":")[0])
                .toList();
    }

    @Test
    void aLoadThatNeverOpensTheWarehouseLeavesItInTheTextfile() throws IOException {
        archiveTwoDays(TestEngine.DUCKDB);
        loseAChange();
        cli.write("hindsight.yaml", read("hindsight.yaml").replace(StandIn.PASSWORD, "${UNSET}"));
        cli.run("load").expect(2);
        cli.run("load").expect(2);

        assertThat(read("shop.prom"))
                .contains("hindsight_exit_status{pipeline=\"hindsight\"} 2.0")
                .containsOnlyOnce("# TYPE hindsight_open_gaps gauge\n")
                .containsOnlyOnce(GAUGE + "1.0\n");
    }

    @Test
    void inFormat1TheLastLoadsErrorsTellOfItUntilALoadStoresIt() throws IOException {
        archiveTwoDays(TestEngine.DUCKDB);
        loseAChange();
        Formats.KNOWN.tablesAfter(1).forEach(table -> TestEngine.execute(warehouse, "drop table " + table.name()));
        TestEngine.execute(
                warehouse,
                "delete from hindsight_format where version > 1",
                "delete from hindsight_changelog where id <> 'format-1'");

        assertOnlyTheErrorsTell();
        run("rebuild dim_customer");
        assertOnlyTheErrorsTell();
        cli.run("load").expect(3);
        assertThat(visitor.page("/").select("[role=alert]").text())
                .contains("Open gap")
                .doesNotContain("History at risk");
    }

    private void assertOnlyTheErrorsTell() {
        assertThat(visitor.page("/").select("[role=alert]").text())
                .contains("History at risk", "dbo.customer", "load --repair");
        assertThat(run("status").out()).contains("load --repair");
        assertThat(run("status --format jsonl").err()).contains("load --repair");
    }

    @Test
    void aDisagreementShadesTheDaysInDoubtAndStandsAfterTheirChanges() throws IOException {
        archiveTwoDays(TestEngine.DUCKDB);
        GapExtent doubt = new GapExtent(
                Cause.DISAGREED,
                Lsn.parse(first).previous(),
                Instant.parse("2026-03-02T09:00:00Z"),
                Lsn.parse(position).next(),
                Instant.parse("2026-03-03T09:00:00Z"));
        StoredGaps.record(warehouse, doubt);
        move("2026-03-05T09:00", "Molde");
        run("load");

        Document table = visitor.page("/table?table=customer");
        assertThat(shadedDays(table)).containsExactly("2026-03-02", "2026-03-03");
        assertThat(table.select(".banner.gap").text()).contains("contradicted", "may be wrong", "Repaired");
        assertThat(tags("/record?table=customer&key=1")).containsExactly("insert", "update", "gap", "update");
        assertThat(run("status").out()).contains("Gap in dbo.customer (disagreed): An export contradicted");
        assertThat(run("export dim_customer").err()).contains("wrong ones");
    }

    @Test
    void anotherDatabaseHasNoFarSideAndItsExportsNameShowsAsText() throws IOException {
        archiveTwoDays(TestEngine.DUCKDB);
        StoredGaps.open(warehouse, new GapExtent(Cause.NEW_DATABASE, Lsn.parse(position), null, null, null));

        assertThat(status().at("/open_gap/cause").asText()).isEqualTo("new_database");
        assertThat(status().at("/open_gap/before_lsn").isNull()).isTrue();
        assertThat(visitor.page("/").select("[role=alert]").text())
                .contains("Another database", "--new-database", "<b>night-2</b>");
    }
}
