package dev.hindsight.dimension;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.standin.StandIn;
import dev.hindsight.warehouse.TestEngine;
import java.nio.file.Path;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test {@link Towns} of its own, on DuckDB. */
abstract class InTowns {
    @TempDir
    Path folder;

    @AutoClose
    final StandIn server = Towns.startServer();

    LiveProject project;
    Towns towns;

    @BeforeEach
    final void begin() {
        project = new LiveProject(folder, server, TestEngine.DUCKDB);
        towns = new Towns(server, project.cli());
    }

    /** The archives, taken from their beginnings, give just the rows that the loads left. */
    final void assertVerifies() {
        assertThat(towns.run("verify").expect(0).out()).contains("dim_customer has exactly");
    }
}
