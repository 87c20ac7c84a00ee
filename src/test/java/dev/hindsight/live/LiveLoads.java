package dev.hindsight.live;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.hindsight.source.KeyRange;
import dev.hindsight.source.sqlserver.SqlServerSource;
import dev.hindsight.standin.StandIn;
import dev.hindsight.warehouse.TestEngine;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A shop on the stand-in, and the command pointed at it. */
abstract class LiveLoads {
    static final String CUSTOMER = "dbo.customer";
    static final String INSTANCE = "dbo_customer";
    static final String CHANGES = "cdc.dbo_customer_CT";
    static final String SCANS = "sys.dm_cdc_log_scan_sessions";

    final StandIn server = StandIn.start();
    Loader loader;

    @BeforeEach
    void configure(@TempDir Path folder) {
        server.createTable(CUSTOMER, "id int primary key, city nvarchar(20)");
        loader = Loader.live(folder, server, TestEngine.DUCKDB);
    }

    @AfterEach
    void stop() {
        server.close();
        System.clearProperty(SqlServerSource.WINDOW_ROWS);
        System.clearProperty(KeyRange.ROWS);
    }

    /** Enables CDC, inserts customers 1 and 2 in Oslo and Bern, and loads them. */
    void loadTwoCustomers() {
        server.enable(CUSTOMER);
        server.commit(tx -> tx.insert(CUSTOMER, 1, "Oslo").insert(CUSTOMER, 2, "Bern"));
        loader.load().expect(0);
    }

    String insert(int id, String city) {
        return server.commit(tx -> tx.insert(CUSTOMER, id, city));
    }

    String move(int id, String city) {
        return server.commit(tx -> tx.update(CUSTOMER, id, "city", city));
    }

    String delete(int id) {
        return server.commit(tx -> tx.delete(CUSTOMER, id));
    }

    /** A window then ends with the transaction in which this many rows are reached. */
    static void windowsOf(int rows) {
        System.setProperty(SqlServerSource.WINDOW_ROWS, String.valueOf(rows));
    }

    static void rangesOf(int rows) {
        System.setProperty(KeyRange.ROWS, String.valueOf(rows));
    }

    /** Each version as in {@code 1 Oslo insert..update}: the key, the city and other columns, what opened and closed it. */
    List<String> versions(String... others) {
        List<String> columns =
                Stream.concat(Stream.of("id", "city"), Stream.of(others)).toList();
        return loader.dimension().stream()
                .map(version -> columns.stream()
                                .map(column -> version.required(column).asText())
                                .collect(Collectors.joining(" "))
                        + " " + version.required("opened_by").asText() + ".."
                        + version.required("closed_by").asText(""))
                .toList();
    }

    /** Each archived row as in {@code change 4 1}: its origin, operation and key. */
    List<String> archived() {
        return loader.archive("_origin || ' ' || _operation || ' ' || id");
    }

    /** Each gap as its cause and the LSNs on either side. */
    List<String> gaps() {
        List<String> gaps = new ArrayList<>();
        for (JsonNode gap : loader.status().required("gaps")) {
            gaps.add(Stream.of("cause", "after_lsn", "before_lsn")
                    .map(field -> gap.required(field).asText())
                    .collect(Collectors.joining(" ")));
        }
        return gaps;
    }

    /** A load must end with the status and say the words, leaving the archive and its position as they were. */
    void assertLoadRefused(int status, String... words) {
        List<String> before = loader.archiveAndPosition();
        assertThat(loader.load().expect(status).err()).contains(words);
        assertThat(loader.archiveAndPosition()).isEqualTo(before);
    }
}
