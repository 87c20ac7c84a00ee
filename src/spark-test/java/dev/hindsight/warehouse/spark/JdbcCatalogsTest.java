package dev.hindsight.warehouse.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hindsight.warehouse.FixedTables;
import dev.hindsight.warehouse.NothingLoaded;
import dev.hindsight.warehouse.TestEngine;
import dev.hindsight.warehouse.Warehouse;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class JdbcCatalogsTest {
    @Test
    void aReaderNeitherMakesNorAltersTheCatalogsOwnTables(@TempDir Path folder) {
        String database = TestEngine.POSTGRESQL.freshUrl(folder);
        String withoutViews = Lakes.url(folder.resolve("lake")) + ";type=jdbc;uri=" + database;
        String withViews = withoutViews + ";jdbc.schema-version=V1";
        assertThatThrownBy(() -> Lakes.open(withViews, folder, false)).isInstanceOf(NothingLoaded.class);
        String byClass = withViews.replace("type=jdbc", "catalog-impl=org.apache.iceberg.jdbc.JdbcCatalog");
        assertThatThrownBy(() -> Lakes.open(byClass, folder, false)).isInstanceOf(NothingLoaded.class);
        assertThat(columns(database)).isEmpty();

        Lakes.open(withoutViews, folder, true).close();
        List<String> made = columns(database);
        try (Warehouse reader = Lakes.open(withViews, folder, false)) {
            assertThat(reader.read(FixedTables.FORMAT)).isNotEmpty();
            assertThat(reader.exists("some_view")).isFalse();
        }
        assertThat(columns(database)).isEqualTo(made).doesNotContain("iceberg_type");

        Lakes.open(withViews, folder, true).close();
        assertThat(columns(database)).contains("iceberg_type");
    }

    private static List<String> columns(String database) {
        return TestEngine.column(
                database,
                "select column_name from information_schema.columns where table_schema = 'public' order by 1");
    }
}
