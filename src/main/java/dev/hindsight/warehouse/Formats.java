package dev.hindsight.warehouse;

import dev.hindsight.report.Failure;
import java.util.List;

/**
 * The formats that a release knows, and what it does with a warehouse of each.
 *
 * @param all from format 1 to the latest
 */
public record Formats(List<WarehouseFormat> all) {
    /** Those of this release. */
    public static final Formats KNOWN = new Formats(ChangelogReader.read("warehouse-schema/changelog.yaml"));

    public Formats {
        all = List.copyOf(all);
        for (int i = 0; i < all.size(); i++) {
            if (all.get(i).number() != i + 1) {
                throw new IllegalArgumentException("Formats are numbered from 1, in order and with none left out");
            }
        }
    }

    public int latest() {
        return all.size();
    }

    public List<WarehouseFormat> after(int format) {
        return all.stream().filter(later -> later.number() > format).toList();
    }

    /** The fixed tables of the latest format. */
    public List<TableDefinition> tables() {
        return tablesAfter(0);
    }

    public List<TableDefinition> tablesAfter(int format) {
        return after(format).stream()
                .flatMap(later -> later.addedTables().stream())
                .toList();
    }

    /**
     * Decides how a warehouse is opened. Every engine calls this once, a writer while it holds its lock.
     *
     * <pre>
     * stored format   reader              writer
     * none            NothingLoaded       upgrades
     * older           reads it as it is   upgrades
     * the latest      reads it            writes
     * newer           refused             refused
     * </pre>
     *
     * @param place starts a sentence, as in "The warehouse at db:5432/dw"
     * @param stored the highest number in {@link FixedTables#FORMAT}, or 0 if there is none
     * @param upgrade brings the warehouse to the latest format. It records a format only once all its tables are
     *     there, and may be run again if it was cut off.
     * @return the fixed tables that the warehouse lacks
     */
    public List<TableDefinition> checkAndUpgrade(String place, int stored, boolean writable, Runnable upgrade) {
        if (stored > latest()) {
            throw Failure.badInput(place + " has format " + stored + ", from a newer Hindsight; this one knows format "
                    + latest() + ". Upgrade Hindsight.");
        }
        if (!writable) {
            if (stored < 1) {
                throw new NothingLoaded(place);
            }
            return tablesAfter(stored);
        }
        if (stored < latest()) {
            upgrade.run();
        }
        return List.of();
    }
}
