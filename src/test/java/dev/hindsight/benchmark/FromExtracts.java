package dev.hindsight.benchmark;

import dev.hindsight.archive.SealingTime;
import dev.hindsight.warehouse.Warehouse;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import org.apache.commons.io.file.PathUtils;
import org.jspecify.annotations.Nullable;

/** The works that load exports. */
record FromExtracts(Benchmark benchmark) {
    private static final int SAMPLE_SHARE = 40;
    private static final int BATCH = 20_000;

    void intoDuckDb() throws IOException {
        Comparison load = new Comparison("Extract into DuckDB / read_csv and a window query");
        Comparison rebuild = new Comparison("Rebuild / the window query");
        double sealing = 0;
        for (int run = 0; run < benchmark.runs(); run++) {
            try (Site ours = benchmark.customers(null).reading(benchmark.standard());
                    Site theirs = new Site(benchmark, null)) {
                load.add(ours.hindsight("load"), theirs.baseline("duckdb", benchmark.standard()));
                Comparison.agree(ours.checksum(), theirs.checksum());
                rebuild.add(ours.hindsight("rebuild", "dim_customer"), theirs.baseline("window", benchmark.standard()));
                Comparison.agree(ours.checksum(), theirs.checksum());
                if (run == 0) {
                    System.out.println(ours.value("select count(*) from archive_dbo_customer") + " change rows, "
                            + ours.checksum());
                    sealing = sealingSeconds(ours);
                }
            }
        }
        load.printRatio();
        rebuild.printRatio();
        System.out.printf(
                Locale.ROOT,
                "Sealing takes %.1f s, or %.0f%% of that load's processor time%n",
                sealing,
                100 * sealing / load.cpuSeconds());
    }

    private static double sealingSeconds(Site site) {
        try (Warehouse warehouse = site.open()) {
            return SealingTime.seconds(warehouse);
        }
    }

    void intoPostgreSql(@Nullable String server) throws IOException {
        if (server == null) {
            System.out.println("PostgreSQL is left out: name a server with --postgresql.");
            return;
        }
        Comparison bulk = new Comparison("Extract into PostgreSQL / COPY and a window query");
        Comparison single = new Comparison("The same / row at a time, on 1/" + SAMPLE_SHARE + " of the changes");
        Path sample = benchmark.export("sample", benchmark.changes() / SAMPLE_SHARE);
        String sampleChecksum;
        try (Site ours = benchmark.customers(server).reading(sample)) {
            ours.hindsight("load");
            sampleChecksum = ours.checksum();
        }
        for (int run = 0; run < benchmark.runs(); run++) {
            Usage load;
            String checksum;
            try (Site ours = benchmark.customers(server).reading(benchmark.standard())) {
                load = ours.hindsight("load");
                checksum = ours.checksum();
            }
            try (Site theirs = new Site(benchmark, server)) {
                bulk.add(load, theirs.baseline("postgresql", benchmark.standard()));
                Comparison.agree(checksum, theirs.checksum());
            }
            try (Site theirs = new Site(benchmark, server)) {
                single.add(load, theirs.baseline("row-at-a-time", sample));
                Comparison.agree(sampleChecksum, theirs.checksum());
            }
        }
        bulk.printRatio();
        single.print("%.1f times faster", (hindsight, other) -> other * SAMPLE_SHARE / hindsight);
    }

    /** The large load is run once, for its length; its warehouse then takes the batches. */
    void asHistoryGrows() throws IOException {
        try (Growing small = new Growing(benchmark, benchmark.changes());
                Growing large = new Growing(benchmark, 10 * benchmark.changes())) {
            Comparison tenfold = new Comparison("Ten times the changes / the standard workload");
            tenfold.add(large.load(10 * benchmark.changes()), small.load(benchmark.changes()));
            tenfold.printRatio();
            Comparison batch = new Comparison(
                    "%,d changes into %,d versions / into %,d".formatted(BATCH, large.versions(), small.versions()));
            for (int run = 0; run < benchmark.runs(); run++) {
                batch.add(large.load(BATCH), small.load(BATCH));
            }
            batch.printRatio();
        }
    }

    /** A warehouse that takes one export after another. */
    private static final class Growing implements AutoCloseable {
        private final ExportFiles files = new ExportFiles(List.of("customer"), Workload.COLUMNS);
        private final Workload workload;
        private final Site site;
        private long opened;

        Growing(Benchmark benchmark, int changes) throws IOException {
            workload = benchmark.workload(changes);
            site = benchmark.customers(null);
        }

        Usage load(int changes) throws IOException {
            Path export = site.folder().resolve("export-" + opened);
            files.write(export, changes / Workload.PER_TRANSACTION, () -> {
                List<Workload.Change> transaction = workload.nextTransaction();
                opened += transaction.stream().filter(Growing::opensAVersion).count();
                return transaction;
            });
            Usage usage = site.reading(export).hindsight("load");
            PathUtils.deleteDirectory(export);
            Comparison.agree(versions(), opened);
            return usage;
        }

        private static boolean opensAVersion(Workload.Change change) {
            return change.after() != null
                    && (change.before() == null
                            || !change.before()
                                    .subList(0, Workload.FIRST_CURRENT)
                                    .equals(change.after().subList(0, Workload.FIRST_CURRENT)));
        }

        long versions() {
            return Long.parseLong(site.value("select count(*) from dim_customer"));
        }

        @Override
        public void close() throws IOException {
            site.close();
        }
    }
}
