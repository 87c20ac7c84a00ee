package dev.hindsight.warehouse;

import dev.hindsight.config.WarehouseSettings;
import dev.hindsight.report.Reporter;
import dev.hindsight.warehouse.TableDefinition.Role;
import java.nio.file.Path;
import java.util.List;

/** The warehouse that one engine's contract tests share. */
final class Bench implements AutoCloseable {
    static final Reporter SILENT = new Reporter() {
        @Override
        public void note(String message) {}

        @Override
        public void warn(String message) {}
    };

    private final WarehouseContract engine;
    private final Path folder;
    private WarehouseSettings settings;
    private Warehouse writer;
    private int tables;

    Bench(WarehouseContract engine, Path folder) {
        this.engine = engine;
        this.folder = folder;
    }

    Warehouse writer() {
        if (writer == null) {
            writer = open(true);
        }
        return writer;
    }

    /** Apart from {@link #writer}; the caller closes it. */
    Warehouse open(boolean writable) {
        return engine.open(settings(), writable, Formats.KNOWN);
    }

    WarehouseSettings settings() {
        if (settings == null) {
            settings = engine.fresh(folder);
        }
        return settings;
    }

    /** The warehouse in another schema of the same database. */
    Bench inSchema(String schema) {
        Bench beside = new Bench(engine, folder);
        beside.settings = settings().inSchema(schema);
        return beside;
    }

    /** Another warehouse, empty. */
    Bench fresh() {
        return new Bench(engine, folder);
    }

    void asUser(String sql) {
        close();
        engine.asUser(settings, sql);
    }

    List<String> readAsUser(String sql) {
        close();
        return engine.readAsUser(settings, sql);
    }

    /** A table that does not exist yet; see {@link Fixtures#table}. */
    TableDefinition table(Role role, String... declarations) {
        return Fixtures.table("t" + ++tables, role, declarations);
    }

    @Override
    public void close() {
        if (writer != null) {
            writer.close();
            writer = null;
        }
    }
}
