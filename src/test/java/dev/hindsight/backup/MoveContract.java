package dev.hindsight.backup;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.archive.Archive;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.archive.layout.Image;
import dev.hindsight.archive.layout.Stamp;
import dev.hindsight.cdc.CaptureInstance;
import dev.hindsight.cdc.Lsn;
import dev.hindsight.cdc.Operation;
import dev.hindsight.cdc.SourceColumn;
import dev.hindsight.cdc.SqlType;
import dev.hindsight.cdc.TableName;
import dev.hindsight.cdc.TableShape;
import dev.hindsight.config.WarehouseSettings;
import dev.hindsight.released.FileDigests;
import dev.hindsight.warehouse.Fixtures;
import dev.hindsight.warehouse.Samples;
import dev.hindsight.warehouse.Warehouse;
import dev.hindsight.warehouse.Warehouses;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A warehouse goes from any of some engines to any other. */
public abstract class MoveContract {
    public static final List<String> SHOP_QUESTIONS = List.of(
            "export dim_customer",
            "export dim_customer_region",
            "export dim_product",
            "export fact_order",
            "history dbo.customer 1",
            "as-of dbo.product 2026-03-03T12:00",
            "ddl",
            "status");

    private static final List<String> SAMPLE_QUESTIONS =
            List.of("as-of dbo.sample 2030-01-01T00:00", "export dim_sample");

    @TempDir
    Path root;

    private int sites;

    /** Each gives the URL of a new warehouse in a folder. */
    protected abstract List<Function<Path, String>> engines();

    private Site site(Function<Path, String> engine) throws IOException {
        return Site.in(root.resolve("site" + ++sites), engine);
    }

    @Test
    void theShopGoesToEachEngineAndBackAndLoadsOnAtEveryStop() throws IOException {
        Site first = site(engines().get(0));
        String headBeforeErasure = first.loadDays(1);
        first.cli()
                .write(
                        "old.csv",
                        "sk,id,name,since,until\n70,1,Mocha,2019-01-01,2020-12-31\n71,1,Espresso,2021-01-01,\n");
        first.attempt("adopt dim_product --file old.csv --surrogate-key sk --valid-from since --valid-to until"
                        + " --cutover position --replace --yes")
                .expect(0);
        first.run("erase dbo.customer 1 --columns email --reason asked --yes");
        String head = first.loadDays(2);
        List<String> answers = first.answers(SHOP_QUESTIONS);
        assertThat(String.join("", answers))
                .contains("\"cause\":\"cleanup\"", "\"repair\"", "\"adopted\"")
                .doesNotContain("alder.example");
        Path backup = root.resolve("backup");
        first.run("backup", backup);
        first.loadDays(3);
        List<String> answersNextDay = first.answers(SHOP_QUESTIONS);
        assertThat(answersNextDay).isNotEqualTo(answers);

        for (int stop = 1; stop <= engines().size(); stop++) {
            Site site = site(engines().get(stop % engines().size()));
            assertThat(site.run("restore", backup).get("head").asText()).isEqualTo(head);
            assertThat(site.attempt("verify --head " + headBeforeErasure)
                            .expect(0)
                            .out())
                    .contains("Head: " + head);
            assertThat(site.answers(SHOP_QUESTIONS)).as(site.url()).isEqualTo(answers);
            // Only the record of runs has changed.
            assertThat(site.run("backup", backup).get("files_written").asInt())
                    .as(site.url())
                    .isEqualTo(1);

            site.loadDays(3);
            assertThat(site.answers(SHOP_QUESTIONS)).as(site.url()).isEqualTo(answersNextDay);
            site.attempt("verify --head " + head).expect(0);
        }
    }

    @Test
    void everyTypeAtItsExtremesGoesBetweenAllPairs() throws IOException {
        Set<List<String>> answers = new HashSet<>();
        for (Function<Path, String> from : engines()) {
            Site origin = site(from);
            String head = archiveSamples(origin);
            answers.add(origin.answers(SAMPLE_QUESTIONS));
            Path backup = origin.folder().resolve("backup");
            origin.run("backup", backup);
            for (Function<Path, String> to : engines()) {
                Site target = site(to);
                target.run("restore", backup);
                target.attempt("verify --head " + head).expect(0);
                answers.add(target.answers(SAMPLE_QUESTIONS));

                Path again = target.folder().resolve("backup");
                target.run("backup", again);
                assertThat(FileDigests.under(again.resolve("archive_dbo_sample")))
                        .as("the files from %s and %s", origin.url(), target.url())
                        .isEqualTo(FileDigests.under(backup.resolve("archive_dbo_sample")));
            }
        }
        assertThat(answers).hasSize(1);
        assertThat(answers.iterator().next().get(0))
                .contains("9999-12-31T09:59:59.9999999-14:00", "9".repeat(38), "a\\u0000")
                .hasLineCount(Samples.rows().length + 1);
    }

    /** Not through a source, as neither a file nor the stand-in carries every one of these values. Returns the head. */
    public static String archiveSamples(Site site) {
        TableName name = new TableName("dbo", "sample");
        List<SourceColumn> columns = new ArrayList<>(List.of(new SourceColumn("id", 1, 1, SqlType.INT, false)));
        Samples.BY_TYPE
                .keySet()
                .forEach(type -> columns.add(
                        new SourceColumn("c" + columns.size(), columns.size() + 1, columns.size() + 1, type, false)));
        List<String> key = List.of("id");
        String head;
        try (Warehouse warehouse =
                Warehouses.openForWriting(WarehouseSettings.of(site.url(), site.folder()), Fixtures.SILENT)) {
            Archive archive = Archive.open(warehouse);
            Lsn start = Lsn.parse("0x0000002A000001000020");
            ArchivedTable table = archive.begin(name, start, Instant.EPOCH)
                    .register(name, key, true)
                    .takeShape(
                            new CaptureInstance("dbo_sample", name, null, null, null, start, key),
                            new TableShape(columns, List.of()),
                            column -> false,
                            start,
                            Optional::empty)
                    .snapshotTaken()
                    .table();
            archive.append(table, sink -> {
                sink.begin(Stamp.INITIAL);
                Stream.of(Samples.rows())
                        .forEach(row -> sink.add(Image.of(Operation.INSERT, table.shape(), row, List.of())));
            });
            head = archive.recordHead().orElseThrow().hex();
        }
        site.cli().write("mappings/sample.yaml", "source: dbo.sample\ndimension: dim_sample\n");
        site.run("rebuild dim_sample");
        return head;
    }
}
