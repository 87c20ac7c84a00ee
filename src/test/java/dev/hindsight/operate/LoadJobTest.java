package dev.hindsight.operate;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.hindsight.cli.Cli;
import dev.hindsight.warehouse.TestEngine;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class LoadJobTest {
    @TempDir
    Path folder;

    private Exports source;

    @BeforeEach
    void begin() {
        source = new Exports(folder);
    }

    @Test
    void theBundledExampleLoadsWithoutAWarning() {
        Path project = Path.of("").toAbsolutePath();
        Cli cli = source.cli
                .setting("PROJECT", project.toString())
                .write(
                        "hindsight.yaml",
                        """
                source: { extracts: '${PROJECT}/example/extracts', time_zone: Europe/Berlin }
                mappings: ${PROJECT}/mappings
                """);
        Cli.Result first = cli.run("load", "dbo.product", "CUSTOMER", "city").expect(0);
        assertThat(first.out())
                .contains("dim_customer", "dim_product", "Archived ")
                .containsPattern("Head: \\w{64}")
                .doesNotContain("orders");
        Cli.Result rest = cli.run("load").expect(0);
        assertThat(rest.out()).contains("dbo.orders");
        assertThat(first.err() + rest.err()).doesNotContain("warning");
        assertThat(cli.run("load").expect(0).out()).startsWith("Nothing new to load.");
        assertThat(cli.run("status").expect(0).err()).isEmpty();
    }

    @Test
    void aDryRunLeavesNoTraceAndForetellsTheLoad() {
        source.add("Oslo").configure("after_load: [touch, ran]\nmetrics: { textfile: metrics.prom }");
        JsonNode dry = source.load(0, "--dry-run");
        assertThat(dry.get("run_id").isNull()).isTrue();
        assertThat(folder.toFile().list()).containsOnly("hindsight.yaml", "mappings", "extracts");
        assertThat(source.configure("").load(0).get("rows_archived")).isEqualTo(dry.get("rows_archived"));

        assertThat(source.add("Bergen")
                        .load(0, "--dry-run")
                        .at("/tables/0/insert")
                        .asInt())
                .isEqualTo(1);
        assertThat(source.runs()).hasSize(1);
        assertThat(source.cities()).containsExactly("Oslo");
    }

    @Test
    void archiveOnlyLeavesTheDimensionForTheNextLoad() {
        source.add("Oslo").load(0);
        source.add("Bergen").load(0, "--archive-only");
        assertThat(source.cities()).containsExactly("Oslo");
        assertThat(source.cli.run("status").out()).contains("dim_customer is 1 row behind");
        assertThat(source.cli.run("export", "dim_customer").expect(0).err()).contains("dim_customer is 1 row behind");
        JsonNode built = source.load(0);
        assertThat(built.get("rows_archived").asInt()).isZero();
        assertThat(built.get("versions_written").asInt()).isEqualTo(1);
        assertThat(source.cities()).containsExactly("Oslo", "Bergen");
    }

    @Test
    void startsWhereSsisLeftOff() {
        source.add("Oslo").add("Bergen").add("Bodø");
        JsonNode summary = source.load(
                0, "--no-snapshot", "--start-at", "TFEND/CS/" + Exports.lsn(2) + "/TS/2026-03-02T09:00:00/");
        assertThat(summary.at("/tables/0/insert").asInt()).isEqualTo(1);
        assertThat(source.cities()).containsExactly("Bodø");

        assertThat(source.load(0, "--no-snapshot", "--start-at", Exports.lsn(1))
                        .at("/warnings/0")
                        .asText())
                .contains("--start-at", "dbo.customer");
        assertThat(source.cities()).containsExactly("Bodø");
    }

    @Test
    void statusShowsAGapBeforeAndAfterItsRepairWithoutTheSource() {
        source.add("Oslo").load(0);
        assertThat(source.lose("Bergen").add("Bodø").load(3).at("/errors/0").asText())
                .contains("--repair");
        assertThat(source.cli.run("status").expect(0).out()).contains("history at risk", "--repair");
        source.load(0, "--repair");
        assertThat(source.cli.run("export", "dim_customer").expect(0).err()).contains("dbo.customer has 1 gap");

        source.cli.write("hindsight.yaml", "source:\n  url: ${UNSET}\n");
        JsonNode table =
                source.cli.run("status", "--format", "jsonl").expect(0).rows().get(0);
        assertThat(table.get("capture_instance").asText()).isEqualTo("dbo_customer");
        assertThat(table.get("position").asText()).isEqualTo(Exports.lsn(3));
        assertThat(table.at("/gaps/0/after_lsn").asText()).isEqualTo(Exports.lsn(1));
        assertThat(table.at("/gaps/0/before_lsn").asText()).isEqualTo(Exports.lsn(3));
        assertThat(source.cli.run("status").out()).contains(Exports.lsn(1), "Retention is 3d 0h (SQL Server's default");
        assertThat(source.runs())
                .extracting(run -> run.get("command").asText() + " " + run.get("exit_status"))
                .containsExactly("load --repair 0", "load 3", "load 0");
    }

    @Test
    void warnsWhileTimeIsShortAndOnceMoreForTheNearMiss() {
        source.configure("  retention: 3d\n").add("Oslo", Duration.ofHours(60));
        JsonNode late = source.load(0);
        assertThat(late.get("time_left_seconds").asLong()).isBetween(11 * 3600L, 12 * 3600L);
        assertThat(late.get("warnings").toString()).contains("Only 11h 5", "dbo.customer");
        Cli.Result status = source.cli.run("status", "--format", "jsonl");
        assertThat(status.err()).contains("before CDC cleanup reaches");
        assertThat(status.rows().get(0).get("lag_seconds").asLong()).isBetween(60 * 3600L, 61 * 3600L);

        assertThat(source.add("Bergen").load(0).get("warnings"))
                .singleElement()
                .asString()
                .contains("This load came only 11h");
        assertThat(source.load(0).get("warnings")).isEmpty();
    }

    @Test
    void aLoadThatCannotBeginIsSummarisedAndRecorded() {
        assertThat(source.load(2).at("/errors/0").asText()).contains("extracts");
        assertThat(source.runs()).singleElement().satisfies(run -> assertThat(run.get("errors"))
                .hasSize(1));
    }

    @Test
    void theSummaryAsCsvHasARowForEachTableAndDimension() {
        source.add("Oslo").move(1, "Oslo", "Bergen");

        assertThat(source.cli.run("load", "--format", "csv").expect(0).out().lines())
                .satisfiesExactly(
                        header -> assertThat(header)
                                .startsWith("run_id,table,dimension,exit_status,initial,insert,update,"),
                        table -> assertThat(table).startsWith("1,dbo.customer,,0,0,1,1,0,0,0,," + Exports.lsn(2)),
                        dimension -> assertThat(dimension).startsWith("1,dbo.customer,dim_customer,0,,,,,,,2,"));
    }

    @ParameterizedTest
    @EnumSource(TestEngine.class)
    void aChangedMappingIsRebuiltOnRecordWithoutTheSource(TestEngine engine) {
        String warehouse = "warehouse: { url: '" + engine.freshUrl(folder) + "' }\n";
        source.configure(warehouse)
                .add("Oslo")
                .add("Bodø")
                .move(1, "Oslo", "Bergen")
                .load(0);
        source.cli.write("mappings/customer.yaml", Exports.MAPPING.replace("city: 2", "city: 1"));
        assertThat(source.load(2).at("/errors/0").asText()).contains("rebuild");
        source.cli.write("hindsight.yaml", warehouse);

        assertThat(source.cli
                        .run("rebuild", "dim_customer", "--dry-run")
                        .expect(0)
                        .out())
                .contains(
                        "would have 2 versions", "2 would stay, 0 would split and 1 would merge", "dim_customer_keys");
        assertThat(source.cities()).containsExactly("Oslo", "Bergen", "Bodø");
        assertThat(source.cli
                        .run("rebuild", "DIM_CUSTOMER", "--format", "jsonl")
                        .expect(0)
                        .out())
                .isEqualTo(
                        """
                {"dimension":"dim_customer","dry_run":false,"stayed":2,"split":0,"merged":1,"versions":2,"facts_rekeyed":0}
                """);

        assertThat(source.cities()).containsExactly("Bergen", "Bodø");
        assertThat(source.runs())
                .extracting(run -> run.get("command").asText() + " " + run.get("versions_written"))
                .containsExactly("rebuild dim_customer 2", "load 0", "load 3");
    }

    @Test
    void rebuildNamesAMistypedDimensionOrItsBrokenMapping() {
        assertThat(source.cli.run("rebuild", "dim_custmer").expect(2).err()).contains("Did you mean dim_customer?");

        source.cli.write("mappings/customer.yaml", Exports.MAPPING + "  town: 9\n");
        assertThat(source.cli.run("rebuild", "dim_customer").expect(2).err()).contains("columns.town: 9 is not a type");
    }
}
