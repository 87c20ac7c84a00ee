package dev.hindsight.warehouse.sqlserver;

import dev.hindsight.config.WarehouseSettings;
import dev.hindsight.warehouse.UsersColumn;
import dev.hindsight.warehouse.WarehouseContract;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.UUID;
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

    @Override
    protected List<UsersColumn> ownTypes() {
        return List.of(
                new UsersColumn("bit", "1", true),
                new UsersColumn("tinyint", "255", 255L),
                new UsersColumn("money", "1234.5", new BigDecimal("1234.5000")),
                new UsersColumn(
                        "datetime", "'2020-01-01T02:00:00.123'", LocalDateTime.parse("2020-01-01T02:00:00.123")),
                new UsersColumn(
                        "datetime2(7)",
                        "'2020-01-01T02:00:00.123456'",
                        LocalDateTime.parse("2020-01-01T02:00:00.123456")),
                new UsersColumn(
                        "datetimeoffset",
                        "'2020-01-01T02:00:00+02:00'",
                        OffsetDateTime.parse("2020-01-01T02:00+02:00")),
                new UsersColumn("uniqueidentifier", "'00000000-0000-0001-0000-000000000002'", new UUID(1, 2)),
                new UsersColumn("char(3)", "'abc'", "abc"),
                new UsersColumn("nchar(3)", "N'abc'", "abc"),
                new UsersColumn("text", "'a'", "a"),
                new UsersColumn("sysname", "N'a'", "a"),
                new UsersColumn("xml", "'<a/>'", "<a/>"),
                new UsersColumn("binary(1)", "0x61", new byte[] {97}),
                new UsersColumn("image", "0x61", new byte[] {97}));
    }
}
