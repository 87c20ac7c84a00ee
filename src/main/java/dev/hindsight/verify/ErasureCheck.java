package dev.hindsight.verify;

import static java.util.Objects.requireNonNull;

import dev.hindsight.archive.ErasedKeys;
import dev.hindsight.archive.catalog.ErasedKey;
import dev.hindsight.archive.catalog.Erasure;
import dev.hindsight.archive.layout.ArchiveRow;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.archive.layout.Image;
import dev.hindsight.archive.layout.KeyText;
import dev.hindsight.archive.seal.ErasedRow;
import dev.hindsight.archive.seal.Seal;
import dev.hindsight.encoding.SpooledByRow;
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.FixedTables;
import dev.hindsight.warehouse.Sql;
import dev.hindsight.warehouse.TableDefinition;
import dev.hindsight.warehouse.Warehouse;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jooq.Select;
import org.jooq.impl.DSL;

/** Leads each rewritten row back to the digest that its block was sealed with, if an erasure accounts for it. */
final class ErasureCheck {
    private static final String ROW = "archive_row";
    private static final String ERASURE = "erasure_number";

    private final Warehouse warehouse;
    private final ArchivedTable table;
    private final Findings findings;
    private final ErasedKeys erased;
    private final Map<Integer, MessageDigest> digests = new HashMap<>();
    private long entries;

    ErasureCheck(Warehouse warehouse, ArchivedTable table, Findings findings) {
        this.warehouse = warehouse;
        this.table = table;
        this.findings = findings;
        erased = new ErasedKeys(table);
        table.erasures().forEach(erasure -> digests.put(erasure.number(), Seal.sha256()));
    }

    /** The entries for a range of rows, in order. An entry that names no erasure excuses nothing. */
    SpooledByRow entriesFor(long first, long last) {
        TableDefinition fixed = FixedTables.ERASED_ROWS;
        List<String> names = Sql.names(fixed.columns());
        return SpooledByRow.of(fixed.types(), names.indexOf(ROW), out -> {
            if (digests.isEmpty()) {
                return;
            }
            Alias e = Alias.of(warehouse.dialect().table(fixed.name()), "e");
            Select<?> query = DSL.select(e.all(names))
                    .from(e.table())
                    .where(FixedColumns.within(table.id(), ROW, first, last))
                    .orderBy(e.get(ROW), e.get(ERASURE));
            Sql.forEach(warehouse, query, fixed.types(), values -> {
                MessageDigest digest =
                        digests.get(ErasedRow.TABLE.storedRow(values).integer(ERASURE));
                if (digest != null) {
                    digest.update(Seal.digestOf(values));
                    entries++;
                    out.accept(values);
                }
            });
        });
    }

    /** The digest that a row had when it was appended, given the one that it has now. */
    byte[] sealedDigest(ArchiveRow row, byte[] digest, SpooledByRow rewritten) {
        if (digests.isEmpty()) {
            return digest;
        }
        List<ErasedRow> steps = rewritten.at(row.number()).stream()
                .map(ErasedRow.TABLE::storedRow)
                .map(ErasedRow.TABLE::decode)
                .toList();
        byte[] current = digest;
        for (int i = steps.size() - 1; i >= 0; i--) {
            ErasedRow step = steps.get(i);
            Erasure erasure = table.erasures().get(step.erasureNumber() - 1);
            if (!Arrays.equals(current, step.newDigest())) {
                fault(row, "altered since erasure " + erasure.number() + " sealed it anew.");
            } else if (!accountsFor(erasure, row)) {
                fault(
                        row,
                        "erasure " + erasure.number()
                                + " claims it, but is of another key or other values. That erasure is forged.");
            }
            current = step.originalDigest();
        }
        if (holdsErasedValue(erased, row)) {
            fault(row, "it holds a value that was erased.");
        }
        return current;
    }

    /** Under a dimension's own business key, another key's row may have to note that it followed an erased value. */
    private boolean accountsFor(Erasure erasure, ArchiveRow row) {
        Image image = row.image();
        if (!row.erasedChanges().isEmpty() && !isOf(erasure, row)) {
            return image.shape().columns().stream()
                    .filter(slot -> erasure.columns().stream().anyMatch(slot.name()::equalsIgnoreCase))
                    .anyMatch(slot -> row.erasedChanges().contains(slot.number()) && image.value(slot.name()) == null);
        }
        return isOf(erasure, row) && erasure.columns().stream().allMatch(column -> image.value(column) == null);
    }

    /** A key that changed its type is spelled otherwise in older rows. */
    private boolean isOf(Erasure erasure, ArchiveRow row) {
        return erased.erasuresOf(row).contains(erasure.number())
                || erasure.keyColumns().stream()
                        .flatMap(name -> table.column(name).stream())
                        .anyMatch(column -> column.archiveColumns().size() > 1);
    }

    static boolean holdsErasedValue(ErasedKeys erased, ArchiveRow row) {
        return erased.columnsOf(row).stream().anyMatch(column -> row.image().value(column) != null);
    }

    void finish() {
        for (Erasure erasure : table.erasures()) {
            if (!Arrays.equals(requireNonNull(digests.get(erasure.number())).digest(), erasure.rowsDigest())) {
                findings.fault(
                        "The rows of erasure " + erasure.number() + " were altered in hindsight_erased_rows.",
                        Findings.RESTORE_A_BACKUP);
            }
            erasure.trail().stream()
                    .filter(step -> step.event() == ErasedKey.Event.LOST)
                    .forEach(step -> findings.note("Erasure " + erasure.number() + ": "
                            + ErasedKeys.doubt(KeyText.of(erasure, step), step.lsn())));
        }
        if (ErasedRow.TABLE.count(warehouse, FixedColumns.ofTable(table.id())) != entries) {
            findings.fault(
                    "hindsight_erased_rows claims rows that no sealed erasure accounts for.",
                    Findings.RESTORE_A_BACKUP);
        }
    }

    private void fault(ArchiveRow row, String what) {
        findings.fault(
                Finding.Range.of(row.number()),
                table.registration().archiveTable() + ", row " + row.number() + ": " + what,
                Findings.RESTORE_A_BACKUP);
    }
}
