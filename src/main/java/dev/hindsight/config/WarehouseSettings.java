package dev.hindsight.config;

import java.nio.file.Path;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The {@code warehouse} section.
 *
 * @param folder where relative paths in the URL start
 * @param memoryLimit the embedded engine's cap, such as {@code 2GB}
 * @param properties passed to the engine's driver
 * @param schema where the warehouse lies in its database; null leaves that to the connection
 */
public record WarehouseSettings(
        String url,
        @Nullable String user,
        @Nullable String password,
        Path folder,
        @Nullable String memoryLimit,
        Map<String, String> properties,
        @Nullable String schema) {
    /** A file beside the configuration, which needs no server. */
    public static final String DEFAULT_URL = "jdbc:duckdb:warehouse.duckdb";

    public WarehouseSettings {
        properties = Map.copyOf(properties);
    }

    public WarehouseSettings(
            String url,
            @Nullable String user,
            @Nullable String password,
            Path folder,
            @Nullable String memoryLimit,
            Map<String, String> properties) {
        this(url, user, password, folder, memoryLimit, properties, null);
    }

    public static WarehouseSettings of(String url, Path folder) {
        return new WarehouseSettings(url, null, null, folder, null, Map.of());
    }

    /** Another warehouse in the same database. */
    public WarehouseSettings inSchema(@Nullable String other) {
        return new WarehouseSettings(url, user, password, folder, memoryLimit, properties, other);
    }

    /** Adds the schema, if one is set, to words such as "The warehouse at db:5432/dw". */
    public String place(String database) {
        return schema == null ? database : database + " (schema " + schema + ")";
    }

    @Override
    public String toString() {
        return "a warehouse";
    }
}
