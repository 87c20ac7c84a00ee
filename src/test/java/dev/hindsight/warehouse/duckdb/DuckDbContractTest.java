package dev.hindsight.warehouse.duckdb;

import dev.hindsight.config.WarehouseSettings;
import dev.hindsight.warehouse.TestEngine;
import dev.hindsight.warehouse.WarehouseContract;
import java.nio.file.Path;

class DuckDbContractTest extends WarehouseContract {
    @Override
    protected WarehouseSettings fresh(Path folder) {
        return TestEngine.DUCKDB.fresh(folder);
    }
}
