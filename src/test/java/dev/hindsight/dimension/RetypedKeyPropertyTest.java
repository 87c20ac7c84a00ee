package dev.hindsight.dimension;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.hindsight.cli.Cli;
import dev.hindsight.config.Scd;
import dev.hindsight.dimension.ModelDimension.Column;
import dev.hindsight.standin.StandIn;
import dev.hindsight.standin.Transaction;
import dev.hindsight.warehouse.TestEngine;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * However often a key's type changes, and wherever the loads fall, each record has the history that its number, which
 * never changes, gives it in the model. The stand-in converts the keys, in a second table that holds those of all records.
 */
class RetypedKeyPropertyTest {
    private static final String TABLE = "dbo.item";
    private static final String SPELLINGS = "dbo.spelling";
    /** The first few from here have a hand-over between two changes of type in one load. */
    private static final int FIRST_SEED = 7;

    private static final int RECORDS = 5;
    private static final List<String> TEXTS =
            List.of("char(4)", "char(9)", "nchar(6)", "varchar(5)", "varchar(12)", "nvarchar(7)", "int", "bigint");
    private static final List<String> BINARIES = List.of("binary(2)", "binary(5)", "binary(7)", "varbinary(8)");
    private static final List<String> SPELLED = List.of("001", "2 ", "+3", " 40", "-05");

    @TempDir
    Path folder;

    private final StandIn server = StandIn.start();
    private final Map<Integer, Map<String, @Nullable String>> table = new TreeMap<>();
    private final ModelDimension model = new ModelDimension("n", List.of(new Column("city", "city", Scd.VERSIONED)));
    private final Map<String, List<String>> moments = new LinkedHashMap<>();
    private Random random;

    /** More runs: {@code -Dhindsight.seeds=N}. */
    static Stream<Arguments> runs() {
        return IntStream.range(FIRST_SEED, FIRST_SEED + Integer.getInteger("hindsight.seeds", 2))
                .mapToObj(seed -> Arguments.of(seed, TestEngine.values()[seed % 2], seed % 4 > 1));
    }

    @AfterEach
    void stop() {
        server.close();
    }

    @ParameterizedTest
    @MethodSource("runs")
    void everyRecordKeepsOneHistory(int seed, TestEngine engine, boolean fromExports) {
        random = new Random(seed * 7919L);
        server.createTable(
                TABLE,
                "region char(2), code varchar(5), tag varbinary(8), n int, city varchar(9), primary key (region, code)");
        server.createTable(SPELLINGS, "n int primary key, code varchar(5), tag varbinary(8)");
        server.commit(tx ->
                IntStream.range(0, RECORDS).forEach(n -> tx.insert(SPELLINGS, n, SPELLED.get(n), "0x0" + (n + 1))));
        server.commit(tx -> IntStream.range(1, RECORDS).forEach(n -> change(tx, n)));
        server.enable(TABLE);
        model.commit(table.values(), null, Instant.EPOCH);
        LiveProject project = new LiveProject(folder, server, engine);
        Cli cli = project.cli()
                .write("mappings/own.yaml", "source: dbo.item\ndimension: by_own\ncolumns: { n: 2, city: 2 }\n")
                .write(
                        "mappings/tag.yaml",
                        "source: dbo.item\nkey: [tag]\ndimension: by_tag\ncolumns: { n: 2, city: 2 }\n");
        Runnable load = () -> load(cli, fromExports);
        load.run();
        List<String> surrogateKeys = surrogateKeys(project);

        live(load);
        load.run();

        for (String name : List.of("by_own", "by_tag")) {
            List<Map<String, @Nullable String>> loaded = project.export(name);
            assertThat(loaded.stream().map(RetypedKeyPropertyTest::withoutKeys))
                    .containsExactlyInAnyOrderElementsOf(model.rows());
            cli.run("rebuild", name).expect(0);
            assertThat(project.export(name)).isEqualTo(loaded);
        }
        assertThat(surrogateKeys(project)).containsAll(surrogateKeys);
        assertThat(project.export("by_own"))
                .allMatch(row ->
                        spelling(Integer.parseInt(row.get("n")), 1).toString().equals(row.get("code")));
        assertAnswers(cli);
        assertThat(cli.run("verify", "--source").expect(0).out()).doesNotContain("note ", "skipped ");
    }

    private void live(Runnable load) {
        LocalDateTime clock = LocalDateTime.parse("2026-03-03T08:00:00");
        for (int i = 0; i < 24; i++) {
            clock = clock.plusMinutes(1);
            String time = clock.toString();
            String lsn = server.commit(tx -> change(tx.at(time), random.nextInt(RECORDS)));
            model.commit(table.values(), lsn, clock.toInstant(ZoneOffset.UTC));
            moments.put(
                    lsn,
                    table.values().stream()
                            .map(row -> row.get("n") + row.get("city"))
                            .toList());
            while (random.nextInt(3) == 0) {
                String definition = random.nextInt(3) == 0 ? "tag " + pick(BINARIES) : "code " + pick(TEXTS);
                Stream.of(TABLE, SPELLINGS).forEach(name -> server.alterColumn(name, definition));
            }
            if (i == 15 && random.nextBoolean()) {
                server.enable(TABLE, "item_v2");
            }
            if (random.nextInt(7) == 0) {
                load.run();
            }
        }
    }

    private void load(Cli cli, boolean fromExports) {
        Cli.Result result = fromExports ? loadAnExport(cli) : cli.run("load");
        assertThat(result.expect(0).err()).doesNotContain("archive row", "spellings");
    }

    private Cli.Result loadAnExport(Cli cli) {
        cli.run("extract", "extracts", "--snapshot").expect(0);
        try {
            String warehouse =
                    Files.readString(folder.resolve("hindsight.yaml")).replaceFirst("(?s).*warehouse:", "warehouse:");
            cli.write("files.yaml", "source: { extracts: extracts, time_zone: UTC }\n" + warehouse);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return cli.run("-c", "files.yaml", "load");
    }

    private void assertAnswers(Cli cli) {
        List<String> lsns = List.copyOf(moments.keySet());
        String from = pick(lsns);
        String last = lsns.get(lsns.size() - 1);
        for (String lsn : List.of(from, last)) {
            assertThat(ask(cli, "as-of", TABLE, lsn)
                            .map(row -> row.get("n").asText() + row.get("city").asText()))
                    .containsExactlyInAnyOrderElementsOf(moments.get(lsn));
        }
        List<String> changed = Stream.concat(moments.get(from).stream(), moments.get(last).stream())
                .filter(row ->
                        !(moments.get(from).contains(row) && moments.get(last).contains(row)))
                .map(row -> row.substring(0, 1))
                .distinct()
                .toList();
        assertThat(ask(cli, "diff", TABLE, from, last).map(RetypedKeyPropertyTest::numberOf))
                .containsExactlyInAnyOrderElementsOf(changed);
        assertThat(ask(cli, "changes", TABLE, "--mode", "net")
                        .map(row -> row.at("/row/n").asText()))
                .doesNotHaveDuplicates();
        int n = 1 + random.nextInt(RECORDS - 2);
        long events = model.rows().stream()
                .filter(row -> String.valueOf(n).equals(row.get("n")))
                .mapToLong(row -> "delete".equals(row.get("closed_by")) ? 2 : 1)
                .sum();
        assertThat(ask(cli, "history", TABLE, "EU", spelling(n, 1).toString()).map(RetypedKeyPropertyTest::numberOf))
                .hasSize((int) events)
                .containsOnly(String.valueOf(n));
    }

    private static String numberOf(JsonNode event) {
        return event.get(event.get("after").isNull() ? "before" : "after")
                .get("n")
                .asText();
    }

    private static Stream<JsonNode> ask(Cli cli, String... question) {
        return cli
                .run(Stream.concat(Stream.of(question), Stream.of("--format", "jsonl"))
                        .toArray(String[]::new))
                .expect(0)
                .rows()
                .stream();
    }

    private void change(Transaction tx, int n) {
        List<Object> key = List.of("EU", spelling(n, 1));
        String city = "c" + moments.size();
        if (!table.containsKey(n)) {
            tx.insert(TABLE, "EU", spelling(n, 1), spelling(n, 2), n, city);
        } else if (random.nextInt(4) == 0) {
            tx.delete(TABLE, key);
            table.remove(n);
            return;
        } else {
            city += "u";
            tx.update(TABLE, key, "city", city);
        }
        table.put(n, Map.of("n", String.valueOf(n), "city", city));
    }

    private Object spelling(int n, int column) {
        return server.rows(SPELLINGS).get(n).get(column);
    }

    private String pick(List<String> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    private static List<String> surrogateKeys(LiveProject project) {
        return project.column("select surrogate_key || ' ' || n || ' ' || city from by_own");
    }

    private static Map<String, @Nullable String> withoutKeys(Map<String, @Nullable String> row) {
        Map<String, @Nullable String> rest = new TreeMap<>(row);
        rest.keySet().removeAll(List.of("surrogate_key", "region", "code", "tag"));
        return rest;
    }
}
