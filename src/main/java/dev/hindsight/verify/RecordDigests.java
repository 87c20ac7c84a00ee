package dev.hindsight.verify;

import static java.util.Objects.requireNonNull;

import dev.hindsight.archive.catalog.ArchiveColumn;
import dev.hindsight.archive.catalog.Registration;
import dev.hindsight.archive.seal.Seal;
import dev.hindsight.archive.seal.SealedRecords;
import dev.hindsight.warehouse.Warehouse;
import dev.hindsight.warehouse.codec.RecordTable;
import dev.hindsight.warehouse.codec.StoredRow;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The digests of the sealed records, taken from the values in the fixed tables. They are never decoded and encoded
 * again, so what an earlier release sealed verifies however the Java records have changed since.
 */
final class RecordDigests {
    /** By fixed table, then by source table. */
    private final Map<RecordTable<?>, Map<Integer, List<StoredRow>>> rows = new HashMap<>();

    /** One record's digest. */
    @SuppressWarnings("ArrayRecordComponent")
    record Numbered(long number, byte[] digest) {}

    private RecordDigests() {}

    static RecordDigests read(Warehouse warehouse) {
        RecordDigests digests = new RecordDigests();
        Stream.concat(
                        Stream.<RecordTable<?>>of(Registration.TABLE, ArchiveColumn.TABLE),
                        SealedRecords.ALL.stream().map(SealedRecords::table))
                .forEach(fixed -> digests.rows.put(
                        fixed,
                        fixed.storedRows(warehouse).stream()
                                .collect(Collectors.groupingBy(row -> row.integer(FixedColumns.TABLE_ID)))));
        return digests;
    }

    List<Numbered> of(SealedRecords<?> kind, int tableId) {
        return inOrder(kind.table(), tableId, kind.numberColumn()).stream()
                .map(row -> new Numbered(row.bigint(kind.numberColumn()), Seal.digestOf(row.values())))
                .toList();
    }

    /** Whether a {@link Seal.Kind#TABLE} seal's digest is that of the table's name, key and columns. */
    boolean matchesTable(int tableId, byte[] digest) {
        List<StoredRow> columns = inOrder(ArchiveColumn.TABLE, tableId, "column_number");
        return inOrder(Registration.TABLE, tableId, FixedColumns.TABLE_ID).stream()
                .allMatch(registration -> Arrays.equals(Seal.digestOfTable(registration, columns), digest));
    }

    private List<StoredRow> inOrder(RecordTable<?> fixed, int tableId, String numberColumn) {
        return requireNonNull(rows.get(fixed)).getOrDefault(tableId, List.of()).stream()
                .sorted(Comparator.comparingLong(row -> row.bigint(numberColumn)))
                .toList();
    }
}
