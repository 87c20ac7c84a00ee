package dev.hindsight.warehouse.spark;

import dev.hindsight.config.WarehouseSettings;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.TimeoutException;
import org.apache.spark.SparkContext;
import org.apache.spark.executor.TaskMetrics;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerJobStart;
import org.apache.spark.scheduler.SparkListenerTaskEnd;

/** What Spark's tasks did during one piece of work, by executor. */
final class Tasks extends SparkListener {
    private final Map<String, Totals> byExecutor = new TreeMap<>();
    private final Set<Integer> broadcastStages = new HashSet<>();

    /** @param resultBytes what was sent to the driver, but for the small side of a join, which Spark caps */
    record Totals(long tasks, long cpuNanos, long rowsRead, long resultBytes) {
        Totals plus(Totals other) {
            return new Totals(
                    tasks + other.tasks,
                    cpuNanos + other.cpuNanos,
                    rowsRead + other.rowsRead,
                    resultBytes + other.resultBytes);
        }
    }

    static Tasks of(String url, Runnable work) throws TimeoutException {
        SparkContext context = Cluster.newSession(SparkSettings.of(WarehouseSettings.of(url, Path.of(""))))
                .sparkContext();
        Tasks tasks = new Tasks();
        context.listenerBus().waitUntilEmpty();
        context.addSparkListener(tasks);
        try {
            work.run();
            context.listenerBus().waitUntilEmpty();
        } finally {
            context.removeSparkListener(tasks);
        }
        return tasks;
    }

    @Override
    public synchronized void onJobStart(SparkListenerJobStart job) {
        if (job.properties().getProperty("spark.job.tags", "").contains("broadcast exchange")) {
            job.stageInfos().foreach(stage -> broadcastStages.add(stage.stageId()));
        }
    }

    @Override
    public synchronized void onTaskEnd(SparkListenerTaskEnd end) {
        TaskMetrics task = end.taskMetrics();
        if (task != null) {
            Totals one = new Totals(
                    1,
                    task.executorCpuTime(),
                    task.inputMetrics().recordsRead(),
                    broadcastStages.contains(end.stageId()) ? 0 : task.resultSize());
            byExecutor.merge(end.taskInfo().executorId(), one, Totals::plus);
        }
    }

    synchronized Map<String, Totals> byExecutor() {
        return new TreeMap<>(byExecutor);
    }

    synchronized Totals total() {
        return byExecutor.values().stream().reduce(new Totals(0, 0, 0, 0), Totals::plus);
    }
}
