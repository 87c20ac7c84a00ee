package dev.hindsight.live;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.standin.StandIn;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** DDL and second capture instances on a live server. */
class SchemaChangeTest extends LiveLoads {
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anAddedColumnIsFilledAtTheHandOver(boolean byFunction) {
        if (byFunction) {
            server.login(StandIn.USER, StandIn.PASSWORD).denyChangeTables();
        }
        loadTwoCustomers();
        server.addColumn(CUSTOMER, "tier int");
        server.commit(tx -> tx.update(CUSTOMER, 1, "tier", 7));
        assertThat(loader.load().expect(0).err()).contains("tier", "sp_cdc_enable_table");

        move(2, "Zug");
        server.enable(CUSTOMER, "customer_v2");
        move(1, "Bergen");
        assertThat(loader.load().expect(0).err()).contains("sp_cdc_disable_table", INSTANCE);
        server.disable(INSTANCE);
        server.commit(tx -> tx.update(CUSTOMER, 2, "tier", 9));
        assertThat(loader.load().expect(0).err()).doesNotContain("sp_cdc");

        assertThat(versions("tier"))
                .containsExactly(
                        "1 Oslo null insert..repair",
                        "1 Oslo 7 repair..update",
                        "1 Bergen 7 update..",
                        "2 Bern null insert..update",
                        "2 Zug null update..update",
                        "2 Zug 9 update..");
        assertThat(archived()).filteredOn(row -> row.startsWith("change")).hasSize(8);
        assertThat(loader.table("hindsight_ddl")).singleElement().asString().contains("ADD tier int");
        assertThat(gaps()).isEmpty();
    }

    @Test
    void anOldInstanceDroppedBeforeItWasReadLeavesAGap() {
        loadTwoCustomers();
        move(1, "Bergen");
        String start = server.enable(CUSTOMER, "customer_v2");
        server.disable(INSTANCE);

        assertLoadRefused(3, INSTANCE, start);
    }

    @Test
    void aSecondInstanceThatCaptureHasNotReachedWaitsItsTurn() {
        loadTwoCustomers();
        move(1, "Bergen");
        server.pauseCapture();
        move(1, "Bodø");
        server.enable(CUSTOMER, "customer_v2");
        move(1, "Molde");
        assertThat(loader.load().expect(0).err()).doesNotContain("sp_cdc_disable_table");

        server.resumeCapture();
        loader.load().expect(0);

        assertThat(versions())
                .containsExactly(
                        "1 Oslo insert..update",
                        "1 Bergen update..update",
                        "1 Bodø update..update",
                        "1 Molde update..",
                        "2 Bern insert..");
    }

    @Test
    void aNameDroppedAndAddedAgainIsANewColumn() {
        server.addColumn(CUSTOMER, "fax int");
        server.enable(CUSTOMER);
        server.commit(tx -> tx.insert(CUSTOMER, 1, "Oslo", 55).insert(CUSTOMER, 2, "Bern", 66));
        loader.load().expect(0);
        server.dropColumn(CUSTOMER, "fax");
        move(1, "Bergen");
        loader.load().expect(0);
        assertThat(versions("fax"))
                .containsExactly("1 Oslo 55 insert..update", "1 Bergen null update..", "2 Bern 66 insert..");

        server.addColumn(CUSTOMER, "fax int");
        server.enable(CUSTOMER, "customer_v2");
        server.commit(tx -> tx.update(CUSTOMER, 1, "fax", 77));
        loader.load().expect(0);

        assertThat(versions("fax"))
                .startsWith("1 Oslo 55 insert..update", "1 Bergen null update..update", "1 Bergen 77 update..");
        assertThat(loader.table("hindsight_columns"))
                .filteredOn(column -> column.contains("fax"))
                .hasSize(2);
    }

    @Test
    void widenedAndRetypedColumnsLoseNoValueAndOpenNoVersion() {
        server.addColumn(CUSTOMER, "zip int");
        server.enable(CUSTOMER);
        server.commit(tx -> tx.insert(CUSTOMER, 1, "Oslo", 150).insert(CUSTOMER, 2, "Bern", 3000));
        loader.load().expect(0);
        move(2, "Zug");
        server.alterColumn(CUSTOMER, "city nvarchar(60)");
        server.alterColumn(CUSTOMER, "zip varchar(10)");
        server.commit(tx -> tx.update(CUSTOMER, 1, "city", "Llanfairpwllgwyngyllgogerych", "zip", "LL61 5UJ"));

        loader.load().expect(0);

        assertThat(versions("zip"))
                .containsExactly(
                        "1 Oslo 150 insert..update", "1 Llanfairpwllgwyngyllgogerych LL61 5UJ update..",
                        "2 Bern 3000 insert..update", "2 Zug 3000 update..");
        assertThat(loader.table("hindsight_ddl")).hasSize(2);
    }

    @Test
    void aRenamedTableKeepsItsHistoryUnderEitherName() {
        loadTwoCustomers();
        server.renameTable(CUSTOMER, "client");
        server.commit(tx -> tx.update("dbo.client", 1, "city", "Bergen"));
        assertThat(loader.load().expect(0).err()).contains("dbo.client");

        loader.cli.write("mappings/customer.yaml", "source: dbo.client\ndimension: dim_customer\n");
        server.commit(tx -> tx.delete("dbo.client", 2));
        loader.load().expect(0);

        assertThat(versions()).containsExactly("1 Oslo insert..update", "1 Bergen update..", "2 Bern insert..delete");
        assertThat(loader.table("hindsight_tables")).hasSize(1);
    }
}
