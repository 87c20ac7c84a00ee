package dev.hindsight.benchmark;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Audit questions put to an archive of 10,000,000 rows, by command and through the explorer. */
record Questions(Benchmark benchmark) {
    private static final int CHANGES = 5_650_000;
    private static final int FEW_CHANGES = 100;
    private static final int PAGES = 11;
    private static final String TABLE = "dbo.customer";
    private static final String COUNT = "select count(*) from archive_dbo_customer where ";
    private static final HttpClient BROWSER = HttpClient.newHttpClient();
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
        try (Site large = benchmark
                        .customers(server)
                        .mapping("editor", "source: dbo.customer\nchanged_by: segment\n")
                        .reading(many);
                Site small = benchmark.customers(server).reading(few)) {
            large.hindsight("load");
            // As on any later night. After a first load alone, each question counts the archive for lost rows.
            large.hindsight("load");
            small.hindsight("load");
            System.out.printf(
                    "%s: %s change rows, %s versions%n",
                    engine,
                    large.value("select count(*) from archive_dbo_customer"),
                    large.value("select count(*) from dim_customer"));
            history(large, small);
            asOf(large);
            pages(large);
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

    private void pages(Site site) throws IOException, InterruptedException {
        Process serve = site.start("serve", "--port", "0");
        try {
            Matcher address = ADDRESS.matcher(String.valueOf(serve.inputReader().readLine()));
            Comparison.agree(address.find(), true);
            recordPages(address.group());
            String all = "%,d".formatted(Long.parseLong(site.value(COUNT + "_operation <> 3")));
            String changes = address.group() + "/changes?table=" + TABLE;
            String hour = COUNT + "_commit_time between '2026-03-02 08:00:00' and '2026-03-02 09:00:00'";
            String totals =
                    "select count(*) from archive_dbo_customer where _operation <> 3 group by _operation, _mask, segment";
            String keys = "select count(distinct id) from archive_dbo_customer";
            beside(
                    site,
                    hour,
                    "an hour's changes",
                    changes + "&from=2026-03-02T08:00&to=2026-03-02T09:00",
                    "Changes 1 to 50");
            beside(site, totals, "all changes", changes, "Changes 1 to 50 of " + all);
            beside(
                    site,
                    totals,
                    "all changes, the last page",
                    changes + "&page=" + Long.parseLong(all.replace(",", "")) / 50,
                    " of " + all);
            beside(
                    site,
                    totals,
                    "all of one column by one editor",
                    changes + "&columns=city&by=retail",
                    "Changes 1 to 50");
            beside(site, keys, "the table's page", address.group() + "/table?table=" + TABLE, "Records 1 to 50");
            String find = address.group() + "/find?table=" + TABLE + "&q=";
            String name = name(1).toLowerCase(Locale.ROOT);
            String search = COUNT
                    + Stream.of("city", "segment", "name", "email", "phone")
                            .map(column -> "lower(" + column + ") like '%" + name + "%'")
                            .collect(Collectors.joining(" or "));
            beside(site, search, "a search for a name", find + name.replace(" ", "%20"), name(1));
            beside(site, search, "a search for a number", find + number(1), name(1));
            beside(
                    site,
                    search,
                    "a search for a name in its column",
                    find + name.replace(" ", "%20") + "&columns=name",
                    name(1));
        } finally {
            serve.destroy();
            serve.waitFor();
        }
    }

    private void recordPages(String site) throws IOException, InterruptedException {
        double[] seconds = new double[PAGES];
        for (int i = 0; i < PAGES; i++) {
            seconds[i] = seconds(site + "/record?table=" + TABLE + "&key=" + key(i), name(i));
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
    }

    /** A page beside a hand-written query that only counts what the page counts. */
    private void beside(Site site, String scan, String title, String page, String expected)
            throws IOException, InterruptedException {
        double[] pages = new double[benchmark.runs()];
        double[] scans = new double[pages.length];
        for (int run = 0; run < pages.length; run++) {
            pages[run] = seconds(page, expected);
            long start = System.nanoTime();
            site.value(scan);
            scans[run] = (System.nanoTime() - start) / 1e9;
        }
        Arrays.sort(pages);
        Arrays.sort(scans);
        int median = pages.length / 2;
        System.out.printf(
                Locale.ROOT,
                "%-58s %.2f s / %.2f s = %.1f%n",
                "  " + title + " / a bare count",
                pages[median],
                scans[median],
                pages[median] / scans[median]);
    }

    private static double seconds(String page, String expected) throws IOException, InterruptedException {
        long start = System.nanoTime();
        String html = BROWSER.send(
                        HttpRequest.newBuilder(URI.create(page)).build(), HttpResponse.BodyHandlers.ofString())
                .body();
        double seconds = (System.nanoTime() - start) / 1e9;
        Comparison.agree(html.contains(expected), true);
        return seconds;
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
