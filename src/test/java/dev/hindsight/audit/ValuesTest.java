package dev.hindsight.audit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.cli.Cli;
import dev.hindsight.warehouse.TestEngine;
import java.time.OffsetDateTime;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Values that CDC left out, that were erased, or whose columns changed. */
class ValuesTest extends Audited {
    @ParameterizedTest
    @EnumSource(TestEngine.class)
    void largeObjectsAreFilledFromEarlierRows(TestEngine engine) {
        use(engine);
        server.createTable(
                ITEM, "id int primary key, stock int, note text, body nvarchar(max), seen datetimeoffset(7)");
        server.enable(ITEM);
        String first = server.commit(
                tx -> tx.insert(ITEM, 1, 1, "old", null, OffsetDateTime.parse("2026-01-02T03:04:05.1234567+05:30")));
        server.commit(tx -> tx.update(ITEM, 1, "note", "new"));
        String counted = server.commit(tx -> tx.update(ITEM, 1, "stock", 2));
        String deleted = server.commit(tx -> tx.delete(ITEM, 1));
        load();

        assertThat(ask("history item 1", "before/note after/note changed"))
                .endsWith("old new [note]", "new new [stock]", "new - [id,stock,note,body,seen]");
        assertThat(ask("transaction " + deleted, "before/note before/seen"))
                .containsExactly("new 2026-01-02T03:04:05.1234567+05:30");
        assertThat(ask("changes item --mode net --from " + deleted, "operation row/note"))
                .containsExactly("1 new");
        assertThat(ask("diff item " + first + " " + counted, "changed")).containsExactly("[stock,note]");
        assertThat(run("as-of item " + counted).expect(0).out())
                .contains("NULL")
                .doesNotContain("not recorded");
    }

    @ParameterizedTest
    @EnumSource(TestEngine.class)
    void answersAndViewsFollowChangesOfColumns(TestEngine engine) {
        use(engine);
        server.createTable(ITEM, "id int primary key, zip int, fax int");
        server.enable(ITEM);
        String first = server.commit(tx -> tx.insert(ITEM, 1, 150, 55).insert(ITEM, 2, 300, 66));
        load();
        TestEngine.execute(warehouseUrl(), "create view mine as select id, _valid_from from states_dbo_item");
        server.alterColumn(ITEM, "id bigint");
        server.alterColumn(ITEM, "zip varchar(10)");
        String dropped = server.dropColumn(ITEM, "fax");
        server.addColumn(ITEM, "fax int");
        server.enable(ITEM, "item_v2");
        String last = server.commit(
                tx -> tx.update(ITEM, 1L, "zip", "LL61", "fax", 77).insert(ITEM, 5_000_000_000L, "0150", null));
        assertThat(load().err()).doesNotContain("The view");

        assertThat(ask("as-of item " + first + " --key 2").out()).isEqualTo("{\"id\":2,\"zip\":300,\"fax\":66}\n");
        Cli.Result afterDrop = ask("as-of item " + dropped + " --key 2");
        assertThat(afterDrop.out()).isEqualTo("{\"id\":2,\"zip\":\"300\",\"fax\":null}\n");
        assertThat(afterDrop.err()).contains("not captured", "fax");
        assertThat(ask("diff item " + first + " " + dropped).out()).isEmpty();
        assertThat(ask("diff item " + dropped + " " + last, "event after/id after/fax changed"))
                .containsExactly("update 1 77 [zip,fax]", "insert 5000000000 null [id,zip,fax]");
        assertThat(ask("ddl item --from " + dropped, "command"))
                .hasSize(2)
                .first()
                .asString()
                .contains("DROP");

        assertThat(project.column("select concat(id, ' ', zip, ' ', fax) from states_dbo_item order by _row"))
                .containsExactly("1 150 55", "2 300 66", "1 LL61 77", "5000000000 0150 ");
        assertThat(project.column("select concat(zip__old, ' ', zip) from changes_dbo_item where _event = 'update'"))
                .containsExactly("150 LL61");
        assertThat(project.column("select max(id) from mine")).containsExactly("5000000000");
    }

    @Test
    void aViewNeverReplacesWhatAUserMade() {
        server.createTable(ITEM, "id int primary key");
        server.enable(ITEM);
        TestEngine.execute(warehouseUrl(), "create view changes_dbo_item as select 7 as mine");

        assertThat(load().err()).contains("changes_dbo_item was not made");
        assertThat(project.column("select mine from changes_dbo_item")).containsExactly("7");
    }

    @Test
    void anErasedValueIsMarkedAndItsChangesRemain() {
        server.createTable(ITEM, "id int primary key, email varchar(20)");
        server.enable(ITEM);
        String first = server.commit(tx -> tx.insert(ITEM, 1, "ada@one").insert(ITEM, 2, null));
        String last = server.commit(tx -> tx.update(ITEM, 1, "email", "ada@two"));
        load();
        run("erase item 1 --columns email --reason asked --yes").expect(0);

        Cli.Result history = run("history item 1").expect(0);
        assertThat(history.out()).contains("email  (erased) -> (erased)").doesNotContain("ada@");
        assertThat(history.err()).contains("were erased");
        assertThat(ask("diff item " + first + " " + last, "after/email changed"))
                .containsExactly("null [email]");
        assertThat(ask("history item 2").err()).isEmpty();
    }
}
