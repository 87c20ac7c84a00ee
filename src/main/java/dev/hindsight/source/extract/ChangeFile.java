package dev.hindsight.source.extract;

import dev.hindsight.cdc.Change;
import dev.hindsight.cdc.Commit;
import dev.hindsight.cdc.Lsn;
import dev.hindsight.cdc.Operation;
import dev.hindsight.cdc.SourceColumn;
import dev.hindsight.cdc.SqlType;
import dev.hindsight.cdc.TableShape;
import dev.hindsight.cdc.UpdateMask;
import dev.hindsight.cdc.ValueText;
import dev.hindsight.report.Failure;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** Reads {@code <instance>_CT.csv} in the order of its lines. */
final class ChangeFile implements AutoCloseable {
    static final String LSN = "__$start_lsn";
    static final String SEQVAL = "__$seqval";
    static final String OPERATION = "__$operation";
    static final String MASK = "__$update_mask";
    static final String COMMAND_ID = "__$command_id";

    /** What PowerShell adds to the rows of Invoke-Sqlcmd. */
    private static final List<String> DATA_ROW_PROPERTIES =
            List.of("RowError", "RowState", "Table", "ItemArray", "HasErrors");

    private static final int NET_CHANGE = 5;

    private final CsvFile file;
    private final ReadContext context;
    private final ParsedColumn<Lsn> lsnColumn;
    private Lsn lsn = Lsn.ZERO;

    ChangeFile(Path path, ReadContext context) {
        this.context = context;
        file = CsvFile.open(path, context, List.of(LSN, OPERATION));
        try {
            lsnColumn = new ParsedColumn<>(file, file.require(LSN), Lsn::parse);
            file.require(OPERATION);
        } catch (Failure e) {
            file.close();
            throw e;
        }
    }

    /** The header's names, less CDC's own and those that a join or a tool added. */
    List<String> dataColumns() {
        List<String> names = file.header().names();
        boolean joined = file.indexOf(CommitColumns.TIME) != CsvFile.ABSENT;
        boolean powerShell = names.containsAll(DATA_ROW_PROPERTIES);
        return names.stream()
                .filter(name -> !name.isEmpty() && !name.startsWith("__$"))
                .filter(name -> !(joined && CommitColumns.NAMES.contains(name.toLowerCase(Locale.ROOT))))
                .filter(name -> !(powerShell && DATA_ROW_PROPERTIES.contains(name)))
                .toList();
    }

    /** Gives the commit of each transaction, for an export that has no mapping file. */
    void readCommits(Predicate<String> captured, Consumer<Commit> commits) {
        CommitColumns joined = CommitColumns.of(file, captured);
        Lsn last = null;
        while (next()) {
            if (!lsn.equals(last)) {
                commits.accept(ownCommit(joined));
                last = lsn;
            }
        }
    }

    void read(TableShape shape, Lsn after, Lsn upTo, CommitIndex commits, Consumer<ChangeRow> rows) {
        RowValues values = new RowValues(file, context, shape, this::indexOf);
        CommitColumns joined = CommitColumns.of(
                file,
                name -> shape.column(name).isPresent()
                        || shape.excluded().stream().anyMatch(name::equalsIgnoreCase));
        ParsedColumn<Lsn> seqval = new ParsedColumn<>(file, file.indexOf(SEQVAL), Lsn::parse);
        ParsedColumn<Integer> commandId = new ParsedColumn<>(
                file, file.indexOf(COMMAND_ID), text -> ((Long) ValueText.parse(text, SqlType.INT)).intValue());
        ParsedColumn<Operation> operation = new ParsedColumn<>(file, file.indexOf(OPERATION), ChangeFile::operation);
        ParsedColumn<UpdateMask> mask = new ParsedColumn<>(
                file, file.indexOf(MASK), text -> UpdateMask.of((byte[]) ValueText.parse(text, SqlType.LSN)));
        Commit commit = null;
        while (next()) {
            if (lsn.isAfter(after) && !lsn.isAfter(upTo)) {
                if (commit == null || !commit.lsn().equals(lsn)) {
                    commit = commits.from(lsn)
                            .filter(found -> found.lsn().equals(lsn))
                            .orElseGet(() -> ownCommit(joined));
                }
                Change change = new Change(
                        commit, seqval.value(), commandId.value(), operation.required(), mask.value(), values.read());
                rows.accept(new ChangeRow(change, file.line()));
            }
        }
    }

    private boolean next() {
        if (!file.next()) {
            return false;
        }
        lsn = lsnColumn.required();
        return true;
    }

    private int indexOf(SourceColumn column) {
        int index = file.indexOf(column.name());
        if (index == CsvFile.ABSENT && !column.computed()) {
            throw Failure.badInput(file.path() + ": the header has no column " + column.name()
                    + ", which the instance captures. Export every column, or exclude this one in the mapping.");
        }
        return index;
    }

    private Commit ownCommit(CommitColumns joined) {
        Commit commit = joined.read(file, lsn);
        if (commit == null) {
            throw file.refusal(
                    "the change at LSN " + lsn + " has no commit time. Export all of cdc.lsn_time_mapping as "
                            + ExportFolder.COMMITS + ", or join its " + CommitColumns.TIME + " to the changes.");
        }
        return commit;
    }

    private static Operation operation(String text) {
        long code = (Long) ValueText.parse(text, SqlType.INT);
        if (code == NET_CHANGE) {
            throw new IllegalArgumentException(
                    "operation 5 comes from the net-changes function, which drops history: export the change table");
        }
        return Operation.of(code);
    }

    @Override
    public void close() {
        file.close();
    }
}
