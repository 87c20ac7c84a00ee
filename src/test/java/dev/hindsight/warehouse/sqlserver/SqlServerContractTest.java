package dev.hindsight.warehouse.sqlserver;

import dev.hindsight.config.WarehouseSettings;
import dev.hindsight.warehouse.WarehouseContract;
import java.nio.file.Path;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;

class SqlServerContractTest extends WarehouseContract {
    @AutoClose
    private static final TestServer SERVER = new TestServer();

    @BeforeAll
    static void findServer() {
        SERVER.find();
    }

    @Override
    protected WarehouseSettings fresh(Path folder) {
        return WarehouseSettings.of(SERVER.freshUrl(), folder);
    }
}
