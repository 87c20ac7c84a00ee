package dev.hindsight.load;

import dev.hindsight.archive.catalog.Position;
import dev.hindsight.archive.catalog.Provenance;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.cdc.Lsn;
import dev.hindsight.cdc.SourceColumn;
import dev.hindsight.report.Reporter;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;

/** Warns when a table is about to be read with other settings than the last time, as from a second configuration. */
record ProvenanceCheck(ArchivedTable table, InstanceReader reader, ZoneId zone, Reporter reporter) {
    private static final String SECOND_CONFIGURATION =
            " If that was not meant, look for a second configuration that loads this warehouse.";

    /** Gives the warnings, and returns what the table's provenance is to be. */
    Provenance next() {
        Provenance last = table.provenance();
        earlierZone()
                .ifPresent(earlier -> reporter.warn(table.name() + ": source.time_zone has changed from " + earlier
                        + " to " + zone + ". Commits that are archived already keep their times."
                        + SECOND_CONFIGURATION));
        List<String> included = reader.shape().columns().stream()
                .map(SourceColumn::name)
                .filter(this::wasExcluded)
                .filter(column -> !table.erasedForAllKeys().contains(column))
                .toList();
        if (!included.isEmpty()) {
            reporter.warn(table.name() + ": " + String.join(", ", included)
                    + " was left out so far, but no mapping has it under exclude now, so its values are archived."
                    + SECOND_CONFIGURATION);
        }
        String database = reader.feed().database().name();
        return new Provenance(
                table.id(),
                database == null && last != null ? last.databaseName() : database,
                reader.instance().table(),
                zone.getId(),
                reader.shape().excluded(),
                reader.feed().coverage().isWhole(reader.instance())
                        ? savedByHandUpTo(table)
                        : reader.feed().endLsn().max(savedByHandUpTo(table)),
                last != null && last.snapshotUnconfirmed());
    }

    /** With no provenance yet, any archived change may be from such a file. */
    static Lsn savedByHandUpTo(ArchivedTable table) {
        Provenance last = table.provenance();
        return last == null ? table.position().lastChangeLsn() : last.savedByHandUpTo();
    }

    /** With no provenance yet, the position's two times still give the offset that was used. */
    private Optional<ZoneId> earlierZone() {
        Provenance last = table.provenance();
        if (last != null) {
            return Optional.of(ZoneId.of(last.timeZone()))
                    .filter(earlier -> !earlier.getRules().equals(zone.getRules()));
        }
        Position position = table.position();
        if (position.commitTime() == null || position.localCommitTime() == null) {
            return Optional.empty();
        }
        ZoneOffset used = ZoneOffset.ofTotalSeconds(
                Math.toIntExact(position.localCommitTime().toEpochSecond(ZoneOffset.UTC)
                        - position.commitTime().getEpochSecond()));
        return zone.getRules().isValidOffset(position.localCommitTime(), used)
                        || zone.getRules().getOffset(position.localCommitTime()).equals(used)
                ? Optional.empty()
                : Optional.of(ZoneId.ofOffset("UTC", used));
    }

    /** With no provenance yet, that shows in an instance that gains a column, which the server never allows. */
    private boolean wasExcluded(String column) {
        Provenance last = table.provenance();
        return last == null
                ? table.shape().isOf(reader.instance())
                        && table.shape().column(column).isEmpty()
                : last.excluded().stream().anyMatch(column::equalsIgnoreCase)
                        && reader.shape().excluded().stream().noneMatch(column::equalsIgnoreCase);
    }
}
