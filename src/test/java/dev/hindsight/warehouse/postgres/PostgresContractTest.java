package dev.hindsight.warehouse.postgres;

import dev.hindsight.config.WarehouseSettings;
import dev.hindsight.warehouse.TestEngine;
import dev.hindsight.warehouse.WarehouseContract;
import java.nio.file.Path;

class PostgresContractTest extends WarehouseContract {
    @Override
    protected WarehouseSettings fresh(Path folder) {
        return TestEngine.POSTGRESQL.fresh(folder);
    }
}
