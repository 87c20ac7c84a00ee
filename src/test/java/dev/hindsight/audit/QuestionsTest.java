package dev.hindsight.audit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.archive.Archive;
import dev.hindsight.cdc.TableName;
import dev.hindsight.cli.Cli;
import dev.hindsight.cli.Invocation;
import dev.hindsight.cli.Main;
import dev.hindsight.config.Editors;
import dev.hindsight.warehouse.TestEngine;
import dev.hindsight.warehouse.Warehouse;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The answers for an ordinary table, their filters and their formats. */
class QuestionsTest extends Audited {
    private String inserted;
    private String moved;
    private String last;

    private void live() {
        server.createTable(ITEM, "id int primary key, city nvarchar(20), stock int");
        server.createTable("dbo.log", "line nvarchar(20)");
        project.cli().write("mappings/log.yaml", "source: dbo.log\n");
        server.commit(tx -> tx.insert(ITEM, 1, "Oslo", 1).insert(ITEM, 2, "Bern", 2));
        server.enable(ITEM);
        server.enable("dbo.log");
        inserted = server.commit(
                tx -> tx.at("2026-03-03T10:00").insert(ITEM, 3, "=1+1", 3).insert(ITEM, 4, "Rome", 4));
        moved = server.commit(tx -> tx.at("2026-03-03T11:00")
                .update(ITEM, 1, "city", "Gnet")
                .update(ITEM, 1, "city", "Ghent")
                .insert("dbo.log", "moved"));
        server.commit(tx -> tx.at("2026-03-03T12:00")
                .update(ITEM, 1, "stock", 9)
                .delete(ITEM, 4)
                .update(ITEM, 2, "stock", 7));
        last = server.commit(tx -> tx.at("2026-03-03T13:00").delete(ITEM, 2));
        load();
    }

    @ParameterizedTest
    @EnumSource(TestEngine.class)
    void everyQuestionOnEachEngine(TestEngine engine) {
        use(engine);
        live();

        Cli.Result history = ask("history item 1");
        assertThat(pick(history, "event commit_time before/city after/city changed"))
                .containsExactly(
                        "initial null - Oslo [id,city,stock]",
                        "update 2026-03-03T11:00:00Z Oslo Gnet [city]",
                        "update 2026-03-03T11:00:00Z Gnet Ghent [city]",
                        "update 2026-03-03T12:00:00Z Ghent Ghent [stock]");
        assertThat(history.err()).contains("before the archive began");
        assertThat(ask("transaction " + moved, "table event after/city after/line"))
                .containsExactly("dbo.item update Gnet -", "dbo.item update Ghent -", "dbo.log insert - moved");

        Cli.Result then = ask("as-of item 2026-03-03T12:59:59+01:00");
        assertThat(pick(then, "id city stock")).containsExactly("1 Ghent 1", "2 Bern 2", "3 =1+1 3", "4 Rome 4");
        assertThat(then.err()).isEmpty();
        assertThat(ask("diff item " + inserted + " " + last, "event before/id after/city changed"))
                .containsExactly(
                        "update 1 Ghent [city,stock]", "delete 2 - [id,city,stock]", "delete 4 - [id,city,stock]");
        assertThat(ask("changes item --mode net-with-mask", "operation row/id row/stock changed"))
                .containsExactly("2 3 3 [id,city,stock]", "4 1 9 [city,stock]", "1 2 7 [id,city,stock]");
    }

    @Test
    void modesAndFilters() {
        live();
        String noon = " --from 2026-03-03T12:00 --to 2026-03-03T12:00";
        assertThat(ask("changes item" + noon, "operation row/id")).containsExactly("4 1", "1 4", "4 2");
        assertThat(ask(
                        "changes item --mode all-with-old --columns stock --from " + moved,
                        "operation row/stock row/city"))
                .containsExactly("3 1 -", "4 9 -", "1 4 -", "3 2 -", "4 7 -", "1 7 -");
        assertThat(ask("changes item --mode net --to " + moved, "operation row/id changed"))
                .containsExactly("2 3 null", "2 4 null", "4 1 null");
        assertThat(ask("changes item --mode net --columns city" + noon, "operation row/id"))
                .containsExactly("1 4");
        assertThat(ask("changes item --mode net-with-merge", "operation row/id"))
                .containsExactly("5 3", "5 1", "1 2");
        assertThat(ask("changes log", "operation row/line")).containsExactly("2 moved");

        Cli.Result bounded = ask("history DBO.ITEM 1 --columns STOCK --from " + inserted);
        assertThat(pick(bounded, "after/id after/stock after/city")).containsExactly("1 9 -");
        assertThat(bounded.err()).isEmpty();
        assertThat(ask("transaction " + moved + " --columns line", "table")).containsExactly("dbo.log");
        assertThat(ask("as-of item " + last + " --key 1 --columns stock").out()).isEqualTo("{\"id\":1,\"stock\":9}\n");
        assertThat(ask("diff item " + last + " " + inserted + " --key 2", "event after/stock"))
                .containsExactly("insert 2");
        assertThat(ask("diff item " + moved + " 2026-03-03T12:00 --columns city", "event before/id"))
                .containsExactly("delete 4");

        try (Warehouse warehouse = project.openWarehouse()) {
            Answer<Row> rows = new Audit(Archive.open(warehouse), Editors.NONE, ZoneOffset.UTC, notice -> {})
                    .asOf(TableName.parse(ITEM), Moment.parse(moved), List.of(), List.of());
            assertThat(rows.page(1, 2).items())
                    .extracting(row -> row.values()[0])
                    .containsExactly(2L, 3L);
            assertThat(List.of(rows.page(1, 2).total(), rows.page(9, 2).total()))
                    .containsOnly(4L);
        }
    }

    @Test
    void formatsAndRefusals() {
        live();
        assertThat(run("history item 1 --from 2026-03-03T11:00 --to " + moved)
                        .expect(0)
                        .out())
                .isEqualTo(
                        """
                update  2026-03-03T11:00:00Z  %1$s
                    city  Oslo -> Gnet
                update  2026-03-03T11:00:00Z  %1$s
                    city  Gnet -> Ghent
                """
                                .formatted(moved));
        assertThat(run("history item 3 --format csv").expect(0).out())
                .startsWith("lsn,commit_time,event,changed,before.id,before.city,before.stock,after.id,")
                .endsWith(",,,3,'=1+1,3\n");

        assertThat(ask("history item 99").err()).contains("no row with id = 99");
        assertThat(ask("transaction 0x00000000000000000001").err())
                .contains("No archived transaction", "before the archive began");
        assertThat(run("history item x").expect(2).err()).contains("key column id");
        assertThat(run("history item 1 2").expect(2).err()).contains("takes 1 value, not 2");
        assertThat(run("history iten 1").expect(2).err()).contains("Did you mean dbo.item?");
        assertThat(run("history item 1 --columns cty").expect(2).err()).contains("Did you mean city?");
        assertThat(run("as-of log " + last).expect(2).err()).contains("has no key");
        assertThat(run("changes log --mode net").expect(2).err()).contains("has no key");
        assertThat(run("as-of item 03/04/2026").expect(2).err()).contains("either way round");
        assertThat(run("changes item --mode gross").expect(2).err()).contains("net-with-merge");
        assertThat(run("changes item --from " + last + " --to " + inserted)
                        .expect(2)
                        .err())
                .contains("Swap");
    }

    @Test
    void aReaderThatLeavesEndsTheCommandQuietly() {
        server.createTable(ITEM, "id int primary key, city nvarchar(20)");
        server.generateRows(ITEM, 3000, i -> new Object[] {i, "City " + i});
        String start = server.enable(ITEM);
        load();
        ByteArrayOutputStream err = new ByteArrayOutputStream();
        int[] writes = {0};
        OutputStream closed = new OutputStream() {
            @Override
            public void write(int b) throws IOException {
                writes[0]++;
                throw new IOException("Broken pipe");
            }
        };

        assertThat(Main.run(
                        new Invocation(closed, err, Map.of(), folder, false), "as-of", ITEM, start, "--format", "csv"))
                .isZero();
        assertThat(err.size()).isZero();
        assertThat(writes[0]).isOne();
    }

    @Test
    void keysCompareExactlyAndAWideRowStaysShort() {
        server.createTable(
                ITEM,
                "region char(3), code varchar(9), "
                        + IntStream.range(0, 60)
                                .mapToObj(i -> "c" + i + " int, ")
                                .collect(Collectors.joining()) + "primary key (region, code)");
        server.enable(ITEM);
        String filled = server.commit(tx -> Stream.of("EU /a", "EU /it's", "USA/a")
                .forEach(key -> tx.insert(ITEM, Arrays.copyOf(key.split("/"), 62, Object[].class))));
        server.commit(tx -> tx.update(ITEM, List.of("EU ", "a"), "c41", 5));
        load();

        assertThat(run("history item EU a").expect(0).out().lines().filter(line -> line.startsWith(" ")))
                .containsExactly("    region: \"EU \"  code: a  (60 more are NULL)", "    c41  NULL -> 5");
        assertThat(ask("history item EU it's", "event")).containsExactly("insert");
        assertThat(ask("history item EU A").err()).contains("Letter case");
        assertThat(ask("as-of item " + filled + " --key EU", "code")).containsExactly("a", "it's");
    }
}
