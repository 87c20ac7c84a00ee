package dev.hindsight.dimension;

import dev.hindsight.cli.Cli;
import dev.hindsight.standin.StandIn;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;

/**
 * Customers and their cities on a stand-in, and a project that maps them to {@code dim_customer}.
 *
 * <pre>
 * customer  city_id  credit        city  name    mayor
 *    1         1       100           1   Oslo    Quill
 *    2         1       200           2   Lima    Reed
 *    3         2      9000           3   Bergen  NULL
 * </pre>
 */
public record Towns(StandIn server, Cli cli) implements AutoCloseable {
    public static final String CUSTOMER = "dbo.customer";
    public static final String CITY = "geo.city";
    public static final String JOIN = "join:\n  city: { table: geo.city, on: city.id = city_id }\n";
    public static final String CITY_NAME = "columns:\n  city: { from: city.name, scd: 2 }\n";
    public static final String BAND =
            "  band: { sql: \"CASE WHEN credit >= 5000 THEN 'high' ELSE 'low' END\", type: varchar(4), scd: 2 }\n";

    public static StandIn startServer() {
        StandIn server = StandIn.start();
        server.createTable(CITY, "id int primary key, name nvarchar(20), mayor nvarchar(20)");
        server.createTable(CUSTOMER, "id int primary key, city_id int, credit int");
        server.commit(tx -> tx.insert(CITY, 1, "Oslo", "Quill")
                .insert(CITY, 2, "Lima", "Reed")
                .insert(CITY, 3, "Bergen", null)
                .insert(CUSTOMER, 1, 1, 100)
                .insert(CUSTOMER, 2, 1, 200)
                .insert(CUSTOMER, 3, 2, 9000));
        server.enable(CITY);
        server.enable(CUSTOMER);
        return server;
    }

    /** The settings start on line 3. */
    public Towns map(String settings) {
        cli.write("mappings/customer.yaml", "source: dbo.customer\ndimension: dim_customer\n" + settings);
        return this;
    }

    public Cli.Result run(String command) {
        return cli.run(command.split(" "));
    }

    public Cli.Result load() {
        return run("load").expect(0);
    }

    /** Commits one update, and returns its LSN. */
    public String set(String table, int id, Object... assignments) {
        return server.commit(tx -> tx.update(table, id, assignments));
    }

    /** These fields of each version, with spaces between. */
    public List<String> versions(String fields) {
        return run("export dim_customer --format jsonl").expect(0).rows().stream()
                .map(row -> Arrays.stream(fields.split(" "))
                        .map(field -> row.required(field).asText())
                        .collect(Collectors.joining(" ")))
                .toList();
    }

    @Override
    public void close() {
        server.close();
    }
}
