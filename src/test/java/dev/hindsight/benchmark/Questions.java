package dev.hindsight.benchmark;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.DoubleSummaryStatistics;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Audit questions put to an archive of 10,000,000 rows, by command and through the explorer. */
record Questions(Benchmark benchmark) {
    private static final int CHANGES = 5_650_000;
    private static final int FEW_CHANGES = 100;
    private static final int PAGES = 11;
    private static final String TABLE = "dbo.customer";
    private static final Pattern ADDRESS = Pattern.compile("http://[\\w.]+:\\d+");

    void ask(@Nullable String postgresql) throws IOException, InterruptedException {
        Path many = benchmark.export("many", benchmark.scaled(CHANGES));
        Path few = benchmark.export("few", FEW_CHANGES);
        ask("DuckDB", null, many, few);
        if (postgresql != null) {
            ask("PostgreSQL", postgresql, many, few);
        }
    }

    private void ask(String engine, @Nullable String server, Path many, Path few)
            throws IOException, InterruptedException {
        try (Site large = benchmark.customers(server).reading(many);
                Site small = benchmark.customers(server).reading(few)) {
            large.hindsight("load");
            small.hindsight("load");
            System.out.printf(
                    "%s: %s change rows, %s versions%n",
                    engine,
                    large.value("select count(*) from archive_dbo_customer"),
                    large.value("select count(*) from dim_customer"));
            history(large, small);
            asOf(large);
            recordPages(large);
        }
    }

    private void history(Site large, Site small) {
        Comparison bySize = new Comparison("  history of one key / the same on " + FEW_CHANGES + " changes");
        Comparison byVersion = new Comparison("  history of one key / --version");
        for (int run = 0; run < benchmark.runs(); run++) {
            Usage history = large.hindsight("history", TABLE, key(run));
            Comparison.agree(history.output().contains(name(run)), true);
            bySize.add(history, small.hindsight("history", TABLE, "1"));
            byVersion.add(history, small.hindsight("--version"));
        }
        bySize.printDifference();
        byVersion.printDifference();
    }

    private static void asOf(Site site) {
        Usage usage = site.hindsight("as-of", TABLE, "2027-01-01", "--format", "csv");
        long rows = usage.output()
                .lines()
                .filter(line -> line.contains("Customer Number"))
                .count();
        Comparison.agree(String.valueOf(rows), site.value("select count(*) from dim_customer_current"));
        usage.print("  as-of of all %,d rows".formatted(rows));
    }

    private void recordPages(Site site) throws IOException, InterruptedException {
        Process serve = site.start("serve", "--port", "0");
        try {
            Matcher address = ADDRESS.matcher(String.valueOf(serve.inputReader().readLine()));
            Comparison.agree(address.find(), true);
            HttpClient browser = HttpClient.newHttpClient();
            double[] seconds = new double[PAGES];
            for (int i = 0; i < PAGES; i++) {
                URI page = URI.create(address.group() + "/record?table=" + TABLE + "&key=" + key(i));
                long start = System.nanoTime();
                String html = browser.send(HttpRequest.newBuilder(page).build(), HttpResponse.BodyHandlers.ofString())
                        .body();
                seconds[i] = (System.nanoTime() - start) / 1e9;
                Comparison.agree(html.contains(name(i)), true);
            }
            DoubleSummaryStatistics later =
                    IntStream.range(1, PAGES).mapToDouble(i -> seconds[i]).summaryStatistics();
            System.out.printf(
                    Locale.ROOT,
                    "%-58s first %.2f s; then %.2f s on average, at most %.2f s%n",
                    "  a record's page, for " + PAGES + " keys",
                    seconds[0],
                    later.getAverage(),
                    later.getMax());
        } finally {
            serve.destroy();
            serve.waitFor();
        }
    }

    private String key(int turn) {
        return String.valueOf(number(turn) + 1);
    }

    private String name(int turn) {
        return "Customer Number " + number(turn);
    }

    /** Spreads the keys that are asked for over the table. */
    private int number(int turn) {
        return benchmark.scaled(CHANGES) / 5 / PAGES * (turn % PAGES);
    }
}
