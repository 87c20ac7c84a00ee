package dev.hindsight.audit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.cli.Cli;
import dev.hindsight.warehouse.TestEngine;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class FindTest extends Audited {
    private void live() {
        server.createTable(
                ITEM, "id int primary key, name nvarchar(40), note nvarchar(max), price decimal(8,2), sold date");
        server.commit(tx -> tx.insert(ITEM, 1, "Ærø Bakery", "50% off", "-12.50", "2026-01-05")
                .insert(ITEM, 2, "Garnet Hotel", "it's a_b\\c", null, null)
                .insert(ITEM, 3, "Secret Name", null, null, null));
        server.enable(ITEM);
        server.commit(tx -> tx.update(ITEM, 1, "name", "Alder").delete(ITEM, 2));
        server.commit(tx -> tx.insert(ITEM, 4, "garnet inn", null, null, null).delete(ITEM, 4));
        server.commit(tx -> tx.insert(ITEM, 5, "Other", "near the GARNET, İzmir, ΟΔΟΣ", null, null));
    }

    private List<String> find(String text, String... options) {
        String[] args = Stream.concat(
                        Stream.of("find", "--format", "jsonl"),
                        Stream.concat(Stream.of(options), Stream.of("--", "item", text)))
                .toArray(String[]::new);
        return pick(project.cli().run(args).expect(0), "key/id state row/name");
    }

    @ParameterizedTest
    @EnumSource(TestEngine.class)
    void eachKeyThatEverHeldTheTextIsFoundOnce(TestEngine engine) {
        use(engine);
        live();
        load();

        assertThat(find("garNET")).containsExactly("2 deleted Garnet Hotel", "4 deleted garnet inn", "5 current Other");
        assertThat(find("garnet", "--columns", "note")).containsExactly("5 current -");
        assertThat(ask("find item ærø", "found/name row/name row/note")).containsExactly("Ærø Bakery Alder 50% off");
        for (String inTheFirst : List.of("ÆRØ b", "%", " 50% ", "-12.5", "2026-01-05")) {
            assertThat(find(inTheFirst)).as(inTheFirst).containsExactly("1 current Alder");
        }
        for (String inTheSecond : List.of("'", "_", "\\c")) {
            assertThat(find(inTheSecond)).as(inTheSecond).containsExactly("2 deleted Garnet Hotel");
        }
        for (String inTheLast : List.of("izmir", "İZMIR", "οδος", "οδοσ")) {
            assertThat(find(inTheLast)).as(inTheLast).containsExactly("5 current Other");
        }
        assertThat(find("a.d")).isEmpty();
        assertThat(find("")).hasSize(5);

        assertThat(find("secret")).hasSize(1);
        run("erase item 3 --columns name --reason asked --yes").expect(0);
        Cli.Result erased = ask("find item secret");
        assertThat(erased.out()).isEmpty();
        assertThat(erased.err()).contains("no search finds those");
    }

    @ParameterizedTest
    @EnumSource(TestEngine.class)
    void aValueOfAnyTypeIsFoundAsItIsPrinted(TestEngine engine) {
        use(engine);
        server.createTable(
                ITEM,
                "id int primary key, seen datetimeoffset(7), made datetime2(7), weight float, sold bit, tag uniqueidentifier");
        server.commit(tx -> tx.insert(
                ITEM,
                1,
                "2026-01-06T00:30:00+02:00",
                "2025-02-01T10:11:12.1234567",
                "12345678.5",
                "1",
                "AABBCCDD-8B86-D011-B42D-00C04FC964FF"));
        server.enable(ITEM);
        load();

        Map.of(
                        "2026-01-06T00:30:00+02:00",
                        "seen",
                        "2025-02-01T10:11:12.1234567",
                        "made",
                        "2025",
                        "made",
                        "1.23456785E7",
                        "weight",
                        "TRUE",
                        "sold",
                        "AABBCC",
                        "tag")
                .forEach((text, column) -> assertThat(ask("find item " + text).rows())
                        .as(text)
                        .singleElement()
                        .satisfies(row -> assertThat(row.get("found").fieldNames())
                                .toIterable()
                                .containsExactly(column)));
        Cli.Result part = ask("find item 2026-01-05");
        assertThat(part.out()).isEmpty();
        assertThat(part.err()).contains("only a whole value is found in seen");
    }

    @Test
    void rowsThatShareAMappingsKeyAreNotPassedOffAsOne() {
        project.cli().write("mappings/item.yaml", "source: dbo.item\nkey: [code]\n");
        server.createTable(ITEM, "code varchar(5), name varchar(10)");
        server.enable(ITEM);
        server.commit(tx -> tx.insert(ITEM, "A", "Ann").insert(ITEM, "A", "Bob"));
        run("load");

        assertThat(ask("find item ann").err()).contains("several rows have shared");
    }

    @Test
    void keysThatAChangeOfTypeMergedAreNotPassedOffAsOne() {
        server.createTable(ITEM, "id varchar(5) primary key, name varchar(10)");
        server.enable(ITEM);
        server.commit(tx -> tx.insert(ITEM, "7", "Ann").insert(ITEM, "007", "Bob"));
        server.commit(tx -> tx.delete(ITEM, "007"));
        load();
        server.disable("dbo_item");
        server.dropTable(ITEM);
        server.createTable(ITEM, "id int primary key, name varchar(10)");
        server.commit(tx -> tx.insert(ITEM, 7, "Ann"));
        server.enable(ITEM);
        run("load --repair");

        assertThat(ask("find item ann").err()).contains("may stand for several records");
    }

    @Test
    void withNoSnapshotABeforeImageIsSearchedAndTheLackIsSaid() {
        live();
        run("load --no-snapshot").expect(0);

        assertThat(find("bakery")).containsExactly("1 current Alder");
        assertThat(ask("find item secret").err()).contains("no snapshot");
        assertThat(run("find item x --columns nmae").expect(2).err()).contains("name");
        assertThat(run("find item " + "x".repeat(1001)).expect(2).err()).contains("at most 1,000 characters");
    }
}
