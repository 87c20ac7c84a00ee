package dev.hindsight.warehouse.duckdb;

import static java.util.Objects.requireNonNull;

import dev.hindsight.config.WarehouseSettings;
import dev.hindsight.report.Failure;
import dev.hindsight.warehouse.NameLimit;
import java.nio.file.Files;
import java.nio.file.Path;

/** Whether a load could write the warehouse's file, and the lock and log beside it. */
final class DuckDbRights {
    private DuckDbRights() {}

    static void check(WarehouseSettings settings) {
        Path file = DuckDbFile.locate(settings);
        NameLimit.checkOwnSchema(DuckDbNames.limits(DuckDbNames.databaseOf(file)), settings.schema());
        Path folder = requireNonNull(file.getParent());
        if (!Files.isDirectory(folder)) {
            throw Failure.badInput("The folder " + folder + " does not exist. Create it, or fix warehouse.url.");
        }
        if (!Files.isWritable(folder) || (Files.exists(file) && !Files.isWritable(file))) {
            throw Failure.badInput(
                    "This account may not write " + file + " or its folder. Give it that right, or fix warehouse.url.");
        }
    }
}
