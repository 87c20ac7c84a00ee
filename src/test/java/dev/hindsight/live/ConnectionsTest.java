package dev.hindsight.live;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.standin.Faults.Fault;
import dev.hindsight.warehouse.TestEngine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.assertj.core.api.InstanceOfAssertFactories;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Loads of several tables, under each value of {@code source.connections}. */
class ConnectionsTest extends LiveLoads {
    private static final List<String> OTHERS = List.of("a", "b", "c", "quiet");
    private static final List<String> BUSY = List.of("a", "b", "c", "customer");
    private static final String ONE_MOVE = "2 Oslo,3 Oslo,4 Rome";

    @BeforeEach
    void loadFiveTables() {
        server.enable(CUSTOMER);
        for (String table : OTHERS) {
            server.createTable("dbo." + table, "id int primary key, city nvarchar(max)");
            server.enable("dbo." + table);
        }
        BUSY.forEach(table -> server.commit(tx -> tx.insert("dbo." + table, 1, "Oslo")));
        map(loader).load().expect(0);
    }

    @Test
    void everyValueGivesTheSameArchiveAndIsACap(@TempDir Path folder) throws IOException {
        moveAll("Rome");
        for (int id = 2; id < 9; id++) {
            int key = id;
            server.commit(tx -> tx.insert("dbo.b", key, "Riga"));
        }
        windowsOf(4);
        Set<List<String>> archives = new HashSet<>();
        for (int connections : List.of(1, 2, 16)) {
            Loader other = map(
                    Loader.live(Files.createDirectory(folder.resolve("" + connections)), server, TestEngine.DUCKDB));
            Files.copy(file(loader), file(other), StandardCopyOption.REPLACE_EXISTING);
            other.sourceSettings("connections: " + connections);

            assertThat(mostConnectionsIn(() -> other.load().expect(0))).isBetween(1, connections);

            other.cli.run("verify").expect(0);
            List<String> archive = new ArrayList<>(
                    other.query(
                            "select concat_ws(' ', lsn, commit_time, last_change_lsn) from hindsight_positions order by table_id"));
            BUSY.forEach(table ->
                    archive.addAll(other.query("select concat_ws(' ', _row, _lsn, _commit_time, _operation, id, city)"
                            + " from archive_dbo_" + table + " order by _row")));
            archives.add(archive);
        }
        assertThat(archives)
                .singleElement()
                .asInstanceOf(InstanceOfAssertFactories.LIST)
                .hasSize(5 + 4 * 3 + 7);
    }

    @Test
    void cleanupDuringOneReadIsAGapInThatTableAlone() {
        moveAll("Rome");
        String beyond = server.heartbeat();
        Fault cleanup = server.faults().atStatement(2, "cdc.dbo_b_CT").run(() -> server.cleanup("dbo_b", beyond));

        assertThat(loader.load().expect(3).err()).contains("dbo.b", "cleanup");

        assertThat(cleanup.fired()).isOne();
        assertThat(BUSY).map(this::changes).containsExactly(ONE_MOVE, "2 Oslo", ONE_MOVE, ONE_MOVE);
    }

    @Test
    void aTableThatCannotBeReadStopsNoOtherAndLosesNothing() {
        moveAll("Rome");
        Fault broken = server.faults().atStatement(2, "cdc.dbo_b_CT").fail(823).times(100);
        Fault cut = server.faults().atStatement(2, "cdc.dbo_c_CT").cutConnection();

        assertThat(loader.load().expect(1).err()).contains("error 823", "dbo.b");
        assertThat(List.of(broken.fired(), cut.fired())).allMatch(times -> times > 0);
        assertThat(BUSY).map(this::changes).containsExactly(ONE_MOVE, "2 Oslo", ONE_MOVE, ONE_MOVE);

        server.faults().clear();
        loader.load().expect(0);
        assertThat(BUSY).map(this::changes).containsOnly(ONE_MOVE);
    }

    @Test
    void oneConnectionServesDoctorAndTheHourThatComesTwice() {
        loader.sourceSettings("connections: 1", "time_zone: Europe/Berlin");
        server.commit(tx -> tx.at("2026-10-25T02:50").update(CUSTOMER, 1, "city", "summer"));
        server.commit(tx -> tx.at("2026-10-25T02:10").update(CUSTOMER, 1, "city", "winter"));
        server.commit(tx -> tx.at("2026-10-25T09:00").update("dbo.a", 1, "city", "morning"));

        assertThat(loader.load(CUSTOMER).expect(0).err()).contains("source.connections");
        assertThat(mostConnectionsIn(() -> loader.cli.run("doctor"))).isOne();

        assertThat(loader.dimension())
                .map(version -> version.required("valid_from").asText())
                .endsWith("2026-10-25T00:50:00Z", "2026-10-25T01:10:00Z");
    }

    @Test
    void aColumnWhoseExclusionIsMistypedIsNotReadAhead() {
        server.createTable("dbo.login", "id int primary key, secret varchar(10)");
        server.enable("dbo.login");
        loader.cli.write("mappings/login.yaml", "source: dbo.login\nexclude: [secret]\n");
        loader.load().expect(0);
        moveAll("Rome");
        server.commit(tx -> tx.insert("dbo.login", 1, "x"));
        loader.cli.write("mappings/login.yaml", "source: dbo.login\nexclude: [secert]\n");

        loader.load().expect(2);

        assertThat(server.statements()).noneMatch(sql -> sql.contains("[secret]"));
        assertThat(BUSY).map(this::changes).containsOnly(ONE_MOVE);
    }

    private int mostConnectionsIn(Runnable command) {
        // The server learns a moment later that an earlier command has hung up.
        while (server.openConnections() > 0) {
            Thread.yield();
        }
        server.takeMostConnections();
        command.run();
        return server.takeMostConnections();
    }

    private static Loader map(Loader loader) {
        OTHERS.forEach(table -> loader.cli.write("mappings/" + table + ".yaml", "source: dbo." + table + "\n"));
        return loader;
    }

    private static Path file(Loader loader) {
        return Path.of(loader.warehouse.replace("jdbc:duckdb:", ""));
    }

    private void moveAll(String city) {
        BUSY.forEach(table -> server.commit(tx -> tx.update("dbo." + table, 1, "city", city)));
    }

    private String changes(String table) {
        return String.join(
                ",", loader.query("select _operation || ' ' || city from archive_dbo_" + table + " order by _row"));
    }
}
