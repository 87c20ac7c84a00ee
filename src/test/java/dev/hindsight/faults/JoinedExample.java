package dev.hindsight.faults;

import com.fasterxml.jackson.databind.JsonNode;
import dev.hindsight.cli.Cli;
import dev.hindsight.warehouse.TestEngine;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.commons.io.FileUtils;

/** The example's exports, a day at a time, with a dimension of customers that may show each one's latest order. */
final class JoinedExample {
    static final String PLAIN =
            """
            source: dbo.customer
            key: [id]
            dimension: dim_customer
            columns:
              name: 1
              city: 2
            """;

    /** Orders change more often than customers, so most versions have no archive row of their own. */
    static final String JOINED = PLAIN
            + """
              band: { sql: "CASE WHEN credit_limit >= 3000 THEN 'high' ELSE 'low' END", type: varchar(4), scd: 2 }
              latest_order: { from: latest.id, scd: 2 }
            join:
              latest: { table: dbo.orders, on: latest.customer_id = id, prefer: latest.id }
            """;

    private static final List<String> DAYS = List.of("2026-03-02", "2026-03-03", "2026-03-04");

    private final Path folder;
    private final String url;
    private final Cli cli;
    private int days;

    JoinedExample(Path folder, TestEngine engine) {
        this.folder = folder;
        url = engine.urlFromTemplate(folder);
        cli = new Cli(folder)
                .write(
                        "hindsight.yaml",
                        "source: { extracts: extracts, time_zone: Europe/Berlin }\nwarehouse: { url: '%s' }\n"
                                .formatted(url))
                .write("mappings/orders.yaml", "source: dbo.orders\nkey: [id]\n");
    }

    Path folder() {
        return folder;
    }

    JoinedExample map(String mapping) {
        return write("mappings/customer.yaml", mapping);
    }

    JoinedExample write(String path, String text) {
        cli.write(path, text);
        return this;
    }

    JoinedExample execute(String... statements) {
        TestEngine.execute(url, statements);
        return this;
    }

    JoinedExample addDay() {
        try {
            FileUtils.copyDirectoryToDirectory(
                    Path.of("example/extracts", DAYS.get(days++)).toFile(),
                    folder.resolve("extracts").toFile());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return this;
    }

    JoinedExample run(String... command) {
        cli.run(command).expect(0);
        return this;
    }

    List<String> contents() {
        return Contents.of(url);
    }

    List<String> column(String query) {
        return TestEngine.column(url, query);
    }

    /** No rows before the first build. */
    List<JsonNode> export(String table) {
        Cli.Result export = cli.run("export", table, "--format", "jsonl");
        return export.err().contains("has no dimension")
                ? List.of()
                : export.expect(0).rows();
    }

    /** What a reader finds under each surrogate key, as a business key and a start. Nothing before the first build. */
    SortedMap<Long, String> versions() {
        // The collector fails on a key that two versions have.
        return new TreeMap<>(export("dim_customer").stream()
                .collect(Collectors.toMap(row -> row.get("surrogate_key").asLong(), JoinedExample::identity)));
    }

    private static String identity(JsonNode version) {
        return version.get("id").asText() + " from " + version.get("valid_from").asText();
    }
}
