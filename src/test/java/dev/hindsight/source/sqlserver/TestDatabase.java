package dev.hindsight.source.sqlserver;

import dev.hindsight.cdc.Lsn;
import dev.hindsight.config.SourceSettings;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A database under CDC that the source suite changes. Every change has been captured when its method returns. */
interface TestDatabase extends AutoCloseable {
    /** A statement on a table whose key is its first column, {@code id}. Values are written as text. */
    sealed interface Write {}

    record Insert(String table, List<@Nullable Object> values) implements Write {}

    record Update(String table, int id, String column, @Nullable Object value) implements Write {}

    record Delete(String table, int id) implements Write {}

    /** A value for a {@code sql_variant} column. */
    record Variant(String type, String text) {}

    static Write insert(String table, @Nullable Object... values) {
        return new Insert(table, Arrays.asList(values));
    }

    /** A login that may read every table. */
    SourceSettings.Server reader();

    /** A login with no grant in the cdc schema. */
    SourceSettings.Server readerOfFunctions();

    void createTable(String table, String columns);

    void enable(String table, String instance);

    void disable(String table, String instance);

    void commit(Write... writes);

    void addColumn(String table, String definition);

    void dropColumn(String table, String column);

    void alterColumn(String table, String definition);

    void mask(String table, String column);

    void cleanup(String instance, Lsn lowWatermark);

    @Override
    void close();

    static SourceSettings.Server settings(String url, String user, String password) {
        return new SourceSettings.Server(
                url, user, password, null, false, Duration.ofMinutes(1), Duration.ofMinutes(7), 4);
    }
}
