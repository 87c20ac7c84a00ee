package dev.hindsight.warehouse.postgres;

import dev.hindsight.config.WarehouseSettings;
import dev.hindsight.report.Reporter;
import dev.hindsight.warehouse.Engine;
import dev.hindsight.warehouse.Formats;
import dev.hindsight.warehouse.Warehouse;

/** A PostgreSQL server. */
public final class PostgresEngine implements Engine {
    @Override
    public String urlPrefix() {
        return "jdbc:postgresql:";
    }

    @Override
    public Warehouse open(WarehouseSettings settings, boolean writable, Formats formats, Reporter reporter) {
        return PostgresWarehouse.open(settings, writable, formats, reporter);
    }

    @Override
    public boolean checkRights(WarehouseSettings settings) {
        PostgresRights.check(settings);
        return true;
    }
}
