package dev.hindsight.released;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.auditor.Auditor;
import dev.hindsight.auditor.Row;
import dev.hindsight.cli.Cli;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DuckDbFixtureTest extends JdbcFixtureContract {
    @Override
    protected Fixture unpack() throws IOException {
        return new DuckDbFixture(folder);
    }

    @Test
    void itsBackupInBackupFormat1IsRestored() throws IOException {
        assertRestores(Fixture.FORMAT_1.resolveSibling("backup-1"), unpack());
    }

    /** The mapping ends with its columns, so an addition may begin with one more. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "first_key: 1000",
                "  peer_city: { from: peer.city, scd: 2 }\njoin: { peer: { table: dbo.customer, on: peer.id = visits } }"
            })
    void aDimensionGainsAKeyMapAndKeepsItsKeysAndHeads(String addition) throws Exception {
        Fixture fixture = unpack();
        List<String> keys = surrogateKeys(fixture.tables());
        Cli cli = fixture.cli();
        String mapping = "mappings/customer.yaml";
        cli.write(mapping, Files.readString(folder.resolve(mapping)) + addition + "\n");

        cli.run("rebuild", "dim_customer").expect(0);
        List<String> rebuilt = surrogateKeys(fixture.tables());
        fixture.addNextExport();
        cli.run("load").expect(0);

        Map<String, List<Row>> tables = fixture.tables();
        assertThat(rebuilt).containsAll(keys);
        assertThat(surrogateKeys(tables)).containsAll(rebuilt).hasSizeGreaterThan(rebuilt.size());
        assertThat(tables.get("hindsight_keys_1"))
                .map(entry -> entry.text("kind"))
                .contains("inherited", "key");
        assertBothHeadsVerify(fixture, cli);
        assertThat(List.of(fixture.head(), fixture.headBeforeErasure())).allMatch(Auditor.check(tables::get)::confirms);
    }
}
