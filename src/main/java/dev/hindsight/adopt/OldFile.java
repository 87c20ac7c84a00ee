package dev.hindsight.adopt;

import dev.hindsight.cdc.SourceColumn;
import dev.hindsight.config.FileSettings;
import dev.hindsight.report.Failure;
import dev.hindsight.report.Reporter;
import dev.hindsight.source.extract.SavedTable;
import dev.hindsight.warehouse.Column;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.ObjLongConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The old table, saved as CSV. */
public final class OldFile implements OldTable {
    private final Path path;
    private final SavedTable file;

    public OldFile(Path path, AdoptionRequest request, FileSettings settings, Reporter reporter) {
        if (!Files.isRegularFile(path)) {
            throw Failure.badInput(
                    "--file: " + path + (Files.exists(path) ? " is not a plain file." : " does not exist.")
                            + " Name a CSV file of the old table's rows, with a header.");
        }
        this.path = path;
        List<String> expected = Stream.concat(
                        Stream.of(request.surrogateKey(), request.validFrom(), request.validTo()),
                        request.columns().stream().flatMap(pair -> Stream.of(pair.getValue(), pair.getKey())))
                .map(ColumnMatch::bare)
                .filter(name -> !name.isEmpty())
                .toList();
        file = new SavedTable(path, expected, settings, reporter);
    }

    @Override
    public String description() {
        return "the file " + path.getFileName();
    }

    @Override
    public List<String> columnNames() {
        return file.columnNames();
    }

    @Override
    public Reading read(List<Column> columns, List<String> times) {
        List<SourceColumn> typed = columns.stream()
                .map(column -> new SourceColumn(column.name(), 0, 0, column.type(), false))
                .toList();
        return (ObjLongConsumer<@Nullable Object[]> visitor) -> file.scan(typed, times, visitor);
    }

    @Override
    public String place(long line) {
        return path + ", line " + line;
    }
}
