package dev.hindsight.warehouse.spark;

import static java.util.Objects.requireNonNull;

import dev.hindsight.config.WarehouseSettings;
import dev.hindsight.warehouse.Fixtures;
import dev.hindsight.warehouse.Formats;
import dev.hindsight.warehouse.Warehouse;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.hadoop.HadoopTables;
import org.apache.iceberg.io.CloseableIterable;

/** Warehouses for tests, and a look at them as another engine would have. */
final class Lakes {
    /** Two executor JVMs. All tests name the same master, and so share one cluster. */
    static final String MASTER = System.getProperty("hindsight.test.master", "local-cluster[2,1,1024]");

    static {
        // Spark's workers insist on this folder, though executors get their classes from our class path.
        new File(requireNonNull(System.getenv("SPARK_HOME"), "SPARK_HOME"), "jars").mkdirs();
    }

    private Lakes() {}

    static String url(Path lake) {
        return "spark:" + lake + ";master=" + MASTER
                + ";spark.executor.extraJavaOptions=-XX:+UseSerialGC -XX:TieredStopAtLevel=1";
    }

    static Warehouse open(Path lake, boolean writable) {
        return open(url(lake), lake, writable);
    }

    static Warehouse open(String url, Path folder, boolean writable) {
        return new SparkEngine().open(WarehouseSettings.of(url, folder), writable, Formats.KNOWN, Fixtures.SILENT);
    }

    /** Loaded by stock Iceberg, with none of our classes. */
    static Table table(Path lake, String name) {
        return new HadoopTables(new Configuration())
                .load("file:" + lake.resolve("hindsight").resolve(name));
    }

    static List<Object> column(Path lake, String table, String column) {
        List<Object> values = new ArrayList<>();
        try (CloseableIterable<Record> records =
                IcebergGenerics.read(table(lake, table)).build()) {
            records.forEach(record -> values.add(record.getField(column)));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return values;
    }

    static List<Path> files(Path folder) {
        try (Stream<Path> all = Files.walk(folder)) {
            return all.filter(Files::isRegularFile).toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
