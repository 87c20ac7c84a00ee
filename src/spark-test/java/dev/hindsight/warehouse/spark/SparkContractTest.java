package dev.hindsight.warehouse.spark;

import dev.hindsight.config.WarehouseSettings;
import dev.hindsight.warehouse.TestEngine;
import dev.hindsight.warehouse.WarehouseContract;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.iceberg.spark.SparkCatalog;
import org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.classic.SparkSession;

/** On a JDBC catalog, which has views. Every query is planned as for a large table. */
class SparkContractTest extends WarehouseContract {
    @Override
    protected WarehouseSettings fresh(Path folder) {
        return new WarehouseSettings(
                Lakes.url(folder.resolve(UUID.randomUUID().toString())),
                null,
                null,
                folder,
                null,
                Map.of(
                        "type",
                        "jdbc",
                        "catalog-name",
                        "lake",
                        "uri",
                        TestEngine.POSTGRESQL.freshUrl(folder),
                        "jdbc.schema-version",
                        "V1",
                        Queries.SMALL_ROWS,
                        "0"));
    }

    @Override
    protected void asUser(WarehouseSettings settings, String sql) {
        readAsUser(settings, sql);
    }

    /** In a stock Spark session, with Iceberg's own catalog class. */
    @Override
    protected List<String> readAsUser(WarehouseSettings given, String sql) {
        SparkSettings settings = SparkSettings.of(given);
        SparkSession session = SparkSession.builder()
                .sparkContext(Cluster.newSession(settings).sparkContext())
                .withExtensions(new IcebergSparkSessionExtensions())
                .create();
        session.conf().set("spark.sql.catalog.lake", SparkCatalog.class.getName());
        settings.catalog().forEach((name, value) -> session.conf().set("spark.sql.catalog.lake." + name, value));
        session.sql("use lake.hindsight");
        return session.sql(sql).collectAsList().stream().map(Row::mkString).toList();
    }
}
