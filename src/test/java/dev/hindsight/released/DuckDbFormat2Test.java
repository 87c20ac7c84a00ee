package dev.hindsight.released;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.auditor.Row;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class DuckDbFormat2Test extends FixtureContract {
    @Override
    protected Fixture unpack() throws IOException {
        return new DuckDbFixture(Fixture.FORMAT_2, folder);
    }

    @Test
    void itsBackupIsRestored() throws IOException {
        assertRestores(Fixture.FORMAT_2.resolve("duckdb/backup"), unpack());
    }

    @Test
    void itHoldsAllThatTheFormatCan() throws Exception {
        Map<String, List<Row>> tables = unpack().tables();

        assertThat(tables).allSatisfy((name, rows) -> assertThat(rows).as(name).isNotEmpty());
        assertThat(kinds(tables, "hindsight_seals"))
                .contains("rows", "table", "shape", "ddl", "gap", "erasure", "erased_key", "adoption", "keys");
        assertThat(kinds(tables, "hindsight_keys_")).contains("inherited", "key", "boundary", "inferred", "loose");
    }

    private static Stream<String> kinds(Map<String, List<Row>> tables, String prefix) {
        return tables.keySet().stream()
                .filter(name -> name.startsWith(prefix))
                .flatMap(name -> tables.get(name).stream())
                .map(row -> row.text("kind"));
    }
}
