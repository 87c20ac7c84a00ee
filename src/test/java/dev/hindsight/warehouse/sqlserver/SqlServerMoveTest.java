package dev.hindsight.warehouse.sqlserver;

import dev.hindsight.backup.MoveContract;
import dev.hindsight.warehouse.TestEngine;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;

class SqlServerMoveTest extends MoveContract {
    @AutoClose
    private static final TestServer SERVER = new TestServer();

    @BeforeAll
    static void findServer() {
        SERVER.find();
    }

    @Override
    protected List<Function<Path, String>> engines() {
        return List.of(TestEngine.DUCKDB::urlFromTemplate, folder -> SERVER.freshUrl());
    }
}
