package dev.hindsight.setup;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.cli.Cli;
import dev.hindsight.standin.StandIn;
import dev.hindsight.warehouse.TestEngine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class InitTest extends OnServer {
    @Test
    void goesFromAConnectionStringToALoadedPostgresWithNoFileWrittenByHand() throws IOException {
        String warehouse = TestEngine.POSTGRESQL.freshUrl(folder);

        Cli.Result init = cli.run("init", urlWithLogin(), "--warehouse", warehouse + "&password=pg%26secret")
                .expect(0);
        cli.run("doctor").expect(0);
        cli.run("load").expect(0);

        assertThat(TestEngine.column(warehouse, "select city from dim_customer order by id, version_number"))
                .containsExactly("Oslo", "Bergen", "Köln");
        assertThat(read("hindsight.yaml") + init.out() + init.err())
                .doesNotContain(StandIn.PASSWORD, "secret&", "pg%26", "pg&");
        assertThat(read(".secrets/hindsight-warehouse.password")).isEqualTo("pg&secret\n");
        assertThat(read(".secrets/.gitignore")).isEqualTo("*\n");
        assertThat(PosixFilePermissions.toString(
                        Files.getPosixFilePermissions(folder.resolve(".secrets/hindsight-source.password"))))
                .isEqualTo("rw-------");
        assertThat(cli.run("doctor", "--format", "jsonl").expect(0).out())
                .contains("history of 1 table", "has not passed the archive's position");
    }

    @Test
    void refersToAPasswordInTheEnvironment() throws IOException {
        cli.setting("HINDSIGHT_SOURCE_PASSWORD", StandIn.PASSWORD)
                .run("init", server.url() + ";user=hindsight")
                .expect(0);

        assertThat(read("hindsight.yaml"))
                .contains("password: ${HINDSIGHT_SOURCE_PASSWORD}")
                .doesNotContain(StandIn.PASSWORD);
        assertThat(folder.resolve(".secrets")).doesNotExist();
    }

    @Test
    void readsAPasswordInBraces() throws IOException {
        server.login("odd", "a;b}c ");

        cli.run("init", server.url() + "; Password = {a;b}}c };user=odd").expect(0);

        assertThat(read("hindsight.yaml")).contains("encrypt=false;user=odd'");
        cli.run("doctor").expect(0);
    }

    @Test
    void draftsChoicesThatWorkOnceTheyAreUncommented() throws IOException {
        cli.run("init", urlWithLogin()).expect(0);
        String draft = read("mappings/customer.yaml");
        assertThat(draft)
                .contains(
                        "key: [id]",
                        "dimension: dim_customer",
                        "#   city: 2  # nvarchar(50)",
                        "# exclude: [PasswordHash]");

        cli.write(
                "mappings/customer.yaml",
                draft.replace("# columns:", "columns:")
                        .replace("#   city: 2", "  city: 1")
                        .replace("# exclude", "exclude"));
        cli.run("load").expect(0);

        assertThat(cities(cli)).containsExactly("1 Bergen initial", "2 Köln insert");
    }

    @Test
    void overwritesNothingAndAddsOnlyNewTables() throws IOException {
        cli.run("init", urlWithLogin()).expect(0);
        String config = read("hindsight.yaml");
        cli.write("mappings/customer.yaml", "source: DBO.Customer\ndimension: dim_orders\n");
        server.createTable("dbo.orders", "id int primary key");
        server.enable("dbo.orders");

        assertThat(cli.run("init").expect(0).out())
                .contains("dbo.orders as dim_orders_2")
                .doesNotContain("customer");
        assertThat(cli.run("init", urlWithLogin()).expect(0).out()).contains("nothing to add");
        assertThat(cli.run("init", urlWithLogin(), "--warehouse", "jdbc:duckdb:other.duckdb")
                        .expect(2)
                        .err())
                .contains("overwrites nothing");

        assertThat(read("hindsight.yaml")).isEqualTo(config);
        assertThat(read("mappings/customer.yaml")).isEqualTo("source: DBO.Customer\ndimension: dim_orders\n");
    }

    @Test
    void draftsMappingsThatLoadWhateverTheNames() {
        String odd = "[we.ird].[it's: a]]b; #x]";
        server.createTable(
                odd,
                "[no, ]]id] int primary key, [null] int, [exclude] int, [a\nexclude: b] int, UserID int, user_id int, ValidFrom date, IsCurrent AS UserID");
        server.createTable("dbo.Customer_Current", "id int primary key");
        server.createTable("dbo.log", "line varchar(10)");
        server.enable(odd, "odd");
        server.enable("dbo.Customer_Current");
        server.enable("dbo.log");
        server.commit(tx -> tx.insert(odd, 1, 2, 3, 4, 5, 6, "2026-01-02"));

        assertThat(cli.run("init", urlWithLogin()).expect(0).out()).contains("dbo.log, archive only");
        cli.run("load").expect(0);

        assertThat(cli.run("export", "dim_we_ird_it_s_a_b_x", "--format", "jsonl")
                        .expect(0)
                        .out())
                .contains(
                        "\"no_id\":1,\"null\":2,\"exclude\":3,\"a_exclude_b\":4,\"user_id\":5,\"user_id_2\":6,\"source_valid_from\":\"2026-01-02\",\"valid_from\"");
    }

    @Test
    void preparesForTheDbaWhileCdcIsOff() {
        turnCdcOff();

        assertThat(cli.run("init", urlWithLogin(), "--table", "customer")
                        .expect(0)
                        .err())
                .contains("CDC is not enabled");

        assertThat(cli.run("doctor", "--sql").expect(4).out().lines())
                .containsExactly(
                        "USE [Shop];",
                        "EXEC sys.sp_cdc_enable_db;",
                        "EXEC sys.sp_cdc_enable_table @source_schema = N'dbo', @source_name = N'customer', @capture_instance = N'dbo_customer', @role_name = NULL, @supports_net_changes = 0;",
                        "GRANT SELECT ON [dbo].[customer] TO [hindsight];",
                        "GRANT SELECT ON cdc.[dbo_customer_CT] TO [hindsight];");
    }

    @Test
    void asksForTheZoneOfAnOlderServer() throws IOException {
        server.timeZone(null);

        assertThat(cli.run("init", urlWithLogin()).expect(2).err()).contains("--time-zone");
        assertThat(folder).isEmptyDirectory();

        cli.run("init", urlWithLogin(), "--time-zone", "europe/berlin").expect(0);
        assertThat(read("hindsight.yaml")).contains("\n  time_zone: Europe/Berlin");
    }

    @Test
    void draftsFromExports() throws IOException {
        cli.run("init", Path.of("example/extracts").toAbsolutePath().toString(), "--time-zone", "Europe/Berlin")
                .expect(0);

        assertThat(folder.resolve("mappings").toFile().list())
                .containsExactlyInAnyOrder(
                        "city.yaml", "customer.yaml", "discount.yaml", "orders.yaml", "product.yaml");
        assertThat(read("mappings/product.yaml")).contains("key: [id]", "price: 2  # decimal(");
        cli.run("doctor").expect(0);
    }

    @Test
    void archivesOnlyFromALoneChangeFile() throws IOException {
        cli.write(
                "in/dbo_t_CT.csv",
                "__$start_lsn,__$operation,tran_end_time,id,name\n0x00000000000000000001,2,2026-01-01 00:00:00,1,a\n");

        cli.run("init", "in", "--time-zone", "UTC").expect(0);

        assertThat(read("hindsight.yaml")).contains("  extracts: in\n");
        assertThat(read("mappings/t.yaml"))
                .contains("source: dbo.t\n", "# key: [id]", "# dimension: dim_t", "# types:");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
            URL;user=hindsight;password=Sesame        | Login failed
            URL;user=hindsight                        | HINDSIGHT_SOURCE_PASSWORD
            URL;trustStorePassword=Sesame             | trustStorePassword=${NAME}
            Server=db;User Id=me;Password=Sesame      | nor a JDBC URL
            jdbc:sqlserver://me:Sesame@localhost      | no login before its host
            """)
    void writesNothingAndRepeatsNoSecretWhenTheSourceIsWrong(String source, String message) {
        assertThat(cli.run("init", source.replaceFirst("^URL", server.url()))
                        .expect(2)
                        .err())
                .contains(message)
                .doesNotContain("Sesame");
        assertThat(folder).isEmptyDirectory();
    }
}
