package dev.hindsight.verify;

import static java.util.Objects.requireNonNull;

import dev.hindsight.archive.Archive;
import dev.hindsight.archive.catalog.Erasure;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.archive.layout.ErasureBatch;
import dev.hindsight.archive.seal.Head;
import dev.hindsight.archive.seal.Seal;
import dev.hindsight.output.Text;
import dev.hindsight.warehouse.FixedTables;
import dev.hindsight.warehouse.Sql;
import dev.hindsight.warehouse.Warehouse;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.impl.DSL;

/** Shows that the chains still begin with all that a head covered. {@link SealCheck} shows that they hold. */
final class HeadCheck {
    private static final String CUT = "the archive was cut short or sealed anew";
    private static final String NUMBER = "seal_number";

    private final Archive archive;
    private final Warehouse warehouse;
    private final Consumer<Finding> out;
    private final Findings findings;

    HeadCheck(Archive archive, Consumer<Finding> out) {
        this.archive = archive;
        this.out = out;
        warehouse = archive.warehouse();
        findings = new Findings(Finding.Check.HEAD, null, out);
    }

    /** Catches a cut that left the warehouse's own list of heads behind. */
    void checkLatest() {
        Head.latest(warehouse).forEach(this::holds);
    }

    /** @param sealsHold whether every table's seals passed, without which a head proves nothing */
    void check(String hex, boolean sealsHold) {
        Head head = Head.recorded(warehouse, hex).orElse(null);
        if (head == null) {
            findings.fault(
                    "This warehouse does not know the head " + hex + ": " + CUT
                            + " since, or the head is another warehouse's.",
                    "Check the head for typing mistakes. If it is right: " + Findings.RESTORE_A_BACKUP);
        } else if (holds(head) && sealsHold) {
            long rows = archive.allTables().stream()
                    .mapToLong(table -> since(head, table))
                    .sum();
            findings.finish("All that the head " + hex + " covered is still here. " + Text.count(rows, "row")
                    + " came after it.");
        } else if (findings.isClean()) {
            findings.skipped("The head " + hex + " is on the chains, but does not vouch for what is at fault above.");
        }
    }

    private boolean holds(Head head) {
        Map<Head.ChainLength, byte[]> links = new HashMap<>();
        boolean whole = true;
        for (Head.ChainLength length : head.sealCounts()) {
            ArchivedTable table = archive.find(length.tableId()).orElse(null);
            Optional<byte[]> link = Seal.linkAt(warehouse, length.tableId(), length.seals());
            if (table == null || link.isEmpty() || table.position().sealCount() < length.seals()) {
                whole = false;
                new Findings(Finding.Check.HEAD, table == null ? null : table.name(), out)
                        .fault(
                                "The head " + head.hex() + " covers " + Text.count(length.seals(), "seal")
                                        + " of table " + length.tableId() + ", and "
                                        + (table == null ? "that table is gone" : "they are not all there")
                                        + ": the archive was cut short.",
                                Findings.RESTORE_A_BACKUP);
            } else {
                links.put(length, link.get());
            }
        }
        if (whole
                && !Head.over(head.sealCounts(), length -> requireNonNull(links.get(length)))
                        .equals(head.hex())) {
            findings.fault(
                    "The chains no longer give the head " + head.hex() + ": " + CUT + ".", Findings.RESTORE_A_BACKUP);
            return false;
        }
        return whole;
    }

    /** Notes what has changed the meaning of earlier rows since a head, and counts the rows appended. */
    private long since(Head head, ArchivedTable table) {
        long covered = head.sealCounts().stream()
                .filter(length -> length.tableId() == table.id())
                .mapToLong(Head.ChainLength::seals)
                .sum();
        Condition later =
                FixedColumns.ofTable(table.id()).and(FixedColumns.number(NUMBER).gt(DSL.inline(covered)));
        Findings notes = new Findings(Finding.Check.HEAD, table.name(), out);
        List<Erasure> erasures = Seal.TABLE.read(warehouse, later.and(is(Seal.Kind.ERASURE))).stream()
                .sorted(Comparator.comparingLong(Seal::number))
                .map(seal -> table.erasures().get((int) seal.firstItem() - 1))
                .toList();
        for (ErasureBatch batch : ErasureBatch.of(erasures)) {
            notes.note("Since that head, " + batch.numbers() + " at "
                    + Text.of(batch.first().erasedAt().truncatedTo(ChronoUnit.SECONDS))
                    + " rewrote " + Text.count(batch.rowCount(), "row") + " of " + batch.keys()
                    + " without " + String.join(", ", batch.first().columns())
                    + ". Reason: " + batch.first().reason());
        }
        if (covered > 0 && Seal.TABLE.count(warehouse, later.and(is(Seal.Kind.TABLE))) > 0) {
            notes.note(
                    "Since that head, the table's name, key or columns have changed. The ddl command should show why.");
        }
        Field<Long> rows = FixedColumns.number("last_item")
                .minus(FixedColumns.number("first_item"))
                .plus(Sql.ONE);
        return Sql.numbers(
                warehouse,
                DSL.select(DSL.sum(rows).as("appended"))
                        .from(warehouse.dialect().table(FixedTables.SEALS.name()))
                        .where(later, is(Seal.Kind.ROWS)))[0];
    }

    private static Condition is(Seal.Kind kind) {
        return DSL.field(DSL.name("kind"), String.class).eq(DSL.inline(kind.label()));
    }
}
