package dev.hindsight.warehouse.sqlserver;

import dev.hindsight.cli.Cli;
import dev.hindsight.standin.StandIn;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** One table's life, chosen so that between them its commands take every branch that shapes a query. */
final class Workload {
    private static final String TABLE = "dbo.item";
    private static final String BY_ID =
            """
            source: dbo.item
            dimension: dim_item
            unknown_member: true
            columns:
              code: 2
              note: 2
              seen: 2
              stamp: 1
              size: 2
              spare: 2
              price: 1-current
              first_price: { from: price, scd: 0 }
              last_note: { from: note, scd: 1 }
              old_code: { from: code, scd: 3 }
            """;

    private static final String JOINED =
            """
            source: dbo.item
            dimension: dim_joined
            key: [code]
            join:
              twin: { table: dbo.item, on: twin.code = code AND twin.id > 0, prefer: id }
            where: id < 100
            columns:
              seen: { from: twin.seen, scd: 2 }
              size: { from: twin.size, scd: 3 }
              spare: { from: twin.spare, scd: 2 }
              mark: { sql: "LEFT(twin.note, 2)", type: varchar(2), scd: 0 }
            """;

    private static final String FACT =
            """
            source: dbo.item
            fact: fact_item
            deletes: keep
            columns: [price, spare]
            lookups:
              by_code: { dimension: dim_code, key: code, initial_at: seen, time_zone: Asia/Tokyo }
              by_id: { dimension: dim_item, key: id, at: stamp }
              by_now: { dimension: dim_code, key: id, at: current, missing: infer }
            """;

    private final StandIn source;
    private final Cli cli;
    private final List<String> printed = new ArrayList<>();
    /** The LSN of a transaction in which two rows swap their codes. */
    private String swap;

    private Workload(StandIn source, Path folder, String warehouseUrl) {
        this.source = source;
        cli = new Cli(folder)
                .setting("SOURCE", source.url())
                .setting("WAREHOUSE", warehouseUrl)
                .write(
                        "hindsight.yaml",
                        """
                        source:
                          url: ${SOURCE}
                          user: %s
                          password: %s
                          time_zone: UTC
                        warehouse:
                          url: ${WAREHOUSE}
                        mappings: mappings
                        """
                                .formatted(StandIn.USER, StandIn.PASSWORD))
                .write("mappings/by-id.yaml", BY_ID)
                .write("mappings/joined.yaml", JOINED)
                .write(
                        "mappings/by-code.yaml",
                        "source: dbo.item\nkey: [code]\ndimension: dim_code\nunknown_member: true\n")
                .write("mappings/fact.yaml", FACT)
                .write("old.csv", "sk,code,since,until\n9,a,2020-01-01,NULL\n");
    }

    /**
     * @param rows those that were printed, which are the same on every engine
     * @param forSource the statements that were sent to the source, or printed for its DBA
     */
    record Outcome(List<String> rows, List<String> forSource) {}

    static Outcome run(Path folder, String warehouseUrl) {
        try (StandIn source = StandIn.start()) {
            Workload workload = new Workload(source, folder, warehouseUrl);
            workload.changes();
            workload.gap();
            workload.newColumns();
            workload.questions();
            workload.rewrites();
            String script = workload.dbaScript();
            return new Outcome(
                    workload.printed,
                    Stream.concat(source.statements().stream(), Stream.of(script))
                            .toList());
        }
    }

    private void changes() {
        source.setClock("2026-01-01T00:00:00");
        source.createTable(
                TABLE,
                "id int primary key, code varchar(9), note nvarchar(max), seen datetime2(7),"
                        + " stamp datetimeoffset(3), size int, spare varbinary(4), price money");
        insert(1, "a");
        source.enable(TABLE);
        insert(2, "A");
        insert(3, "a ");
        load();
        insert(4, null);
        swap = source.commit(tx -> tx.update(TABLE, 1, "code", "swap")
                .update(TABLE, 2, "code", "a")
                .update(TABLE, 1, "code", "A"));
        source.commit(tx -> tx.update(TABLE, 3, "price", "2.25"));
        load();
    }

    private void gap() {
        source.commit(tx -> tx.delete(TABLE, 2));
        source.commit(tx -> tx.update(TABLE, 1, "note", "unseen"));
        source.cleanup(source.heartbeat());
        cli.run("load").expect(3);
        load("--repair");
    }

    private void newColumns() {
        source.alterColumn(TABLE, "size varchar(20)");
        source.dropColumn(TABLE, "spare");
        source.addColumn(TABLE, "spare bit");
        source.commit(tx -> tx.update(TABLE, 1, "spare", "1"));
        source.enable(TABLE, "item_v2");
        source.commit(tx -> tx.update(TABLE, 3, "size", "large"));
        load();
        source.commit(tx -> tx.update(TABLE, 4, "size", "small"));
        load();
    }

    private void questions() {
        print("history", TABLE, "1");
        print("history", TABLE, "3", "--columns", "price");
        print("transaction", swap);
        print("as-of", TABLE, swap);
        print("as-of", TABLE, "2027-01-01T00:00:00");
        print("diff", TABLE, "2026-01-01T00:00:00", source.maxLsn());
        for (String mode : List.of("all", "all-with-old", "net", "net-with-mask", "net-with-merge")) {
            print("changes", TABLE, "--mode", mode, "--from", swap, "--to", "2027-01-01T00:00:00");
        }
        print("as-of", TABLE, swap, "--key", "1");
        print("find", TABLE, "1");
        print("find", TABLE, "LARGE");
        print("changes", TABLE, "--totals");
        print("changes", TABLE, "--kind", "repair");
        print("ddl");
        cli.run("status").expect(0);
    }

    private void rewrites() {
        cli.write("mappings/by-id.yaml", BY_ID.replace("size: 2", "size: 1"));
        cli.run("rebuild", "dim_item").expect(0);
        cli.write("mappings/joined.yaml", JOINED.replace("twin.size, scd: 3", "twin.size, scd: 2"));
        cli.run("rebuild", "dim_joined").expect(0);
        cli.run(
                        ("adopt dim_code --file old.csv --surrogate-key sk --valid-from since --valid-to until --cutover position"
                                        + " --replace --yes")
                                .split(" "))
                .expect(0);
        cli.run("backup", "backup").expect(0);
        cli.run("erase", TABLE, "1", "--columns", "note,price", "--reason", "asked", "--yes")
                .expect(0);
        cli.run("erase", TABLE, "--all-keys", "--columns", "note", "--reason", "mistake", "--yes")
                .expect(0);
        source.commit(tx -> tx.update(TABLE, 1, "note", "back"));
        load();
        cli.run("verify", "--source").expect(0);
        cli.run("backup", "backup").expect(0);
    }

    private String dbaScript() {
        source.createTable("dbo.untracked", "id int primary key");
        cli.write("mappings/untracked.yaml", "source: dbo.untracked\n");
        return cli.run("doctor", "--sql").expect(4).out();
    }

    private void insert(int id, String code) {
        source.commit(tx -> tx.insert(
                TABLE,
                id,
                code,
                "note",
                "2026-01-02T03:04:05.1234561",
                "2026-01-02T03:04:05.250+05:45",
                7,
                "0x00",
                "1.50"));
    }

    private void load(String... options) {
        cli.run(Stream.concat(Stream.of("load"), Stream.of(options)).toArray(String[]::new))
                .expect(0);
        print("export", "dim_item");
        print("export", "dim_code");
        print("export", "dim_joined");
        print("export", "fact_item");
    }

    private void print(String... command) {
        cli.run(Stream.concat(Stream.of(command), Stream.of("--format", "jsonl"))
                        .toArray(String[]::new))
                .expect(0)
                .out()
                .lines()
                .sorted()
                .forEach(printed::add);
    }
}
