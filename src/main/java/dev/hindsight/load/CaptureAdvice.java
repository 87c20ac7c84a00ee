package dev.hindsight.load;

import dev.hindsight.archive.catalog.Ddl;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.cdc.CaptureInstance;
import dev.hindsight.cdc.CaptureStatements;
import dev.hindsight.cdc.ColumnDdl;
import dev.hindsight.naming.WarehouseNames;
import dev.hindsight.report.Reporter;
import dev.hindsight.source.ColumnChoice;
import dev.hindsight.source.Feed;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Tells the DBA what to do so that capture keeps up with a table's schema. */
public final class CaptureAdvice {
    private static final Pattern NUMBERED = Pattern.compile("(.*)_v(\\d{1,6})");

    private final Reporter reporter;

    CaptureAdvice(Reporter reporter) {
        this.reporter = reporter;
    }

    /** Reports a rename, an instance that may be dropped, and columns that are not captured. Called for the newest feed. */
    void give(MappedTable mapped, ArchivedTable table, Feed feed, List<CaptureInstance> instances) {
        CaptureInstance current =
                instances.stream().filter(table.shape()::isOf).findFirst().orElse(null);
        if (current == null) {
            return;
        }
        if (!current.table().matches(mapped.name())) {
            reporter.warn(mapped.name() + " has been renamed to " + current.table()
                    + ". Its history goes on. Write the new name in "
                    + (isOnlyJoined(mapped) ? "each join of it, as in " : "")
                    + mapped.mappings().get(0).file() + (isOnlyJoined(mapped) ? "." : ", and in any join of it."));
        }
        for (CaptureInstance other : instances) {
            if (other != current && table.shapes().stream().anyMatch(shape -> shape.isOf(other))) {
                reporter.note(table.name() + " is now read from " + current.name() + ". The old capture instance "
                        + other.name() + " may be dropped: " + CaptureStatements.disable(other.table(), other.name()));
            } else if (other != current && !feed.holdsChangesOf(other)) {
                reporter.warn(table.name() + " has a second capture instance, but the export has no " + other.name()
                        + "_CT.csv. Add it to the next export.");
            }
        }
        ColumnChoice choice = mapped.choice(null);
        List<String> uncaptured = feed.uncapturedColumns(current).orElseGet(() -> addedButNotCaptured(table)).stream()
                .filter(column -> !choice.excludes(column))
                .toList();
        boolean successorWaits = instances.stream()
                .anyMatch(other -> other != current && other.lowWatermark().isAfter(current.lowWatermark()));
        if (!uncaptured.isEmpty() && !successorWaits) {
            reporter.warn(table.name() + ": " + current.name() + " does not capture " + String.join(", ", uncaptured)
                    + ", so no history of that is kept. If none is wanted, list it " + underExclude(mapped)
                    + ". Otherwise have a DBA "
                    + (instances.size() > 1 ? "drop the old instance and " : "")
                    + "add a second instance, which loads then move to by themselves: "
                    + CaptureStatements.enable(current.table(), nextName(current.name())));
        }
    }

    /** Warns of partition switches among the statements that this load has archived. */
    void onNewDdl(ArchivedTable table, List<Ddl> statements) {
        statements.stream()
                .filter(ddl -> ColumnDdl.parse(ddl.command()).switchesPartition())
                .forEach(ddl -> reporter.warn(table.name() + ": a partition was switched at " + ddl.lsn()
                        + ". CDC does not capture the rows that this moves."
                        + " Run verify --source to see them, and load --repair " + table.name()
                        + " to archive the differences."));
    }

    private static List<String> addedButNotCaptured(ArchivedTable table) {
        Set<String> added = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        for (Ddl statement : table.ddl()) {
            ColumnDdl ddl = ColumnDdl.parse(statement.command(), table.name());
            ddl.dropped().forEach(added::remove);
            added.addAll(ddl.added());
        }
        return added.stream()
                .filter(name -> table.shape()
                        .column(name)
                        .filter(slot -> !slot.dropped())
                        .isEmpty())
                .toList();
    }

    /** Where a table's column is excluded. The file that joins a table is not the place. */
    public static String underExclude(MappedTable table) {
        return "under exclude" + (isOnlyJoined(table) ? ", in a new mapping with source: " + table.name() : "");
    }

    private static boolean isOnlyJoined(MappedTable table) {
        return table.mappings().get(0).implied();
    }

    /** The name for the instance that is to follow this one. */
    public static String nextName(String instance) {
        Matcher numbered = NUMBERED.matcher(instance);
        String suffix = "_v" + (numbered.matches() ? Integer.parseInt(numbered.group(2)) + 1 : 2);
        // An instance's name has at most 100 characters.
        return WarehouseNames.shortened(numbered.matches() ? numbered.group(1) : instance, 100 - suffix.length())
                + suffix;
    }
}
