package dev.hindsight.cdc;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What a capture instance records.
 *
 * @param columns the captured columns that are read, by ordinal
 * @param excluded the names of the captured columns that are not read
 */
public record TableShape(List<SourceColumn> columns, List<String> excluded) {
    public TableShape {
        columns = List.copyOf(columns);
        excluded = List.copyOf(excluded);
    }

    public Optional<SourceColumn> column(String name) {
        return ColumnNames.find(name, columns, SourceColumn::name);
    }

    /** These columns, and then those of another instance of the table that are none of them. */
    public TableShape with(TableShape other) {
        List<String> names = other.columns.stream().map(SourceColumn::name).toList();
        Stream<SourceColumn> further = other.columns.stream().filter(theirs -> columns.stream()
                .noneMatch(own -> ColumnNames.means(own.name(), theirs.name(), names)));
        return new TableShape(Stream.concat(columns.stream(), further).toList(), excluded);
    }
}
