package dev.hindsight.warehouse.spark;

import dev.hindsight.report.Failure;
import dev.hindsight.warehouse.TableDefinition;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.iceberg.spark.source.SparkTable;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.classic.Dataset;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.jspecify.annotations.Nullable;
import scala.Option;

/** Runs SQL in one Spark session, in which bare names mean the warehouse's tables, views and stages. */
final class Queries implements AutoCloseable {
    /** Up to this many stored rows, compiling a query and spreading it out take longer than answering it. */
    static final String SMALL_ROWS = "spark.hindsight.smallRows";

    private static final long DEFAULT_SMALL_ROWS = 20_000;
    private static final long ROWS_PER_PARTITION = 250_000;
    private static final long MOST_PARTITIONS = 20_000;
    private static final Map<String, String> FOR_SMALL_QUERIES = Map.of(
            "spark.sql.adaptive.enabled", "false",
            "spark.sql.autoBroadcastJoinThreshold", "-1",
            "spark.sql.codegen.wholeStage", "false",
            "spark.sql.codegen.factoryMode", "NO_CODEGEN",
            "spark.sql.leafNodeDefaultParallelism", "1",
            "spark.sql.iceberg.vectorization.enabled", "false",
            "spark.sql.iceberg.distribution-mode", "none");
    static final Pattern QUOTED_NAME = Pattern.compile("`((?:[^`]|``)++)`");
    private static final AtomicInteger SESSIONS = new AtomicInteger();

    private final SparkSettings settings;
    private final Lake lake;
    private final Bookkeeping bookkeeping;
    private final long smallRows;
    private final String catalogName = "hindsight_" + SESSIONS.incrementAndGet();
    private final Map<String, SparkStage> stages = new HashMap<>();
    private int stageCount;
    private @Nullable SparkSession session;

    Queries(SparkSettings settings, Lake lake, Bookkeeping bookkeeping) {
        this.settings = settings;
        this.lake = lake;
        this.bookkeeping = bookkeeping;
        String given = settings.spark().getOrDefault(SMALL_ROWS, Long.toString(DEFAULT_SMALL_ROWS));
        if (!given.matches("\\d{1,18}")) {
            throw Failure.badInput("The warehouse's setting " + SMALL_ROWS + " must be a whole number.");
        }
        smallRows = Long.parseLong(given);
    }

    SparkSession session() {
        if (session == null) {
            session = Cluster.newSession(settings);
            BufferedCatalog.LAKES.put(catalogName, lake);
            session.conf().set("spark.sql.catalog." + catalogName, BufferedCatalog.class.getName());
            session.conf().set("spark.sql.defaultCatalog", catalogName);
        }
        return session;
    }

    /** Analyses a query, or runs a command. */
    Dataset<Row> sql(String text) {
        tune(prepare(text, new HashSet<>()));
        return session().sql(text);
    }

    /** Analyses a query in which a name stands for a table as it is now, whatever happens to that later. */
    Dataset<Row> sqlWithCopy(String text, String name, BufferedTable table) {
        tune(table.storedRows());
        SparkTable copy = new SparkTable(new BufferedTable(name, table).table());
        Dataset.ofRows(session(), DataSourceV2Relation.create(copy, Option.empty(), Option.empty()))
                .createOrReplaceTempView(name);
        return session().sql(text);
    }

    /** Makes known to Spark what the text names, and gives the number of rows in all of it. */
    private long prepare(String text, Set<String> seen) {
        long rows = 0;
        Matcher names = QUOTED_NAME.matcher(text);
        while (names.find()) {
            String name = names.group(1).replace("``", "`");
            if (seen.add(name)) {
                rows += prepareName(name, seen);
            }
        }
        return rows;
    }

    private long prepareName(String name, Set<String> seen) {
        SparkStage stage = stages.get(name);
        if (stage != null) {
            stage.register();
            return stage.size();
        }
        TableDefinition fixed = bookkeeping.table(name).orElse(null);
        if (fixed != null) {
            if (!bookkeeping.lagsBehindJournal(fixed)) {
                return lake.get(name).storedRows();
            }
            List<@Nullable Object[]> rows = bookkeeping.read(fixed);
            SparkStage.dataset(session(), fixed.columns(), rows).createOrReplaceTempView(SparkDialect.SQL.quote(name));
            return rows.size();
        }
        Optional<ManagedObject> object = bookkeeping.object(name);
        if (object.isEmpty()) {
            return lake.loadedRows(name);
        }
        String view = object.get().viewSql();
        if (view == null) {
            return lake.find(name).map(BufferedTable::storedRows).orElse(0L);
        }
        long rows = prepare(view, seen);
        session().sql(view).createOrReplaceTempView(SparkDialect.SQL.quote(name));
        return rows;
    }

    void tune(long rows) {
        boolean small = rows < smallRows;
        FOR_SMALL_QUERIES.forEach((name, value) -> set(name, small ? value : null));
        long atLeast = 2L * session().sparkContext().defaultParallelism();
        long partitions = small ? 1 : Math.max(atLeast, Math.min(rows / ROWS_PER_PARTITION, MOST_PARTITIONS));
        set("spark.sql.shuffle.partitions", Long.toString(partitions));
    }

    private void set(String name, @Nullable String value) {
        if (settings.spark().containsKey(name)) {
            return;
        }
        if (value == null) {
            session().conf().unset(name);
        } else {
            session().conf().set(name, value);
        }
    }

    SparkStage newStage() {
        String name = "hindsight_stage_" + ++stageCount;
        SparkStage stage = new SparkStage(name, this, () -> stages.remove(name));
        stages.put(name, stage);
        return stage;
    }

    @Override
    public void close() {
        List.copyOf(stages.values()).forEach(SparkStage::close);
        BufferedCatalog.LAKES.remove(catalogName);
    }
}
