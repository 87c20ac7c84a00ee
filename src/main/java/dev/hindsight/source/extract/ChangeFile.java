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
import java.util.ArrayList;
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

    private static final String END_LSN = "__$end_lsn";
    private static final List<String> ESSENTIAL = List.of(LSN, OPERATION);
    private static final String OF_FUNCTION = SEQVAL + " binary(10), " + OPERATION + " int, " + MASK;

    /** Enough of the file to see how it spells NULL, which takes no catalog. */
    static final Layout FIRST_COLUMNS =
            Layout.fixed(ESSENTIAL, List.of(Layout.columns(LSN + " binary(10), " + END_LSN)), true, END_LSN);

    /** What PowerShell adds to the rows of Invoke-Sqlcmd. */
    private static final List<String> DATA_ROW_PROPERTIES =
            List.of("RowError", "RowState", "Table", "ItemArray", "HasErrors");

    private static final int NET_CHANGE = 5;

    private final CsvFile file;
    private final ReadContext context;
    private final ParsedColumn<Lsn> lsnColumn;
    private Lsn lsn = Lsn.ZERO;

    /**
     * @param captured the columns by ordinal; empty if the catalog does not name them
     * @param shape what will be read of them
     */
    ChangeFile(ExportFiles files, String instance, Path path, List<String> captured, TableShape shape) {
        context = files.context();
        file = files.rows(path, layout(captured, shape), instance, RowValues.holdsNoText(shape));
        try {
            lsnColumn = new ParsedColumn<>(file, file.require(LSN), Lsn::parse);
            file.require(OPERATION);
        } catch (Failure e) {
            file.close();
            throw e;
        }
    }

    /** With no header, a row's width shows whether it is from the change table or from the all-changes function. */
    private static Layout layout(List<String> captured, TableShape shape) {
        if (captured.isEmpty()) {
            String need = "the export needs " + ExportFolder.COLUMNS + " to name its columns";
            return new Layout(ESSENTIAL, List.of(), false, need, END_LSN);
        }
        String ofTable = LSN + " binary(10), " + END_LSN + ", " + OF_FUNCTION;
        List<List<Layout.Column>> forms = new ArrayList<>();
        forms.add(form(ofTable, captured, Layout.columns(COMMAND_ID + " int")));
        forms.add(form(LSN + " binary(10), " + OF_FUNCTION, captured, List.of()));
        // An old server has no command id. But a query that leaves out an excluded column gives the same width.
        if (shape.excluded().isEmpty()) {
            forms.add(form(ofTable, captured, List.of()));
        }
        String rule = "it must have all of the change table's columns, " + captured.size() + " of them captured";
        return new Layout(ESSENTIAL, forms, false, rule, END_LSN);
    }

    private static List<Layout.Column> form(String first, List<String> captured, List<Layout.Column> last) {
        List<Layout.Column> form = new ArrayList<>(Layout.columns(first));
        captured.forEach(name -> form.add(new Layout.Column(name, SqlType.TEXT)));
        form.addAll(last);
        return form;
    }

    /** False for a result with no rows that was saved without its header. */
    boolean namesColumns() {
        return file.header().kind() != Header.Kind.NONE;
    }

    /** The header's names, less CDC's own and those that a join or a tool added. */
    List<String> dataColumns() {
        return dataColumns(file);
    }

    static List<String> dataColumns(CsvFile file) {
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
        LossSigns losses = new LossSigns(file, context);
        Lsn last = null;
        while (next()) {
            if (!lsn.equals(last)) {
                Commit commit = ownCommit(joined);
                joined.inspect(file, commit, losses);
                commits.accept(commit);
                last = lsn;
            }
        }
        losses.warn();
    }

    void read(TableShape shape, Lsn after, Lsn upTo, CommitIndex commits, Consumer<ChangeRow> rows) {
        List<String> names = ExportSnapshots.namesOf(shape);
        RowValues values = new RowValues(file, context, shape, column -> indexOf(column, names));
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
                    // Rows past the last commit are read only to be undone in a snapshot, which takes no time of
                    // theirs.
                    commit = commits.from(lsn)
                            .or(() -> commits.last().map(last -> Commit.at(lsn, last.time())))
                            .filter(found -> found.lsn().equals(lsn))
                            .orElseGet(() -> ownCommit(joined));
                }
                Change change = new Change(
                        commit, seqval.value(), commandId.value(), operation.required(), mask.value(), values.read());
                rows.accept(new ChangeRow(change, file.line()));
            }
        }
        values.finish();
    }

    private boolean next() {
        if (!file.next()) {
            return false;
        }
        lsn = lsnColumn.required();
        return true;
    }

    private int indexOf(SourceColumn column, List<String> names) {
        int index = file.indexOf(column.name(), names);
        if (index == CsvFile.ABSENT && !column.computed()) {
            throw Failure.badInput(
                    file.path() + ": the header has no column " + column.name()
                            + ", which the instance captures. Export every column, or exclude this one in the mapping or the defaults.");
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
