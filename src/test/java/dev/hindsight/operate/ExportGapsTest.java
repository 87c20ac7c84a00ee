package dev.hindsight.operate;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.hindsight.cli.Cli;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What status and answers say of the gaps that loads find in exports, before and after the repair. */
class ExportGapsTest {
    @TempDir
    Path folder;

    private Exports source;

    @BeforeEach
    void start() {
        source = new Exports(folder);
    }

    private Cli.Result run(String line) {
        return source.cli.run(line.split(" ")).expect(0);
    }

    private JsonNode status() {
        return run("status --format jsonl").rows().get(0);
    }

    private void replace(String file, String part, String replacement) throws IOException {
        source.cli.write(file, Files.readString(folder.resolve(file)).replace(part, replacement));
    }

    @Test
    void aChangeThatWasCopiedInPart() throws IOException {
        source.add("Oslo", Duration.ofHours(2)).load(0);
        source.add("Stockholm", Duration.ofHours(1));
        replace("extracts/export-2/dbo_customer_CT.csv", "Stockholm", "Stock");
        source.load(0);
        source.add("Bergen").load(3);

        assertThat(status().at("/open_gap/cause").asText()).isEqualTo("disagreed");
        assertThat(run("transaction " + Exports.lsn(2)).err()).contains("not repaired yet", "contradicted");

        source.load(0, "--repair");
        assertThat(status().get("open_gap").isNull()).isTrue();
        assertThat(status().at("/gaps/0/cause").asText()).isEqualTo("disagreed");
        for (String question : new String[] {"transaction ", "as-of customer "}) {
            Cli.Result doubted = run(question + Exports.lsn(2));
            assertThat(doubted.out()).contains("Stock").doesNotContain("Stockholm");
            assertThat(doubted.err()).contains("touches a gap. An export contradicted");
            assertThat(run(question + Exports.lsn(1)).err()).doesNotContain("warning");
        }
        Cli.Result present = run("as-of customer " + Exports.lsn(3));
        assertThat(present.out()).contains("Stockholm");
        assertThat(present.err()).doesNotContain("warning");
    }

    @Test
    void aSnapshotThatWasCopiedInPart() {
        source.add("Oslo", Duration.ofHours(1));
        source.cli.write("extracts/export-1/dbo.customer.csv", "id,city\n1,Oslo\n9,Stock");
        source.load(0);
        source.cli.write("extracts/export-1/dbo.customer.csv", "id,city\n1,Oslo\n9,Stockholm\n");
        source.load(3);
        assertThat(run("as-of customer 2001-01-01").err()).contains("not repaired yet", "contradicted");

        source.load(0, "--repair");
        Cli.Result doubted = run("as-of customer 2001-01-01");
        assertThat(doubted.out()).contains("Stock").doesNotContain("Stockholm");
        assertThat(doubted.err()).contains("touches a gap. An export contradicted");
    }

    @Test
    void anotherDatabase() {
        source.add("Oslo", Duration.ofHours(2));
        source.cli.write("extracts/export-1/database.csv", "identity\nfamily-1/fork-1\n");
        source.load(0);
        source.lose("Bergen").add("Riga");
        source.cli.write("extracts/export-3/database.csv", "identity\nfamily-2/fork-1\n");
        source.load(3);
        assertThat(run("status").out()).contains("Open gap in dbo.customer (new_database)");
        assertThat(run("export dim_customer").err()).contains("Another database", "--new-database");

        source.load(0, "--repair", "--new-database");
        assertThat(run("status").out())
                .contains("Gap in dbo.customer (new_database)", "History resumes at " + Exports.lsn(3))
                .doesNotContain("Open gap");
        assertThat(run("history customer 1").err()).contains("Another database").doesNotContain("restored");
    }
}
