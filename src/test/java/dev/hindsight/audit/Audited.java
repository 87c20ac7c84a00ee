package dev.hindsight.audit;

import com.fasterxml.jackson.databind.JsonNode;
import dev.hindsight.cli.Cli;
import dev.hindsight.config.Config;
import dev.hindsight.dimension.LiveProject;
import dev.hindsight.standin.StandIn;
import dev.hindsight.warehouse.TestEngine;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A stand-in server, a project that archives its {@code dbo.item}, and short ways to ask about it. */
abstract class Audited {
    static final String ITEM = "dbo.item";

    final StandIn server = StandIn.start();
    LiveProject project;
    Path folder;

    @BeforeEach
    void startOnDuckDb(@TempDir Path empty) {
        folder = empty;
        use(TestEngine.DUCKDB);
    }

    @AfterEach
    void stop() {
        server.close();
    }

    void use(TestEngine engine) {
        project = new LiveProject(folder, server, engine);
        project.cli().write("mappings/item.yaml", "source: dbo.item\n");
    }

    String warehouseUrl() {
        return Config.read(folder.resolve("hindsight.yaml"), Map.of())
                .warehouse()
                .url();
    }

    /** Runs a command whose arguments have no spaces. */
    Cli.Result run(String line) {
        return project.cli().run(line.split(" "));
    }

    Cli.Result load() {
        return run("load").expect(0);
    }

    Cli.Result ask(String line) {
        return run(line + " --format jsonl").expect(0);
    }

    /** Each line of an answer as the values at some JSON pointers, with {@code -} for one that is not there. */
    static List<String> pick(Cli.Result answer, String pointers) {
        return answer.rows().stream()
                .map(row -> Stream.of(pointers.split(" "))
                        .map(pointer -> text(row.at("/" + pointer)))
                        .collect(Collectors.joining(" ")))
                .toList();
    }

    List<String> ask(String line, String pointers) {
        return pick(ask(line), pointers);
    }

    private static String text(JsonNode value) {
        return value.isMissingNode() ? "-" : value.isArray() ? value.toString().replace("\"", "") : value.asText();
    }
}
