package dev.hindsight.web;

import dev.hindsight.config.Config;
import java.nio.file.Path;
import java.util.Map;

/** The explorer over a project's warehouse, and a visitor to it. */
final class ServedSite implements AutoCloseable {
    final Config config;
    final Visitor visitor;

    private final Explorer explorer;

    ServedSite(Path folder) {
        config = Config.read(folder.resolve("hindsight.yaml"), Map.of());
        explorer = Explorer.start(config, "127.0.0.1", 0, null, Visitor.SILENT);
        visitor = new Visitor(explorer.address());
    }

    @Override
    public void close() {
        explorer.close();
    }
}
