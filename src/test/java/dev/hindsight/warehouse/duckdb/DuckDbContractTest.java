package dev.hindsight.warehouse.duckdb;

import dev.hindsight.config.WarehouseSettings;
import dev.hindsight.warehouse.TestEngine;
import dev.hindsight.warehouse.UsersColumn;
import dev.hindsight.warehouse.WarehouseContract;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.UUID;

class DuckDbContractTest extends WarehouseContract {
    @Override
    protected WarehouseSettings fresh(Path folder) {
        return TestEngine.DUCKDB.fresh(folder);
    }

    @Override
    protected List<UsersColumn> ownTypes() {
        return List.of(
                new UsersColumn("boolean", "true", true),
                new UsersColumn("timestamp", "'infinity'", LocalDateTime.parse("9999-12-31T23:59:59.999999")),
                new UsersColumn("date", "'-infinity'", LocalDate.of(1, 1, 1)),
                new UsersColumn("timestamptz", "'2020-01-01 02:00:00+02'", OffsetDateTime.parse("2020-01-01T00:00Z")),
                new UsersColumn("timestamptz", "'-infinity'", OffsetDateTime.parse("0001-01-01T00:00Z")),
                new UsersColumn(
                        "timestamp(3)", "'2020-01-01 02:00:00.123'", LocalDateTime.parse("2020-01-01T02:00:00.123")),
                new UsersColumn("timestamp(0)", "null", null),
                new UsersColumn("uuid", "'00000000-0000-0001-0000-000000000002'", new UUID(1, 2)),
                new UsersColumn("bytea", "'a'", new byte[] {97}),
                new UsersColumn("text", "chr(65535) || '0041'", "\uFFFF0041"),
                new UsersColumn("interval", "'1 day'", "1 day"),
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
