package dev.hindsight.warehouse.spark;

import dev.hindsight.backup.MoveContract;
import dev.hindsight.warehouse.TestEngine;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;

class SparkMoveTest extends MoveContract {
    @Override
    protected List<Function<Path, String>> engines() {
        return List.of(
                TestEngine.DUCKDB::urlFromTemplate,
                TestEngine.POSTGRESQL::urlFromTemplate,
                folder -> Lakes.url(folder.resolve("lake")));
    }
}
