package dev.hindsight.warehouse.spark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.cli.Cli;
import dev.hindsight.warehouse.Sql;
import dev.hindsight.warehouse.Warehouse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.apache.commons.io.FileUtils;
import org.jooq.impl.DSL;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Prints the table in docs/spark.md, which has the command. It is no part of a build. */
class SparkBenchmark {
    private static final int CHANGES = Integer.getInteger("changes", 10_000_000);

    @TempDir
    Path folder;

    private String url;
    private Cli cli;

    @Test
    void measure() throws Exception {
        Path lake = folder.resolve("lake");
        url = Lakes.url(lake)
                + ";master=local-cluster[2,1,2048];spark.executor.memory=2g;spark.executor.extraJavaOptions=-XX:+UseSerialGC";
        Accounts accounts = new Accounts(folder);
        cli = accounts.project(url);
        accounts.export(CHANGES);
        System.out.printf(
                "%,d changes, %,d archive rows, %,d versions%n", CHANGES, accounts.rows(), accounts.versions());
        step("load", "--archive-only");
        step("load");
        for (String table : List.of("archive_dbo_account", "dim_account")) {
            System.out.printf(
                    "%s: %,d bytes%n",
                    table,
                    FileUtils.sizeOfDirectory(
                            lake.resolve("hindsight").resolve(table).toFile()));
        }
        step("rebuild", "dim_account");
        accounts.export(CHANGES / 100);
        step("load");
        try (Warehouse warehouse = Lakes.open(url, folder, false)) {
            assertThat(Sql.numbers(
                            warehouse,
                            DSL.selectCount().from(warehouse.dialect().table("dim_account"))))
                    .containsExactly(accounts.versions());
        }
        step("verify");
    }

    private void step(String... command) throws Exception {
        Tasks tasks = Tasks.of(url, () -> {
            long start = System.nanoTime();
            Duration cpu = driverCpu();
            cli.run(command).expect(0);
            System.out.printf(
                    "%s: wall %.0f s, driver CPU %d s%n",
                    String.join(" ", command),
                    (System.nanoTime() - start) / 1e9,
                    driverCpu().minus(cpu).toSeconds());
        });
        tasks.byExecutor()
                .forEach((executor, its) -> System.out.printf(
                        "  executor %s: %d tasks, CPU %.0f s, %,d rows read, %,d bytes sent to the driver%n",
                        executor, its.tasks(), its.cpuNanos() / 1e9, its.rowsRead(), its.resultBytes()));
    }

    private static Duration driverCpu() {
        return ProcessHandle.current().info().totalCpuDuration().orElseThrow();
    }
}
