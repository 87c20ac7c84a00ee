package dev.hindsight.source.extract;

import dev.hindsight.cdc.SourceColumn;
import dev.hindsight.cdc.SqlType;
import dev.hindsight.cdc.TableShape;
import dev.hindsight.cdc.ValueText;
import dev.hindsight.config.FileSettings;
import dev.hindsight.report.Reporter;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.ObjLongConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A table's rows in a file that belongs to no export, read by the same rules. */
public final class SavedTable {
    private final Path path;
    private final Layout layout;
    private final ReadContext context;

    /** @param expected names by which its header is known */
    public SavedTable(Path path, List<String> expected, FileSettings settings, Reporter reporter) {
        this.path = path;
        layout = Layout.named(expected);
        Set<String> warned = new HashSet<>();
        context = new ReadContext(
                settings.encoding(),
                settings.nullText(),
                settings.signs(),
                message -> {
                    if (warned.add(message)) {
                        reporter.warn(message);
                    }
                },
                reporter);
    }

    public List<String> columnNames() {
        try (CsvFile file = CsvFile.open(path, context, layout)) {
            return file.header().names().stream()
                    .filter(name -> !name.isEmpty() && !name.equals(HexFields.COLUMN))
                    .toList();
        }
    }

    /**
     * Gives each row with its line.
     *
     * @param times further columns, whose values follow the others, as {@link ValueText#parseAnyTime} reads them
     */
    public void scan(List<SourceColumn> columns, List<String> times, ObjLongConsumer<@Nullable Object[]> rows) {
        Stream<String> typed = columns.stream()
                .filter(column -> column.type().family() != SqlType.Family.TEXT)
                .map(SourceColumn::name);
        try (CsvFile file = CsvFile.open(path, context, layout)) {
            if (!file.isExact() && context.configuredNull() == null) {
                unusualNulls(Stream.concat(typed, times.stream()).toList()).ifPresent(file::follow);
            }
            RowValues values = new RowValues(
                    file, context, new TableShape(columns, List.of()), column -> file.require(column.name()));
            List<ParsedColumn<Object>> moments = times.stream()
                    .map(name -> new ParsedColumn<Object>(file, file.require(name), ValueText::parseAnyTime))
                    .toList();
            while (file.next()) {
                @Nullable Object[] row = Arrays.copyOf(values.read(), columns.size() + times.size());
                for (int i = 0; i < moments.size(); i++) {
                    row[columns.size() + i] = moments.get(i).value();
                }
                rows.accept(row, file.line());
            }
            values.finish();
        }
    }

    /** How the columns that hold no text spell NULL, unless any field has the usual spelling. */
    private Optional<NullSpelling> unusualNulls(List<String> typedColumns) {
        NullSpelling shown = null;
        boolean emptyField = false;
        try (CsvFile file = CsvFile.open(path, context, layout)) {
            int[] typed = typedColumns.stream().mapToInt(file::require).toArray();
            int[] named = IntStream.range(0, file.header().names().size())
                    .filter(index -> !file.header().names().get(index).isEmpty())
                    .toArray();
            while (file.next()) {
                for (int index : named) {
                    if (file.spells(index, NullSpelling.USUAL)) {
                        return Optional.empty();
                    }
                    emptyField |= file.written(index).isEmpty();
                }
                for (int i = 0; shown == null && i < typed.length; i++) {
                    if (file.token(typed[i]) == null) {
                        shown = NullSpelling.shownBy(file.written(typed[i]), file.isQuoted(typed[i]))
                                .orElse(null);
                    }
                }
            }
        }
        if (shown == null && emptyField) {
            context.warnings()
                    .accept(path + " does not show how it spells NULL, so empty fields are read as empty text."
                            + " If they are NULL, set source.null_text: ''.");
        }
        return Optional.ofNullable(shown);
    }
}
