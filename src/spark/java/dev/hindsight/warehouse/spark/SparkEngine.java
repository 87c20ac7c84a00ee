package dev.hindsight.warehouse.spark;

import dev.hindsight.config.WarehouseSettings;
import dev.hindsight.report.Reporter;
import dev.hindsight.warehouse.Engine;
import dev.hindsight.warehouse.Formats;
import dev.hindsight.warehouse.Warehouse;

/** Iceberg tables, queried by Spark. Only the build with Spark's jars has it. */
public final class SparkEngine implements Engine {
    @Override
    public String urlPrefix() {
        return SparkSettings.PREFIX;
    }

    @Override
    public Warehouse open(WarehouseSettings settings, boolean writable, Formats formats, Reporter reporter) {
        return SparkWarehouse.open(SparkSettings.of(settings), writable, formats);
    }

    @Override
    public boolean hasOneSession() {
        return true;
    }
}
