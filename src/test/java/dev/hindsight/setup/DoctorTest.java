package dev.hindsight.setup;

import static dev.hindsight.standin.Catalog.row;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.cdc.TableName;
import dev.hindsight.operate.Run;
import dev.hindsight.source.sqlserver.ServerSurvey;
import dev.hindsight.standin.StandIn;
import dev.hindsight.standin.tds.Tls;
import dev.hindsight.warehouse.TestEngine;
import dev.hindsight.warehouse.sqlserver.TsqlParser;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DoctorTest extends OnServer {
    @BeforeEach
    void mapCustomers() {
        configure();
    }

    private static List<String> verdicts(List<String> troubles) {
        return troubles.stream()
                .map(line -> line.substring(0, line.indexOf(':')))
                .toList();
    }

    @Test
    void findsNothingOnAHealthyServerAndWritesNothing() {
        assertThat(troubles(0)).isEmpty();

        assertThat(folder.toFile().list()).containsExactlyInAnyOrder("hindsight.yaml", "mappings");
        assertThat(server.statements())
                .allMatch(sql -> sql.matches("(?si) ?(SELECT|SET|EXEC sys.sp_cdc_(help|get)_|EXEC sp_unprepare).*"));
    }

    @Test
    void reportsEveryFaultTogetherWithItsStatements() {
        agent(1);
        jobs(row("capture", true, 0), row("cleanup", false, 600));
        captureErrors(row("2026-03-02T08:30:00", 241, "Conversion failed."));
        server.addColumn(CUSTOMER, "tier int");
        server.createTable("dbo.[o'k]]]", "id int primary key");
        server.createTable("dbo.log", "line varchar(10)");
        server.enable("dbo.log");
        server.pauseCapture();
        server.setClock("2026-03-02T10:00");
        configure("time_zone: Europe/Berlin");
        cli.write("mappings/a.yaml", "source: dbo.o'k]")
                .write("mappings/b.yaml", "source: log\ndimension: dim_log")
                .write("mappings/c.yaml", "source: [");

        assertThat(verdicts(troubles(4)))
                .containsExactly(
                        "fault configuration",
                        "fault table",
                        "fault agent",
                        "fault capture",
                        "fault capture_errors",
                        "fault retention",
                        "fault key",
                        "warning columns",
                        "fault time_zone");
        assertThat(cli.run("doctor").expect(4).out())
                .contains("FAULT    agent", "Faults: 8. Warnings: 2. Unknown: 0.")
                .doesNotContain(StandIn.PASSWORD)
                .endsWith(
                        """
                USE [Shop];
                EXEC sys.sp_cdc_enable_table @source_schema = N'dbo', @source_name = N'o''k]', @capture_instance = N'dbo_o''k]', @role_name = NULL, @supports_net_changes = 0;
                GRANT SELECT ON [dbo].[o'k]]] TO [hindsight];
                GRANT SELECT ON cdc.[dbo_o'k]]_CT] TO [hindsight];
                EXEC sys.sp_cdc_start_job @job_type = N'capture';
                EXEC sys.sp_cdc_change_job @job_type = N'cleanup', @retention = 4320;
                EXEC sys.sp_cdc_enable_table @source_schema = N'dbo', @source_name = N'customer', @capture_instance = N'dbo_customer_v2', @role_name = NULL, @supports_net_changes = 0;
                GRANT SELECT ON cdc.[dbo_customer_v2_CT] TO [hindsight];
                """);
    }

    @Test
    void printsStatementsThatAnIndependentGrammarAccepts() {
        DbaScript script = new DbaScript(new ServerSurvey.Login("Shop", "CORP\\o'brien]", "o'brien]", null));
        TableName table = new TableName("a]'b", "c'; DROP TABLE d --");
        List<String> statements = new ArrayList<>(List.of(
                DbaScript.enableDatabase(),
                DbaScript.enableDatabaseOnRds("o'brien]"),
                DbaScript.scanLog(),
                DbaScript.rebuild(table, Optional.of("i]")),
                DbaScript.rebuild(table, Optional.empty()),
                DbaScript.enableUnlessTracked(table),
                DbaScript.job("add", "capture"),
                DbaScript.runCaptureContinuously(),
                DbaScript.retain(Duration.ofDays(7)),
                script.grantServerState(),
                script.grantJobs()));
        Stream.of(script.grantTable(table), script.grantChanges("e]"), script.grantCaptureOf(table))
                .forEach(statements::addAll);
        Pattern quotedBatch = Pattern.compile("EXEC (?:\\(|\\w+\\.sys\\.sp_executesql )N'(.*)'\\)?;");
        List<String> batches = statements.stream()
                .map(quotedBatch::matcher)
                .filter(Matcher::matches)
                .map(batch -> batch.group(1).replace("''", "'"))
                .toList();

        assertThat(batches).hasSize(3);
        assertThat(Stream.concat(statements.stream(), batches.stream()).flatMap(sql -> TsqlParser.faults(sql).stream()))
                .isEmpty();
    }

    @Test
    void callsWhatTheLoginMayNotSeeUnknown() {
        server.login(StandIn.USER, StandIn.PASSWORD)
                .denyChangeTables()
                .deny("sys.dm_server_services")
                .deny("sys.sp_cdc_help_jobs")
                .deny("sys.dm_cdc_errors")
                .deny("sys.database_recovery_status");

        assertThat(verdicts(troubles(0)))
                .containsExactly(
                        "unknown agent",
                        "unknown capture_errors",
                        "unknown retention",
                        "unknown grants",
                        "warning grants");
        assertThat(cli.run("doctor", "--sql").out().lines().filter(line -> !line.startsWith("--")))
                .containsExactly("USE [Shop];", "GRANT SELECT ON cdc.[dbo_customer_CT] TO [hindsight];");
    }

    @Test
    void cannotTellAHiddenTableFromAMissingOne() {
        server.login(StandIn.USER, StandIn.PASSWORD).deny(CUSTOMER);

        assertThat(troubles(4)).anySatisfy(trouble -> assertThat(trouble)
                .contains(
                        "fault table: There is no such table, or the login has no right",
                        "IF NOT EXISTS",
                        "GRANT SELECT ON [dbo].[customer]",
                        "ADD MEMBER"));
    }

    @Test
    void warnsOfALoginThatMayWriteAndOfMasks() {
        server.catalog().function("IS_MEMBER", "int", (session, role) -> "db_owner".equals(role.get(0)) ? 1 : 0);
        server.mask(CUSTOMER, "city");

        assertThat(troubles(0))
                .satisfiesExactly(
                        trouble -> assertThat(trouble).contains("warning grants", "db_owner"),
                        trouble -> assertThat(trouble).contains("masking covers city", "GRANT UNMASK TO [hindsight];"));
    }

    @Test
    void goesOnWithoutAConnection() {
        server.login(StandIn.USER, "another");

        assertThat(verdicts(troubles(4)))
                .startsWith("fault connection", "unknown edition", "unknown database")
                .doesNotContain("unknown warehouse");
    }

    @Test
    void namesAMissingCaptureJobAndTellsASlowOneApart() {
        jobs(row("cleanup", false, 4320));
        server.setClock("2026-03-02T10:00");
        assertThat(troubles(0)).singleElement().asString().contains("warning capture", "It is behind");

        server.pauseCapture();
        assertThat(troubles(4))
                .singleElement()
                .asString()
                .contains("no capture job", "sp_cdc_add_job @job_type = N'capture'");
    }

    @Test
    void leavesToThePrimaryWhatASecondaryCannotShow() {
        server.serveSecondary(server.backup());

        assertThat(verdicts(troubles(0))).containsExactly("unknown capture_errors");
    }

    @Test
    void holdsRetentionAgainstThePlannedInterval() {
        assertThat(troubles(0, "--interval", "2d"))
                .singleElement()
                .asString()
                .contains("One failed load", "@retention = 8640;");
        assertThat(troubles(4, "--interval", "7d"))
                .singleElement()
                .asString()
                .contains("Changes will be lost", "@retention = 30240;");
    }

    @Test
    void holdsRetentionAgainstTheRecordedRuns() {
        Instant now = Instant.parse("2026-03-29T00:00:00Z");
        List<Run> weekly = IntStream.of(1, 8, 15)
                .mapToObj(days -> now.minus(Duration.ofDays(days)))
                .map(time -> new Run(1, "load", time, time, 0, 0, 0, null, null, null, false, null))
                .toList();

        Finding finding = Schedule.of(null, weekly, now).retention(Duration.ofDays(3), null, false, List.of());

        assertThat(finding.verdict()).isEqualTo(Finding.Verdict.FAULT);
        assertThat(finding.message()).contains("up to 7d 0h apart");
    }

    @Test
    void findsAGapBeforeALoadDoes() {
        cli.run("load").expect(0);
        server.commit(tx -> tx.delete(CUSTOMER, 2));
        server.cleanup(server.heartbeat());

        assertThat(troubles(4)).singleElement().asString().contains("fault position", "load --repair");
    }

    @Test
    void checksTheNamesInAMapping() {
        cli.write(
                "mappings/customer.yaml",
                "source: customer\nkey: [ide]\ndimension: d\ncolumns: {cty: 2}\nexclude: [PasswordHsh]");

        assertThat(String.join("\n", troubles(4)))
                .contains("Did you mean id?", "Did you mean city?", "Did you mean PasswordHash?");
    }

    @Test
    void noticesAZoneThatIsRightOnlyInWinter() {
        configure("time_zone: Europe/London");

        assertThat(troubles(4)).singleElement().asString().contains("fault time_zone", "differ within a year");
    }

    @Test
    void findsAWarehouseUserWhoMayNotCreateTables() {
        String url = TestEngine.POSTGRESQL.freshUrl(folder);
        TestEngine.execute(url, "create role doctored login", "revoke create on schema public from public");
        configure("\nwarehouse:\n  url: " + url.replace("user=postgres", "user=doctored"));

        assertThat(troubles(4))
                .singleElement()
                .asString()
                .contains("fault warehouse", "GRANT CREATE ON SCHEMA public TO doctored;");
    }

    @Test
    void verifiesTheCertificateUnlessToldNotTo() throws Exception {
        Path store = folder.resolve("trust.p12");
        server.offerTls(Tls.selfSigned(store, "localhost"));
        String plain = "source:\n  url: " + urlWithLogin().replace(";encrypt=false", "");

        cli.write("hindsight.yaml", plain);
        assertThat(troubles(4).get(0)).contains("fault connection", "certificate is not trusted");

        cli.write("hindsight.yaml", plain + ";trustStore=" + store + ";trustStorePassword=" + Tls.STORE_PASSWORD);
        assertThat(cli.run("doctor").expect(0).out()).contains("Warnings: 0.");

        cli.write("hindsight.yaml", plain + ";trustServerCertificate=true");
        assertThat(cli.run("doctor").expect(0).out()).contains("warning  tls", "accepts any certificate");
    }

    @ParameterizedTest
    @CsvSource({
        "2, Standard Edition (64-bit), 13.0.4001.0, , OK",
        "2, Standard Edition (64-bit), 13.0.1601.5, , FAULT",
        "2, Web Edition (64-bit), 16.0.1000.6, , FAULT",
        "3, Enterprise Edition, 11.0.7001.0, , OK",
        "4, Express Edition, 16.0.1000.6, , FAULT",
        "5, SQL Azure, 12.0.2000.8, S2, FAULT",
        "5, SQL Azure, 12.0.2000.8, GP_Gen5_2, OK",
        "6, SQL Azure, 10.0.1, , UNKNOWN"
    })
    void knowsWhichEditionsHaveCdc(int engine, String name, String version, String tier, Finding.Verdict verdict) {
        assertThat(ServerChecks.edition(new ServerSurvey.Edition(engine, name, version, tier))
                        .verdict())
                .isEqualTo(verdict);
    }
}
