package dev.hindsight.benchmark;

import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Properties;
import java.util.stream.Collectors;

/**
 * The hand-written competitor for a night in DuckDB, run as a process: {@code URL first|next FOLDER TABLE,...}. For each table, one
 * transaction appends, closes and inserts. It relies on this workload, which has no deletes and changes no key twice in a transaction.
 */
public final class NightScript {
    private static final String VALUES = String.join(", ", Workload.NAMES);
    private static final List<String> OVERWRITTEN =
            Workload.NAMES.subList(Workload.FIRST_CURRENT, Workload.NAMES.size());

    private static final String COMMITS =
            """
            create temporary table commits as
            from read_csv('%s', header = true, auto_detect = false, columns = {
                   lsn: 'text', begin_time: 'timestamp', commit_time: 'timestamp', transaction_id: 'text', begin_lsn: 'text'})""";

    private static final String CREATE =
            """
            create table audit_%1$s (lsn text, end_lsn text, seqval text, operation tinyint, mask int, %2$s, command_id int,
                                     begin_time timestamp, commit_time timestamp, transaction_id text, begin_lsn text);
            create table dim_%1$s (%2$s, valid_from timestamp, valid_to timestamp, is_current boolean, version_number int,
                                   opened_lsn text, closed_lsn text)""";

    private static final String APPEND =
            """
            insert into audit_%s
            from read_csv('%s', header = true, auto_detect = false, nullstr = 'NULL', columns = {
                   lsn: 'text', end_lsn: 'text', seqval: 'text', operation: 'tinyint', mask: 'int', %s, command_id: 'int'})
            join commits using (lsn)""";

    /** A current version ends with the before image of the first change that opens another, or else has the last after image. */
    private static final String CLOSE =
            """
            update dim_%1$s d
            set %3$s, is_current = not edge, closed_lsn = case when edge then lsn end,
                valid_to = case when edge then commit_time else valid_to end
            from (select *, mask & 30 <> 0 as edge from audit_%1$s
                  where lsn > '%2$s' and operation = case when edge then 3 else 4 end
                  qualify row_number() over (partition by id order by case when edge then lsn end, lsn desc) = 1) n
            where d.id = n.id and d.is_current""";

    /** As {@link Baseline}'s window query, but numbered on from the stored versions. */
    private static final String INSERT =
            """
            insert into dim_%1$s
            select %3$s, valid_from, coalesce(next_time, timestamp '9999-12-31'), next_time is null,
                   coalesce(stored, 0) + opened, opened_lsn, next_lsn
            from (
              select *, lead(edge) over w as next_edge, lead(commit_time) over w as next_time, lead(lsn) over w as next_lsn,
                     max(case when edge then commit_time end) over w as valid_from,
                     max(case when edge then lsn end) over w as opened_lsn,
                     count(case when edge then 1 end) over w as opened
              from (select %3$s, lsn, commit_time, mask & 30 <> 0 as edge from audit_%1$s where lsn > '%2$s' and operation <> 3)
              window w as (partition by id order by lsn rows unbounded preceding))
            left join (select id, max(version_number) as stored from dim_%1$s group by id) using (id)
            where opened > 0 and coalesce(next_edge, true)""";

    private NightScript() {}

    public static void main(String[] arguments) throws SQLException {
        Path export = Path.of(arguments[2]);
        Properties settings = new Properties();
        settings.setProperty("storage_compatibility_version", "v1.4.0");
        settings.setProperty("checkpoint_threshold", "1GB");
        try (Connection connection = DriverManager.getConnection(arguments[0], settings);
                Statement sql = connection.createStatement()) {
            sql.execute("set preserve_insertion_order = false");
            sql.execute(COMMITS.formatted(export.resolve("lsn_time_mapping.csv")));
            String after = startOfTheExport(sql);
            String types = Baseline.COLUMNS.replaceAll("(\\w+) ([\\w(),]+?)(, |$)", "$1: '$2'$3");
            String overwrites =
                    OVERWRITTEN.stream().map(name -> name + " = n." + name).collect(Collectors.joining(", "));
            for (String table : arguments[3].split(",")) {
                sql.execute("begin");
                if (arguments[1].equals("first")) {
                    sql.execute(CREATE.formatted(table, Baseline.COLUMNS));
                }
                sql.execute(APPEND.formatted(table, export.resolve("dbo_" + table + "_CT.csv"), types));
                sql.execute(CLOSE.formatted(table, after, overwrites));
                sql.execute(INSERT.formatted(table, after, VALUES));
                sql.execute("commit");
            }
        }
    }

    /** An export's first commit is the last of the one before. */
    private static String startOfTheExport(Statement sql) throws SQLException {
        try (ResultSet first = sql.executeQuery("select min(lsn) from commits")) {
            first.next();
            return first.getString(1);
        }
    }
}
