package dev.hindsight.released;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.auditor.Auditor;
import dev.hindsight.auditor.Row;
import dev.hindsight.cli.Cli;
import dev.hindsight.warehouse.TestEngine;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What every release must do with a warehouse that an earlier one wrote, on each engine. */
public abstract class FixtureContract {
    /** Every name and address that the exports give the erased customer, the held-back one included. */
    private static final List<Object> ERASED = List.of(
            "Ada Alder",
            "Ada Aspen",
            "ada@example.com",
            "alder@example.com",
            "lost@example.com",
            "erased@example.com",
            "later@example.com");

    @TempDir
    protected Path folder;

    protected abstract Fixture unpack() throws IOException;

    @Test
    void beforeItsFirstLoadItVerifiesAndAnswersWithoutBeingWritten() throws Exception {
        Fixture fixture = unpack();
        fixture.addNextExport();
        Cli reader = fixture.reader();
        Map<String, ?> untouched = fixture.state();

        assertThat(reader.run("verify", "--source").expect(0).out()).contains(fixture.head());
        assertBothHeadsVerify(fixture, reader);
        assertSame(fixture.answers(), reader);
        reader.run("erase", "dbo.customer", "2", "--columns", "email", "--reason", "a preview")
                .expect(0);
        reader.run("rebuild", "dim_customer", "--dry-run").expect(0);
        reader.run("load", "--dry-run").expect(0);
        // Whether it finds a fault depends on the reader's rights.
        assertThat(reader.run("doctor").status()).isIn(0, 4);
        assertThat(ServedPage.fetch(folder, "record?table=dbo.customer&key=1")).contains("Narvik", "request 17");
        assertThat(fixture.state()).isEqualTo(untouched);

        Auditor auditor = Auditor.check(fixture.tables()::get);
        assertThat(auditor.head()).isEqualTo(fixture.head());
        assertThat(auditor.confirms(fixture.headBeforeErasure())).isTrue();
    }

    @Test
    void itLoadsOnAsTheReleaseDidAndKeepsItsHeads() throws Exception {
        Fixture fixture = unpack();
        List<String> keys = surrogateKeys(fixture.tables());
        Cli cli = fixture.cli();

        fixture.addNextExport();
        String head = cli.run("load", "--format", "jsonl")
                .expect(0)
                .rows()
                .get(0)
                .get("head")
                .asText();

        assertBothHeadsVerify(fixture, cli);
        assertSame(fixture.answersAfterLoad(), cli);
        Map<String, List<Row>> tables = fixture.tables();
        assertThat(surrogateKeys(tables)).containsAll(keys).hasSizeGreaterThan(keys.size());
        assertThat(tables.values().stream().flatMap(List::stream).flatMap(row -> row.cells().values().stream()))
                .contains("basalt@example.com")
                .doesNotContainAnyElementsOf(ERASED);

        Auditor auditor = Auditor.check(tables::get);
        assertThat(auditor.head()).isEqualTo(head).isNotEqualTo(fixture.head());
        assertThat(List.of(fixture.head(), fixture.headBeforeErasure())).allMatch(auditor::confirms);
    }

    @Test
    void itIsBackedUpAsItIsAndLoadsOnFromTheRestore() throws Exception {
        Fixture fixture = unpack();
        fixture.reader().run("backup", "backup").expect(0);
        assertRestores(folder.resolve("backup"), fixture);
    }

    protected final void assertRestores(Path backup, Fixture fixture) throws IOException {
        Cli restored = fixture.cli(TestEngine.DUCKDB.urlFromTemplate(folder));

        assertThat(restored.run("restore", backup.toAbsolutePath().toString())
                        .expect(0)
                        .out())
                .contains(fixture.head());

        assertBothHeadsVerify(fixture, restored);
        assertSame(
                fixture.answers().stream()
                        .filter(answer -> !answer.question().contains("--runs"))
                        .toList(),
                restored);
        fixture.addNextExport();
        restored.run("load").expect(0);
        assertSame(fixture.answersAfterLoad(), restored);
    }

    @Test
    void itStillVerifiesOnceARecordHasGainedAField() throws Exception {
        Fixture fixture = unpack();
        fixture.cli();
        assertThat(GrownProduct.compileIn(folder)
                        .run("verify", "--head", fixture.head())
                        .expect(0)
                        .out())
                .contains("No fault found");
    }

    protected static void assertBothHeadsVerify(Fixture fixture, Cli cli) throws IOException {
        assertThat(cli.run("verify", "--head", fixture.head()).expect(0).out()).doesNotContain("request 17");
        assertThat(cli.run("verify", "--head", fixture.headBeforeErasure())
                        .expect(0)
                        .out())
                .as("the erasures since that head")
                .contains("request 17", "request 18");
    }

    private static void assertSame(List<Answer> answers, Cli cli) throws IOException {
        assertThat(answers).isNotEmpty();
        for (Answer answer : answers) {
            answer.assertSameFrom(cli);
        }
    }

    /** Each key, with the version that it stands for. */
    protected static List<String> surrogateKeys(Map<String, List<Row>> tables) {
        return tables.get("dim_customer").stream()
                .map(row -> row.values(List.of("customer_key", "id", "since")).toString())
                .toList();
    }
}
