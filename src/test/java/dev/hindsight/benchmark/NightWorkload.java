package dev.hindsight.benchmark;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * A hundred small tables like {@link Workload}'s, each with changes of its own. A table's history inserts its keys and updates
 * some, and each night after that has 200 updates.
 */
final class NightWorkload {
    static final int UPDATES = 200;

    private static final int TABLES = 100;
    private static final int KEYS = 2_000;

    static final int TRANSACTIONS_OF_HISTORY = (KEYS + 5 * UPDATES) / Workload.PER_TRANSACTION;
    static final int TRANSACTIONS_A_NIGHT = UPDATES / Workload.PER_TRANSACTION;

    private final Map<String, Workload> tables = new LinkedHashMap<>();

    NightWorkload(Benchmark benchmark) {
        for (int i = 0; i < benchmark.scaled(TABLES); i++) {
            tables.put("table" + i, new Workload(benchmark.seed() + i, KEYS, 0));
        }
    }

    /** Without their schema, which is dbo. */
    List<String> tables() {
        return List.copyOf(tables.keySet());
    }

    List<Workload.Change> nextTransaction(String table) {
        return tables.get(table).nextTransaction();
    }

    /** Gives each table a dimension. */
    Site map(Site site) {
        tables().forEach(table -> site.mapping(table, Workload.mapping(table)));
        return site;
    }

    /** Of all the dimensions. */
    String checksum(Site site) {
        return site.checksum(tables().stream()
                .map(table -> "select * from dim_" + table)
                .collect(Collectors.joining(" union all ", "(", ") versions")));
    }
}
