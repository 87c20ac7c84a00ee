package dev.hindsight.warehouse.postgres;

import static dev.hindsight.warehouse.Fixtures.SILENT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hindsight.config.WarehouseSettings;
import dev.hindsight.report.ExitStatus;
import dev.hindsight.report.Failure;
import dev.hindsight.warehouse.TestEngine;
import dev.hindsight.warehouse.Warehouses;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What {@code warehouse.schema} needs of a user's rights, and of the URL. */
class PostgresSchemaTest {
    private static final String SCHEMAS =
            "select nspname from pg_namespace where nspname !~ '^(pg_|information)' order by 1";

    @TempDir
    Path folder;

    @Test
    void eachMissingGrantIsNamedAndOnlyAWriterCreatesTheSchema() {
        String url = TestEngine.POSTGRESQL.urlFromTemplate(folder);
        TestEngine.execute(url, "create role tenant login", "create schema closed");
        WarehouseSettings tenant = WarehouseSettings.of(url.replace("user=postgres", "user=tenant"), folder);
        WarehouseSettings north = tenant.inSchema("north");

        assertRefused(() -> PostgresRights.check(north), "GRANT CREATE ON DATABASE");
        assertRefused(() -> write(north), "grant the user CREATE on the database");
        assertRefused(() -> PostgresRights.check(tenant.inSchema("closed")), "GRANT USAGE ON SCHEMA closed TO tenant");
        assertRefused(() -> write(tenant.inSchema("closed")), "GRANT USAGE ON SCHEMA closed TO tenant");

        TestEngine.execute(
                url,
                "grant create on database "
                        + TestEngine.column(url, "select current_database()").get(0) + " to tenant");
        PostgresRights.check(north);
        assertRefused(() -> Warehouses.openForReading(north, SILENT).close(), "(schema north) holds no history");
        assertRefused(() -> write(tenant.inSchema("tenant")), "the warehouse that is in public");
        assertRefused(() -> write(tenant.inSchema("$user")), "warehouse.schema");
        assertThat(TestEngine.column(url, SCHEMAS)).containsExactly("closed", "public");

        write(north);
        assertThat(TestEngine.column(url, SCHEMAS)).containsExactly("closed", "north", "public");
    }

    @Test
    void theUrlMayNameTheSameSchemaAndNoOther() {
        String url = TestEngine.POSTGRESQL.urlFromTemplate(folder);
        WarehouseSettings inUrl = WarehouseSettings.of(url + "&currentSchema=PUBLIC", folder);

        Warehouses.openForReading(inUrl.inSchema("public"), SILENT).close();
        assertRefused(() -> write(inUrl.inSchema("PUBLIC")), "currentSchema");
    }

    private static void write(WarehouseSettings settings) {
        Warehouses.openForWriting(settings, SILENT).close();
    }

    private static void assertRefused(Runnable failing, String words) {
        assertThatThrownBy(failing::run)
                .isInstanceOfSatisfying(
                        Failure.class, failure -> assertThat(failure.status()).isEqualTo(ExitStatus.BAD_INPUT))
                .hasMessageContaining(words);
    }
}
