package dev.hindsight.benchmark;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.commons.io.file.PathUtils;

/** The star of {@link StarWorkload} in DuckDB: derived from its archive, and then given batches. */
record Stars(Benchmark benchmark) {
    private static final int CHANGES = 500_000;
    private static final int BATCH = 20_000;
    private static final String FILE = "warehouse.duckdb";

    /** Surrogate keys may differ, so a fact's are replaced by the versions that they lead to. */
    private static final String CHECKSUMS =
            """
            select (select count(*) || ' versions, checksum ' || sum(hash(concat_ws('|', id, segment, credit_limit, city, region,
                        name, email, valid_from, valid_to, is_current, version_number)))
                    from dim_customer where surrogate_key > 0)
                || '; ' || count(*) || ' facts, checksum ' || sum(hash(concat_ws('|', f.id, quantity, amount, inserted_at,
                    changed_at, c.id, c.version_number, d.id, d.version_number)))
            from fact_sale f
            left join (from dim_customer where surrogate_key > 0) c on c.surrogate_key = f.customer_key
            left join (from dim_customer where surrogate_key > 0) d on d.surrogate_key = f.ship_to_key""";

    void run() throws IOException {
        int changes = benchmark.scaled(CHANGES);
        try (Shop small = new Shop(changes);
                Shop large = new Shop(10 * changes)) {
            small.take(changes, "load", "--archive-only");
            Comparison whole = new Comparison("A star from its archive / interval and as-of joins");
            for (int run = 0; run < benchmark.runs(); run++) {
                try (Site ours = small.copy();
                        Site theirs = small.copy()) {
                    whole.add(ours.hindsight("load"), theirs.script(StarScript.class));
                    Comparison.agree(ours.value(CHECKSUMS), theirs.value(CHECKSUMS));
                }
            }
            whole.printRatio();

            small.site.hindsight("load");
            System.out.println(small.site.value(CHECKSUMS));
            large.take(10 * changes, "load").print("Archiving and deriving ten times that");
            Comparison batch = new Comparison("%,d changes into ten times that star / into it".formatted(BATCH));
            for (int run = 0; run < benchmark.runs(); run++) {
                batch.add(large.take(BATCH, "load"), small.take(BATCH, "load"));
            }
            small.check();
            large.check();
            batch.printRatio();
        }
    }

    /** A warehouse that takes one export after another. */
    private final class Shop implements AutoCloseable {
        private final ExportFiles files = new ExportFiles(StarWorkload.TABLES);
        private final StarWorkload workload;
        private final Site site = site();
        private final Path exports = site.folder().resolve("exports");
        private int taken;

        Shop(int changes) throws IOException {
            workload = new StarWorkload(benchmark.seed(), changes);
            site.reading(exports);
        }

        private Site site() throws IOException {
            return new Site(benchmark, null)
                    .mapping("customer", StarWorkload.CUSTOMERS)
                    .mapping("sale", StarWorkload.SALES);
        }

        /** Leaves an export with nothing new in place of the one that was loaded, so that no later load reads that again. */
        Usage take(int changes, String... command) throws IOException {
            export(changes);
            Usage usage = site.hindsight(command);
            export(0);
            return usage;
        }

        private void export(int changes) throws IOException {
            PathUtils.cleanDirectory(Files.createDirectories(exports));
            files.writeInterleaved(
                    exports.resolve("export-" + taken++),
                    changes / Workload.PER_TRANSACTION,
                    workload::nextTransaction);
        }

        Site copy() throws IOException {
            Site copy = site().reading(exports);
            Files.copy(site.folder().resolve(FILE), copy.folder().resolve(FILE));
            return copy;
        }

        /** That the batches have left what the script derives from the whole archive. */
        void check() throws IOException {
            String ours = site.value(CHECKSUMS);
            site.execute("drop table dim_customer", "drop table fact_sale");
            site.script(StarScript.class);
            Comparison.agree(ours, site.value(CHECKSUMS));
        }

        @Override
        public void close() throws IOException {
            site.close();
        }
    }
}
