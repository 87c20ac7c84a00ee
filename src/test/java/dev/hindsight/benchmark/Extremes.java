package dev.hindsight.benchmark;

import java.io.IOException;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Loads of unusual proportions, which must fit the launcher's 512 MB heap too. */
record Extremes(Benchmark benchmark) {
    void run() throws IOException {
        int rows = benchmark.scaled(5_000_000);
        load(
                "One transaction of %,d rows".formatted(rows),
                List.of("id int", "name varchar(30)", "amount int"),
                rows,
                rows,
                id -> List.of("" + id, "Name " + id, "" + id % 1000));

        int wide = benchmark.scaled(50_000);
        List<String> columns = IntStream.range(0, 300)
                .mapToObj(i -> "c" + i + (i % 2 == 0 ? " int" : " nvarchar(30)"))
                .toList();
        load("%,d rows of 300 columns".formatted(wide), columns, wide, 5, id -> IntStream.range(0, 300)
                .mapToObj(i -> "" + (id + i * 1000L))
                .toList());

        int large = benchmark.scaled(1000);
        load("%,d values of 1 MB".formatted(large), List.of("id int", "body nvarchar(max)"), large, 1, id -> {
            byte[] bytes = new byte[1 << 19];
            new SplittableRandom(id).nextBytes(bytes);
            return List.of("" + id, HexFormat.of().formatHex(bytes));
        });
    }

    private void load(String work, List<String> columns, int rows, int perTransaction, IntFunction<List<String>> row)
            throws IOException {
        try (Site site = new Site(benchmark, null).mapping("item", "source: dbo.item\ndimension: dim_item\n")) {
            Path export = site.folder().resolve("export");
            AtomicInteger ids = new AtomicInteger();
            new ExportFiles(List.of("item"), columns)
                    .write(
                            export,
                            rows / perTransaction,
                            () -> () -> Stream.generate(
                                            () -> new Workload.Change(null, row.apply(ids.incrementAndGet())))
                                    .limit(perTransaction)
                                    .iterator());
            Usage usage = site.reading(export).hindsight("load");
            Comparison.agree(site.value("select count(*) from dim_item"), ids.toString());
            usage.print(work);
            String backup = site.folder().resolve("backup").toString();
            site.hindsight("backup", backup).print("  Its backup");
            try (Site restored = new Site(benchmark, null).reading(export)) {
                restored.hindsight("restore", backup).print("  Its restore");
                Comparison.agree(restored.value("select count(*) from dim_item"), ids.toString());
            }
        }
    }
}
