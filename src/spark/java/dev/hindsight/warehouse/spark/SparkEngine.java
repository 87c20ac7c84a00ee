package dev.hindsight.warehouse.spark;

import dev.hindsight.config.WarehouseSettings;
import dev.hindsight.warehouse.OptionalEngine;
import dev.hindsight.warehouse.Warehouse;

/** Found by {@link java.util.ServiceLoader} in the build that has Spark's jars. */
public final class SparkEngine implements OptionalEngine {
    @Override
    public boolean accepts(String url) {
        return url.startsWith(SparkSettings.PREFIX);
    }

    @Override
    public Warehouse open(WarehouseSettings settings, boolean writable) {
        return SparkWarehouse.open(SparkSettings.of(settings), writable);
    }
}
