package dev.hindsight.warehouse.spark;

import dev.hindsight.cli.Cli;
import java.io.IOException;
import java.io.Writer;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Generates the exports of one table: a fifth of its changes are inserts, one in fifty a delete, and the rest updates. */
final class Accounts {
    private static final String INSTANCE = "dbo,account,dbo_account,";
    private static final int CHANGES_PER_TRANSACTION = 10;
    private static final DateTimeFormatter TIME = DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSS");
    private static final LocalDateTime START = LocalDateTime.of(2026, 1, 1, 0, 0);

    private final Path folder;
    private final Random random = new Random(7);
    /** By id; null once deleted. */
    private final List<Account> accounts = new ArrayList<>();

    private long transactions;
    private int exports;
    private long versions;
    private long rows;

    private record Account(int city, int tier, int cents, long changedIn) {}

    Accounts(Path folder) {
        this.folder = folder;
    }

    /** City and tier open versions. The balance, which every update changes, is only archived. */
    Cli project(String url) {
        return new Cli(folder)
                .write(
                        "hindsight.yaml",
                        "source:\n  extracts: extracts\n  time_zone: UTC\nwarehouse:\n  url: " + url
                                + "\nmappings: mappings\n")
                .write(
                        "mappings/account.yaml",
                        "source: dbo.account\ndimension: dim_account\ncolumns: { name: 1-current, city: 2, tier: 2 }\n");
    }

    /** How many rows the dimension should have. */
    long versions() {
        return versions;
    }

    /** How many rows the archive should have. */
    long rows() {
        return rows;
    }

    void export(int changes) throws IOException {
        Path export = Files.createDirectories(folder.resolve("extracts/%03d".formatted(++exports)));
        Files.writeString(
                export.resolve("change_tables.csv"),
                "source_schema,source_table,capture_instance,start_lsn,index_column_list\n" + INSTANCE + lsn(1, 0)
                        + ",[id]\n");
        Files.writeString(
                export.resolve("captured_columns.csv"),
                Stream.of(
                                "id,1,1,int,NULL,10,0,NULL",
                                "name,2,2,nvarchar,40,NULL,NULL,NULL",
                                "city,3,3,nvarchar,30,NULL,NULL,NULL",
                                "tier,4,4,int,NULL,10,0,NULL",
                                "balance,5,5,decimal,NULL,12,2,NULL",
                                "changed_at,6,6,datetime2,NULL,NULL,NULL,3")
                        .collect(Collectors.joining(
                                "\n" + INSTANCE,
                                "source_schema,source_table,capture_instance,column_name,column_id,column_ordinal,"
                                        + "data_type,character_maximum_length,numeric_precision,numeric_scale,datetime_precision\n"
                                        + INSTANCE,
                                "\n")));
        try (Writer out = Files.newBufferedWriter(export.resolve("dbo_account_CT.csv"))) {
            out.write(
                    "__$start_lsn,__$seqval,tran_end_time,__$operation,__$update_mask,id,name,city,tier,balance,changed_at\n");
            for (int done = 0; done < changes; done += CHANGES_PER_TRANSACTION) {
                transaction(out);
            }
        }
    }

    private void transaction(Writer out) throws IOException {
        transactions++;
        Set<Integer> touched = new HashSet<>();
        for (int place = 1; place <= CHANGES_PER_TRANSACTION; place++) {
            String stamp = lsn(transactions, 0) + "," + lsn(transactions, place) + "," + time(transactions);
            int dice = random.nextInt(100);
            int id = dice < 20 ? -1 : anotherLiveId(touched);
            if (id < 0) {
                id = accounts.size();
                accounts.add(
                        new Account(random.nextInt(5000), random.nextInt(5), random.nextInt(10_000_000), transactions));
                write(out, stamp, "2,0x3F", id, accounts.get(id));
                versions++;
            } else if (dice < 22) {
                write(out, stamp, "1,0x3F", id, accounts.set(id, null));
            } else {
                Account old = accounts.get(id);
                boolean moves = dice < 60;
                accounts.set(
                        id,
                        new Account(
                                old.city() + (moves ? 1 : 0),
                                old.tier(),
                                old.cents() + 1 + random.nextInt(10_000),
                                transactions));
                write(out, stamp, moves ? "3,0x34" : "3,0x30", id, old);
                write(out, stamp, moves ? "4,0x34" : "4,0x30", id, accounts.get(id));
                versions += moves ? 1 : 0;
            }
            touched.add(id);
        }
    }

    private int anotherLiveId(Set<Integer> touched) {
        for (int tries = 0; tries < 10 && !accounts.isEmpty(); tries++) {
            int id = random.nextInt(accounts.size());
            if (accounts.get(id) != null && !touched.contains(id)) {
                return id;
            }
        }
        return -1;
    }

    private void write(Writer out, String stamp, String operationAndMask, int id, Account account) throws IOException {
        out.write(stamp + "," + operationAndMask + "," + id + ",Holder " + Integer.toString(id * 0x9E3779B1 >>> 1, 36)
                + ",City " + account.city() + "," + account.tier() + ","
                + BigDecimal.valueOf(account.cents(), 2) + "," + time(account.changedIn()) + "\n");
        rows++;
    }

    private static String lsn(long transaction, int place) {
        return "0x" + HexFormat.of().toHexDigits(transaction) + HexFormat.of().toHexDigits((short) place);
    }

    private static String time(long transaction) {
        return TIME.format(START.plusNanos(transaction * 250_000_000));
    }
}
