package dev.hindsight.warehouse;

import static dev.hindsight.dimension.Towns.CITY;
import static dev.hindsight.dimension.Towns.CUSTOMER;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.cli.Cli;
import dev.hindsight.config.WarehouseSettings;
import dev.hindsight.dimension.Towns;
import dev.hindsight.standin.StandIn;
import dev.hindsight.warehouse.jdbc.SqlDialect;
import java.nio.file.Path;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A joined dimension's whole life, since its queries ask more of an engine than any other. */
abstract class JoinContract {
    /** Its names and constants must stay text. */
    private static final String MAPPING =
            """
            source: dbo.customer
            dimension: Mart.Dim Customer
            names: exact
            rename: { surrogate_key: Customer Key }
            unknown_member: { key: 0, values: { City's Name: Unknown } }
            join:
              city: { table: geo.city, on: city.id = city_id }
              same name: { table: geo.city, on: "[same name].name = city.name", prefer: id }
            where: credit <> 0
            columns:
              City's Name: { from: city.name, scd: 2 }
              Mayor: { from: "[same name].mayor", scd: 1-current }
              Band: { sql: "CASE WHEN credit >= 5000 THEN 'h''\\\\{0}?' ELSE '--' END", type: varchar(9), scd: 2 }
            """;

    private final WarehouseContract engine;

    JoinContract(WarehouseContract engine) {
        this.engine = engine;
    }

    @Test
    void isExactAtEachCommitThroughLoadsAndAnErasure(@TempDir Path folder) {
        WarehouseSettings settings = engine.fresh(folder);
        StandIn server = Towns.startServer();
        try (Towns towns =
                new Towns(server, project(folder, server, settings).write("mappings/customer.yaml", MAPPING))) {
            towns.set(CUSTOMER, 1, "credit", 6000);
            towns.load();
            server.commit(tx -> tx.update(CITY, 1, "name", "Christiania").update(CUSTOMER, 2, "credit", 7000));
            server.commit(tx -> tx.insert(CITY, 4, "LIMA ", "Stone"));
            towns.set(CUSTOMER, 2, "credit", 0);
            towns.load();
            towns.run("erase dbo.customer 1 --columns credit --reason 17 --yes").expect(2);
            towns.run("erase geo.city 1 --columns mayor --reason 17 --yes").expect(0);

            assertThat(towns.cli()
                            .run("export", "mart.dim customer", "--format", "jsonl")
                            .expect(0)
                            .rows())
                    .map(row -> Stream.of("Customer Key", "id", "City's Name", "Mayor", "Band", "closed_by")
                            .map(field -> row.required(field).asText())
                            .collect(Collectors.joining(" ")))
                    .containsExactly(
                            "0 null Unknown null null null",
                            "1 1 Oslo null -- update",
                            "4 1 Oslo null h'\\{0}? update",
                            "5 1 Christiania null h'\\{0}? null",
                            "2 2 Oslo null -- update",
                            "6 2 Christiania null h'\\{0}? delete",
                            "3 3 Lima Stone h'\\{0}? null");
            assertThat(towns.run("verify").expect(0).out()).contains("exactly the 7 rows", "key map");
            assertThat(engine.readAsUser(
                            settings,
                            "select new_key from " + quoted(settings, "Mart.Dim Customer_keys") + " where old_key = 6"))
                    .containsExactly("6");
        }
    }

    private String quoted(WarehouseSettings settings, String table) {
        try (Warehouse warehouse = engine.open(settings, false, Formats.KNOWN)) {
            return ((SqlDialect) warehouse.dialect()).quoteTable(table);
        }
    }

    static Cli project(Path folder, StandIn server, WarehouseSettings warehouse) {
        String properties = warehouse.properties().entrySet().stream()
                .map(property -> property.getKey() + ": '" + property.getValue() + "'")
                .collect(Collectors.joining(", "));
        return new Cli(folder)
                .write(
                        "hindsight.yaml",
                        "source: { url: '%s', user: %s, password: %s }\nwarehouse: { url: '%s', schema: %s, properties: { %s } }\n"
                                .formatted(
                                        server.url(),
                                        StandIn.USER,
                                        StandIn.PASSWORD,
                                        warehouse.url(),
                                        Objects.toString(warehouse.schema(), ""),
                                        properties));
    }
}
