package dev.hindsight.benchmark;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Erasures from the standard workload in DuckDB, and a restore of what they leave. */
record Erasures(Benchmark benchmark) {
    void run() throws IOException {
        int count = benchmark.scaled(10_000);
        Path keys = Files.write(
                benchmark.folder().resolve("keys.csv"),
                IntStream.range(2, 2 + count).mapToObj(String::valueOf).toList());
        Comparison one = new Comparison("Erasing one key / the load");
        Comparison many = new Comparison(String.format("Erasing %,d keys / one key", count));
        Comparison all = new Comparison("Erasing a column of all keys / the load");
        Comparison restore = new Comparison("A restore after that / the load");
        for (int run = 0; run < benchmark.runs(); run++) {
            try (Site site = benchmark.customers(null).reading(benchmark.standard());
                    Site restored = benchmark.customers(null).reading(benchmark.standard())) {
                Usage load = site.hindsight("load");
                Usage oneKey = erase(site, "email", "1");
                one.add(oneKey, load);
                many.add(erase(site, "email", "--keys", keys.toString()), oneKey);
                all.add(erase(site, "phone", "--all-keys"), load);
                String backup = site.folder().resolve("backup").toString();
                site.hindsight("backup", backup);
                restore.add(restored.hindsight("restore", backup), load);
                Comparison.agree(restored.checksum(), site.checksum());
                Comparison.agree(
                        restored.value("select count(distinct id) filter (email is null) || ' and ' || count(phone)"
                                + " from dim_customer"),
                        (1 + count) + " and 0");
            }
        }
        List.of(one, many, all, restore).forEach(Comparison::printRatio);
    }

    private static Usage erase(Site site, String column, String... whose) {
        return site.hindsight(Stream.concat(
                        Stream.of("erase", "--columns", column, "--reason", "benchmark", "--yes", "dbo.customer"),
                        Stream.of(whose))
                .toArray(String[]::new));
    }
}
