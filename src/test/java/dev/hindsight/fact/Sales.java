package dev.hindsight.fact;

import dev.hindsight.cli.Cli;
import dev.hindsight.dimension.LiveProject;
import dev.hindsight.standin.StandIn;
import dev.hindsight.warehouse.TestEngine;
import java.nio.file.Path;
import java.util.List;

/**
 * Customers and their sales on a stand-in in Berlin, and a project that maps them to {@code dim_customer} and {@code fact_sale}.
 *
 * <pre>
 * customer  city  email        sale  customer_id  amount  sold_on
 *    1      Oslo  a@x            1        1         10    2020-05-01     older than the archive
 *    2      Lima  b@x
 * </pre>
 */
final class Sales implements AutoCloseable {
    static final String CUSTOMER = "dbo.customer";
    static final String SALE = "dbo.sale";
    static final String BY_COMMIT = "lookups:\n  customer_key: { dimension: dim_customer, key: [customer_id] }\n";

    final StandIn server = StandIn.start();
    final LiveProject project;

    Sales(Path folder, TestEngine engine) {
        server.timeZone("W. Europe Standard Time");
        server.setClock("2026-03-02T09:00:00");
        server.createTable(CUSTOMER, "id int primary key, city nvarchar(20), email nvarchar(20)");
        server.createTable(SALE, "id int primary key, customer_id int, amount int, sold_on date");
        server.commit(tx -> tx.insert(CUSTOMER, 1, "Oslo", "a@x")
                .insert(CUSTOMER, 2, "Lima", "b@x")
                .insert(SALE, 1, 1, 10, "2020-05-01"));
        server.enable(CUSTOMER);
        server.enable(SALE);
        project = new LiveProject(folder, server, engine);
        dimension("");
        fact(BY_COMMIT);
    }

    void dimension(String settings) {
        project.cli()
                .write(
                        "mappings/customer.yaml",
                        "source: dbo.customer\ndimension: dim_customer\nunknown_member: true\n" + settings);
    }

    /** The settings start on line 4. */
    void fact(String settings) {
        project.cli().write("mappings/sale.yaml", "source: dbo.sale\nfact: fact_sale\ndeletes: remove\n" + settings);
    }

    Cli.Result run(String command) {
        return project.cli().run(command.split(" "));
    }

    Cli.Result load() {
        return run("load").expect(0);
    }

    void sell(int id, int customer) {
        server.commit(tx -> tx.insert(SALE, id, customer, 10 * id, "2026-03-02"));
    }

    void change(int customer, String column, String value) {
        server.commit(tx -> tx.update(CUSTOMER, customer, column, value));
    }

    /** For each sale, its id and how the version that a lookup found shows a column. */
    List<String> found(String lookup, String column) {
        return project.column("select concat(f.id, ' ', d." + column + ") from fact_sale f join dim_customer d"
                + " on d.surrogate_key = f." + lookup + " order by f.id");
    }

    @Override
    public void close() {
        server.close();
    }
}
