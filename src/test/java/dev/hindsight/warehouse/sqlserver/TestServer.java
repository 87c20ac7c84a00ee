package dev.hindsight.warehouse.sqlserver;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.hindsight.warehouse.TestEngine;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.testcontainers.DockerClientFactory;
import org.testcontainers.mssqlserver.MSSQLServerContainer;

/** Fresh databases on the server that the environment names, or else on one in a container. */
final class TestServer implements AutoCloseable {
    /** Apart from the source suite's variable, since a warehouse needs neither CDC nor the Agent. */
    private static final String WAREHOUSE_URL = "HINDSIGHT_TEST_WAREHOUSE_URL";

    private static final String URL = "HINDSIGHT_TEST_SQLSERVER_URL";
    /** One for the whole JVM. Testcontainers removes it afterwards. */
    private static MSSQLServerContainer container;

    private String adminUrl;
    private final List<String> databases = new ArrayList<>();

    /** Skips the test if there is no server. */
    void find() {
        adminUrl = Stream.of(WAREHOUSE_URL, URL)
                .map(System::getenv)
                .filter(url -> url != null && !url.isBlank())
                .findFirst()
                .orElseGet(TestServer::containerUrl);
    }

    private static synchronized String containerUrl() {
        assumeTrue(
                DockerClientFactory.instance().isDockerAvailable(),
                "No SQL Server to test against: " + URL + " is not set, and Docker is not running.");
        if (container == null) {
            container = new MSSQLServerContainer("mcr.microsoft.com/mssql/server:2022-latest").acceptLicense();
            container.start();
        }
        return container.getJdbcUrl() + ";user=" + container.getUsername() + ";password={" + container.getPassword()
                + "}";
    }

    /** An empty database with the server's collation, which by default ignores letter case. */
    String freshUrl() {
        return freshUrl("");
    }

    String freshUrl(String options) {
        String name = "hindsight_test_" + Long.toHexString(new SecureRandom().nextLong());
        TestEngine.execute(adminUrl, "create database " + name + " " + options);
        databases.add(name);
        return adminUrl + ";databaseName=" + name;
    }

    @Override
    public void close() {
        databases.forEach(name -> TestEngine.execute(adminUrl, "drop database " + name));
    }
}
