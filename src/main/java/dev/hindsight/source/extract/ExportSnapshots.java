package dev.hindsight.source.extract;

import dev.hindsight.cdc.CaptureInstance;
import dev.hindsight.cdc.ColumnNames;
import dev.hindsight.cdc.Lsn;
import dev.hindsight.cdc.SourceColumn;
import dev.hindsight.cdc.SqlType;
import dev.hindsight.cdc.TableShape;
import dev.hindsight.naming.WarehouseNames;
import dev.hindsight.report.Failure;
import dev.hindsight.source.SnapshotSource;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The files named {@code <schema>.<table>.csv} in an export. */
record ExportSnapshots(ExportFiles files, ExportCatalog catalog) implements SnapshotSource {
    private ExportFolder folder() {
        return files.folder();
    }

    @Override
    public boolean has(CaptureInstance instance) {
        return folder().snapshot(instance.table()).isPresent();
    }

    @Override
    public boolean scansAheadOfCapture() {
        return false;
    }

    /** Nothing says when the rows were saved, so any of the export's changes may be newer. */
    @Override
    public Lsn mayMissChangesFrom(CaptureInstance instance, Lsn at) {
        return instance.lowWatermark().min(at);
    }

    /** The mapping file may have been cut short, or saved before the rows, so changes past its end count too. */
    @Override
    public Lsn mayShowChangesUpTo(Lsn end) {
        return Lsn.HIGHEST;
    }

    @Override
    public void scan(
            CaptureInstance instance, TableShape shape, Set<String> dropped, Consumer<@Nullable Object[]> rows) {
        Path path = folder().snapshot(instance.table())
                .orElseThrow(() -> Failure.badInput(
                        folder().path() + " has no file " + ExportFolder.snapshotFileName(instance.table())
                                + ". Save the table's rows under that name."));
        List<String> names = namesOf(shape);
        Layout layout = SnapshotLayout.of(catalog, instance, shape, dropped);
        try (CsvFile file = files.rows(path, layout, instance.name(), RowValues.holdsNoText(shape))) {
            if (file.header().kind() == Header.Kind.IMPLIED
                    && folder().file(ExportFolder.DDL).isEmpty()) {
                files.context()
                        .warnings()
                        .accept(
                                path + " has no header, and there is no " + ExportFolder.DDL
                                        + " to show that the table's columns are still those that are captured. They are taken to be.");
            }
            RowValues values = new RowValues(file, files.context(), shape, column -> {
                if (column.computed()
                        || dropped.stream().anyMatch(name -> ColumnNames.means(name, column.name(), names))) {
                    return CsvFile.ABSENT;
                }
                return indexOf(column, names, file, instance);
            });
            if (shape.columns().stream().allMatch(column -> column.type().family() == SqlType.Family.TEXT)) {
                file.takeAnyTextAsData();
            }
            while (file.next()) {
                rows.accept(values.read());
            }
            values.finish();
        }
    }

    /** The names that a file of this shape may have in its header. */
    static List<String> namesOf(TableShape shape) {
        return Stream.concat(shape.columns().stream().map(SourceColumn::name), shape.excluded().stream())
                .toList();
    }

    private int indexOf(SourceColumn column, List<String> names, CsvFile file, CaptureInstance instance) {
        if (instance.key().stream().anyMatch(name -> ColumnNames.means(name, column.name(), names))) {
            file.require(column.name());
        }
        int index = file.indexOf(column.name(), names);
        if (index == CsvFile.ABSENT) {
            // A repair would record every row as having lost its value. So a missing column is accepted only if it
            // may have been dropped: there is no DDL file to say otherwise, and no column with a similar name.
            String words = WarehouseNames.snakeCase(column.name());
            if (folder().file(ExportFolder.DDL).isPresent()
                    || file.header().names().stream()
                            .map(WarehouseNames::snakeCase)
                            .anyMatch(words::equals)) {
                throw Failure.badInput(
                        file.path() + ": the header has no column " + column.name() + ", which " + instance.name()
                                + " captures and " + ExportFolder.DDL
                                + " does not show as dropped. Export every column under its own name, or exclude this one in the mapping or the defaults.");
            }
            files.context()
                    .warnings()
                    .accept(file.path() + " has no column " + column.name()
                            + ", which is taken as dropped from the table and NULL in every row.");
        }
        return index;
    }

    @Override
    public void awaitCapture() {
        // The snapshot was saved before the changes.
    }
}
