package dev.hindsight.backup;

import dev.hindsight.warehouse.TestEngine;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;

class MoveTest extends MoveContract {
    @Override
    protected List<Function<Path, String>> engines() {
        return List.of(TestEngine.DUCKDB::urlFromTemplate, TestEngine.POSTGRESQL::urlFromTemplate);
    }
}
