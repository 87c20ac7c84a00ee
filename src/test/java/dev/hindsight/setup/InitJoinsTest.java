package dev.hindsight.setup;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.hindsight.standin.StandIn;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What {@code init} makes of foreign keys, text keys and names that collide. */
class InitJoinsTest extends OnServer {
    private static final String STAFF = "dbo.staff";
    private static final String ODD = "[we.ird].[it's: a]]b, #x]";

    private void track(String table, String columns) {
        server.createTable(table, columns);
        server.enable(table);
    }

    private String draftOf(String table) throws IOException {
        cli.run("init", urlWithLogin(), "--table", table).expect(0);
        return read("mappings/" + table + ".yaml");
    }

    private List<JsonNode> versions(String dimension) {
        return cli.run("export", dimension, "--format", "jsonl").expect(0).rows();
    }

    @Test
    void draftsJoinsThatLoadOnceTheyAreUncommented() throws IOException {
        track("dbo.[User]", "code varchar(5) collate Latin1_General_BIN2 primary key, n int");
        server.createTable(ODD, "[no, ]]id] int, [case] int, n int, primary key ([no, ]]id], [case])");
        server.enable(ODD, "odd");
        track(
                STAFF,
                "id int primary key, ManagerID int, ship_to_id int, bill_to_id int, [user] varchar(5), [b\n'] int, a int");
        server.addForeignKey(STAFF, "a, [b\n']", ODD, "[no, ]]id], [case]");
        server.addForeignKey(STAFF, "ManagerID", STAFF, "id");
        server.addForeignKey(STAFF, "ship_to_id", CUSTOMER, "id");
        server.addForeignKey(STAFF, "bill_to_id", CUSTOMER, "id");
        server.addForeignKey(STAFF, "bill_to_id", CUSTOMER, "id");
        server.addForeignKey(STAFF, "[user]", "dbo.[User]", "code");
        server.commit(tx -> tx.insert("dbo.[User]", "a", 10)
                .insert("dbo.[User]", "A", 11)
                .insert(ODD, 3, 4, 34)
                .insert(ODD, 4, 3, 43)
                .insert(STAFF, 7, 7, 1, 2, "A", 4, 3));

        String draft = draftOf("staff");

        assertThat(draft)
                .contains(
                        """
                # join:
                #   manager: { table: dbo.staff, on: 'manager.id = ManagerID' }
                #   ship_to: { table: dbo.customer, on: 'ship_to.id = ship_to_id' }
                #   bill_to: { table: dbo.customer, on: 'bill_to.id = bill_to_id' }
                #   user: { table: dbo.User, on: '[user].code = [user]', match: exact }
                #   it_s_a_b_x: { table:""");
        cli.write(
                "mappings/staff.yaml",
                draft.replaceAll("(?m)^# (join:|  \\w+: \\{ table: )", "$1")
                        + """
                columns:
                  m: { from: manager.id, scd: 2 }
                  s: { from: ship_to.city, scd: 2 }
                  b: { from: bill_to.city, scd: 2 }
                  u: { from: user.n, scd: 2 }
                  o: { from: it_s_a_b_x.n, scd: 2 }
                """);
        cli.run("load").expect(0);
        JsonNode version = versions("dim_staff").get(0);
        assertThat(Stream.of("m", "s", "b", "u", "o")
                        .map(column -> version.get(column).asText()))
                .containsExactly("7", "Bergen", "Köln", "11", "34");

        assertThat(cli.run("init").expect(0).out()).contains("nothing to add");
        assertThat(cli.run("init", "--table", CUSTOMER).expect(0).out()).contains("dbo.customer as dim_customer");
    }

    @Test
    void saysWhatKeepsAJoinFromLoading() throws IOException {
        server.createTable("dbo.team", "id int primary key");
        server.createTable("dbo.hidden", "id int primary key");
        track("dbo.grade", "id int");
        server.createTable(STAFF, "id int primary key, t int, h int, g int, c int");
        server.enable(STAFF, "staff", "id", "t", "h", "g");
        List.of("team", "hidden", "grade", "customer")
                .forEach(table -> server.addForeignKey(STAFF, table.substring(0, 1), "dbo." + table, "id"));
        server.login(StandIn.USER, StandIn.PASSWORD).deny("dbo.hidden");

        assertThat(draftOf("staff"))
                .contains(
                        "'team.id = t' }  # dbo.team is not captured",
                        "'grade.id = g' }  # no key is known for dbo.grade",
                        "'customer.id = c' }  # CDC does not record c of dbo.staff")
                .doesNotContain("hidden");
    }

    @Test
    void aLoginThatMayNotSeeForeignKeysGetsNoJoins() throws IOException {
        server.addForeignKey(CUSTOMER, "id", CUSTOMER, "id");
        server.login(StandIn.USER, StandIn.PASSWORD).deny("sys.foreign_keys");

        assertThat(draftOf("customer")).doesNotContain("join");
    }

    @Test
    void aTextKeyIsLooseUnlessItsCollationTellsCaseApart() throws IOException {
        track("dbo.usual", "code nvarchar(5) primary key");
        track("dbo.strict", "code nvarchar(5) collate Latin1_General_BIN2 primary key");

        assertThat(draftOf("usual")).contains("\nmatch: loose");
        assertThat(draftOf("strict")).contains("compared exactly").doesNotContain("match:");
        assertThat(draftOf("customer")).doesNotContain("match:", "compared exactly");
    }

    @Test
    void listsOnlyTheColumnsThatNeedOtherNames() throws IOException {
        track("dbo.odd", "id int primary key, UserID int, user_id int, Version_Number int, plain int");
        server.commit(tx -> tx.insert("dbo.odd", 1, 2, 3, 4, 5));

        assertThat(draftOf("odd")).contains("\nother_columns: 2", "\n  user_id_2: {", "\n#   plain: 2");
        cli.run("load").expect(0);

        assertThat(versions("dim_odd").get(0).toString())
                .contains("\"user_id\":2", "\"user_id_2\":3", "\"source_version_number\":4", "\"plain\":5");
    }
}
