package dev.hindsight.dimension;

import com.fasterxml.jackson.databind.JsonNode;
import dev.hindsight.cli.Cli;
import dev.hindsight.config.WarehouseSettings;
import dev.hindsight.report.Reporter;
import dev.hindsight.standin.StandIn;
import dev.hindsight.warehouse.TestEngine;
import dev.hindsight.warehouse.Warehouse;
import dev.hindsight.warehouse.Warehouses;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A project folder that loads from a stand-in into a fresh warehouse. */
public final class LiveProject {
    private final Cli cli;
    private final String warehouseUrl;

    public LiveProject(Path folder, StandIn server, TestEngine engine) {
        warehouseUrl = engine.urlFromTemplate(folder);
        cli = new Cli(folder)
                .write(
                        "hindsight.yaml",
                        """
                source:
                  url: %s
                  user: %s
                  password: %s
                warehouse:
                  url: %s
                """
                                .formatted(server.url(), StandIn.USER, StandIn.PASSWORD, warehouseUrl));
    }

    public Cli cli() {
        return cli;
    }

    public Warehouse openWarehouse() {
        return open(warehouseUrl);
    }

    /** Opens any warehouse for reading. */
    public static Warehouse open(String url) {
        return Warehouses.openForReading(WarehouseSettings.of(url, Path.of("")), new Reporter() {
            @Override
            public void note(String message) {}

            @Override
            public void warn(String message) {}
        });
    }

    public void execute(String sql) {
        TestEngine.execute(warehouseUrl, sql);
    }

    public List<String> column(String query) {
        return TestEngine.column(warehouseUrl, query);
    }

    /** A dimension's rows with every value as text. */
    public List<Map<String, @Nullable String>> export(String dimension) {
        return asText(cli.run("export", dimension, "--format", "jsonl"));
    }

    /** As {@link #export}, with no rows for a table that has not been built. */
    public List<Map<String, @Nullable String>> exportIfBuilt(String table) {
        Cli.Result export = cli.run("export", table, "--format", "jsonl");
        return export.status() == 2 && export.err().contains("has no dimension") ? List.of() : asText(export);
    }

    private static List<Map<String, @Nullable String>> asText(Cli.Result export) {
        List<Map<String, @Nullable String>> rows = new ArrayList<>();
        for (JsonNode json : export.expect(0).rows()) {
            Map<String, @Nullable String> row = new TreeMap<>();
            json.properties()
                    .forEach(field -> row.put(
                            field.getKey(),
                            field.getValue().isNull() ? null : field.getValue().asText()));
            rows.add(row);
        }
        return rows;
    }
}
