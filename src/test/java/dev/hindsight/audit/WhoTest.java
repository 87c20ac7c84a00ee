package dev.hindsight.audit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.cli.Cli;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class WhoTest extends Audited {
    private String last;

    @BeforeEach
    void live() {
        project.cli().write("mappings/item.yaml", "source: dbo.item\nchanged_by: EDITOR\n");
        server.createTable(ITEM, "id int primary key, city nvarchar(20), editor nvarchar(20)");
        server.commit(tx -> tx.insert(ITEM, 1, "Oslo", "import"));
        server.enable(ITEM);
        server.commit(tx -> tx.update(ITEM, 1, "city", "Bergen", "editor", "Sales"));
        server.commit(tx -> tx.update(ITEM, 1, "city", "Bodø"));
        last = server.commit(tx -> tx.delete(ITEM, 1).insert(ITEM, 2, "Bern", "finance"));
        load();
    }

    @Test
    void everyInsertAndUpdateHasItsEditorAlsoWhereThatColumnIsUnchangedOrLeftOut() {
        Cli.Result history = ask("history item 1 --columns city");
        assertThat(pick(history, "event changed_by after/editor"))
                .containsExactly("initial null -", "update Sales -", "update Sales -", "delete null -");
        assertThat(history.err()).contains("the application's word", "unknown for a delete");
        assertThat(ask("transaction " + last, "event changed_by")).containsExactly("delete null", "insert finance");
        assertThat(ask("changes item --mode all-with-old", "operation changed_by"))
                .containsExactly("3 Sales", "4 Sales", "3 Sales", "4 Sales", "1 null", "2 finance");
        assertThat(run("history item 1").out()).contains("by Sales");
    }

    @Test
    void byKeepsOneEditorsChangesAndNeverBlamesADeleteOnTheEditorBefore() {
        assertThat(ask("history item 1 --by sales", "after/city")).containsExactly("Bergen", "Bodø");
        assertThat(ask("changes item --by SALES", "row/city")).containsExactly("Bergen", "Bodø");
        assertThat(ask("transaction " + last + " --by sales", "event")).isEmpty();
        assertThat(ask("changes item --by import", "operation")).isEmpty();
        assertThat(ask("changes item --totals", "by name changes"))
                .containsExactly(
                        "table dbo.item 4",
                        "kind insert 1",
                        "kind update 2",
                        "kind delete 1",
                        "column city 2",
                        "column editor 1",
                        "person Sales 2",
                        "person finance 1",
                        "person null 1");
        assertThat(run("changes item --mode net --totals").expect(2).err()).contains("no totals");
    }

    @Test
    void anEditorsNumberIsTheSameAfterItsTypeHasChanged() {
        project.cli().write("mappings/note.yaml", "source: dbo.note\nchanged_by: editor\n");
        server.createTable("dbo.note", "id int primary key, editor int");
        server.enable("dbo.note");
        server.commit(tx -> tx.insert("dbo.note", 1, 50));
        load();
        server.alterColumn("dbo.note", "editor decimal(12,2)");
        server.commit(tx -> tx.insert("dbo.note", 2, "50"));
        load();

        assertThat(ask("changes note --by 50 --totals", "by name changes")).contains("person 50 2");
        assertThat(ask("changes note --by 50.00", "row/id")).containsExactly("1", "2");
    }

    @Test
    void anErasedEditorIsUnknown() {
        run("erase item 1 --columns editor --reason asked --yes").expect(0);

        Cli.Result history = ask("history item 1 --columns city");
        assertThat(pick(history, "changed_by")).containsOnly("null");
        assertThat(history.err()).contains("erased");
        assertThat(ask("changes item --by sales").out()).isEmpty();
    }

    @Test
    void withoutTheSettingThereIsNoFieldAndByIsRefused() {
        project.cli().write("mappings/item.yaml", "source: dbo.item\n");
        assertThat(ask("history item 1", "changed_by")).containsOnly("-");
        assertThat(run("changes item --by sales").expect(2).err()).contains("changed_by");

        project.cli().write("mappings/item.yaml", "source: dbo.item\nchanged_by: editr\n");
        assertThat(ask("history item 1").err()).contains("changed_by is left out", "editr");
        assertThat(run("history item 1 --by sales").expect(2).err()).contains("editr");
    }
}
