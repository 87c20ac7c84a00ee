package dev.hindsight.benchmark;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import org.apache.commons.io.file.PathUtils;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The benchmark's command line, and the generated data that its works share. */
@Command(
        name = "benchmark",
        mixinStandardHelpOptions = true,
        description = "Measures Hindsight beside hand-written baselines.")
public final class Benchmark implements Callable<Integer> {
    private static final int STANDARD_CHANGES = 2_000_000;

    enum Work {
        duckdb,
        live,
        snapshot,
        postgresql,
        growth,
        idle,
        night,
        latency,
        star,
        joins,
        facts,
        backup,
        erase,
        memory,
        audit
    }

    @Parameters(description = "Any of ${COMPLETION-CANDIDATES}. The default is all.")
    private List<Work> works = List.of(Work.values());

    @Option(names = "--runs", description = "Pairs of runs for each median. Default: ${DEFAULT-VALUE}.")
    private int runs = 3;

    @Option(names = "--scale", description = "A share of every size, for a quick look. Default: ${DEFAULT-VALUE}.")
    private double scale = 1;

    @Option(names = "--seed", description = "Default: ${DEFAULT-VALUE}.")
    private long seed = 1;

    @Option(names = "--memory-limit", description = "Hindsight's warehouse.memory_limit. Default: ${DEFAULT-VALUE}.")
    private String memoryLimit = "4GB";

    @Option(
            names = "--postgresql",
            paramLabel = "URL",
            description = "A server on which the login may create databases and checkpoint.")
    private @Nullable String postgresql;

    @Option(names = "--hindsight", hidden = true, required = true)
    private String hindsight;

    private Path folder;
    private @Nullable Path standard;

    public static void main(String[] arguments) {
        System.exit(new CommandLine(new Benchmark()).execute(arguments));
    }

    @Override
    public Integer call() throws Exception {
        folder = Files.createTempDirectory("hindsight-benchmark");
        System.out.printf(
                "%,d changes, %d runs, %d cores%n",
                changes(), runs, Runtime.getRuntime().availableProcessors());
        try {
            for (Work work : works) {
                switch (work) {
                    case duckdb -> new FromExtracts(this).intoDuckDb();
                    case postgresql -> new FromExtracts(this).intoPostgreSql(postgresql);
                    case growth -> new FromExtracts(this).asHistoryGrows();
                    case snapshot -> new FirstLoad(this).intoDuckDb();
                    case live -> new FromServer(this).intoDuckDb();
                    case idle -> new FromServer(this).withNothingNew();
                    case night -> new Nights(this).fromExtracts();
                    case latency -> new Latency(this).run();
                    case star -> new Stars(this).run();
                    case joins -> {
                        new Joins(this, null).run();
                        if (postgresql != null) {
                            new Joins(this, postgresql).run();
                        }
                    }
                    case facts -> {
                        new Facts(this, null).run();
                        if (postgresql != null) {
                            new Facts(this, postgresql).run();
                        }
                    }
                    case backup -> {
                        new Backups(this).run(null);
                        if (postgresql != null) {
                            new Backups(this).run(postgresql);
                        }
                    }
                    case erase -> new Erasures(this).run();
                    case memory -> new Extremes(this).run();
                    case audit -> new Questions(this).ask(postgresql);
                }
            }
        } finally {
            PathUtils.deleteDirectory(folder);
        }
        return 0;
    }

    Path folder() {
        return folder;
    }

    String hindsight() {
        return hindsight;
    }

    String memoryLimit() {
        return memoryLimit;
    }

    int runs() {
        return runs;
    }

    long seed() {
        return seed;
    }

    int scaled(int size) {
        return (int) Math.ceil(size * scale);
    }

    int changes() {
        return scaled(STANDARD_CHANGES);
    }

    /** A workload with a key for every five changes. */
    Workload workload(int changes) {
        return new Workload(seed, changes / 5);
    }

    /** The standard workload as one export. */
    Path standard() throws IOException {
        if (standard == null) {
            standard = export("standard", changes());
        }
        return standard;
    }

    Path export(String name, int changes) throws IOException {
        new ExportFiles(List.of("customer"), Workload.COLUMNS)
                .write(folder.resolve(name), changes / Workload.PER_TRANSACTION, workload(changes)::nextTransaction);
        return folder.resolve(name);
    }

    Site customers(@Nullable String server) throws IOException {
        return new Site(this, server).mapping("customer", Workload.mapping());
    }
}
