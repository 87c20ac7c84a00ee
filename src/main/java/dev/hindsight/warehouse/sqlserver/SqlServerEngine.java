package dev.hindsight.warehouse.sqlserver;

import dev.hindsight.config.WarehouseSettings;
import dev.hindsight.report.Reporter;
import dev.hindsight.warehouse.Engine;
import dev.hindsight.warehouse.Formats;
import dev.hindsight.warehouse.Warehouse;

/** A SQL Server, as the warehouse. */
public final class SqlServerEngine implements Engine {
    @Override
    public String urlPrefix() {
        return "jdbc:sqlserver:";
    }

    @Override
    public Warehouse open(WarehouseSettings settings, boolean writable, Formats formats, Reporter reporter) {
        return SqlServerWarehouse.open(settings, writable, formats, reporter);
    }

    @Override
    public boolean checkRights(WarehouseSettings settings) {
        SqlServerWarehouse.checkRights(settings);
        return true;
    }
}
