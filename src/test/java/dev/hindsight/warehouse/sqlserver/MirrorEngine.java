package dev.hindsight.warehouse.sqlserver;

import dev.hindsight.config.WarehouseSettings;
import dev.hindsight.report.Reporter;
import dev.hindsight.warehouse.Engine;
import dev.hindsight.warehouse.Fixtures;
import dev.hindsight.warehouse.Formats;
import dev.hindsight.warehouse.Rows;
import dev.hindsight.warehouse.Stage;
import dev.hindsight.warehouse.Warehouse;
import dev.hindsight.warehouse.duckdb.DuckDbEngine;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Collects the T-SQL of whole commands without a server. With {@code warehouse.url: mirror:NAME} a command works on
 * NAME.duckdb, while the SQL Server warehouse gets the same calls, and its statements are added to NAME.sql.
 */
public final class MirrorEngine implements Engine {
    static final String SEPARATOR = "\nGO\n";

    private static final String SCHEME = "mirror:";
    /** The driver, not Hindsight, writes the statement of a bulk copy. */
    private static final Set<String> MIRRORED = Set.of(
            "read",
            "summary",
            "put",
            "exists",
            "define",
            "upsert",
            "upsertAndRemove",
            "replace",
            "view",
            "purge",
            "stage",
            "query",
            "scan",
            "first");

    @Override
    public String urlPrefix() {
        return SCHEME;
    }

    @Override
    public Warehouse open(WarehouseSettings settings, boolean writable, Formats formats, Reporter reporter) {
        Path name = settings.folder().resolve(settings.url().substring(SCHEME.length()));
        Warehouse real = new DuckDbEngine()
                .open(
                        WarehouseSettings.of("jdbc:duckdb:" + name + ".duckdb", settings.folder()),
                        writable,
                        formats,
                        Fixtures.SILENT);
        return (Warehouse) Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {Warehouse.class},
                new Mirror(real, writable, Path.of(name + ".sql")));
    }

    private static final class Mirror implements InvocationHandler {
        private final ScriptedServer server = new ScriptedServer();
        private final Warehouse real;
        private final Warehouse tsql;
        private final MirrorDialect dialect;
        private final Path script;

        Mirror(Warehouse real, boolean writable, Path script) {
            this.real = real;
            this.script = script;
            tsql = server.open(writable, Fixtures.SILENT);
            dialect = new MirrorDialect(real.dialect());
        }

        @Override
        public Object invoke(Object self, Method method, Object[] arguments) {
            switch (method.getName()) {
                case "dialect":
                    return dialect;
                case "transaction":
                    return tsql.transaction(() -> call(real, method, arguments));
                case "atomically":
                    tsql.atomically(() -> call(real, method, arguments));
                    return null;
                case "close":
                    save();
                    break;
                default:
                    if (MIRRORED.contains(method.getName())) {
                        dialect.asTsql(() -> mirror(method, arguments));
                    }
            }
            return call(real, method, arguments);
        }

        private void mirror(Method method, Object[] arguments) {
            Consumer<Object> noRows = sink -> {};
            Object result = call(
                    tsql,
                    method,
                    Arrays.stream(arguments)
                            .map(given -> given instanceof Consumer ? noRows : given)
                            .toArray());
            if (result instanceof Rows rows) {
                rows.close();
            } else if (result instanceof Stage stage) {
                stage.close();
            }
        }

        private static Object call(Warehouse warehouse, Method method, Object[] arguments) {
            try {
                return method.invoke(warehouse, arguments);
            } catch (InvocationTargetException | IllegalAccessException e) {
                throw e.getCause() instanceof RuntimeException cause ? cause : new IllegalStateException(e);
            }
        }

        private void save() {
            String text = String.join(SEPARATOR, server.statements) + SEPARATOR;
            try {
                Files.write(
                        script,
                        text.getBytes(StandardCharsets.UTF_8),
                        StandardOpenOption.CREATE,
                        StandardOpenOption.APPEND);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }
}
