package dev.hindsight.load;

import dev.hindsight.cdc.Lsn;
import dev.hindsight.cli.Cli;
import dev.hindsight.warehouse.TestEngine;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** A project with exports of one table, {@code dbo.item}, written a line at a time. LSNs are small numbers. */
public final class SmallExports {
    private final Cli cli;
    private final String url;
    private final String columns;

    public SmallExports(Path folder, TestEngine engine, String columns) {
        this.columns = columns;
        url = engine.urlFromTemplate(folder);
        cli = new Cli(folder)
                .write(
                        "hindsight.yaml",
                        "source:\n  extracts: extracts\n  time_zone: Europe/Berlin\nwarehouse:\n  url: " + url + "\n");
        mapping("");
    }

    public static String lsn(int number) {
        return new Lsn(0, number).toString();
    }

    /** Maps the table to {@code dim_item}, with these further settings. */
    public SmallExports mapping(String settings) {
        return file("mappings/item.yaml", "source: dbo.item\nkey: [id]\ndimension: dim_item\n" + settings);
    }

    public SmallExports file(String path, String text) {
        cli.write(path, text);
        return this;
    }

    /**
     * Writes an export whose low watermark is its first commit. Each line is an LSN and a local time, then for a change
     * its operation and values: {@code 20 2026-03-02T09:00 2,1,Oslo}.
     */
    public SmallExports export(String name, String... lines) {
        Set<String> commits = new LinkedHashSet<>(List.of("start_lsn,tran_end_time\n"));
        StringBuilder changes = new StringBuilder("__$start_lsn,__$operation," + columns + "\n");
        for (String line : lines) {
            String[] parts = line.split(" ", 3);
            commits.add(lsn(Integer.parseInt(parts[0])) + "," + parts[1] + ":00\n");
            if (parts.length == 3) {
                changes.append(lsn(Integer.parseInt(parts[0])))
                        .append(',')
                        .append(parts[2])
                        .append('\n');
            }
        }
        String low = lsn(Integer.parseInt(lines[0].split(" ")[0]));
        return file("extracts/" + name + "/lsn_time_mapping.csv", String.join("", commits))
                .file("extracts/" + name + "/dbo_item_CT.csv", changes.toString())
                .file(
                        "extracts/" + name + "/change_tables.csv",
                        "source_schema,source_table,capture_instance,start_lsn\ndbo,item,dbo_item," + low + "\n");
    }

    public SmallExports snapshot(String export, String... rows) {
        return file("extracts/" + export + "/dbo.item.csv", columns + "\n" + String.join("\n", rows) + "\n");
    }

    public Cli.Result run(String command) {
        return cli.run(command.split(" "));
    }

    public String warehouseUrl() {
        return url;
    }

    /** These fields of each version of {@code dim_item}, with spaces between. */
    public List<String> versions(String fields) {
        return run("export dim_item --format jsonl").expect(0).rows().stream()
                .map(row -> Arrays.stream(fields.split(" "))
                        .map(field -> row.get(field).asText())
                        .collect(Collectors.joining(" ")))
                .toList();
    }
}
