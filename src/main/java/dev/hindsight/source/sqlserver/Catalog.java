package dev.hindsight.source.sqlserver;

import dev.hindsight.cdc.CaptureInstance;
import dev.hindsight.cdc.DdlStatement;
import dev.hindsight.cdc.Lsn;
import dev.hindsight.cdc.SourceColumn;
import dev.hindsight.cdc.SqlType;
import dev.hindsight.cdc.TableName;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.LocalDateTime;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Reads CDC's catalog through its procedures, which unlike its tables need no grant in the {@code cdc} schema. Each
 * method that takes many instances makes one round trip.
 */
final class Catalog {
    private static final String HELP = "EXEC sys.sp_cdc_help_change_data_capture";
    /** Binds a schema and a table. */
    static final String HELP_FOR_TABLE = HELP + " @source_schema = ?, @source_name = ?";

    private static final Pattern LISTED_NAME = Pattern.compile("\\[((?:[^\\]]|\\]\\])*+)\\]");

    /** A column of a source table as it is now. {@code bytes} is -1 for a {@code (max)} type. */
    record TableColumn(int id, String name, int bytes, boolean computed, boolean nullable) {}

    private final Queries queries;

    Catalog(Queries queries) {
        this.queries = queries;
    }

    /** Those whose captured columns the login may select. */
    List<CaptureInstance> instances() {
        return queries.list("list the capture instances", HELP, Catalog::instance);
    }

    Optional<CaptureInstance> instanceNamedAs(CaptureInstance known) {
        Predicate<CaptureInstance> sameName = instance -> instance.name().equals(known.name());
        TableName table = known.table();
        // Asking for one table is cheaper, but fails once it has been renamed, dropped or disabled.
        return queries.ifAnswered(
                        "check " + known.name(), HELP_FOR_TABLE, Catalog::instance, table.schema(), table.table())
                .flatMap(found -> found.stream().filter(sameName).findAny())
                .or(() -> instances().stream().filter(sameName).findAny());
    }

    /** By instance name. Whether a column is computed or nullable is not known here, and an unknown type is {@link SqlType#UNTYPED}. */
    Map<String, List<SourceColumn>> capturedColumns(List<CaptureInstance> instances) {
        return forEach(
                instances,
                "captured columns",
                "sys.sp_cdc_get_captured_columns",
                row -> new SourceColumn(
                        row.getString("column_name"),
                        row.getInt("column_id"),
                        row.getInt("column_ordinal"),
                        type(row),
                        false));
    }

    /** By instance name. */
    Map<String, List<DdlStatement>> ddl(List<CaptureInstance> instances) {
        return forEach(
                instances,
                "DDL history",
                "sys.sp_cdc_get_ddl_history",
                row -> new DdlStatement(
                        Lsn.of(row.getBytes("ddl_lsn")),
                        row.getObject("ddl_time", LocalDateTime.class),
                        Objects.requireNonNullElse(row.getString("ddl_command"), "")));
    }

    /** The columns of each instance's source table, by instance name; none where the login cannot see it. */
    Map<String, List<TableColumn>> tableColumns(List<CaptureInstance> instances) {
        String ids = instances.stream()
                .map(instance -> Long.toString(tableId(instance)))
                .collect(Collectors.joining(", "));
        Map<Long, List<TableColumn>> byTable = grouped(queries.list(
                "read sys.columns",
                "SELECT object_id, column_id, name, max_length, is_computed, is_nullable FROM sys.columns WHERE object_id IN ("
                        + ids + ") ORDER BY column_id",
                row -> Map.entry(
                        row.getLong(1),
                        new TableColumn(
                                row.getInt(2),
                                row.getString(3),
                                row.getInt(4),
                                row.getBoolean(5),
                                row.getBoolean(6)))));
        Map<String, List<TableColumn>> byInstance = new HashMap<>();
        instances.forEach(
                instance -> byInstance.put(instance.name(), byTable.getOrDefault(tableId(instance), List.of())));
        return byInstance;
    }

    static long tableId(CaptureInstance instance) {
        return Objects.requireNonNullElse(instance.sourceObjectId(), 0L);
    }

    private <T> Map<String, List<T>> forEach(
            List<CaptureInstance> instances, String what, String procedure, Queries.RowMapper<T> mapper) {
        return grouped(queries.list(
                "read the " + what + " of "
                        + (instances.size() == 1 ? instances.get(0).name() : "the capture instances"),
                Tsql.repeated("EXEC " + procedure + " @capture_instance = ?", instances.size()),
                row -> Map.entry(row.getString("capture_instance"), mapper.map(row)),
                instances.stream().map(CaptureInstance::name).toArray()));
    }

    private static <K, V> Map<K, List<V>> grouped(List<Map.Entry<K, V>> rows) {
        return rows.stream()
                .collect(Collectors.groupingBy(
                        Map.Entry::getKey, Collectors.mapping(Map.Entry::getValue, Collectors.toList())));
    }

    static CaptureInstance instance(ResultSet row) throws SQLException {
        byte[] start = row.getBytes("start_lsn");
        String key = Objects.requireNonNullElse(row.getString("index_column_list"), "");
        return new CaptureInstance(
                row.getString("capture_instance"),
                new TableName(row.getString("source_schema"), row.getString("source_table")),
                row.getObject("object_id", Long.class),
                row.getObject("source_object_id", Long.class),
                row.getObject("create_date", LocalDateTime.class),
                start == null || Lsn.of(start).equals(Lsn.ZERO) ? null : Lsn.of(start),
                LISTED_NAME
                        .matcher(key)
                        .results()
                        .map(name -> name.group(1).replace("]]", "]"))
                        .toList());
    }

    private static SqlType type(ResultSet row) throws SQLException {
        int length = row.getInt("character_maximum_length");
        int precision = row.getInt("numeric_precision");
        // Whichever does not apply is NULL, and so 0.
        int scale = row.getInt("numeric_scale") + row.getInt("datetime_precision");
        try {
            return SqlType.of(String.valueOf(row.getString("data_type")), length == 0 ? precision : length, scale);
        } catch (IllegalArgumentException unknown) {
            return SqlType.UNTYPED;
        }
    }
}
