package dev.hindsight.warehouse.duckdb;

import dev.hindsight.config.WarehouseSettings;
import dev.hindsight.report.Reporter;
import dev.hindsight.warehouse.Engine;
import dev.hindsight.warehouse.Formats;
import dev.hindsight.warehouse.ParquetFiles;
import dev.hindsight.warehouse.Warehouse;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.stream.Stream;

/** DuckDB, inside this process. Its file is open to one writer, or to any number of readers. */
public final class DuckDbEngine implements Engine {
    private static final Duration WRITER_TIMEOUT = Duration.ofSeconds(60);

    @Override
    public String urlPrefix() {
        return DuckDbFile.PREFIX;
    }

    @Override
    public void loadDriver() {
        DuckDbWarehouse.loadDriver();
    }

    @Override
    public Warehouse open(WarehouseSettings settings, boolean writable, Formats formats, Reporter reporter) {
        return DuckDbWarehouse.open(settings, writable, formats, reporter, WRITER_TIMEOUT);
    }

    @Override
    public boolean checkRights(WarehouseSettings settings) {
        DuckDbRights.check(settings);
        return true;
    }

    @Override
    public Optional<Duration> writerTimeout() {
        return Optional.of(WRITER_TIMEOUT);
    }

    @Override
    public boolean keepsDataIn(WarehouseSettings settings, Path file) throws IOException {
        Path given = DuckDbFile.locate(settings);
        Path own = Files.exists(given) ? given.toRealPath() : given.normalize();
        return Stream.of("", ".wal", ".lock", ".erasing", SoundTables.SUFFIX)
                .anyMatch(suffix -> file.equals(own.resolveSibling(own.getFileName() + suffix)));
    }

    @Override
    public Optional<ParquetFiles> parquetFiles(Path scratchParent) {
        return Optional.of(DuckDbParquet.open(scratchParent));
    }

    @Override
    public boolean hasLogin() {
        return false;
    }
}
