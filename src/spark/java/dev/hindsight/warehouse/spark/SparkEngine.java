package dev.hindsight.warehouse.spark;

import dev.hindsight.config.WarehouseSettings;
import dev.hindsight.report.Reporter;
import dev.hindsight.warehouse.Engine;
import dev.hindsight.warehouse.Formats;
import dev.hindsight.warehouse.Warehouse;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.iceberg.CatalogProperties;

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
    public boolean keepsDataIn(WarehouseSettings settings, Path file) throws IOException {
        SparkSettings spark = SparkSettings.of(settings);
        String location = spark.catalog().getOrDefault(CatalogProperties.WAREHOUSE_LOCATION, "");
        if (!location.startsWith("file:")) {
            return false;
        }
        Path tables =
                Path.of(location.substring("file:".length()), spark.namespace().levels());
        return Files.exists(tables) && file.startsWith(tables.toRealPath());
    }

    @Override
    public boolean hasOneSession() {
        return true;
    }
}
