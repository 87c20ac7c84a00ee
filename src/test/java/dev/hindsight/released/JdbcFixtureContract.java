package dev.hindsight.released;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.auditor.Auditor;
import dev.hindsight.cli.Cli;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The part of the contract that would take too long on Spark. */
abstract class JdbcFixtureContract extends FixtureContract {
    @Test
    void itTakesARebuildAndAnErasureBeforeAnyLoad() throws Exception {
        Fixture fixture = unpack();
        List<String> keys = surrogateKeys(fixture.tables());
        Cli cli = fixture.cli();

        cli.run("rebuild", "dim_customer").expect(0);
        String head = cli.run("erase dbo.customer 1 --columns notes --reason asked --yes --format jsonl".split(" "))
                .expect(0)
                .rows()
                .get(0)
                .get("head")
                .asText();

        cli.run("verify", "--head", fixture.headBeforeErasure()).expect(0);
        var tables = fixture.tables();
        assertThat(surrogateKeys(tables)).containsExactlyInAnyOrderElementsOf(keys);
        assertThat(Auditor.check(tables::get).head()).isEqualTo(head);
    }

    @Test
    void recordsWithAndWithoutANewFieldVerifyOnOneChain() throws Exception {
        Fixture fixture = unpack();
        Cli cli = fixture.cli();
        fixture.addNextExport();

        GrownProduct.compileIn(folder).run("load").expect(0);

        assertThat(fixture.tables().get("hindsight_shapes"))
                .map(shape -> shape.text("columns").contains(GrownProduct.FIELD))
                .contains(true, false);
        cli.run("verify", "--head", fixture.head()).expect(0);
    }
}
