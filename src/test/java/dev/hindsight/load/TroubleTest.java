package dev.hindsight.load;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.hindsight.archive.Archive;
import dev.hindsight.config.Config;
import dev.hindsight.operate.Sources;
import dev.hindsight.report.ExitStatus;
import dev.hindsight.report.Reporter;
import dev.hindsight.source.Source;
import dev.hindsight.warehouse.TestEngine;
import dev.hindsight.warehouse.Warehouse;
import dev.hindsight.warehouse.Warehouses;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Trouble that no one foresaw for a table is still that table's alone. */
class TroubleTest {
    /** Fails at the one warning of the load, which a table with an uncaptured column gives. */
    private static final class FullDisk implements Reporter {
        @Override
        public void note(String message) {}

        @Override
        public void warn(String message) {
            throw new UncheckedIOException("cannot keep rows in /scratch: no space", new IOException("no space"));
        }
    }

    @Test
    void aFullDiskUnderOneTableStopsNoOther(@TempDir Path folder) {
        String changes = "__$start_lsn,__$operation,id\n" + SmallExports.lsn(20) + ",2,1\n";
        new SmallExports(folder, TestEngine.DUCKDB, "id,city")
                .export("1", "10 2026-03-02T08:00", "20 2026-03-02T09:00 2,1,Oslo")
                .file("mappings/first.yaml", "source: dbo.first\n")
                .file("extracts/1/dbo_first_CT.csv", changes)
                .file(
                        "extracts/1/change_tables.csv",
                        "source_schema,source_table,capture_instance\ndbo,first,dbo_first\ndbo,item,dbo_item\n")
                .file(
                        "extracts/1/ddl_history.csv",
                        "capture_instance,ddl_command,ddl_lsn\ndbo_first,ALTER TABLE dbo.first ADD tier int,"
                                + SmallExports.lsn(20) + "\n");
        Config config = Config.read(folder.resolve("hindsight.yaml"), Map.of());
        Reporter reporter = new FullDisk();

        try (Warehouse warehouse = Warehouses.openForWriting(config.warehouse(), reporter);
                Source source = Sources.open(config.source(), reporter)) {
            LoadSummary summary = new Load(Archive.open(warehouse), source, config.source(), reporter)
                    .run(config.mappings(), LoadOptions.DEFAULT);

            assertThat(summary.tables())
                    .extracting(table -> table.table().table(), LoadSummary.TableOutcome::status)
                    .containsExactly(tuple("first", ExitStatus.FAILED), tuple("item", ExitStatus.DONE));
            assertThat(summary.dimensions().get(0).versionsWritten()).isOne();
            assertThat(summary.faults()).singleElement().asString().contains("/scratch", "run again");
        }
    }
}
