package dev.hindsight.live;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.standin.StandIn;
import dev.hindsight.standin.Transaction;
import dev.hindsight.warehouse.TestEngine;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A live load and a load of exports, taken at the same moments, must leave the same warehouse. */
class SameAsExtractsTest {
    private static final String CUSTOMER = LiveLoads.CUSTOMER;

    @AutoClose
    private final StandIn server = StandIn.start();

    @TempDir
    private Path folder;

    private Loader live;
    private Loader extracts;
    private int exports;

    @ParameterizedTest
    @EnumSource
    void throughAFirstLoadTheAutumnHourAGapAndAHandOver(TestEngine engine) {
        live = Loader.live(folder.resolve("live"), server, engine);
        extracts = Loader.ofExtracts(folder.resolve("saved"), engine);
        extracts.sourceSettings("time_zone: Europe/Berlin");
        server.timeZone("W. Europe Standard Time");
        server.createTable(
                CUSTOMER,
                "id int primary key, city nvarchar(20), credit decimal(20,4), seen datetime2(7),"
                        + " note varchar(max), memo text, token uniqueidentifier, active bit, photo varbinary(8), stamp rowversion");
        server.commit(tx -> List.of(1, 2, 3).forEach(id -> add(tx, id, "Oslo")));
        server.enable(CUSTOMER);
        server.commit(tx -> add(add(tx, 4, "NULL"), 5, " \"a\",\r\nb ").update(CUSTOMER, 1, "city", ""));
        server.commit(tx -> tx.at("2026-10-25T02:40")
                .update(CUSTOMER, 1, "city", null, "memo", "new")
                .delete(CUSTOMER, 2));
        loadBoth();

        server.commit(tx -> tx.at("2026-10-25T02:10").update(CUSTOMER, 1, "seen", "2026-03-08T00:30:00.1234568"));
        server.commit(tx -> tx.deferredUpdate(CUSTOMER, 4, "city", "Bern").update(CUSTOMER, 5, "id", 2));
        loadBoth();

        server.commit(tx -> tx.at("2026-10-26T09:00").delete(CUSTOMER, 3).update(CUSTOMER, 4, "note", "lost"));
        server.cleanup(server.commit(tx -> tx.update(CUSTOMER, 4, "credit", "0.0001")));
        loadBoth("--repair");

        server.dropColumn(CUSTOMER, "photo");
        server.alterColumn(CUSTOMER, "city nvarchar(80)");
        server.addColumn(CUSTOMER, "tier int default 1");
        server.commit(tx -> tx.update(CUSTOMER, 2, "city", "Zürich 😀"));
        server.enable(CUSTOMER, "customer_v2");
        server.commit(tx -> tx.update(CUSTOMER, 2, "tier", 2));
        loadBoth();

        assertThat(live.archive("_origin")).contains("initial", "change", "repair");
        assertThat(archiveWithoutSalts(live)).isEqualTo(archiveWithoutSalts(extracts));
        for (String table :
                List.of("dim_customer", "hindsight_tables", "hindsight_columns", "hindsight_shapes", "hindsight_ddl")) {
            assertThat(live.table(table)).as(table).isNotEmpty().isEqualTo(extracts.table(table));
        }
    }

    private static Transaction add(Transaction transaction, int id, String city) {
        return transaction.insert(
                CUSTOMER,
                id,
                city,
                "9999999999999999.9999",
                "2026-03-08T00:30:00.1234567",
                "Köln €",
                "old",
                "6F9619FF-8B86-D011-B42D-00C04FC964FF",
                "1",
                "0x00FF");
    }

    private void loadBoth(String... options) {
        SavedExport.save(server, CUSTOMER, folder.resolve("saved/extracts/" + ++exports));
        live.load(options).expect(0);
        extracts.load(options).expect(0);
    }

    private static List<String> archiveWithoutSalts(Loader loader) {
        List<String> columns =
                loader.query("select '\"' || column_name || '\"' from information_schema.columns where table_name = '"
                        + loader.archiveTable() + "' and column_name <> '_salt' order by ordinal_position");
        return loader.archive("cast(row(" + String.join(", ", columns) + ") as varchar)");
    }
}
