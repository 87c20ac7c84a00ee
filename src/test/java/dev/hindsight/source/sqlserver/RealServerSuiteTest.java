package dev.hindsight.source.sqlserver;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import org.testcontainers.DockerClientFactory;
import org.testcontainers.mssqlserver.MSSQLServerContainer;

/** The source suite on SQL Server itself: the one that the environment names, or else one in a container. */
class RealServerSuiteTest extends SourceSuite {
    private static final String URL = "HINDSIGHT_TEST_SQLSERVER_URL";

    @Override
    TestDatabase open() {
        String url = System.getenv(URL);
        if (url != null && !url.isBlank()) {
            return new RealDatabase(url, () -> {});
        }
        assumeTrue(
                DockerClientFactory.instance().isDockerAvailable(),
                "No SQL Server to test against: " + URL + " is not set, and Docker is not running.");
        MSSQLServerContainer container = new MSSQLServerContainer("mcr.microsoft.com/mssql/server:2022-latest")
                .acceptLicense()
                .withEnv("MSSQL_AGENT_ENABLED", "true");
        container.start();
        return new RealDatabase(
                container.getJdbcUrl() + ";user=" + container.getUsername() + ";password={" + container.getPassword()
                        + "}",
                container::stop);
    }
}
