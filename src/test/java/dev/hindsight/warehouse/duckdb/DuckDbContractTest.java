package dev.hindsight.warehouse.duckdb;

import dev.hindsight.config.WarehouseSettings;
import dev.hindsight.warehouse.TestEngine;
import dev.hindsight.warehouse.UsersColumn;
import dev.hindsight.warehouse.WarehouseContract;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.util.List;

class DuckDbContractTest extends WarehouseContract {
    @Override
    protected WarehouseSettings fresh(Path folder) {
        return TestEngine.DUCKDB.fresh(folder);
    }

    @Override
    protected List<UsersColumn> ownTypes() {
        return UsersColumn.standardAnd(
                new UsersColumn("utinyint", "255", 255L),
                new UsersColumn("hugeint", "5", new BigDecimal("5")),
                new UsersColumn("timestamp_ns", "'2020-01-01 02:00'", LocalDateTime.parse("2020-01-01T02:00")),
                new UsersColumn("int[]", "[1]", "[1]"));
    }

    @Override
    protected boolean addsForeignKeys() {
        return false;
    }
}
