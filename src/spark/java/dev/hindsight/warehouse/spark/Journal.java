package dev.hindsight.warehouse.spark;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.hindsight.cdc.SqlType;
import dev.hindsight.report.Failure;
import dev.hindsight.warehouse.Column;
import dev.hindsight.warehouse.TableDefinition;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.OverwriteFiles;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.expressions.Expressions;
import org.jspecify.annotations.Nullable;

/**
 * Makes one transaction of commits to several Iceberg tables, each of which is atomic only by itself.
 *
 * <ol>
 *   <li>All data files are written, those with the fixed tables' new contents too. Nothing refers to them.
 *   <li>An entry, numbered one above the last, is committed to {@code hindsight_journal}. It lists the fixed tables'
 *       files, and names the table that takes rows. A writer whose last entry is no longer the journal's fails here,
 *       so of two that saw the same state, only one goes on.
 *   <li>That table commits its rows together with the entry's number. <b>This decides the transaction.</b> With no
 *       such table, step 2 did.
 *   <li>Each fixed table is given its files, and the number.
 * </ol>
 *
 * <p>After a crash in step 4, a reader takes the listed files in place of the tables that lack the number, and the
 * next writer completes the step. One that finds an entry undecided commits nothing but a new version to its table,
 * after which the entry's writer, should it be alive, can no longer take step 3.
 */
final class Journal {
    private static final TableDefinition TABLE = new TableDefinition(
            "hindsight_journal",
            TableDefinition.Role.FIXED,
            List.of(new Column("unused", SqlType.INT)),
            List.of(),
            List.of());
    private static final String ENTRY = "hindsight.entry";
    private static final ObjectMapper JSON = new ObjectMapper();

    /** @param contents all the files that each changed fixed table is to have */
    record Entry(long number, @Nullable String decidedBy, Map<String, List<StagedFile>> contents) {}

    record StagedFile(String location, long bytes, long rows) {
        static StagedFile of(DataFile file) {
            return new StagedFile(file.location(), file.fileSizeInBytes(), file.recordCount());
        }

        DataFile toDataFile() {
            return DataFiles.builder(PartitionSpec.unpartitioned())
                    .withPath(location)
                    .withFormat(FileFormat.PARQUET)
                    .withFileSizeInBytes(bytes)
                    .withRecordCount(rows)
                    .build();
        }
    }

    private final Lake lake;
    private Entry last;
    private boolean decided;

    /** Loads the journal and the fixed tables as they were at one moment, though a writer may be at work. */
    Journal(Lake lake, List<TableDefinition> fixed) {
        this.lake = lake;
        last = stored();
        lake.hideCommitsAfter(() -> last.number(), this::requireAnnounced);
        // The fixed tables come first: if one of them holds the entry, the deciding table must be seen to.
        fixed.forEach(table -> lake.find(table.name()));
        decided = last.decidedBy() == null
                || holdsLast(last.decidedBy())
                || last.contents().keySet().stream().anyMatch(this::holdsLast);
    }

    /** A journal that lags behind a table would number its next entries as if they had been carried out. */
    private void requireAnnounced(BufferedTable table) {
        if (entryOf(lake.latest(TABLE.name())).number() < table.commitNumber()) {
            throw Failure.badInput("The table " + table.name() + " holds a later commit than " + TABLE.name()
                    + " knows of. Restore all of the warehouse's tables from one backup.");
        }
    }

    /** A fixed table's files, if a committed transaction listed them and step 4 has not reached the table. */
    Optional<List<StagedFile>> unpublished(String fixed) {
        return decided && !holdsLast(fixed)
                ? Optional.ofNullable(last.contents().get(fixed))
                : Optional.empty();
    }

    /** Settles the last entry for good, as a writer must before it commits anything. */
    void recover() {
        lake.create(TABLE);
        String table = last.decidedBy();
        if (!decided && table != null) {
            lake.find(table).ifPresent(BufferedTable::publish);
        }
    }

    /**
     * Takes step 2.
     *
     * @throws CommitFailedException if another writer has committed since this one opened the warehouse
     */
    void announce(@Nullable BufferedTable decidedBy, Map<String, List<StagedFile>> contents) {
        if (stored().number() != last.number()) {
            throw new CommitFailedException("%s has changed", TABLE.name());
        }
        Entry entry = new Entry(last.number() + 1, decidedBy == null ? null : decidedBy.name(), contents);
        BufferedTable journal = lake.get(TABLE.name());
        journal.table()
                .updateProperties()
                .set(ENTRY, JSON.valueToTree(entry).toString())
                .commit();
        journal.publish();
        last = entry;
        decided = decidedBy == null;
    }

    /** Takes step 3. */
    void decide(BufferedTable table) {
        table.setCommitNumber(last.number());
        table.publish();
        decided = true;
    }

    /** Takes step 4, or what is left of it. */
    void complete() {
        for (String name : last.contents().keySet()) {
            unpublished(name).ifPresent(files -> publish(lake.get(name), files));
        }
    }

    private void publish(BufferedTable table, List<StagedFile> files) {
        OverwriteFiles overwrite = table.table().newOverwrite().overwriteByRowFilter(Expressions.alwaysTrue());
        files.forEach(file -> overwrite.addFile(file.toDataFile()));
        overwrite.commit();
        table.setCommitNumber(last.number());
        try {
            table.publish();
        } catch (CommitFailedException e) {
            table.reload();
            // A writer that has just opened the warehouse may have taken this step for us.
            if (!holdsLast(table.name())) {
                throw e;
            }
        }
    }

    private boolean holdsLast(String table) {
        return lake.find(table)
                .filter(buffered -> buffered.commitNumber() >= last.number())
                .isPresent();
    }

    private Entry stored() {
        return entryOf(lake.find(TABLE.name()));
    }

    private static Entry entryOf(Optional<BufferedTable> table) {
        String text =
                table.map(journal -> journal.current().properties().get(ENTRY)).orElse(null);
        try {
            return text == null ? new Entry(0, null, Map.of()) : JSON.readValue(text, Entry.class);
        } catch (JsonProcessingException e) {
            throw Failure.badInput("The property " + ENTRY + " of " + TABLE.name() + " cannot be read. If a later "
                    + "Hindsight wrote it, upgrade; otherwise restore the table.");
        }
    }
}
