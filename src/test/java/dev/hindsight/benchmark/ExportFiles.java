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
import java.util.HashMap;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.commons.io.IOUtils;

/** Writes consecutive exports of generated tables, as SSMS saves them. */
final class ExportFiles {
    private static final HexFormat HEX = HexFormat.of().withUpperCase();
    private static final LocalDateTime START = LocalDateTime.of(2026, 3, 2, 8, 0);
    private static final DateTimeFormatter TIME = DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSS");

    private final Map<String, List<String>> tables = new LinkedHashMap<>();
    private long commits;

    /** Each table's columns are given as in a CREATE TABLE. The first is its key. */
    ExportFiles(Map<String, List<String>> tables) {
        this.tables.putAll(new TreeMap<>(tables));
    }

    /** The tables all have these columns. */
    ExportFiles(List<String> tables, List<String> columns) {
        tables.forEach(table -> this.tables.put(table, columns));
    }

    /** Of a transaction, counted from 1. */
    static LocalDateTime commitTime(long number) {
        return START.plusNanos(number * 50_000_000);
    }

    static String time(LocalDateTime time) {
        return TIME.format(time);
    }

    /** Writes an export in which each table has so many more transactions. */
    void write(Path folder, long transactions, Supplier<Iterable<Workload.Change>> next) throws IOException {
        write(folder, transactions, table -> next.get());
    }

    void write(Path folder, long transactions, Function<String, Iterable<Workload.Change>> next) throws IOException {
        List<String> names = List.copyOf(tables.keySet());
        long first = commits + 1;
        writeInterleaved(folder, transactions * tables.size(), () -> {
            String table = names.get((int) ((commits - first) / transactions));
            return Map.of(table, next.apply(table));
        });
    }

    /** Writes an export of so many more transactions, each of which has the changes of any tables. */
    void writeInterleaved(
            Path folder, long transactions, Supplier<Map<String, ? extends Iterable<Workload.Change>>> next)
            throws IOException {
        Files.createDirectories(folder);
        writeCatalog(folder);
        Map<String, Writer> files = new HashMap<>();
        try (Writer mapping = Files.newBufferedWriter(folder.resolve("lsn_time_mapping.csv"))) {
            mapping.write("start_lsn,tran_begin_time,tran_end_time,tran_id,tran_begin_lsn\n");
            writeCommit(mapping);
            for (String table : tables.keySet()) {
                files.put(table, openChanges(folder, table));
            }
            for (long i = 0; i < transactions; i++) {
                commits++;
                writeCommit(mapping);
                for (var changes : next.get().entrySet()) {
                    writeChanges(files.get(changes.getKey()), tables.get(changes.getKey()), changes.getValue());
                }
            }
        } finally {
            IOUtils.close(files.values().toArray(Writer[]::new));
        }
    }

    private Writer openChanges(Path folder, String table) throws IOException {
        Writer out = Files.newBufferedWriter(folder.resolve("dbo_" + table + "_CT.csv"));
        out.write("__$start_lsn,__$end_lsn,__$seqval,__$operation,__$update_mask,"
                + tables.get(table).stream().map(column -> column.split(" ")[0]).collect(Collectors.joining(","))
                + ",__$command_id\n");
        return out;
    }

    private void writeCatalog(Path folder) throws IOException {
        List<String> instances =
                new ArrayList<>(List.of("source_schema,source_table,capture_instance,start_lsn,index_column_list"));
        List<String> captured = new ArrayList<>(
                List.of("source_schema,source_table,capture_instance,column_name,column_id,column_ordinal,"
                        + "data_type,character_maximum_length,numeric_precision,numeric_scale,datetime_precision"));
        for (String table : tables.keySet()) {
            List<String> columns = tables.get(table);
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
        LocalDateTime end = commitTime(commits);
        out.write(String.join(
                        ",",
                        commitLsn(),
                        time(end.minusNanos(10_000_000)),
                        time(end),
                        "0x0000" + HEX.toHexDigits((int) commits),
                        lsn(0))
                + "\n");
    }

    private void writeChanges(Writer out, List<String> columns, Iterable<Workload.Change> changes) throws IOException {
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
