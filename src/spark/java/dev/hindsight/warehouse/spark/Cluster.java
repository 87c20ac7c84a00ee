package dev.hindsight.warehouse.spark;

import static java.util.Objects.requireNonNull;

import dev.hindsight.report.Failure;
import java.io.File;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.spark.SparkCatalog;
import org.apache.spark.SparkConf;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.util.Utils;
import org.jooq.Select;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;

/** The process's one connection to Spark. It is made for the first query, and lasts until the process ends. */
final class Cluster {
    private static @Nullable SparkSession root;
    private static Map<String, String> rootSettings = Map.of();

    private Cluster() {}

    /** A session with temporary views of its own. */
    static synchronized SparkSession newSession(SparkSettings settings) {
        Map<String, String> context = new HashMap<>(settings.spark());
        context.keySet().removeIf(name -> name.startsWith("spark.hindsight."));
        if (root == null || root.sparkContext().isStopped() || !context.equals(rootSettings)) {
            stop();
            root = SparkSession.builder().config(configuration(context)).create();
            rootSettings = context;
        }
        return root.newSession();
    }

    static synchronized void stop() {
        if (root != null) {
            root.stop();
            root = null;
        }
    }

    private static SparkConf configuration(Map<String, String> given) {
        SparkConf conf = new SparkConf()
                .setAppName("Hindsight")
                .set("spark.ui.enabled", "false")
                .set("spark.ui.showConsoleProgress", "false")
                // Nobody is watching, and each query's plan would be printed and kept for the UI.
                .set("spark.sql.ui.explainMode", "simple")
                .set("spark.sql.ui.retainedExecutions", "1")
                .set("spark.ui.retainedJobs", "10")
                .set("spark.ui.retainedStages", "10")
                .set("spark.sql.artifact.isolation.enabled", "false")
                .set("spark.sql.adaptive.advisoryPartitionSizeInBytes", "16m")
                // In Spark 4.1 this rule, which only tidies names, makes an invalid plan of some unions.
                .set(
                        "spark.sql.optimizer.excludedRules",
                        "org.apache.spark.sql.catalyst.optimizer.RemoveRedundantAliases")
                // Working out constraints takes time that is exponential in a query's renamed columns.
                .set("spark.sql.constraintPropagation.enabled", "false");
        String master = requireNonNull(given.get(SparkSettings.MASTER));
        if (master.startsWith("local")) {
            conf.set("spark.driver.host", "127.0.0.1").set("spark.driver.bindAddress", "127.0.0.1");
            // Whichever executor is free should take the task: all of them read the same disk.
            conf.set("spark.locality.wait", "0");
        }
        if (master.startsWith("local-cluster")) {
            String home = System.getenv("SPARK_HOME");
            if (home == null || !new File(home, "jars").isDirectory()) {
                throw Failure.badInput(
                        "The master local-cluster needs SPARK_HOME. A folder that holds an empty folder, jars, will do.");
            }
            // Its master and workers listen on the host's name unless told otherwise.
            Utils.setCustomHostname("127.0.0.1");
            conf.set("spark.executor.extraClassPath", absoluteClassPath())
                    .set("spark.executorEnv.SPARK_SCALA_VERSION", "2.13")
                    .set("spark.executorEnv.SPARK_LOCAL_IP", "127.0.0.1");
        } else if (!master.startsWith("local")) {
            Stream<String> ours = Stream.of(Cluster.class, SparkCatalog.class, Select.class, Publisher.class)
                    .map(Cluster::jarOf);
            conf.set(
                    "spark.jars",
                    Stream.concat(ours, Stream.ofNullable(given.get("spark.jars")))
                            .collect(Collectors.joining(",")));
        }
        given.forEach((name, value) -> {
            if (!name.equals("spark.jars") || !conf.contains(name)) {
                conf.set(name, value);
            }
        });
        // Results depend on these, so they are not the user's to change.
        return conf.set("spark.sql.session.timeZone", "UTC")
                .set("spark.sql.datetime.java8API.enabled", "true")
                .set("spark.sql.ansi.enabled", "true")
                .set("spark.sql.caseSensitive", "false")
                .set("spark.sql.variable.substitute", "false")
                .set("spark.sql.parser.escapedStringLiterals", "false");
    }

    private static String absoluteClassPath() {
        return Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
                .map(entry -> new File(entry).getAbsolutePath())
                .collect(Collectors.joining(File.pathSeparator));
    }

    private static String jarOf(Class<?> type) {
        return type.getProtectionDomain().getCodeSource().getLocation().toString();
    }
}
