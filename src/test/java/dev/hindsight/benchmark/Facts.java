package dev.hindsight.benchmark;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.commons.io.file.PathUtils;
import org.jspecify.annotations.Nullable;

/** Sales that look up their customer by commit and by now. Every customer has ten, and a night touches a fixed number of both. */
record Facts(Benchmark benchmark, @Nullable String server) {
    private static final int SALES_PER_CUSTOMER = 10;
    private static final int NEW_SALES = 10_000;
    private static final int RENAMED = 1000;
    private static final String SALES =
            """
            source: dbo.sale
            fact: fact_sale
            deletes: remove
            lookups:
              customer_key: { dimension: dim_customer, key: [parent_id] }
              customer_now_key: { dimension: dim_customer, key: [parent_id], at: current }
            """;

    void run() throws IOException {
        int many = benchmark.scaled(1_000_000);
        try (Shop small = new Shop(many / 10);
                Shop large = new Shop(many)) {
            Comparison nights = new Comparison("%s: a night beside %,d facts / beside %,d"
                    .formatted(server == null ? "DuckDB" : "PostgreSQL", many, many / 10));
            // The first batch also builds the indexes that later ones search by.
            large.night();
            small.night();
            for (int run = 0; run < benchmark.runs(); run++) {
                nights.add(large.night(), small.night());
            }
            nights.printRatio();
        }
    }

    /** A warehouse that takes one export after another. */
    private final class Shop implements AutoCloseable {
        private final ExportFiles files =
                new ExportFiles(List.of("customer", "sale"), List.of("id int", "parent_id int", "name varchar(30)"));
        private final Site site = new Site(benchmark, server)
                .mapping("customer", "source: dbo.customer\ndimension: dim_customer\nunknown_member: true\n")
                .mapping("sale", SALES);
        private final int customers;
        private int sales;
        private int nights;

        Shop(int firstSales) throws IOException {
            customers = firstSales / SALES_PER_CUSTOMER;
            load(Workload.inserts(1, customers, id -> customer(id, 0)), firstSales);
        }

        private static List<String> customer(int id, int night) {
            return List.of("" + id, "0", "Name " + night);
        }

        Usage night() throws IOException {
            nights++;
            return load(
                    IntStream.rangeClosed(1, Math.min(RENAMED, customers))
                            .mapToObj(id -> new Workload.Change(customer(id, nights - 1), customer(id, nights)))
                            .toList(),
                    NEW_SALES);
        }

        private Usage load(Iterable<Workload.Change> ofCustomers, int newSales) throws IOException {
            Path export = site.folder().resolve("export-" + nights);
            Iterator<Iterable<Workload.Change>> transactions = List.of(
                            ofCustomers,
                            Workload.inserts(
                                    sales + 1,
                                    sales + newSales,
                                    id -> List.of("" + id, "" + (1 + id % customers), "Sale")))
                    .iterator();
            files.write(export, 1, transactions::next);
            Usage usage = site.reading(export).hindsight("load");
            PathUtils.deleteDirectory(export);
            sales += newSales;
            Comparison.agree(
                    site.value("select count(*) from fact_sale f join dim_customer_current d"
                            + " on d.surrogate_key = f.customer_now_key and d.id = f.parent_id"),
                    "" + sales);
            return usage;
        }

        @Override
        public void close() throws IOException {
            site.close();
        }
    }
}
