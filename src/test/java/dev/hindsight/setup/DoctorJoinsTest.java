package dev.hindsight.setup;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What {@code doctor} says of joined tables, expressions and defaults. */
class DoctorJoinsTest extends OnServer {
    private static final String TOWN = "dbo.town";
    private static final String JOIN = "join:\n  t: { table: dbo.town, on: t.name = city }\n";

    @BeforeEach
    void captureTowns() {
        configure();
        server.createTable(TOWN, "name nvarchar(50) primary key, region nvarchar(50), founded date");
        server.enable(TOWN);
    }

    private void map(String settings) {
        cli.write("mappings/customer.yaml", "source: dbo.customer\ndimension: dim_customer\n" + settings);
    }

    private List<String> messages(int status) {
        return troubles(status).stream()
                .map(line -> line.replace(folder + "/", "").replace("mappings/", ""))
                .toList();
    }

    @Test
    void reportsEveryWrongNameWithItsLineBeforeAnyLoad() {
        map(
                """
                join:
                  t:
                    table: dbo.town
                    on: t.nam = cty
                    prefer: fonded
                where: region IS NOT NULL
                columns:
                  a: { from: t.regoin, scd: 2 }
                  b: { sql: UPPER(x.name), type: varchar(9), scd: 2 }
                  c: { sql: t.founded * 2, type: int, scd: 2 }
                  PasswordHsh: skip
                """);

        assertThat(messages(4))
                .allMatch(line -> line.startsWith("fault columns: customer.yaml, line "))
                .satisfiesExactly(
                        line -> assertThat(line).contains("line 6, join.t.on: dbo.town has no captured column nam."),
                        line -> assertThat(line).contains("line 6, join.t.on", "Did you mean city?"),
                        line -> assertThat(line).contains("line 7, join.t.prefer", "Did you mean founded?"),
                        line -> assertThat(line).contains("line 8, where", "Did you mean t.region?"),
                        line -> assertThat(line).contains("line 10, columns.a", "Did you mean region?"),
                        line -> assertThat(line).contains("line 11, columns.b.sql: there is no join named x"),
                        line -> assertThat(line).contains("line 12, columns.c.sql", "(date)"),
                        line -> assertThat(line).contains("line 13, columns.PasswordHsh"));
        assertThat(folder.toFile().list()).containsExactlyInAnyOrder("hindsight.yaml", "mappings");

        map("join:\n  t: { table: dbo.town, on: t.founded = id }\n");
        assertThat(messages(4)).singleElement().asString().contains("line 4, join.t.on", "(date)");

        map("columns:\n  cty: skip\n");
        assertThat(messages(4)).singleElement().asString().contains("line 4, columns.cty", "Did you mean city?");
    }

    @Test
    void aJoinedTableMustBeCapturedAndHaveAKey() {
        server.createTable("dbo.note", "id int, line varchar(9)");
        map("join:\n  n: { table: dbo.note, on: n.id = id }\n");
        assertThat(messages(4))
                .satisfiesExactly(
                        line -> assertThat(line).contains("fault table", "@source_name = N'note'", "GRANT SELECT"),
                        line -> assertThat(line).contains("unknown columns", "dim_customer", "dbo.note"));

        server.enable("dbo.note");
        assertThat(messages(4))
                .containsExactly(
                        "fault key: customer.yaml, line 4, join.n.table: a joined table needs a key, and the"
                                + " source names none for dbo.note. Give it a mapping of its own, with source: dbo.note and key: [id].");

        cli.write("mappings/note.yaml", "source: dbo.note\n");
        assertThat(messages(4)).singleElement().asString().contains("fault key: note.yaml: a joined table needs a key");

        cli.write("mappings/note.yaml", "source: dbo.note\nkey: [id]\n");
        assertThat(messages(0)).singleElement().asString().startsWith("unknown key");
    }

    @Test
    void followsAJoinedTableThroughChangesOfItsColumns() {
        map(JOIN + "columns:\n  region: { from: t.region, scd: 2 }\n");
        assertThat(messages(0)).isEmpty();

        server.addColumn(TOWN, "mayor int");
        String advice = "under exclude, in a new mapping with source: dbo.town";
        assertThat(cli.run("load").expect(0).err()).contains(advice);
        assertThat(messages(0)).singleElement().asString().contains(advice);

        server.dropColumn(TOWN, "region");
        server.enable(TOWN, "town_v2");
        assertThat(messages(0)).as("the archive has the column from before").isEmpty();

        map(JOIN + "where: t.region <> 'x'\n");
        assertThat(messages(4)).singleElement().asString().contains("line 5, where: region was dropped");
    }

    @Test
    void warnsOfADefaultThatFitsNoTable() throws IOException {
        map(JOIN);
        cli.write(
                "hindsight.yaml",
                read("hindsight.yaml")
                        + """

                defaults:
                  exclude: [PasswordHsh, Founded]
                  columns: { ModifiedDate: skip, City: 1, area: { from: t.region, scd: 2 } }
                """);

        assertThat(messages(0))
                .satisfiesExactly(
                        line -> assertThat(line)
                                .contains(
                                        "warning columns: hindsight.yaml, defaults.exclude",
                                        "Did you mean PasswordHash?"),
                        line -> assertThat(line).contains("defaults.columns", "ModifiedDate"));
    }
}
