package dev.hindsight.load;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import dev.hindsight.cli.Cli;
import dev.hindsight.config.WarehouseSettings;
import dev.hindsight.dimension.LiveProject;
import dev.hindsight.report.Failure;
import dev.hindsight.report.Reporter;
import dev.hindsight.standin.StandIn;
import dev.hindsight.warehouse.Sql;
import dev.hindsight.warehouse.TestEngine;
import dev.hindsight.warehouse.Warehouse;
import dev.hindsight.warehouse.Warehouses;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jooq.impl.DSL;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Work that is done side by side ends as if it had been done in turn. */
class HeadStartTest {
    private static final List<String> TABLES = List.of("a", "b", "c", "d", "e");

    @TempDir
    Path folder;

    @Test
    void tasksOverlapAndSpeakInTurnAndOneThatFailedIsDoneAgainAlone() {
        WarehouseSettings settings = new WarehouseSettings(
                TestEngine.DUCKDB.urlFromTemplate(folder), null, null, folder, null, Map.of("threads", "2"));
        List<String> said = new ArrayList<>();
        Reporter reporter = new Reporter() {
            @Override
            public void note(String message) {
                said.add(message);
            }

            @Override
            public void warn(String message) {
                said.add(message + "!");
            }
        };
        CountDownLatch secondHasSpoken = new CountDownLatch(1);
        HeadStart<String, String> early = new HeadStart<>();
        try (Warehouse warehouse = Warehouses.openForWriting(settings, Reporter.SILENT)) {
            early.run(warehouse, List.of("first", "second"), session -> (task, heard) -> {
                if (task.equals("first")) {
                    assertThatCode(() -> assertThat(secondHasSpoken.await(1, TimeUnit.MINUTES))
                                    .isTrue())
                            .doesNotThrowAnyException();
                    heard.note("first");
                    return "early";
                }
                heard.warn("second");
                secondHasSpoken.countDown();
                throw Failure.tryAgain("No memory.", null);
            });
            assertThat(Sql.numbers(warehouse, DSL.select(DSL.field("current_setting('threads')"))))
                    .containsExactly(2);
        }
        HeadStart.Worker<String, String> alone = (task, heard) -> {
            heard.warn(task);
            heard.note(task + " alone");
            return "late";
        };

        assertThat(Stream.of("first", "second", "third").map(task -> early.finish(task, reporter, alone)))
                .containsExactly("early", "late", "late");
        assertThat(said).containsExactly("first", "second!", "second alone", "third!", "third alone");
    }

    @Test
    void aNightWithTroubleEndsAsOnOneThread() throws IOException {
        try (StandIn server = StandIn.start()) {
            List<LiveProject> projects = List.of(project("alone", server, 1), project("together", server, 3));
            for (String table : TABLES) {
                server.createTable("dbo." + table, "id int primary key, code int, city nvarchar(20)");
                server.enable("dbo." + table);
                server.commit(rows -> rows.insert("dbo." + table, 1, 1, "Oslo").insert("dbo." + table, 2, 2, "Rome"));
                projects.forEach(project -> project.cli()
                        .write(
                                "mappings/" + table + ".yaml",
                                "source: dbo.%s\ndimension: dim_%<s\nkey: [%s]\n"
                                        .formatted(table, table.equals("b") ? "code" : "id")));
            }
            for (LiveProject project : projects) {
                project.cli().run("load", "--no-snapshot").expect(0);
                project.execute("drop table dim_c");
                project.execute("update archive_dbo_d set city = 'Bern' where id = 1");
            }
            TABLES.forEach(table -> server.commit(rows -> rows.update("dbo." + table, 1, "code", 2)));

            List<Cli.Result> nights = projects.stream()
                    .map(project -> project.cli().run("load", "--no-snapshot").expect(2))
                    .toList();

            assertThat(nights.get(1).err())
                    .isEqualTo(nights.get(0).err())
                    .contains("dim_b: dbo.b has more than one row", "dim_c is gone", "before image of city disagrees");
            for (String table : TABLES) {
                assertThat(projects.get(1).export("dim_" + table))
                        .hasSize(table.equals("b") ? 2 : 3)
                        .isEqualTo(projects.get(0).export("dim_" + table));
            }
        }
    }

    private LiveProject project(String name, StandIn server, int threads) throws IOException {
        Path own = Files.createDirectory(folder.resolve(name));
        LiveProject project = new LiveProject(own, server, TestEngine.DUCKDB);
        Files.writeString(
                own.resolve("hindsight.yaml"),
                "  properties:\n    threads: \"" + threads + "\"\n",
                StandardOpenOption.APPEND);
        return project;
    }
}
