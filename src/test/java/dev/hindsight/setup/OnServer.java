package dev.hindsight.setup;

import static dev.hindsight.standin.Catalog.row;

import dev.hindsight.cli.Cli;
import dev.hindsight.standin.StandIn;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A healthy stand-in with a captured table of customers, and an empty folder to work in. */
abstract class OnServer {
    static final String CUSTOMER = "dbo.customer";

    final StandIn server = StandIn.start();

    @TempDir
    Path folder;

    Cli cli;

    @BeforeEach
    void captureCustomers() {
        cli = new Cli(folder);
        server.createTable(CUSTOMER, "id int primary key, city nvarchar(50), PasswordHash varchar(40)");
        server.commit(tx -> tx.insert(CUSTOMER, 1, "Oslo", "hash-one"));
        server.enable(CUSTOMER);
        server.commit(tx -> tx.update(CUSTOMER, 1, "city", "Bergen").insert(CUSTOMER, 2, "Köln", "hash-two"));
        agent(4);
        captureErrors();
    }

    @AfterEach
    void stopServer() {
        server.close();
    }

    void agent(int status) {
        server.catalog()
                .view(
                        "sys.dm_server_services",
                        "servicename nvarchar(256), status int, filename nvarchar(256)",
                        session -> Stream.of(
                                row("SQL Server (MSSQLSERVER)", 4, "C:\\sqlservr.exe"),
                                row("Agent SQL Server", status, "C:\\SQLAGENT.EXE")));
    }

    @SafeVarargs
    final void jobs(List<Object>... jobs) {
        server.catalog()
                .procedure(
                        "sys.sp_cdc_help_jobs",
                        "job_type nvarchar(20), continuous bit, retention bigint",
                        (session, none) -> Stream.of(jobs));
    }

    @SafeVarargs
    final void captureErrors(List<Object>... errors) {
        server.catalog()
                .view(
                        "sys.dm_cdc_errors",
                        "entry_time datetime, error_number int, error_message nvarchar(1024)",
                        session -> Stream.of(errors));
    }

    void turnCdcOff() {
        server.disable("dbo_customer");
        server.hosting().disableCdc();
    }

    String urlWithLogin() {
        return server.url() + ";user=" + StandIn.USER + ";password=" + StandIn.PASSWORD;
    }

    /** Writes hindsight.yaml, with further lines under source, and a mapping for the customers. */
    void configure(String... settings) {
        cli.write(
                        "hindsight.yaml",
                        "source:\n  url: " + urlWithLogin()
                                + Stream.of(settings).map(line -> "\n  " + line).collect(Collectors.joining()))
                .write("mappings/customer.yaml", "source: dbo.customer\ndimension: dim_customer\n");
    }

    /** Every finding that is not "ok", as its verdict, check, message and statements. The stand-in's URL turns TLS off. */
    List<String> troubles(int status, String... options) {
        String[] command = Stream.concat(Stream.of("doctor", "--format", "jsonl"), Stream.of(options))
                .toArray(String[]::new);
        return cli.run(command).expect(status).rows().stream()
                .filter(row -> !row.get("result").asText().equals("ok")
                        && !row.get("check").asText().equals("tls"))
                .map(row -> row.get("result").asText() + " " + row.get("check").asText() + ": "
                        + row.get("message").asText()
                        + row.get("statements")
                                .valueStream()
                                .map(sql -> " " + sql.asText())
                                .collect(Collectors.joining()))
                .toList();
    }

    String read(String file) throws IOException {
        return Files.readString(folder.resolve(file));
    }

    static List<String> cities(Cli of) {
        return of.run("export", "dim_customer", "--format", "jsonl").expect(0).rows().stream()
                .map(row -> row.get("id") + " " + row.get("city").asText() + " "
                        + row.get("opened_by").asText())
                .toList();
    }
}
