package dev.hindsight.web;

import dev.hindsight.cli.Cli;
import dev.hindsight.config.Config;
import dev.hindsight.dimension.LiveProject;
import dev.hindsight.standin.StandIn;
import dev.hindsight.warehouse.TestEngine;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;

/** A small warehouse with a gap, a hand-over, an erasure and markup in every place that holds text, and its site. */
final class ServedShop implements AutoCloseable {
    static final String MARKUP = "<img src=x onerror=\"document.title='run'\">{{title}}&amp;";
    static final String ODD_KEY = "<b>a/b?c=d&e#f</b> +%20 ø";
    static final int CUSTOMERS = Paged.SIZE + 10;

    private static final String CUSTOMER = "dbo.customer";
    private static final String TAG = "dbo.tag";
    private static final String LOG = "dbo.log";

    final Cli cli;
    final Config config;
    final Visitor visitor;

    /** The transaction that moved customer 1 to Bergen and changed two other tables. */
    final String move;

    private final ServedSite site;

    ServedShop(Path folder, TestEngine engine) {
        try (StandIn server = StandIn.start()) {
            cli = new LiveProject(folder, server, engine)
                    .cli()
                    .write("mappings/customer.yaml", "source: dbo.customer\ndimension: dim_customer\n")
                    .write("mappings/tag.yaml", "source: dbo.tag\n")
                    .write("mappings/log.yaml", "source: dbo.log\n");
            move = live(server);
        }
        cli.run("erase", CUSTOMER, "2", "--columns", "email", "--reason", "asked " + MARKUP, "--yes")
                .expect(0);
        site = new ServedSite(folder);
        config = site.config;
        visitor = site.visitor;
    }

    private String live(StandIn server) {
        server.setClock("2026-03-01T08:00");
        server.createTable(CUSTOMER, "id int primary key, city nvarchar(100), email nvarchar(100)");
        server.createTable(TAG, "name nvarchar(100) primary key, note nvarchar(max)");
        server.createTable(LOG, "line nvarchar(100)");
        server.commit(tx -> IntStream.rangeClosed(1, CUSTOMERS)
                .forEach(id -> tx.insert(CUSTOMER, id, "Oslo", "c" + id + "@example.com")));
        List.of(CUSTOMER, TAG, LOG).forEach(server::enable);
        String moved = server.commit(tx -> tx.at("2026-03-02T09:00")
                .update(CUSTOMER, 1, "city", "Bergen")
                .insert(TAG, ODD_KEY, MARKUP)
                .insert(LOG, "moved"));
        server.commit(tx -> tx.at("2026-03-02T10:00")
                .update(CUSTOMER, 2, "email", "secret@example.com")
                .update(CUSTOMER, 3, "city", "=1+1", "email", null)
                .delete(CUSTOMER, 4)
                .insert(TAG, "long", "x".repeat(5000))
                .insert(TAG, "", "NULL"));
        cli.run("load").expect(0);

        server.commit(tx -> tx.at("2026-03-04T09:00").update(CUSTOMER, 1, "city", "Bodø"));
        String low = server.commit(tx -> tx.at("2026-03-05T09:00").update(CUSTOMER, 1, "city", "Molde"));
        server.cleanup("dbo_customer", low);
        cli.run("load", "--repair").expect(0);

        server.setClock("2026-03-06T08:00");
        server.addColumn(CUSTOMER, "[<i>tier</i>] int");
        server.enable(CUSTOMER, "customer_v2");
        server.commit(tx -> tx.at("2026-03-07T09:00").update(CUSTOMER, 5, "<i>tier</i>", 7));
        cli.run("load").expect(0);
        return moved;
    }

    @Override
    public void close() {
        site.close();
    }
}
