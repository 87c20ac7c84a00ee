package dev.hindsight.web;

import dev.hindsight.cli.Cli;
import dev.hindsight.dimension.LiveProject;
import dev.hindsight.standin.StandIn;
import dev.hindsight.warehouse.TestEngine;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;

/** A warehouse with editors, long and odd values, a large transaction, a widening, a new column and a restore, and its site. */
final class ServedLedger implements AutoCloseable {
    static final String LONG = "x".repeat(5000);
    static final int ENTRIES = Paged.SIZE + 10;

    private static final String ACCOUNT = "dbo.account";
    private static final String ENTRY = "dbo.entry";

    final Cli cli;
    final Visitor visitor;

    /** The transaction that booked every entry. */
    final String booking;

    private final ServedSite site;

    ServedLedger(Path folder, TestEngine engine) {
        try (StandIn server = StandIn.start()) {
            cli = new LiveProject(folder, server, engine)
                    .cli()
                    .write("mappings/account.yaml", "source: dbo.account\nchanged_by: editor\n")
                    .write("mappings/entry.yaml", "source: dbo.entry\n");
            booking = live(server);
        }
        site = new ServedSite(folder);
        visitor = site.visitor;
    }

    private String live(StandIn server) {
        server.setClock("2026-03-01T08:00");
        server.createTable(
                ACCOUNT,
                "id int primary key, name nvarchar(20), balance decimal(9,2), terms nvarchar(max), editor nvarchar(20)");
        server.createTable(ENTRY, "id int primary key, memo nvarchar(40)");
        server.commit(tx -> tx.insert(ACCOUNT, 1, "Garnet Hotel", "-5.00", LONG + "10 days", "import")
                .insert(ACCOUNT, 2, "Basalt", "0", "a\nb", "import"));
        List.of(ACCOUNT, ENTRY).forEach(server::enable);
        String booked = server.commit(tx -> {
            tx.at("2026-03-02T09:00").update(ACCOUNT, 1, "name", "Grand Hotel", "balance", "5.00", "editor", "sales");
            IntStream.rangeClosed(1, ENTRIES).forEach(id -> tx.insert(ENTRY, id, "for GARNET"));
        });
        server.commit(tx -> tx.at("2026-03-02T10:00").update(ACCOUNT, 1, "terms", LONG + "90 days"));
        server.commit(tx -> tx.at("2026-03-02T11:00").update(ACCOUNT, 2, "terms", "a\\nb", "editor", "finance"));
        cli.run("load").expect(0);

        server.commit(tx -> tx.at("2026-03-03T09:00").insert(ACCOUNT, 3, "Fleeting", "1", null, "sales"));
        server.commit(tx -> tx.at("2026-03-03T10:00").update(ACCOUNT, 3, "balance", "2"));
        server.commit(tx -> tx.at("2026-03-03T11:00").delete(ACCOUNT, 3));
        server.setClock("2026-03-04T08:00");
        server.alterColumn(ACCOUNT, "name nvarchar(60)");
        cli.run("load").expect(0);

        server.setClock("2026-03-05T08:00");
        server.addColumn(ACCOUNT, "tier varchar(10)");
        server.commit(tx -> tx.update(ACCOUNT, 2, "tier", "basic"));
        server.enable(ACCOUNT, "account_v2");
        cli.run("load").expect(0);
        server.disable("dbo_account");

        StandIn.Backup backup = server.backup();
        IntStream.range(10, 16)
                .forEach(hour -> server.commit(
                        tx -> tx.at("2026-03-06T" + hour + ":00").update(ENTRY, 1, "memo", "undone " + hour)));
        cli.run("load").expect(0);
        server.restore(backup);
        server.commit(tx -> tx.at("2026-03-07T09:00").update(ENTRY, 2, "memo", "restored"));
        cli.run("load", "--repair").expect(0);
        server.commit(tx -> tx.at("2026-03-08T09:00").update(ENTRY, 2, "memo", "again"));
        cli.run("load").expect(0);
        return booked;
    }

    @Override
    public void close() {
        site.close();
    }
}
