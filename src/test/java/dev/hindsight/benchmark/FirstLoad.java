package dev.hindsight.benchmark;

import dev.hindsight.standin.StandIn;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.stream.IntStream;

/** A live snapshot of a table that has rows and no changes, with its dimension. */
record FirstLoad(Benchmark benchmark) {
    private static final String TABLE = "dbo.customer";
    private static final int ROWS = 5_000_000;
    private static final int BALANCE = Workload.NAMES.indexOf("balance");

    void intoDuckDb() throws IOException {
        int rows = benchmark.scaled(ROWS);
        Workload workload = new Workload(0, rows);
        BigDecimal balances = IntStream.range(0, rows)
                .mapToObj(key -> new BigDecimal(workload.row(key).get(BALANCE)))
                .reduce(BigDecimal.ZERO, BigDecimal::add);
        try (StandIn server = StandIn.start()) {
            server.createTable(TABLE, String.join(", ", Workload.COLUMNS) + ", primary key (id)");
            server.generateRows(TABLE, rows, id -> workload.row(id - 1).toArray());
            server.enable(TABLE);
            server.replay();
            Comparison load = new Comparison("A live snapshot into DuckDB / the driver dropping the rows");
            // The first pair only has the stand-in encode its answers.
            for (int run = 0; run <= benchmark.runs(); run++) {
                try (Site site = benchmark.customers(null).reading(server)) {
                    Usage ours = site.hindsight("load");
                    Usage theirs = site.baseline("driver-table", FromServer.login(server));
                    Comparison.agree(
                            site.value("select count(distinct id) || ' ' || sum(balance) from dim_customer"),
                            theirs.output().strip() + " " + balances);
                    if (run > 0) {
                        load.add(ours, theirs);
                    }
                }
            }
            load.printRatio();
        }
    }
}
