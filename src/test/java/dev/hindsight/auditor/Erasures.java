package dev.hindsight.auditor;

import com.fasterxml.jackson.databind.JsonNode;
import dev.hindsight.auditor.ArchiveRows.Field;
import java.math.BigDecimal;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;

/** One table's erasures, as the page's section "Erasures" has them. */
final class Erasures {
    private static final String NUMBER = "-?[0-9]+(\\.[0-9]+)?(E-?[0-9]+)?";

    private final ArchiveRows archive;
    private final List<Row> erasures;
    private final List<Row> entries;
    private final List<Row> trails;

    Erasures(Tables tables, long tableId, ArchiveRows archive) {
        this.archive = archive;
        erasures = SealedTable.ERASURES.records(tables, tableId);
        trails = SealedTable.ERASED_KEYS.records(tables, tableId);
        entries = tables.rows(SealedTable.ERASED_ROWS.tableName(), tableId, "archive_row");
    }

    /** Step 1. */
    void checkEntries() {
        long sealed = 0;
        for (Row erasure : erasures) {
            List<byte[]> digests = entriesOf(erasure).stream()
                    .map(SealedTable.ERASED_ROWS::digest)
                    .toList();
            Fault.unless(
                    digests.size() == erasure.number("row_count")
                            && Arrays.equals(Encoding.sha256(digests), erasure.bytes("rows_digest")),
                    "The entries of erasure %d are not those that it sealed",
                    erasure.number("erasure_number"));
            sealed += digests.size();
        }
        Fault.unless(sealed == entries.size(), "An entry belongs to no erasure");
    }

    /** Steps 2 to 4: the digest that the row's block was sealed with. */
    byte[] originalDigest(Row row) {
        long number = row.number("_row");
        byte[] digest = Encoding.hash(archive.values(row));
        List<Field> fields = archive.fields(row);
        List<Row> newestFirst = new ArrayList<>(erasures);
        newestFirst.sort(Comparator.comparingLong(erasure -> -erasure.number("erasure_number")));
        for (Row erasure : newestFirst) {
            List<Field> erased = fields.stream()
                    .filter(field -> names(erasure, "column_names").stream().anyMatch(field.name()::equalsIgnoreCase))
                    .toList();
            boolean blank = erased.stream().allMatch(field -> field.value() == null);
            boolean ofTheKey = isOfTheRecord(number, fields, erasure);
            Fault.unless(blank || !ofTheKey, "Row %d holds a value that was erased", number);
            for (Row entry : entriesOf(erasure)) {
                if (entry.number("archive_row") == number) {
                    Fault.unless(
                            Arrays.equals(digest, entry.bytes("new_digest")),
                            "Row %d was altered after its erasure",
                            number);
                    boolean keyWasRetyped =
                            names(erasure, "key_columns").stream().anyMatch(archive::wasRetyped);
                    Fault.unless(
                            ofTheKey || (keyWasRetyped && blank) || notesAChange(row, erased),
                            "Erasure %d claims row %d, which is of another key",
                            erasure.number("erasure_number"),
                            number);
                    digest = entry.bytes("original_digest");
                }
            }
        }
        return digest;
    }

    private List<Row> entriesOf(Row erasure) {
        return entries.stream()
                .filter(entry -> entry.number("erasure_number") == erasure.number("erasure_number"))
                .toList();
    }

    private static boolean notesAChange(Row row, List<Field> erased) {
        String changes = Objects.toString(row.text("_erased_changes"), "");
        return erased.stream()
                .anyMatch(field -> field.value() == null && changes.contains("," + field.columnNumber() + ","));
    }

    private boolean isOfTheRecord(long row, List<Field> fields, Row erasure) {
        return trails.stream()
                .filter(step -> step.number("erasure_number") == erasure.number("erasure_number")
                        && !step.text("event").equals("lost")
                        && step.number("from_row") <= row
                        && hasKey(fields, erasure, step.json("key_values")))
                .reduce((earlier, later) -> later)
                .map(step -> step.text("event").equals("taken"))
                .orElseGet(() -> hasKey(fields, erasure, erasure.json("key_values")));
    }

    /** An erasure of all keys has no key columns, so every row has its key. */
    private static boolean hasKey(List<Field> fields, Row erasure, JsonNode values) {
        List<String> columns = names(erasure, "key_columns");
        return IntStream.range(0, columns.size())
                .allMatch(i -> spells(values.get(i).textValue(), value(fields, columns.get(i))));
    }

    private static boolean spells(String text, Object value) {
        if (text == null || value == null) {
            return text == null && value == null;
        } else if (value instanceof Float number) {
            return text.matches(NUMBER) && number == Float.parseFloat(text);
        } else if (value instanceof Double number) {
            return text.matches(NUMBER) && number == Double.parseDouble(text);
        }
        return text.equals(keyText(value));
    }

    private static Object value(List<Field> fields, String column) {
        return fields.stream()
                .filter(field -> field.name().equalsIgnoreCase(column) && field.value() != null)
                .map(Field::value)
                .findFirst()
                .orElse(null);
    }

    private static String keyText(Object value) {
        if (value instanceof BigDecimal number) {
            return number.stripTrailingZeros().toPlainString();
        } else if (value instanceof byte[] bytes) {
            return "0x" + HexFormat.of().withUpperCase().formatHex(bytes);
        } else if (value instanceof LocalTime time) {
            return DateTimeFormatter.ISO_TIME.format(time);
        } else if (value instanceof LocalDateTime time) {
            return DateTimeFormatter.ISO_DATE_TIME.format(time);
        } else if (value instanceof OffsetDateTime time) {
            return DateTimeFormatter.ISO_DATE_TIME.format(time);
        }
        return value.toString();
    }

    private static List<String> names(Row erasure, String column) {
        return erasure.json(column).valueStream().map(JsonNode::asText).toList();
    }
}
