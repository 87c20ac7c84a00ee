package dev.hindsight.auditor;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.time.temporal.Temporal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;

/** Reads the rows of one archive table as the page's sections "From columns to values" and "Rows" say. */
public final class ArchiveRows {
    public static final List<String> OWN_COLUMNS = List.of(("_row _transaction _operation _origin _lsn _seqval"
                    + " _command_id _mask _commit_time _local_commit_time _begin_time _begin_lsn _transaction_id"
                    + " _shape _unrecorded _erased_changes _salt")
            .split(" "));

    private final Map<Long, Row> columns = new HashMap<>();
    private final Map<Long, JsonNode> shapes = new HashMap<>();

    /** A source column's value in one row. */
    record Field(long columnNumber, String name, Object value) {}

    public ArchiveRows(Tables tables, long tableId) {
        SealedTable.COLUMNS.records(tables, tableId).forEach(row -> columns.put(row.number("column_number"), row));
        SealedTable.SHAPES
                .records(tables, tableId)
                .forEach(row -> shapes.put(row.number("shape_id"), row.json("columns")));
    }

    /** What the row's digest covers. */
    public List<Object> values(Row row) {
        List<Object> values = new ArrayList<>(row.values(OWN_COLUMNS));
        fields(row).forEach(field -> values.add(field.value()));
        return values;
    }

    List<Field> fields(Row row) {
        JsonNode shape = shapes.get(row.number("_shape"));
        Fault.unless(shape != null, "Row %d has an unknown shape", row.number("_row"));
        List<Field> fields = new ArrayList<>();
        Set<String> covered = new HashSet<>(OWN_COLUMNS);
        for (JsonNode entry : shape) {
            long number = entry.get("number").asLong();
            fields.add(new Field(number, entry.get("name").asText(), value(row, columns.get(number), covered)));
        }
        row.cells()
                .forEach((name, cell) -> Fault.unless(
                        cell == null || covered.contains(name),
                        "Row %d has a value in %s, which its digest does not cover",
                        row.number("_row"),
                        name));
        return fields;
    }

    /** Whether more than one archive column has held a source column of this name. */
    boolean wasRetyped(String name) {
        return columns.values().stream()
                        .filter(column -> column.text("source_name").equalsIgnoreCase(name))
                        .count()
                > 1;
    }

    /** Adds the names of the stored columns that went into the value. */
    private static Object value(Row row, Row column, Set<String> covered) {
        String name = column.text("archive_column");
        String type = column.text("stored_type");
        Object value = row.value(name);
        if (value == null) {
            return null;
        }
        covered.add(name);
        if (value instanceof String text && type.startsWith("time(")) {
            value = LocalTime.parse(text);
        } else if (value instanceof String text && type.equals("uniqueidentifier")) {
            value = UUID.fromString(text);
        }
        if (type.matches("(time|datetime2|datetimeoffset)\\(7\\)")) {
            value = ((Temporal) value).plus(100 * part(row, name + "__100ns", covered), ChronoUnit.NANOS);
        }
        if (value instanceof OffsetDateTime time) {
            int minutes = (int) part(row, name + "__offset", covered);
            value = time.withOffsetSameInstant(ZoneOffset.ofTotalSeconds(60 * minutes));
        }
        return value;
    }

    /** A zero is stored as NULL, so a stored zero is not covered. */
    private static long part(Row row, String name, Set<String> covered) {
        long part = row.value(name) == null ? 0 : row.number(name);
        if (part != 0) {
            covered.add(name);
        }
        return part;
    }
}
