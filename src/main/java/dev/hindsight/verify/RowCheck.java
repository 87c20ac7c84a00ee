package dev.hindsight.verify;

import static java.util.Objects.requireNonNull;

import dev.hindsight.archive.layout.ArchiveLayout;
import dev.hindsight.archive.layout.ArchiveRow;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.archive.layout.Stamp;
import dev.hindsight.archive.seal.RowDigests;
import dev.hindsight.archive.seal.Seal;
import dev.hindsight.encoding.SpooledByRow;
import dev.hindsight.output.Text;
import dev.hindsight.report.Reporter;
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.Sql;
import dev.hindsight.warehouse.Warehouse;
import java.security.MessageDigest;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import org.jooq.Field;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/** Compares an archive table's rows with the seals of their blocks, which it is given in order. */
final class RowCheck {
    /** Bounds the engine's sort. */
    private static final int ROWS_PER_QUERY = 200_000;

    private final Warehouse warehouse;
    private final ArchivedTable table;
    private final long checked;
    private final ArchiveLayout layout;
    private final String name;
    private final RowDigests digests;
    private final ErasureCheck erasures;
    private final Findings findings;
    private final Reporter reporter;
    private final Deque<Block> blocks = new ArrayDeque<>();
    private long lastSealed;

    /** @param checked how many rows need not be read, or be there */
    RowCheck(Warehouse warehouse, ArchivedTable table, long checked, Findings findings, Reporter reporter) {
        this.checked = checked;
        this.warehouse = warehouse;
        this.table = table;
        this.findings = findings;
        this.reporter = reporter;
        layout = table.layout();
        name = table.registration().archiveTable();
        digests = new RowDigests(layout);
        erasures = new ErasureCheck(warehouse, table, findings);
    }

    void check(List<Seal> seals) {
        Set<Long> intact = IntactBlocks.among(
                seals.stream().filter(seal -> seal.lastItem() > checked).toList(), warehouse, table, reporter);
        for (Seal seal : seals) {
            if (seal.firstItem() != lastSealed + 1 || seal.lastItem() < seal.firstItem()) {
                fault(
                        new Finding.Range(seal.firstItem(), seal.lastItem()),
                        "the seal does not start after row " + lastSealed + ", where the one before it ends.");
                continue;
            }
            if (intact.contains(seal.number())) {
                if (!blocks.isEmpty()) {
                    readBlocks();
                }
                lastSealed = seal.lastItem();
                continue;
            }
            blocks.add(new Block(seal));
            lastSealed = seal.lastItem();
            if (lastSealed - blocks.element().seal.firstItem() >= ROWS_PER_QUERY) {
                readBlocks();
            }
        }
        if (!blocks.isEmpty()) {
            readBlocks();
        }
    }

    private void readBlocks() {
        try (SpooledByRow rewritten = erasures.entriesFor(blocks.element().seal.firstItem(), lastSealed)) {
            blocks.removeIf(block -> block.seal.lastItem() <= checked);
            if (!blocks.isEmpty()) {
                readBlocks(rewritten);
            }
        }
    }

    private void readBlocks(SpooledByRow rewritten) {
        warehouse.expectReadsByKey();
        long first = blocks.element().seal.firstItem();
        Alias a = Alias.of(table.rows(warehouse.dialect(), first - 1, lastSealed), "a");
        Sql.forEach(
                warehouse,
                DSL.select(layout.fields(a)).from(a.table()).orderBy(a.get(ArchiveLayout.ROW)),
                layout.definition().types(),
                stored -> {
                    long number = (Long) requireNonNull(stored[0]);
                    while (number > blocks.element().seal.lastItem()) {
                        blocks.remove().end();
                    }
                    blocks.element().add(number, stored, rewritten);
                });
        while (!blocks.isEmpty()) {
            blocks.remove().end();
        }
        reporter.progress("Verifying " + table.name(), lastSealed);
    }

    void finish() {
        Field<Long> row = FixedColumns.number(ArchiveLayout.ROW);
        long[] unsealed = Sql.numbers(
                warehouse,
                DSL.select(
                                DSL.count().as("found"),
                                DSL.min(row).as("lowest"),
                                DSL.max(row).as("highest"))
                        .from(warehouse.dialect().table(name))
                        .where(row.isNull().or(row.lt(Sql.ONE)).or(row.gt(DSL.inline(lastSealed)))));
        if (unsealed[0] > 0) {
            fault(
                    new Finding.Range(unsealed[1], unsealed[2]),
                    "no seal covers " + Text.count(unsealed[0], "row") + ", which Hindsight did not write.");
        }
        if (lastSealed != table.position().lastRow()) {
            findings.fault(
                    "The seals end at row " + lastSealed + ", and hindsight_positions says "
                            + table.position().lastRow() + ".",
                    Findings.RESTORE_A_BACKUP);
        }
        erasures.finish();
    }

    private void fault(Finding.Range range, String what) {
        findings.fault(range, name + ", " + range + ": " + what, Findings.RESTORE_A_BACKUP);
    }

    /** A digest covers only the columns of the row's shape, and times only as their parts join. */
    private static boolean holdsMore(ArchiveLayout layout, ArchiveRow row, @Nullable Object[] stored) {
        @Nullable Object[] written = layout.stored(row);
        for (int i = 0; i < stored.length; i++) {
            if ((stored[i] == null) != (written[i] == null)
                    || (stored[i] instanceof Long number && !number.equals(written[i]))) {
                return true;
            }
        }
        return false;
    }

    /** The rows of one seal. A fault that can be pinned on a row explains the block's digest too. */
    private final class Block {
        private final Seal seal;
        private final MessageDigest digest = Seal.sha256();
        private long next;
        private boolean explained;
        private @Nullable Stamp firstStamp;
        private @Nullable Stamp lastStamp;

        Block(Seal seal) {
            this.seal = seal;
            next = seal.firstItem();
        }

        void add(long number, @Nullable Object[] stored, SpooledByRow rewritten) {
            if (number < next) {
                explain(Finding.Range.of(number), "a second row has this number, so one was inserted.");
                return;
            }
            reach(number);
            next++;
            ArchiveRow row;
            try {
                row = layout.read(stored);
            } catch (RuntimeException malformed) {
                explain(Finding.Range.of(number), "altered into something that Hindsight cannot have written.");
                return;
            }
            if (holdsMore(layout, row, stored)) {
                explain(Finding.Range.of(number), "altered: it has a value in a column that it was sealed without.");
            }
            if (row.stamp().lsn() != null) {
                firstStamp = firstStamp == null ? row.stamp() : firstStamp;
                lastStamp = row.stamp();
            }
            digest.update(erasures.sealedDigest(row, digests.of(row, stored), rewritten));
        }

        private void reach(long number) {
            if (number > next) {
                explain(
                        new Finding.Range(next, number - 1),
                        "sealed, and now missing" + (lastStamp == null ? "." : ", after LSN " + lastStamp.lsn() + "."));
            }
            next = number;
        }

        private void explain(Finding.Range range, String what) {
            explained = true;
            fault(range, what);
        }

        void end() {
            reach(seal.lastItem() + 1);
            if (!explained && !Arrays.equals(digest.digest(), seal.digest())) {
                String span = firstStamp == null || lastStamp == null
                        ? ""
                        : " They run from LSN " + firstStamp.lsn() + " to " + lastStamp.lsn() + ".";
                fault(
                        new Finding.Range(seal.firstItem(), seal.lastItem()),
                        "altered or reordered since seal " + seal.number() + " was made." + span);
            }
        }
    }
}
