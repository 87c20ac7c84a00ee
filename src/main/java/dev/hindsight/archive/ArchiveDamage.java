package dev.hindsight.archive;

import dev.hindsight.archive.catalog.Position;
import dev.hindsight.archive.layout.ArchiveLayout;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.output.Text;
import dev.hindsight.report.ExitStatus;
import dev.hindsight.report.Failure;
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.Sql;
import dev.hindsight.warehouse.Warehouse;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/**
 * Notices an archive table that has lost rows or columns. Rows are numbered from 1 with no hole, so a count shows a
 * loss. Values that were altered show only against the seals, which is the work of {@code verify}.
 */
public final class ArchiveDamage {
    private static final String REMEDY = " Run verify to see the damage, and restore the table from a backup.";

    private final Warehouse warehouse;
    private final Tallies tallies;
    private final Set<Integer> checked = new HashSet<>();

    /** For one load or question. */
    public ArchiveDamage(Warehouse warehouse, boolean dryRun) {
        this.warehouse = warehouse;
        tallies = new Tallies(warehouse, dryRun);
    }

    /**
     * Looks at a table once, before it is read or appended to, and fails if that would be unsafe. Lost rows are only
     * reported: the source's changes are true whatever the archive lacks, and cleanup would take them.
     */
    public void check(@Nullable ArchivedTable table, Consumer<Failure> report) {
        if (table == null || !checked.add(table.id())) {
            return;
        }
        String name = table.registration().archiveTable();
        long rows = table.position().lastRow();
        warehouse.isSound(name, () -> {
            requireColumns(warehouse, table);
            return tallies.holds(new Tally(name, rows, rows, tallies.of(name).removalMark(), null), () -> {
                Optional<Failure> loss = lostRows(warehouse, table, rows);
                loss.ifPresent(report);
                return loss.isEmpty();
            });
        });
    }

    /** Fails over any sign of lost rows or columns, without counting rows where there is none. */
    public static void requireNone(Warehouse warehouse, List<ArchivedTable> tables) {
        ArchiveDamage damage = new ArchiveDamage(warehouse, false);
        tables.forEach(table -> damage.check(table, loss -> {
            throw loss;
        }));
    }

    /** Counts the rows, before work that takes whatever the archive lacks never to have been. */
    public static void requireWhole(Warehouse warehouse, ArchivedTable table) {
        // Not the table's own position, which in a dry run counts rows that were not stored.
        Position.TABLE.read(warehouse).stream()
                .filter(position -> position.tableId() == table.id())
                .flatMap(position -> lostRows(warehouse, table, position.lastRow()).stream())
                .findFirst()
                .ifPresent(loss -> {
                    throw loss;
                });
    }

    /** Counts the rows above a number, before a dimension takes them in. */
    public static void requireRowsAfter(Warehouse warehouse, ArchivedTable table, long row) {
        requireColumns(warehouse, table);
        long lastRow = table.position().lastRow();
        Alias a = Alias.of(warehouse.dialect().table(table.registration().archiveTable()), "a");
        Field<Long> number = a.number(ArchiveLayout.ROW);
        Alias batch = Alias.of(
                DSL.select(number).from(a.table()).where(number.between(DSL.inline(row + 1), DSL.inline(lastRow))),
                "b");
        if (Sql.count(warehouse, batch) != lastRow - row) {
            requireWhole(warehouse, table);
        }
    }

    /** Fails if the table is gone or lacks a column. */
    public static void requireColumns(Warehouse warehouse, ArchivedTable table) {
        warehouse.alterations(table.layout().definition()).fault().ifPresent(why -> {
            throw fault(why + " Nothing is added to it or derived from it.");
        });
    }

    private static Optional<Failure> lostRows(Warehouse warehouse, ArchivedTable table, long lastRow) {
        String name = table.registration().archiveTable();
        Alias a = Alias.of(warehouse.dialect().table(name), "a");
        Condition archived = a.number(ArchiveLayout.ROW).between(Sql.ONE, DSL.inline(lastRow));
        long[] counts = Sql.numbers(
                warehouse,
                DSL.select(DSL.count().as("found"), DSL.sum(Sql.flag(archived)).as("archived"))
                        .from(a.table()));
        long foreign = counts[0] - Math.min(counts[1], lastRow);
        if (foreign > 0) {
            throw fault("The table " + name + " has " + Text.count(foreign, "row")
                    + " more than hindsight_positions records, so nothing is added to it or derived from it.");
        }
        return counts[1] == lastRow
                ? Optional.empty()
                : Optional.of(fault("The table " + name + " has lost " + Text.count(lastRow - counts[1], "row")
                        + ". New changes are still archived, but no dimension of " + table.name()
                        + " is built anew and no repair is made, as either would falsify history."));
    }

    private static Failure fault(String message) {
        return new Failure(ExitStatus.FAULT_FOUND, message + REMEDY, null);
    }
}
