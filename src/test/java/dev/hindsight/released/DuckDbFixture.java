package dev.hindsight.released;

import dev.hindsight.auditor.JdbcTables;
import dev.hindsight.auditor.Row;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.zip.GZIPInputStream;

/** The released DuckDB file, byte for byte. */
public final class DuckDbFixture extends Fixture {
    private final Path file;

    public DuckDbFixture(Path folder) throws IOException {
        this(FORMAT_1, folder);
    }

    DuckDbFixture(Path format, Path folder) throws IOException {
        super(format, "duckdb", folder);
        file = folder.toAbsolutePath().resolve("warehouse.duckdb");
        try (InputStream bytes = new GZIPInputStream(open("warehouse.duckdb.gz"))) {
            Files.copy(bytes, file);
        }
    }

    @Override
    public String url() {
        return "jdbc:duckdb:" + file;
    }

    @Override
    public Map<String, List<Row>> tables() throws SQLException {
        return JdbcTables.read(url());
    }
}
