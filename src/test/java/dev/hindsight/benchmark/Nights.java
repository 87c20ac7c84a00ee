package dev.hindsight.benchmark;

import java.io.IOException;
import java.nio.file.Path;
import org.apache.commons.io.file.PathUtils;

/** The work of a night: a small batch in each of many tables. */
record Nights(Benchmark benchmark) {
    /** Each pair of runs takes the next night. */
    void fromExtracts() throws IOException {
        NightWorkload workload = new NightWorkload(benchmark);
        ExportFiles files = new ExportFiles(workload.tables(), Workload.COLUMNS);
        Comparison nights = new Comparison("A night of %d updates in each of %d tables / a script"
                .formatted(NightWorkload.UPDATES, workload.tables().size()));
        try (Site ours = workload.map(new Site(benchmark, null));
                Site theirs = new Site(benchmark, null)) {
            for (int night = 0; night <= benchmark.runs(); night++) {
                Path export = ours.folder().resolve("night-" + night);
                int transactions =
                        night == 0 ? NightWorkload.TRANSACTIONS_OF_HISTORY : NightWorkload.TRANSACTIONS_A_NIGHT;
                files.write(export, transactions, workload::nextTransaction);
                Usage load = ours.reading(export).hindsight("load");
                Usage script = theirs.script(
                        NightScript.class,
                        night == 0 ? "first" : "next",
                        export.toString(),
                        String.join(",", workload.tables()));
                Comparison.agree(workload.checksum(ours), workload.checksum(theirs));
                PathUtils.deleteDirectory(export);
                if (night > 0) {
                    nights.add(load, script);
                }
            }
        }
        nights.printRatio();
    }
}
