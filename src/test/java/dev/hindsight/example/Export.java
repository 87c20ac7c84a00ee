package dev.hindsight.example;

import static java.time.temporal.ChronoUnit.MINUTES;
import static java.util.stream.Collectors.joining;

import dev.hindsight.example.Table.Column;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.commons.csv.CSVFormat;

/** The files that a DBA would save from the server as it is now, by file name. */
final class Export {
    private static final String INSTANCE = "source_schema,source_table,capture_instance,";

    private Export() {}

    static Map<String, String> snapshots(Server server) {
        Map<String, String> files = new TreeMap<>();
        for (Table table : server.tables) {
            files.put(
                    table.fullName() + ".csv",
                    csv(String.join(",", table.columnNames()), table.rows().values().stream()));
        }
        return files;
    }

    static Map<String, String> changesAndCatalog(Server server) {
        Map<String, String> files = new TreeMap<>();
        for (Table table : server.tables) {
            files.put(table.instance() + "_CT.csv", changes(server, table));
        }
        files.put(
                "lsn_time_mapping.csv",
                csv(
                        "start_lsn,tran_begin_time,tran_end_time,tran_id,tran_begin_lsn",
                        server.commits.stream().map(c -> row(c.lsn(), c.began(), c.ended(), c.id(), c.beginLsn()))));
        files.put(
                "change_tables.csv",
                csv(
                        INSTANCE + "object_id,source_object_id,start_lsn,end_lsn,supports_net_changes,has_drop_pending,"
                                + "role_name,index_name,filegroup_name,create_date,index_column_list,captured_column_list",
                        server.tables.stream().map(table -> instance(table, server))));
        files.put(
                "captured_columns.csv",
                csv(
                        INSTANCE + "column_name,column_id,column_ordinal,data_type,character_maximum_length,"
                                + "numeric_precision,numeric_precision_radix,numeric_scale,datetime_precision,is_computed",
                        server.tables.stream()
                                .flatMap(table -> table.columns().stream().map(c -> column(table, c)))));
        files.put(
                "ddl_history.csv",
                csv(
                        INSTANCE + "required_column_update,ddl_command,ddl_lsn,ddl_time",
                        server.ddl.stream()
                                .map(d -> row(
                                        names(d.table()),
                                        1,
                                        d.command(),
                                        d.commit().lsn(),
                                        d.commit().ended().truncatedTo(MINUTES)))));
        return files;
    }

    static void write(Path folder, Map<String, String> files) throws IOException {
        for (Map.Entry<String, String> file : files.entrySet()) {
            Path path = folder.resolve(file.getKey());
            Files.createDirectories(path.getParent());
            Files.writeString(path, file.getValue());
        }
    }

    private static String changes(Server server, Table table) {
        int maskDigits = 2 * ((table.columns().size() + 7) / 8);
        return csv(
                "__$start_lsn,__$end_lsn,__$seqval,__$operation,__$update_mask," + String.join(",", table.columnNames())
                        + ",__$command_id",
                server.changes.stream()
                        .filter(c -> c.table().name().equals(table.name()))
                        .map(c -> row(
                                c.lsn(),
                                null,
                                c.seqval(),
                                c.operation(),
                                "0x" + HexFormat.of().withUpperCase().toHexDigits(c.mask(), maskDigits),
                                c.row(),
                                c.commandId())));
    }

    private static List<Object> instance(Table table, Server server) {
        String columns =
                table.columnNames().stream().map(name -> "[" + name + "]").collect(joining(", "));
        List<Object> identity = row(names(table), table.objectId() + 1000, table.objectId());
        List<Object> settings = row(1, null, null, "PK_" + table.name(), null);
        return row(
                identity,
                server.commits.get(0).lsn(),
                null,
                settings,
                server.firstCommit().ended(),
                "[" + table.key() + "]",
                columns);
    }

    private static List<Object> column(Table table, Column column) {
        int ordinal = table.columns().indexOf(column) + 1;
        List<Object> number = row(column.precision(), column.precision() == null ? null : 10, column.scale());
        return row(
                names(table),
                column.name(),
                ordinal,
                ordinal,
                column.type(),
                column.length(),
                number,
                column.timeDigits(),
                column.isComputed() ? 1 : 0);
    }

    private static List<Object> names(Table table) {
        return row(table.schema(), table.name(), table.instance());
    }

    /** The values in order, with any list among them spread out. */
    static List<Object> row(Object... values) {
        List<Object> row = new ArrayList<>();
        for (Object value : values) {
            row.addAll(value instanceof Collection<?> several ? several : Arrays.asList(value));
        }
        return row;
    }

    static String csv(String header, Stream<List<Object>> rows) {
        return rows.map(row ->
                        CSVFormat.DEFAULT.format(row.stream().map(Export::text).toArray()) + "\n")
                .collect(joining("", header + "\n", ""));
    }

    private static String text(Object value) {
        if (value instanceof LocalDateTime time) {
            return Server.TIME.format(time);
        }
        return value == null ? "NULL" : value.toString();
    }
}
