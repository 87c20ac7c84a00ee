package dev.hindsight.benchmark;

import dev.hindsight.standin.StandIn;
import dev.hindsight.standin.Transaction;
import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The works that read the stand-in through the real driver. */
record FromServer(Benchmark benchmark) {
    private static final String TABLE = "dbo.customer";
    private static final int QUIET_TABLES = 100;

    /** Until Java has compiled it, the stand-in takes up to a second of each load's two cores. */
    private static final int WARMING_LOADS = 10;

    void intoDuckDb() throws IOException {
        try (StandIn server = StandIn.start()) {
            server.createTable(TABLE, String.join(", ", Workload.COLUMNS) + ", primary key (id)");
            server.enable(TABLE);
            Workload workload = benchmark.workload(benchmark.changes());
            for (int i = 0; i < benchmark.changes() / Workload.PER_TRANSACTION; i++) {
                server.commit(
                        transaction -> workload.nextTransaction().forEach(change -> apply(transaction, TABLE, change)));
            }
            server.replay();
            Comparison load = new Comparison("Live source into DuckDB / the driver dropping the rows");
            // The first pair only has the stand-in encode its answers.
            for (int run = 0; run <= benchmark.runs(); run++) {
                try (Site site = benchmark.customers(null).reading(server)) {
                    Usage ours = site.hindsight("load", "--no-snapshot");
                    Usage theirs = site.baseline("driver", login(server));
                    Comparison.agree(
                            site.value("select count(*) from archive_dbo_customer"),
                            theirs.output().strip());
                    if (run > 0) {
                        load.add(ours, theirs);
                    }
                }
            }
            load.printRatio();
        }
    }

    /** The URL for a baseline. */
    static String login(StandIn server) {
        return server.url() + ";packetSize=32767;user=" + StandIn.USER + ";password=" + StandIn.PASSWORD;
    }

    static void apply(Transaction transaction, String table, Workload.Change change) {
        List<String> before = change.before();
        List<String> after = change.after();
        if (before == null) {
            transaction.insert(table, after.toArray());
        } else if (after == null) {
            transaction.delete(table, before.get(0));
        } else {
            transaction.update(
                    table,
                    before.get(0),
                    IntStream.range(0, after.size())
                            .filter(i -> !after.get(i).equals(before.get(i)))
                            .boxed()
                            .flatMap(i -> Stream.of(Workload.NAMES.get(i), after.get(i)))
                            .toArray());
        }
    }

    void withNothingNew() throws IOException {
        try (StandIn server = StandIn.start();
                Site site = new Site(benchmark, null).reading(server)) {
            for (int i = 0; i < benchmark.scaled(QUIET_TABLES); i++) {
                String table = "dbo.table" + i;
                server.createTable(table, String.join(", ", Workload.COLUMNS) + ", primary key (id)");
                server.enable(table);
                server.commit(transaction -> transaction.insert(
                        table,
                        benchmark.workload(100).nextTransaction().get(0).after().toArray()));
                site.mapping(table, "source: " + table + "\ndimension: dim_" + i + "\n");
            }
            site.hindsight("load");
            Comparison idle =
                    new Comparison(benchmark.scaled(QUIET_TABLES) + " live tables with nothing new / --version");
            for (int run = 0; run < WARMING_LOADS; run++) {
                server.heartbeat();
                site.hindsight("load");
            }
            for (int run = 0; run < benchmark.runs(); run++) {
                server.heartbeat();
                idle.add(site.hindsight("load"), site.hindsight("--version"));
            }
            idle.printDifference();
        }
    }
}
