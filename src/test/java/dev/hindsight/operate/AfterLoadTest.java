package dev.hindsight.operate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.hindsight.cli.Cli;
import dev.hindsight.cli.OwnJvm;
import dev.hindsight.output.Json;
import dev.hindsight.report.Failure;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

@DisabledOnOs(OS.WINDOWS)
class AfterLoadTest {
    @TempDir
    Path folder;

    @Test
    void getsTheSummaryAfterEachChangeAndIsPendingUntilItSucceeds() throws IOException {
        Exports source = new Exports(folder)
                .configure("after_load: cat >>summaries; echo cube says no; test -e fixed")
                .add("Oslo");
        Cli.Result failed = source.cli.run("load", "--format", "jsonl").expect(1);
        assertThat(failed.err()).contains("after_load: cube says no", "ended with status 1", "stays committed");
        assertThat(failed.rows()).singleElement().satisfies(summary -> assertThat(
                        summary.get("exit_status").asInt())
                .isEqualTo(1));
        assertThat(source.cities()).containsExactly("Oslo");
        assertThat(source.cli.run("status").out()).contains("after_load has not succeeded");

        source.cli.write("fixed", "");
        source.load(0);
        source.load(0);
        source.add("Bergen").load(0);
        assertThat(new Cli.Result(0, Files.readString(folder.resolve("summaries")), "").rows())
                .extracting(summary -> summary.get("run_id").asInt(), summary -> summary.get("rows_archived")
                        .asInt())
                .containsExactly(tuple(1, 1), tuple(2, 0), tuple(4, 1));
    }

    @Test
    void waitsForALoadWithNoErrors() throws IOException {
        Exports source =
                new Exports(folder).configure("after_load: [touch, ran]").add("Oslo");
        source.cli.write("mappings/bad.yaml", "source: dbo.other\nkey: [");
        assertThat(source.load(2).get("changed").asBoolean()).isTrue();
        assertThat(folder.resolve("ran")).doesNotExist();
        Files.delete(folder.resolve("mappings/bad.yaml"));
        source.load(0);
        assertThat(folder.resolve("ran")).exists();
    }

    @Test
    void canReadTheWarehouseFromAnotherProcess() {
        String export = Json.of(OwnJvm.command("export", "dim_customer"));
        Exports source = new Exports(folder).configure("after_load: " + export).add("Oslo");
        assertThat(source.cli.run("load").expect(0).err()).containsPattern("after_load: .*Oslo");
    }

    @Test
    void aCommandThatHangsIsEndedWithItsChildren() throws IOException {
        // The summary is larger than a pipe holds, and is never read.
        Optional<Failure> failure = run(List.of("sh", "-c", "sleep 60 & echo $! >child; wait"), "x".repeat(1 << 20));
        assertThat(failure.orElseThrow()).hasMessageContaining("after_load_timeout");
        long child = Long.parseLong(Files.readString(folder.resolve("child")).strip());
        assertThat(ProcessHandle.of(child).flatMap(process -> process.info().command()))
                .isEmpty();
    }

    @Test
    void aMissingProgramIsReportedWithoutItsArguments() {
        assertThat(run(List.of("./absent", "secret"), "{}").orElseThrow())
                .hasMessageContaining("could not be started")
                .hasMessageNotContaining("secret");
    }

    private Optional<Failure> run(List<String> command, String summary) {
        return new AfterLoad(command, Duration.ofSeconds(1), folder, Map.of()).run(summary, Exports.SILENT);
    }
}
