package dev.hindsight.benchmark;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.apache.commons.io.file.PathUtils;
import org.jspecify.annotations.Nullable;

/** A backup and a restore of the standard workload, beside its load. */
record Backups(Benchmark benchmark) {
    /** @param server null for DuckDB */
    void run(@Nullable String server) throws IOException {
        String engine = server == null ? "DuckDB" : "PostgreSQL";
        Comparison backup = new Comparison("Backup from " + engine + " / the load");
        Comparison again = new Comparison("The same with nothing new / the load");
        Comparison restore = new Comparison("Restore into " + engine + " / the load");
        for (int run = 0; run < benchmark.runs(); run++) {
            try (Site loaded = benchmark.customers(server).reading(benchmark.standard());
                    Site restored = benchmark.customers(server).reading(benchmark.standard())) {
                Path folder = loaded.folder().resolve("backup");
                Usage load = loaded.hindsight("load");
                backup.add(loaded.hindsight("backup", folder.toString()), load);
                again.add(loaded.hindsight("backup", folder.toString()), load);
                restore.add(restored.hindsight("restore", folder.toString()), load);
                Comparison.agree(restored.checksum(), loaded.checksum());
                if (run == 0) {
                    System.out.printf("The backup has %,d MB%n", PathUtils.sizeOfDirectory(folder) / 1_000_000);
                }
            }
        }
        List.of(backup, again, restore).forEach(Comparison::printRatio);
    }
}
