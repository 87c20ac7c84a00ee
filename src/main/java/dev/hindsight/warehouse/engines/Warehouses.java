package dev.hindsight.warehouse.engines;

import dev.hindsight.config.WarehouseSettings;
import dev.hindsight.report.Failure;
import dev.hindsight.report.Reporter;
import dev.hindsight.warehouse.OptionalEngine;
import dev.hindsight.warehouse.Warehouse;
import dev.hindsight.warehouse.duckdb.DuckDbRights;
import dev.hindsight.warehouse.duckdb.DuckDbWarehouse;
import dev.hindsight.warehouse.postgres.PostgresRights;
import dev.hindsight.warehouse.postgres.PostgresWarehouse;
import dev.hindsight.warehouse.sqlserver.SqlServerWarehouse;
import java.util.ServiceLoader;

/** Opens the warehouse that the settings name. */
public final class Warehouses {
    private Warehouses() {}

    /** Takes the writers' lock, and makes or upgrades the fixed tables. */
    public static Warehouse openForWriting(WarehouseSettings settings, Reporter reporter) {
        return open(settings, true, reporter);
    }

    /** Changes nothing, and refuses a warehouse that was never loaded. */
    public static Warehouse openForReading(WarehouseSettings settings, Reporter reporter) {
        return open(settings, false, reporter);
    }

    /**
     * Fails if this login could not make a load's tables, and writes nothing to find out.
     *
     * @return false if the engine cannot tell
     */
    public static boolean checkRights(WarehouseSettings settings) {
        if (settings.url().startsWith("jdbc:duckdb:")) {
            DuckDbRights.check(settings);
            return true;
        }
        if (settings.url().startsWith("jdbc:postgresql:")) {
            PostgresRights.check(settings);
            return true;
        }
        if (settings.url().startsWith("jdbc:sqlserver:")) {
            SqlServerWarehouse.checkRights(settings);
            return true;
        }
        return false;
    }

    private static Warehouse open(WarehouseSettings settings, boolean writable, Reporter reporter) {
        String url = settings.url();
        if (url.startsWith("jdbc:duckdb:")) {
            return DuckDbWarehouse.open(settings, writable, reporter);
        }
        if (url.startsWith("jdbc:postgresql:")) {
            return PostgresWarehouse.open(settings, writable, reporter);
        }
        if (url.startsWith("jdbc:sqlserver:")) {
            return SqlServerWarehouse.open(settings, writable, reporter);
        }
        for (OptionalEngine engine : ServiceLoader.load(OptionalEngine.class)) {
            if (engine.accepts(url)) {
                return engine.open(settings, writable);
            }
        }
        if (url.startsWith("spark:")) {
            throw Failure.badInput("warehouse.url names Spark, whose jars this build of Hindsight leaves out. Use the"
                    + " release whose name ends in -spark or, in a clone, set HINDSIGHT_SPARK=1. See docs/spark.md.");
        }
        // The URL is not repeated, as it may hold a password.
        throw Failure.badInput("warehouse.url names no engine that Hindsight has. Write it as"
                + " jdbc:duckdb:warehouse.duckdb, jdbc:postgresql://host/database or"
                + " jdbc:sqlserver://host;databaseName=NAME.");
    }
}
