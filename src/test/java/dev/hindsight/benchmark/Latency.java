package dev.hindsight.benchmark;

import dev.hindsight.faults.Relay;
import dev.hindsight.standin.StandIn;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;

/** A night from the stand-in, through a relay that delays each round trip and through one that does not. */
record Latency(Benchmark benchmark) {
    private static final Duration DELAY = Duration.ofMillis(20);
    private static final String WAREHOUSE = "warehouse.duckdb";

    void run() throws IOException {
        NightWorkload workload = new NightWorkload(benchmark);
        try (StandIn server = StandIn.start();
                Relay far = new Relay(server.port(), DELAY);
                Relay near = new Relay(server.port(), Duration.ZERO);
                Site evening = workload.map(new Site(benchmark, null)).reading(server)) {
            for (String table : workload.tables()) {
                server.createTable("dbo." + table, String.join(", ", Workload.COLUMNS) + ", primary key (id)");
                server.enable("dbo." + table);
            }
            evening.hindsight("load");
            commit(server, workload, NightWorkload.TRANSACTIONS_OF_HISTORY);
            evening.hindsight("load");
            String before = workload.checksum(evening);
            commit(server, workload, NightWorkload.TRANSACTIONS_A_NIGHT);
            server.replay();

            Comparison night = new Comparison(
                    "That night, live, with %d ms added to each round trip / none".formatted(DELAY.toMillis()));
            // The first pair only has the stand-in encode its answers.
            for (int run = 0; run <= benchmark.runs(); run++) {
                far.takeRoundTrips();
                try (Site delayed = copy(evening, workload).reading(server, far.port());
                        Site prompt = copy(evening, workload).reading(server, near.port())) {
                    Usage slow = delayed.hindsight("load");
                    Usage fast = prompt.hindsight("load");
                    String after = workload.checksum(delayed);
                    Comparison.agree(after, workload.checksum(prompt));
                    if (after.equals(before)) {
                        throw new IllegalStateException("The night changed nothing: " + slow.output());
                    }
                    if (run > 0) {
                        night.add(slow, fast);
                    }
                }
            }
            night.printRatio();
            System.out.printf(
                    "  %d round trips for %d tables%n",
                    far.takeRoundTrips(), workload.tables().size());
        }
    }

    private static void commit(StandIn server, NightWorkload workload, int transactions) {
        for (int i = 0; i < transactions; i++) {
            for (String table : workload.tables()) {
                server.commit(transaction -> workload.nextTransaction(table)
                        .forEach(change -> FromServer.apply(transaction, "dbo." + table, change)));
            }
        }
    }

    private Site copy(Site evening, NightWorkload workload) throws IOException {
        Site site = workload.map(new Site(benchmark, null));
        Files.copy(evening.folder().resolve(WAREHOUSE), site.folder().resolve(WAREHOUSE));
        return site;
    }
}
