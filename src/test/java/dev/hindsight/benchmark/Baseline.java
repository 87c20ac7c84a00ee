package dev.hindsight.benchmark;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Types;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.postgresql.PGConnection;

/** The hand-written competitors, each run as a process: {@code NAME URL [FOLDER]}. */
public final class Baseline {
    private static final String TYPE_TWO = "id, city, segment, credit_limit, tier";
    private static final String VALUES = String.join(", ", Workload.NAMES);
    static final String COLUMNS = String.join(", ", Workload.COLUMNS)
            .replaceAll("n?varchar\\(\\d+\\)", "text")
            .replace(" bit", " boolean")
            .replace("datetime2(3)", "timestamp");

    /**
     * One sort: the mask tells which rows open a version, and a version's last row has all its values. It relies on this
     * workload, in which no key changes twice in a transaction and the clock never goes back.
     */
    private static final String VERSIONS =
            """
            create table dim_customer as
            select %s, valid_from, coalesce(next_time, timestamp '9999-12-31') as valid_to, next_time is null as is_current,
                   version_number, opened_lsn, next_lsn as closed_lsn
            from (
              select *, lead(edge) over w as next_edge, lead(commit_time) over w as next_time, lead(lsn) over w as next_lsn,
                     max(case when edge then commit_time end) over w as valid_from,
                     max(case when edge then lsn end) over w as opened_lsn,
                     count(case when edge and operation <> 1 then 1 end) over w as version_number
              from (select %1$s, lsn, operation, commit_time, (%s) & 30 <> 0 as edge from %s where operation <> 3) changes
              window w as (partition by id order by lsn rows unbounded preceding)) marked
            where operation <> 1 and coalesce(next_edge, true)""";

    private static final String CHANGES =
            "SELECT c.[__$start_lsn], m.tran_end_time, m.tran_begin_time, m.tran_begin_lsn, m.tran_id, c.[__$seqval],"
                    + " c.[__$command_id], c.[__$operation], c.[__$update_mask], " + VALUES
                    + " FROM cdc.dbo_customer_CT c"
                    + " LEFT JOIN cdc.lsn_time_mapping m ON m.start_lsn = c.[__$start_lsn]"
                    + " ORDER BY c.[__$start_lsn], c.[__$command_id], c.[__$seqval], c.[__$operation]";

    private Baseline() {}

    public static void main(String[] arguments) throws SQLException, IOException {
        Properties settings = new Properties();
        if (arguments[1].startsWith("jdbc:duckdb:")) {
            settings.setProperty("storage_compatibility_version", "v1.4.0");
        }
        try (Connection connection = DriverManager.getConnection(arguments[1], settings);
                Statement sql = connection.createStatement()) {
            switch (arguments[0]) {
                case "duckdb" -> {
                    readCsv(sql, Path.of(arguments[2]));
                    duckDbVersions(sql);
                }
                case "window" -> duckDbVersions(sql);
                case "postgresql" -> copy(connection, sql, Path.of(arguments[2]));
                case "row-at-a-time" -> rowAtATime(connection, sql, Path.of(arguments[2]));
                case "driver" -> System.out.println(readAndDrop(sql, CHANGES));
                case "driver-table" -> System.out.println(readAndDrop(sql, "SELECT " + VALUES + " FROM dbo.customer"));
                default -> throw new IllegalArgumentException(arguments[0]);
            }
        }
    }

    private static void readCsv(Statement sql, Path export) throws SQLException {
        String types = Arrays.stream(COLUMNS.split(", "))
                .map(column -> column.replaceAll("(\\w+) (.*)", "$1: '$2'"))
                .collect(Collectors.joining(", "));
        sql.execute("set preserve_insertion_order = false");
        sql.execute(
                """
                create table audit as
                select c.*, m.commit_time, m.begin_time, m.transaction_id, m.begin_lsn
                from read_csv('%s', header = true, auto_detect = false, nullstr = 'NULL', columns = {
                       lsn: 'text', end_lsn: 'text', seqval: 'text', operation: 'tinyint', mask: 'int', %s, command_id: 'int'}) c
                join read_csv('%s', header = true, auto_detect = false, columns = {
                       lsn: 'text', begin_time: 'timestamp', commit_time: 'timestamp', transaction_id: 'text', begin_lsn: 'text'}) m
                using (lsn)"""
                        .formatted(
                                export.resolve("dbo_customer_CT.csv"), types, export.resolve("lsn_time_mapping.csv")));
    }

    private static void duckDbVersions(Statement sql) throws SQLException {
        sql.execute(VERSIONS.formatted(VALUES, "mask", "audit").replace("create table", "create or replace table"));
    }

    private static void copy(Connection connection, Statement sql, Path export) throws SQLException, IOException {
        connection.setAutoCommit(false);
        sql.execute("set work_mem = '256MB'");
        sql.execute(
                "create table audit (lsn text collate \"C\", end_lsn text, seqval text, operation smallint, mask text, "
                        + COLUMNS + ", command_id int)");
        sql.execute(
                "create table commits (lsn text collate \"C\", begin_time timestamp, commit_time timestamp, transaction_id text, begin_lsn text)");
        for (var file : Map.of("audit", "dbo_customer_CT.csv", "commits", "lsn_time_mapping.csv")
                .entrySet()) {
            try (InputStream bytes = Files.newInputStream(export.resolve(file.getValue()))) {
                connection
                        .unwrap(PGConnection.class)
                        .getCopyAPI()
                        .copyIn(
                                "copy " + file.getKey() + " from stdin (format csv, header, null 'NULL', freeze)",
                                bytes);
            }
        }
        sql.execute("analyze audit (lsn, operation), commits (lsn)");
        sql.execute(VERSIONS.formatted(
                VALUES, "cast(cast(substr(mask, 2) as bit(16)) as int)", "audit join commits using (lsn)"));
        connection.commit();
    }

    /** As the SSIS wizard's flow does: an indexed lookup for each change, then one command for each effect. */
    private static void rowAtATime(Connection connection, Statement sql, Path export) throws SQLException, IOException {
        sql.execute("create table dim_customer (surrogate_key bigserial primary key, " + COLUMNS
                + ", valid_from timestamp, valid_to timestamp, is_current boolean, version_number int)");
        sql.execute("create index on dim_customer (id, version_number)");
        Map<String, String> times = new HashMap<>();
        Files.readAllLines(export.resolve("lsn_time_mapping.csv"))
                .forEach(line -> times.put(line.split(",")[0], line.split(",")[2]));
        try (PreparedStatement find =
                        connection.prepareStatement("select surrogate_key, is_current, version_number, concat_ws(',', "
                                + TYPE_TWO + ") from dim_customer where id = ? order by version_number desc limit 1");
                PreparedStatement close = connection.prepareStatement(
                        "update dim_customer set valid_to = ?, is_current = false where surrogate_key = ?");
                PreparedStatement edit = connection.prepareStatement(
                        "update dim_customer set (name, email, phone, balance, active, birth_date, updated_at) = (?, ?, ?, ?, ?, ?, ?) where surrogate_key = ?");
                PreparedStatement add = connection.prepareStatement("insert into dim_customer values (default, "
                        + "?, ".repeat(Workload.NAMES.size()) + "?, '9999-12-31', true, ?)");
                Stream<String> lines = Files.lines(export.resolve("dbo_customer_CT.csv"))) {
            for (String line : (Iterable<String>) lines.skip(1)::iterator) {
                List<String> fields = List.of(line.split(","));
                List<String> values = fields.subList(5, 5 + Workload.NAMES.size());
                if (fields.get(3).equals("3")) {
                    continue;
                }
                boolean deleted = fields.get(3).equals("1");
                String time = times.get(fields.get(0));
                try (ResultSet latest = bind(find, values.subList(0, 1)).executeQuery()) {
                    boolean found = latest.next();
                    boolean current = found && latest.getBoolean(2);
                    if (current
                            && !deleted
                            && latest.getString(4)
                                    .equals(String.join(",", values.subList(0, Workload.FIRST_CURRENT)))) {
                        bind(edit, values.subList(Workload.FIRST_CURRENT, values.size()), latest.getString(1))
                                .execute();
                        continue;
                    }
                    if (current) {
                        bind(close, List.of(time), latest.getString(1)).execute();
                    }
                    if (!deleted) {
                        bind(add, values, time, String.valueOf(found ? latest.getInt(3) + 1 : 1))
                                .execute();
                    }
                }
            }
        }
    }

    private static PreparedStatement bind(PreparedStatement statement, List<String> values, String... more)
            throws SQLException {
        for (int i = 0; i < values.size() + more.length; i++) {
            statement.setObject(i + 1, i < values.size() ? values.get(i) : more[i - values.size()], Types.OTHER);
        }
        return statement;
    }

    /** Decodes every value, as a loader must, and returns the number of rows. */
    private static long readAndDrop(Statement sql, String query) throws SQLException {
        long count = 0;
        try (ResultSet rows = sql.executeQuery(query)) {
            Class<?>[] types = new Class<?>[rows.getMetaData().getColumnCount() + 1];
            for (int i = 1; i < types.length; i++) {
                int type = rows.getMetaData().getColumnType(i);
                types[i] = type == Types.TIMESTAMP ? LocalDateTime.class : type == Types.DATE ? LocalDate.class : null;
            }
            for (; rows.next(); count++) {
                for (int i = 1; i < types.length; i++) {
                    Object unused = types[i] == null ? rows.getObject(i) : rows.getObject(i, types[i]);
                }
            }
        }
        return count;
    }
}
