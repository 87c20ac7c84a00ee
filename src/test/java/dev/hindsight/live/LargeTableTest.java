package dev.hindsight.live;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.cli.OwnJvm;
import dev.hindsight.standin.StandIn;
import dev.hindsight.warehouse.TestEngine;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/** A first load and a repair of a large generated table, each in a process with a 512 MB heap. */
@EnabledIfSystemProperty(
        named = LargeTableTest.ROWS,
        matches = "\\d+",
        disabledReason = "Takes minutes; set -Dhindsight.rows=5000000")
class LargeTableTest {
    static final String ROWS = "hindsight.rows";

    private static final String CUSTOMER = LiveLoads.CUSTOMER;
    private static final int ONE_IN = 100;

    @TempDir
    private Path folder;

    @Test
    void loadsAndRepairsInASmallHeap() throws Exception {
        int rows = Integer.getInteger(ROWS);
        try (StandIn server = StandIn.start()) {
            server.createTable(
                    CUSTOMER,
                    "id int primary key, name nvarchar(40), email varchar(60), city nvarchar(20), credit decimal(12,2), since datetime2(7)");
            LocalDateTime opened = LocalDateTime.of(2020, 1, 1, 0, 0);
            server.generateRows(CUSTOMER, rows, id -> new Object[] {
                id,
                "Customer " + id,
                "customer" + id + "@example.com",
                "City " + id % 997,
                BigDecimal.valueOf(id, 2),
                opened.plusSeconds(id)
            });
            server.enable(CUSTOMER);
            Loader loader = Loader.live(folder, server, TestEngine.DUCKDB);

            runInSmallHeap("load");
            assertThat(loader.query("select count(*) from dim_customer where opened_by = 'initial'"))
                    .containsExactly("" + rows);

            for (int id = ONE_IN; id <= rows; id += ONE_IN) {
                int key = id;
                server.commit(tx -> tx.update(CUSTOMER, key, "city", "Moved").delete(CUSTOMER, key - 1));
            }
            server.cleanup(server.heartbeat());
            runInSmallHeap("load", "--repair");
            assertThat(loader.query("select count(opened_lsn) || ' ' || count(closed_lsn) from dim_customer"))
                    .containsExactly(rows / ONE_IN + " " + 2 * (rows / ONE_IN));
        }
    }

    private void runInSmallHeap(String... arguments) throws IOException, InterruptedException {
        List<String> command = OwnJvm.command(List.of("-Xmx512m"), arguments);
        Path output = folder.resolve("output.txt");
        Process process = new ProcessBuilder(command)
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start();
        int status = process.waitFor();
        System.out.print(Files.readString(output));
        assertThat(status).isZero();
    }
}
