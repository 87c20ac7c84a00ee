package dev.hindsight.warehouse;

import dev.hindsight.config.WarehouseSettings;
import dev.hindsight.report.Failure;
import dev.hindsight.report.Reporter;

/** Takes the Spark engine's place in the default build, to say how to get the build that has it. */
public final class MissingSparkEngine implements Engine {
    @Override
    public String urlPrefix() {
        return "spark:";
    }

    @Override
    public Warehouse open(WarehouseSettings settings, boolean writable, Formats formats, Reporter reporter) {
        throw Failure.badInput("warehouse.url names Spark, whose jars this build of Hindsight leaves out. Use the"
                + " release whose name ends in -spark or, in a clone, set HINDSIGHT_SPARK=1. See docs/spark.md.");
    }
}
