package dev.hindsight.warehouse.spark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.cli.Cli;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Real processes, killed and raced. */
@Timeout(900)
class ProcessesTest {
    private static final int KILLED = 137;

    @TempDir
    Path folder;

    private final List<Process> started = new ArrayList<>();

    @AfterEach
    void endProcesses() {
        started.forEach(Process::destroyForcibly);
    }

    @Test
    void aLoadKilledAtEachStepOfItsCommitIsFinishedByTheNext() throws Exception {
        Path lake = folder.resolve("lake");
        Accounts accounts = new Accounts(folder);
        Cli cli = accounts.project(Lakes.url(lake));
        accounts.export(100);
        cli.run("load", "--archive-only").expect(0);
        for (String step : List.of(
                "archive_dbo_account/data",
                "hindsight_journal/metadata",
                "archive_dbo_account/metadata",
                "hindsight_seals/metadata")) {
            accounts.export(5000);
            Path watched = lake.resolve("hindsight").resolve(step);
            long before = committedFiles(watched);
            Process load = load("spark:" + lake);
            while (load.isAlive() && committedFiles(watched) == before) {
                Thread.sleep(1);
            }
            assertThat(load.destroyForcibly().waitFor()).as(step).isEqualTo(KILLED);
            cli.run("load", "--archive-only").expect(0);
            assertThat(Lakes.column(lake, "archive_dbo_account", "_row"))
                    .as(step)
                    .hasSize((int) accounts.rows())
                    .doesNotHaveDuplicates();
        }
        cli.run("load").expect(0);
        cli.run("verify").expect(0);
    }

    @Test
    void ofTwoLoadsWithNoLockBetweenThemOneCommits() throws Exception {
        Path lake = folder.resolve("lake");
        Accounts accounts = new Accounts(folder);
        Cli cli = accounts.project(Lakes.url(lake));
        accounts.export(100);
        cli.run("load", "--archive-only").expect(0);
        // Long enough that both have opened the warehouse before either commits.
        accounts.export(100_000);
        // Named by its class, the catalog has its lock beside each configuration, as on two machines.
        String url = "spark:" + lake + ";catalog-impl=org.apache.iceberg.hadoop.HadoopCatalog";
        Process one = load(url);
        Process other = load(url);
        assertThat(List.of(one.waitFor(), other.waitFor())).containsExactlyInAnyOrder(0, 1);
        assertThat(Lakes.column(lake, "archive_dbo_account", "_row"))
                .hasSize((int) accounts.rows())
                .doesNotHaveDuplicates();
        cli.run("verify").expect(0);
    }

    private static long committedFiles(Path folder) throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            return files.filter(file -> file.getFileName().toString().matches("v\\d+\\.metadata\\.json|.*\\.parquet"))
                    .count();
        }
    }

    /** From a folder of its own. */
    private Process load(String url) throws IOException {
        Path own = Files.createTempDirectory(folder, "process");
        new Accounts(own).project(url);
        Files.createSymbolicLink(own.resolve("extracts"), folder.resolve("extracts"));
        List<String> command =
                new ArrayList<>(List.of(ProcessHandle.current().info().command().orElseThrow()));
        command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
        command.addAll(List.of(
                "-cp", System.getProperty("java.class.path"), "dev.hindsight.cli.Main", "load", "--archive-only"));
        started.add(new ProcessBuilder(command)
                .directory(own.toFile())
                .redirectErrorStream(true)
                .redirectOutput(own.resolve("output").toFile())
                .start());
        return started.get(started.size() - 1);
    }
}
