package dev.hindsight.operate;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.hindsight.cli.Cli;
import dev.hindsight.report.Reporter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A source of one small table, whose exports a test adds one at a time. Each holds one more change. */
final class Exports {
    static final String MAPPING = "source: dbo.customer\ndimension: dim_customer\ncolumns:\n  city: 2\n";
    static final Reporter SILENT = new Reporter() {
        @Override
        public void note(String message) {}

        @Override
        public void warn(String message) {}
    };

    private static final DateTimeFormatter TIME =
            DateTimeFormatter.ofPattern("yyyy-MM-dd HH:mm:ss.SSS").withZone(ZoneOffset.UTC);

    final Cli cli;

    private final List<String> commits = new ArrayList<>();
    private final List<String> changes = new ArrayList<>();
    private final Map<Integer, String> customers = new TreeMap<>();
    private final Path folder;
    private int lowWatermark = 1;

    Exports(Path folder) {
        this.folder = folder;
        cli = new Cli(folder).write("mappings/customer.yaml", MAPPING);
        configure("");
    }

    /** The text goes on from inside the source section. */
    Exports configure(String more) {
        cli.write("hindsight.yaml", "source:\n  extracts: extracts\n  time_zone: UTC\n" + more);
        return this;
    }

    /** Commits a move of an existing customer, and exports it. */
    Exports move(int id, String from, String to) {
        String lsn = lsn(commits.size() + 1);
        commits.add(lsn + "," + TIME.format(Instant.now()) + "\n");
        changes.add("%1$s,%1$s,3,0x02,%2$d,%3$s\n%1$s,%1$s,4,0x02,%2$d,%4$s\n".formatted(lsn, id, from, to));
        customers.put(id, to);
        return export();
    }

    static String lsn(int number) {
        return String.format(Locale.ROOT, "0x0000002A%08X0001", number);
    }

    Exports add(String city) {
        return add(city, Duration.ZERO);
    }

    Exports add(String city, Duration age) {
        commit(city, age);
        return export();
    }

    private Exports export() {
        // Moved in whole, as a poll may be looking.
        Cli draft = new Cli(folder.resolve("draft"));
        draft.write(
                        "dbo_customer_CT.csv",
                        "__$start_lsn,__$seqval,__$operation,__$update_mask,id,city\n" + retained(changes))
                .write("lsn_time_mapping.csv", "start_lsn,tran_end_time\n" + retained(commits))
                .write(
                        "dbo.customer.csv",
                        customers.entrySet().stream()
                                .map(row -> row.getKey() + "," + row.getValue() + "\n")
                                .collect(Collectors.joining("", "id,city\n", "")))
                .write(
                        "change_tables.csv",
                        "source_schema,source_table,capture_instance,start_lsn,index_column_list\n"
                                + "dbo,customer,dbo_customer," + lsn(lowWatermark) + ",[id]\n");
        try {
            Files.move(
                    folder.resolve("draft"),
                    Files.createDirectories(folder.resolve("extracts")).resolve("export-" + commits.size()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return this;
    }

    /** Commits a change that cleanup takes before the next export. */
    Exports lose(String city) {
        lowWatermark = commit(city, Duration.ZERO) + 1;
        return this;
    }

    private int commit(String city, Duration age) {
        int id = commits.size() + 1;
        commits.add(lsn(id) + "," + TIME.format(Instant.now().minus(age)) + "\n");
        changes.add(lsn(id) + "," + lsn(id) + ",2,0x03," + id + "," + city + "\n");
        customers.put(id, city);
        return id;
    }

    private String retained(List<String> rows) {
        return String.join("", rows.subList(lowWatermark - 1, rows.size()));
    }

    JsonNode load(int status, String... options) {
        String[] args = Stream.concat(Stream.of("load", "--format", "jsonl"), Stream.of(options))
                .toArray(String[]::new);
        List<JsonNode> lines = cli.run(args).expect(status).rows();
        assertThat(lines).hasSize(1);
        return lines.get(0);
    }

    List<JsonNode> runs() {
        return cli.run("status", "--runs", "100", "--format", "jsonl").expect(0).rows();
    }

    List<String> cities() {
        return cli.run("export", "dim_customer", "--format", "jsonl").expect(0).rows().stream()
                .map(row -> row.get("city").asText())
                .toList();
    }
}
