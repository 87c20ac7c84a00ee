package dev.hindsight.live;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.standin.Faults.Fault;
import dev.hindsight.standin.StandIn;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Every way to lose changes on a live server, and what only looks like one. */
class GapTest extends LiveLoads {
    @Test
    void cleanupPastThePositionStopsTheLoadUntilItIsRepaired() {
        loadTwoCustomers();
        String position = server.maxLsn();
        move(1, "Bergen");
        delete(2);
        insert(3, "Rome");
        String low = move(1, "Bodø");
        server.cleanup(low);
        assertLoadRefused(3, position, low, "load --repair");

        loader.load("--repair").expect(0);

        assertThat(versions())
                .containsExactly(
                        "1 Oslo insert..repair",
                        "1 Bergen repair..update",
                        "1 Bodø update..",
                        "2 Bern insert..repair",
                        "3 Rome repair..");
        assertThat(gaps()).containsExactly("cleanup " + position + " " + low);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void cleanupInTheMiddleOfAReadIsAGapToo(boolean byFunction) {
        if (byFunction) {
            server.login(StandIn.USER, StandIn.PASSWORD).denyChangeTables();
        }
        loadTwoCustomers();
        List.of("a", "b", "c").forEach(city -> move(1, city));
        String low = move(1, "d");
        Fault cleanup = server.faults()
                .afterRows(2, byFunction ? "cdc.fn_cdc_get_all_changes_" + INSTANCE : CHANGES)
                .run(() -> server.cleanup(low));

        assertLoadRefused(3, low, "load --repair");

        assertThat(cleanup.fired()).isOne();
    }

    @Test
    void onGapRepairFixesAnInstanceThatWasDisabledAndEnabled() {
        loadTwoCustomers();
        String position = server.maxLsn();
        server.disable(INSTANCE);
        assertLoadRefused(3, CUSTOMER);
        move(1, "Bergen");
        String start = server.enable(CUSTOMER);
        move(2, "Zug");
        assertLoadRefused(3, "disabled", position, start);

        loader.sourceSettings("on_gap: repair");
        loader.load().expect(0);

        assertThat(versions())
                .containsExactly(
                        "1 Oslo insert..repair", "1 Bergen repair..", "2 Bern insert..update", "2 Zug update..");
        assertThat(gaps()).containsExactly("reenabled " + position + " " + start);
    }

    /** With no later commit the highest LSN shows the restore; with three, an archived LSN has another time. */
    @ParameterizedTest
    @CsvSource({"true, 0", "false, 0", "false, 3"})
    void onlyAPersonRepairsARestore(boolean newFork, int laterCommits) {
        server.enable(CUSTOMER);
        insert(1, "Oslo");
        StandIn.Backup backup = server.backup();
        move(1, "Bergen");
        insert(2, "Bern");
        loader.load().expect(0);
        if (newFork) {
            server.restore(backup);
        } else {
            server.restoreOnSameFork(backup);
        }
        IntStream.range(0, laterCommits).forEach(i -> insert(10 + i, "Riga"));
        loader.sourceSettings("on_gap: repair");
        assertLoadRefused(3, "restore", "load --repair");

        loader.load("--repair").expect(0);
        move(1, "Bodø");
        loader.load().expect(0);

        assertThat(versions())
                .startsWith(
                        "1 Oslo insert..update",
                        "1 Bergen update..repair",
                        "1 Oslo repair..update",
                        "1 Bodø update..",
                        "2 Bern insert..repair")
                .hasSize(5 + laterCommits);
        assertThat(gaps()).singleElement().asString().startsWith("restored");
    }

    @Test
    void aDroppedTableIsAGapAndTheOthersStillLoad() {
        server.createTable("dbo.item", "id int primary key");
        server.enable("dbo.item");
        loader.cli.write("mappings/item.yaml", "source: dbo.item\n");
        loadTwoCustomers();
        server.dropTable("dbo.item");
        move(1, "Bergen");

        assertThat(loader.load().expect(3).err()).contains("dbo.item", "dropped");

        assertThat(versions()).contains("1 Bergen update..");
    }

    @Test
    void aTableThatIsMadeAgainIsRepaired() {
        loadTwoCustomers();
        server.dropTable(CUSTOMER);
        server.createTable(CUSTOMER, "city nvarchar(20), id int primary key");
        server.commit(tx -> tx.insert(CUSTOMER, "Oslo", 1));
        server.enable(CUSTOMER);
        assertLoadRefused(3, "load --repair");

        loader.load("--repair").expect(0);

        assertThat(versions()).containsExactly("1 Oslo insert..", "2 Bern insert..repair");
    }

    @Test
    void cleanupOfAQuietTableIsNoGap() {
        loadTwoCustomers();
        String passed = server.heartbeat();
        loader.load().expect(0);
        server.cleanup(passed);
        move(1, "Bergen");

        assertThat(loader.load().expect(0).err()).doesNotContain("gap");

        assertThat(versions()).containsExactly("1 Oslo insert..update", "1 Bergen update..", "2 Bern insert..");
        assertThat(gaps()).isEmpty();
    }

    @Test
    void aSecondaryThatLagsIsNoRestore() {
        server.enable(CUSTOMER);
        insert(1, "Oslo");
        StandIn.Backup behind = server.backup();
        move(1, "Bergen");
        loader.load().expect(0);
        server.serveSecondary(behind);
        assertLoadRefused(1, "secondary lags");

        move(1, "Bodø");
        server.serveSecondary(server.backup());
        loader.load().expect(0);

        assertThat(versions()).containsExactly("1 Oslo insert..update", "1 Bergen update..update", "1 Bodø update..");
    }

    @Test
    void aRestoreThatUndidTheInstanceBeingReadIsNoHandOver() {
        loadTwoCustomers();
        StandIn.Backup backup = server.backup();
        server.enable(CUSTOMER, "customer_v2");
        move(1, "Bergen");
        loader.load().expect(0);
        server.restoreOnSameFork(backup);
        server.heartbeat();
        for (int id = 3; id < 9; id++) {
            insert(id, "Riga");
        }

        assertLoadRefused(3, "restored");
    }
}
