package dev.hindsight.verify;

import com.fasterxml.jackson.databind.JsonNode;
import dev.hindsight.cli.Cli;
import dev.hindsight.standin.StandIn;
import dev.hindsight.warehouse.TestEngine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A source with one table of customers, and a warehouse that loads from it. */
public final class Customers implements AutoCloseable {
    public static final String TABLE = "dbo.customer";

    public final StandIn server = StandIn.start();
    public final String url;
    public final Cli cli;
    private final Path folder;

    public Customers(Path folder, TestEngine engine, String columns) {
        this.folder = folder;
        server.createTable(TABLE, columns);
        server.enable(TABLE);
        url = engine.urlFromTemplate(folder);
        cli = new Cli(folder)
                .write(
                        "hindsight.yaml",
                        "source: { url: '%s', user: %s, password: %s }\nwarehouse: { url: '%s' }\n"
                                .formatted(server.url(), StandIn.USER, StandIn.PASSWORD, url))
                .write("mappings/customer.yaml", "source: dbo.customer\ndimension: dim_customer\n");
    }

    public String insert(@Nullable Object... values) {
        return server.commit(tx -> tx.insert(TABLE, values));
    }

    public String update(Object key, @Nullable Object... assignments) {
        return server.commit(tx -> tx.update(TABLE, key, assignments));
    }

    /** Makes an export under {@code extracts}, with the table's rows, and returns its folder. */
    public Path extract() throws IOException {
        cli.run("extract", "extracts", "--snapshot").expect(0);
        try (Stream<Path> exports = Files.list(folder.resolve("extracts"))) {
            return exports.max(Comparator.naturalOrder()).orElseThrow();
        }
    }

    /** An export whose manifest lists no file, so that they can be edited. */
    public Path extractForEditing() throws IOException {
        return Files.writeString(extract().resolve("hindsight-manifest.json"), "{\"files\": {}}")
                .getParent();
    }

    /** Returns the head. */
    public String load(String... options) {
        return cli.run(with(options, "load", "--format", "jsonl"))
                .expect(0)
                .rows()
                .get(0)
                .get("head")
                .asText();
    }

    public Cli.Result erase(Object key, String columns) {
        return cli.run("erase", TABLE, key.toString(), "--columns", columns, "--reason", "request 17", "--yes");
    }

    /** The faults' messages and remedies. */
    public List<String> faults(String... options) {
        return cli.run(with(options, "verify", "--format", "jsonl")).expect(4).rows().stream()
                .filter(finding -> finding.get("result").asText().equals("fault"))
                .map(fault -> fault.get("table").asText() + ": "
                        + fault.get("message").asText() + " "
                        + fault.get("remedy").asText())
                .toList();
    }

    public List<JsonNode> export(String dimension) {
        return cli.run("export", dimension, "--format", "jsonl").expect(0).rows();
    }

    /** Every row of every table, as text. */
    public String everything() {
        return TestEngine.column(
                        url,
                        "select table_name from information_schema.tables where table_schema = current_schema() and table_type = 'BASE TABLE'")
                .stream()
                .flatMap(table -> TestEngine.column(url, "select cast(t as text) from " + table + " t").stream())
                .collect(Collectors.joining("\n"));
    }

    public void sql(String... statements) {
        TestEngine.execute(url, statements);
    }

    /** Keeps a copy of some tables, and returns what puts it back. */
    public Runnable backUp(List<String> tables) {
        sql(tables.stream()
                .map(table -> "create table kept_" + table + " as select * from " + table)
                .toArray(String[]::new));
        return () -> sql(tables.stream()
                .flatMap(table ->
                        Stream.of("delete from " + table, "insert into " + table + " select * from kept_" + table))
                .toArray(String[]::new));
    }

    private static String[] with(String[] options, String... command) {
        return Stream.concat(Arrays.stream(command), Arrays.stream(options)).toArray(String[]::new);
    }

    @Override
    public void close() {
        server.close();
    }
}
