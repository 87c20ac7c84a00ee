package dev.hindsight.setup;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.hindsight.cdc.CaptureInstance;
import dev.hindsight.cdc.Lsn;
import dev.hindsight.cdc.TableShape;
import dev.hindsight.cli.Cli;
import dev.hindsight.config.SourceSettings;
import dev.hindsight.source.ColumnChoice;
import dev.hindsight.source.Feed;
import dev.hindsight.source.Source;
import dev.hindsight.source.extract.ExtractSource;
import dev.hindsight.source.sqlserver.Notes;
import dev.hindsight.source.sqlserver.TypeSamples;
import dev.hindsight.standin.Faults;
import dev.hindsight.standin.StandIn;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ExtractTest extends OnServer {
    private static final String CHANGES = "cdc.dbo_customer_CT";

    /** The other side, where exports arrive. Its settings are wrong for these files, and must not matter. */
    private Cli apart;

    @BeforeEach
    void configureBothSides() {
        configure();
        apart = new Cli(folder.resolve("apart"))
                .write(
                        "hindsight.yaml",
                        "source:\n  extracts: ../out\n  encoding: windows-1252\n  null_text: ''\nmappings: ../mappings\n");
    }

    private JsonNode extract(String... options) {
        return cli.run(Stream.concat(Stream.of("extract", "out", "--format", "jsonl"), Stream.of(options))
                        .toArray(String[]::new))
                .expect(0)
                .rows()
                .get(0);
    }

    private Feed newestExport() {
        Source exports = new ExtractSource(
                new SourceSettings.Extracts(folder.resolve("out"), StandardCharsets.ISO_8859_1, "", null, false),
                new Notes());
        return exports.feeds().get(exports.feeds().size() - 1);
    }

    @Test
    void exportsJoinedTablesWithoutWhatTheDefaultsExclude() throws IOException {
        server.createTable("dbo.town", "name nvarchar(50) primary key, region nvarchar(50), PasswordHash varchar(40)");
        server.commit(tx -> tx.insert("dbo.town", "Köln", "Rhein", "hash-three"));
        server.enable("dbo.town");
        server.commit(tx -> tx.insert("dbo.town", "Bergen", "Vestland", "hash-four"));
        cli.write("hindsight.yaml", read("hindsight.yaml") + "\ndefaults: { exclude: [passwordhash, regoin] }")
                .write(
                        "mappings/customer.yaml",
                        """
                source: dbo.customer
                dimension: dim_customer
                join: { t: { table: dbo.town, on: t.name = city } }
                columns: { city: { from: t.region, scd: 2 } }
                """);

        Cli.Result result = cli.run("extract", "out").expect(0);

        assertThat(result.out()).contains("dbo.town");
        assertThat(result.err())
                .contains("defaults.exclude", "regoin", "Did you mean region?")
                .doesNotContain("passwordhash");
        try (Stream<Path> files = Files.walk(folder.resolve("out"))) {
            assertThat(files.filter(Files::isRegularFile))
                    .allSatisfy(file -> assertThat(Files.readString(file)).doesNotContain("hash-"));
        }
        apart.write("hindsight.yaml", read("apart/hindsight.yaml") + "defaults: { exclude: [passwordhash] }");
        apart.run("load").expect(0);
        assertThat(cities(apart)).contains("1 Vestland update", "2 Rhein insert");
    }

    @Test
    void noFileOfAnExportCanBeLoadedInPart() throws IOException {
        server.commit(tx -> tx.update(CUSTOMER, 2, "city", "Stockholm"));
        Path export = folder.resolve("out")
                .resolve(Path.of(extract().get("export").asText()).getFileName());
        List<Path> files;
        try (Stream<Path> listed = Files.list(export)) {
            files = listed.sorted().toList();
        }
        assertThat(files).hasSize(8);
        for (Path file : files) {
            String whole = Files.readString(file);
            Files.delete(file);
            assertThat(apart.run("load").expect(2).err()).contains(file.getFileName() + " is missing", "not whole");
            Files.writeString(file, whole.substring(0, whole.lastIndexOf('\n', whole.length() - 2) + 1));
            assertThat(apart.run("load").expect(2).err())
                    .contains(file.getFileName().toString(), "not whole");
            Files.writeString(file, whole);
        }
        apart.run("history", CUSTOMER, "2").expect(2);
        apart.run("load").expect(0);
        assertThat(newestExport().database().name()).isEqualTo(StandIn.DATABASE);

        // Once it is loaded, and is not the newest, it may be thinned out.
        extract();
        Files.delete(export.resolve("dbo.customer.csv"));
        apart.run("load").expect(0);
    }

    @Test
    void aWholeExportShowsWhatAnExportWithoutAManifestLost() throws IOException {
        server.commit(tx -> tx.update(CUSTOMER, 2, "city", "Stockholm"));
        Path export = folder.resolve("out")
                .resolve(Path.of(extract().get("export").asText()).getFileName());
        Path changes = export.resolve("dbo_customer_CT.csv");
        Files.delete(export.resolve("hindsight-manifest.json"));
        Files.writeString(
                changes,
                Files.readString(changes).replace("has_manifest", "other").replace("Stockholm", "Stock"));
        apart.run("load").expect(0);

        extract();

        assertThat(apart.run("load").expect(3).err()).contains("differs in city");
    }

    @Test
    void givesTheHistoryOfALiveLoadThroughAHandOverAndAGap() {
        List<Boolean> snapshots = new ArrayList<>();
        Runnable both = () -> {
            snapshots.add(!extract().get("snapshot_rows").isNull());
            cli.run("load", "--repair").expect(0);
        };
        both.run();
        server.commit(tx -> tx.update(CUSTOMER, 2, "city", null).insert(CUSTOMER, 3, "NULL", ""));
        both.run();
        server.addColumn(CUSTOMER, "tier int default 7");
        server.enable(CUSTOMER, "dbo_customer_v2");
        server.commit(tx -> tx.update(CUSTOMER, 1, "tier", 8));
        both.run();
        server.commit(tx -> tx.delete(CUSTOMER, 3));
        server.cleanup(server.heartbeat());
        both.run();

        assertThat(apart.run("load").expect(3).err()).contains("gap");
        apart.run("load", "--repair").expect(0);

        assertThat(snapshots).containsExactly(true, false, true, true);
        assertThat(apart.run("export", "dim_customer", "--format", "jsonl")
                        .expect(0)
                        .out())
                .contains("\"closed_by\":\"repair\"", "\"tier\":7")
                .isEqualTo(
                        cli.run("export", "dim_customer", "--format", "jsonl").out());
    }

    @Test
    void keepsEveryTypeAndAwkwardTextExactly() {
        List<TypeSamples.Sample> samples = new ArrayList<>(TypeSamples.ALL.stream()
                .filter(sample -> !sample.type().contains("variant"))
                .toList());
        Stream.of(
                        "NULL",
                        "",
                        " a ",
                        "\"q\",\r\n",
                        "=1+1",
                        "-2+cmd|x",
                        "+47 22 33",
                        "\0",
                        "\uD800",
                        "0x0041",
                        "(1 row affected)")
                .forEach(text -> samples.add(new TypeSamples.Sample("nvarchar(20)", text, text)));
        server.createTable(
                "dbo.[a/b]",
                IntStream.range(0, samples.size())
                        .mapToObj(i -> "[ c" + i + "] " + samples.get(i).type())
                        .collect(Collectors.joining(", ", "", ", id int primary key")));
        server.enable("dbo.[a/b]");
        server.commit(tx -> tx.insert(
                "dbo.[a/b]",
                Stream.concat(samples.stream().map(TypeSamples.Sample::written), Stream.of(1))
                        .toArray()));
        cli.write("mappings/customer.yaml", "source: dbo.a/b");

        Path written = Path.of(extract().get("export").asText());

        Feed export = newestExport();
        CaptureInstance instance = export.instances().get(0);
        TableShape shape = export.shape(instance, ColumnChoice.ALL);
        List<Object[]> rows = new ArrayList<>();
        export.read(instance, shape, Lsn.ZERO, export.end().orElseThrow().lsn(), change -> rows.add(change.values()));
        export.snapshots().scan(instance, shape, Set.of(), rows::add);
        Object[] expected = Stream.concat(samples.stream().map(TypeSamples.Sample::read), Stream.of(1L))
                .toArray();
        assertThat(rows).containsExactly(expected, expected);
        assertThat(written.resolve("dbo.a%2Fb.csv"))
                .content(StandardCharsets.UTF_8)
                .contains("+47 22 33")
                .doesNotContain("=1+1", "cmd|");
        assertThat(export.database().retention()).isEqualTo(Duration.ofDays(3));
    }

    @Test
    void neverSelectsAnExcludedColumnAndRefusesAMistypedOne() throws IOException {
        cli.write("mappings/customer.yaml", "source: customer\nexclude: [PasswordHsh]");
        assertThat(cli.run("extract", "out").expect(2).err()).contains("Did you mean PasswordHash?");
        assertThat(folder.resolve("out")).isEmptyDirectory();

        cli.write("mappings/customer.yaml", "source: customer\nexclude: [passwordhash]");
        Path export = Path.of(extract().get("export").asText());

        assertThat(server.statements()).noneMatch(sql -> sql.contains("PasswordHash"));
        assertThat(Files.readString(export.resolve("dbo_customer_CT.csv"))
                        + Files.readString(export.resolve("dbo.customer.csv")))
                .contains("Köln")
                .doesNotContain("hash-");
    }

    @Test
    void writesEachRowOnceWhenTheConnectionIsCut() {
        Faults.Fault cut = server.faults().afterRows(2, CHANGES).cutConnection();

        JsonNode result = extract("--no-snapshot");

        assertThat(cut.fired()).isOne();
        assertThat(result.get("change_rows").asLong()).isEqualTo(3);
        assertThat(result.get("snapshot_rows").isNull()).isTrue();
    }

    @Test
    void statesTheLowWatermarkThatCleanupLeftWhileItRead() {
        String kept = server.commit(tx -> tx.delete(CUSTOMER, 2));
        Faults.Fault cleanup = server.faults().afterRows(3, CHANGES).run(() -> server.cleanup(kept));

        assertThat(extract().get("change_rows").asLong()).isOne();

        assertThat(cleanup.fired()).isOne();
        assertThat(newestExport().instances().get(0).startLsn()).isEqualTo(Lsn.parse(kept));
    }

    @Test
    void includesAChangeMadeDuringTheSnapshot() {
        Faults.Fault write = server.faults()
                .afterRows(1, CUSTOMER)
                .run(() -> server.commit(tx -> tx.update(CUSTOMER, 2, "city", "Bonn")));

        extract();
        apart.run("load").expect(0);

        assertThat(write.fired()).isOne();
        assertThat(cities(apart))
                .containsExactly("1 Oslo initial", "1 Bergen update", "2 Köln insert", "2 Bonn update");
    }

    @Test
    void leavesOutATableThatFailsUntilTheNextExport() {
        server.createTable("dbo.orders", "id int primary key");
        server.enable("dbo.orders");
        cli.write("mappings/orders.yaml", "source: orders");
        server.faults().afterRows(3, CHANGES).fail(823).times(100);

        Cli.Result first = cli.run("extract", "out").expect(1);
        assertThat(first.err()).contains("dbo.customer is left out", "823");
        assertThat(first.out()).contains("dbo.orders").doesNotContain("customer");

        server.faults().clear();
        assertThat(extract().get("snapshot_rows").asLong()).isEqualTo(2);
        apart.run("load").expect(0);
        assertThat(cities(apart)).hasSize(3);
    }

    @Test
    void needsALiveSource() {
        assertThat(apart.run("extract", "again").expect(2).err()).contains("source.url");
    }
}
