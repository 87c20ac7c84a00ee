package dev.hindsight.benchmark;

import dev.hindsight.cdc.SqlType;
import dev.hindsight.cdc.UpdateMask;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Writes consecutive exports of generated tables, as SSMS saves them. */
final class ExportFiles {
    private static final HexFormat HEX = HexFormat.of().withUpperCase();
    private static final LocalDateTime START = LocalDateTime.of(2026, 3, 2, 8, 0);
    private static final DateTimeFormatter TIME = DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSS");

    private final List<String> tables;
    private final List<String> columns;
    private long commits;

    /** The tables all have these columns, given as in a CREATE TABLE. The first is their key. */
    ExportFiles(List<String> tables, List<String> columns) {
        this.tables = tables;
        this.columns = columns;
    }

    static String time(LocalDateTime time) {
        return TIME.format(time);
    }

    /** Writes an export in which each table has so many more transactions. */
    void write(Path folder, long transactions, Supplier<Iterable<Workload.Change>> next) throws IOException {
        write(folder, transactions, table -> next.get());
    }

    void write(Path folder, long transactions, Function<String, Iterable<Workload.Change>> next) throws IOException {
        Files.createDirectories(folder);
        writeCatalog(folder);
        String names = columns.stream().map(column -> column.split(" ")[0]).collect(Collectors.joining(","));
        try (Writer mapping = Files.newBufferedWriter(folder.resolve("lsn_time_mapping.csv"))) {
            mapping.write("start_lsn,tran_begin_time,tran_end_time,tran_id,tran_begin_lsn\n");
            writeCommit(mapping);
            for (String table : tables) {
                try (Writer changes = Files.newBufferedWriter(folder.resolve("dbo_" + table + "_CT.csv"))) {
                    changes.write("__$start_lsn,__$end_lsn,__$seqval,__$operation,__$update_mask," + names
                            + ",__$command_id\n");
                    for (long i = 0; i < transactions; i++) {
                        commits++;
                        writeCommit(mapping);
                        writeChanges(changes, next.apply(table));
                    }
                }
            }
        }
    }

    private void writeCatalog(Path folder) throws IOException {
        List<String> instances =
                new ArrayList<>(List.of("source_schema,source_table,capture_instance,start_lsn,index_column_list"));
        List<String> captured = new ArrayList<>(
                List.of("source_schema,source_table,capture_instance,column_name,column_id,column_ordinal,"
                        + "data_type,character_maximum_length,numeric_precision,numeric_scale,datetime_precision"));
        for (String table : tables) {
            String instance = "dbo," + table + ",dbo_" + table + ",";
            instances.add(instance + commitLsn() + ",[" + columns.get(0).split(" ")[0] + "]");
            for (int i = 0; i < columns.size(); i++) {
                String[] column = columns.get(i).split("[ (]");
                SqlType type = SqlType.parse(columns.get(i).split(" ")[1]);
                captured.add(instance
                        + "%s,%d,%d,%s,%d,%d,%d,%d"
                                .formatted(
                                        column[0],
                                        i + 1,
                                        i + 1,
                                        column[1],
                                        type.size(),
                                        type.size(),
                                        type.scale(),
                                        type.scale()));
            }
        }
        Files.write(folder.resolve("change_tables.csv"), instances);
        Files.write(folder.resolve("captured_columns.csv"), captured);
    }

    private void writeCommit(Writer out) throws IOException {
        LocalDateTime end = START.plusNanos(commits * 50_000_000);
        out.write(String.join(
                        ",",
                        commitLsn(),
                        time(end.minusNanos(10_000_000)),
                        time(end),
                        "0x0000" + HEX.toHexDigits((int) commits),
                        lsn(0))
                + "\n");
    }

    private void writeChanges(Writer out, Iterable<Workload.Change> changes) throws IOException {
        int command = 0;
        for (Workload.Change change : changes) {
            List<String> before = change.before();
            List<String> after = change.after();
            boolean update = before != null && after != null;
            List<Integer> touched = IntStream.rangeClosed(1, columns.size())
                    .filter(n -> !update || !before.get(n - 1).equals(after.get(n - 1)))
                    .boxed()
                    .toList();
            String start = commitLsn() + ",NULL," + lsn(++command) + ",";
            String mask = "," + UpdateMask.ofOrdinals(touched, columns.size()) + ",";
            if (before != null) {
                out.write(start + (update ? 3 : 1) + mask + String.join(",", before) + "," + command + "\n");
            }
            if (after != null) {
                out.write(start + (update ? 4 : 2) + mask + String.join(",", after) + "," + command + "\n");
            }
        }
    }

    private String commitLsn() {
        return lsn(Integer.MAX_VALUE);
    }

    private String lsn(int within) {
        return "0x0001" + HEX.toHexDigits((int) commits) + HEX.toHexDigits(within);
    }
}
