package dev.hindsight.benchmark;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.List;
import org.apache.commons.io.file.PathUtils;
import org.jspecify.annotations.Nullable;

/** Customers joined to their category. Category 2 has the first thousand, and category 1 all the others. */
record Joins(Benchmark benchmark, @Nullable String server) {
    private static final int FEW = 1000;
    private static final String MAPPING =
            """
            source: dbo.customer
            dimension: dim_customer
            join:
              category: { table: dbo.category, on: category.id = parent_id }
            columns:
              name: 2
              category: { from: category.name, scd: 2 }
            """;

    void run() throws IOException {
        String engine = server == null ? "DuckDB" : "PostgreSQL";
        int many = benchmark.scaled(1_000_000);
        try (Shop small = new Shop(many / 10);
                Shop large = new Shop(many)) {
            Comparison few =
                    new Comparison("%s: %,d customers of %,d / of %,d".formatted(engine, FEW, many, many / 10));
            // The first batch also builds the indexes that later ones search by.
            large.rename(2);
            small.rename(2);
            for (int run = 0; run < benchmark.runs(); run++) {
                few.add(large.rename(2), small.rename(2));
            }
            few.printRatio();
            Comparison all = new Comparison("%s: renaming the category of %,d / rebuild".formatted(engine, many));
            all.add(large.rename(1), large.site.hindsight("rebuild", "dim_customer"));
            all.printRatio();
        }
    }

    /** A warehouse that takes one export after another. */
    private final class Shop implements AutoCloseable {
        private final ExportFiles files = new ExportFiles(
                List.of("category", "customer"), List.of("id int", "parent_id int", "name varchar(30)"));
        private final Site site = new Site(benchmark, server).mapping("customer", MAPPING);
        private final int[] renames = new int[3];
        private final int customers;
        private long versions;

        /** @param customers those of category 1 */
        Shop(int customers) throws IOException {
            this.customers = customers;
            load(
                    Workload.inserts(1, 2, this::category),
                    Workload.inserts(
                            1, FEW + customers, id -> List.of("" + id, id <= FEW ? "2" : "1", "Customer " + id)),
                    FEW + customers);
        }

        private List<String> category(int id) {
            return List.of("" + id, "0", "Name " + renames[id]);
        }

        Usage rename(int id) throws IOException {
            List<String> before = category(id);
            renames[id]++;
            return load(List.of(new Workload.Change(before, category(id))), List.of(), id == 1 ? customers : FEW);
        }

        private Usage load(Iterable<Workload.Change> ofCategories, Iterable<Workload.Change> ofCustomers, int opened)
                throws IOException {
            Path export = site.folder().resolve("export-" + versions);
            Iterator<Iterable<Workload.Change>> transactions =
                    List.of(ofCategories, ofCustomers).iterator();
            files.write(export, 1, transactions::next);
            Usage usage = site.reading(export).hindsight("load");
            PathUtils.deleteDirectory(export);
            versions += opened;
            Comparison.agree(site.value("select count(*) from dim_customer"), "" + versions);
            return usage;
        }

        @Override
        public void close() throws IOException {
            site.close();
        }
    }
}
