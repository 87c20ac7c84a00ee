package dev.hindsight.query;

import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.archive.layout.HistoryColumn;
import dev.hindsight.config.MappedColumn;
import dev.hindsight.config.QuerySettings;
import dev.hindsight.expression.ColumnName;
import dev.hindsight.expression.Expression;
import dev.hindsight.report.Suggestions;
import dev.hindsight.warehouse.Dialect;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;

/**
 * Finds the columns that a mapping's names stand for. A refusal is an {@link IllegalArgumentException}.
 *
 * @param tables the source, then the table of each join
 * @param reading how each column is read: by all that its archive now knows, or as it was when something was derived
 */
public record Scope(
        Dialect dialect, QuerySettings settings, List<ArchivedTable> tables, UnaryOperator<HistoryColumn> reading) {
    public Scope(Dialect dialect, QuerySettings settings, List<ArchivedTable> tables) {
        this(dialect, settings, tables, column -> column);
    }

    public Output output(MappedColumn.Formula formula) {
        if (formula instanceof MappedColumn.Computed computed) {
            Bound sql = bind(computed.sql(), tables.size() - 1, false);
            sql.typeChecker(dialect).value(computed.sql(), computed.type());
            return new Output.Computed(sql, computed.type());
        }
        return shown(nameOf((MappedColumn.From) formula));
    }

    /** A column whose earlier values are spelled as they are today, so that they still find what they refer to. */
    public Output asKey(MappedColumn.From column) {
        ColumnName name = nameOf(column);
        Read read = read(name, tables.size() - 1);
        return new Output.Shown(
                shown(name).label(),
                new Read(read.input(), reading.apply(read.column().asKey())));
    }

    /** One of the source's columns, by its own name. */
    public Output ofSource(String name) {
        return shown(new ColumnName(null, name));
    }

    private Output shown(ColumnName name) {
        Read read = read(name, tables.size() - 1);
        return new Output.Shown(
                (name.join() == null ? "" : name.join() + ".") + read.column().name(),
                new Read(read.input(), reading.apply(read.column())));
    }

    /** Whether the tables have every column that a formula names. */
    public boolean has(MappedColumn.Formula formula) {
        List<ColumnName> names = formula instanceof MappedColumn.Computed computed
                ? computed.sql().columns()
                : List.of(nameOf((MappedColumn.From) formula));
        return names.stream().allMatch(name -> settings.input(name.join()).stream()
                .anyMatch(input -> tables.get(input).column(name.column()).isPresent()));
    }

    /** A source column's own name may have dots and brackets. */
    private ColumnName nameOf(MappedColumn.From from) {
        ColumnName name = settings.columnName(from.column());
        return name.join() == null && tables.get(0).column(from.column()).isPresent()
                ? new ColumnName(null, from.column())
                : name;
    }

    /**
     * @param last the last input that the expression may read
     * @param asKeys whether its columns' earlier values are spelled as they are today
     */
    Bound bind(Expression expression, int last, boolean asKeys) {
        Map<ColumnName, Read> columns = new HashMap<>();
        for (ColumnName name : expression.columns()) {
            Read read = read(name, last);
            ArchivedTable table = tables.get(read.input());
            if (table.twinNames().contains(name.column())) {
                throw new IllegalArgumentException(table.name() + " has two columns named " + name.column()
                        + " in different letter case, and an expression cannot tell them apart");
            }
            if (read.column().recordedShapes().isEmpty()) {
                throw new IllegalArgumentException("CDC records no values for " + name + ", as it is computed or was"
                        + " dropped. Use the columns that it is computed from");
            }
            columns.put(
                    name,
                    new Read(read.input(), reading.apply(asKeys ? read.column().asKey() : read.column())));
        }
        return new Bound(expression, columns);
    }

    private Read read(ColumnName name, int last) {
        List<String> joins = settings.joins().stream().map(join -> join.name()).toList();
        int input = settings.input(name.join())
                .orElseThrow(() -> new IllegalArgumentException("there is no join named " + name.join() + "."
                        + Suggestions.didYouMean(String.valueOf(name.join()), joins)
                        + " A column of the source has no prefix"));
        if (input > last) {
            throw new IllegalArgumentException(
                    "a join can use only the joins above it. Move " + name.join() + " further up");
        }
        ArchivedTable table = tables.get(input);
        return new Read(
                input,
                table.column(name.column())
                        .orElseThrow(() -> new IllegalArgumentException(table.name() + " has no captured column "
                                + name.column() + "."
                                + Suggestions.didYouMean(name.column(), meant(name.column(), input, last)))));
    }

    /** What an unknown name may stand for: a joined table's column that lacks its prefix, or else any that it could name. */
    private List<String> meant(String column, int input, int last) {
        List<String> joined = new ArrayList<>();
        for (int other = 1; input == 0 && other <= last; other++) {
            String prefix = settings.joins().get(other - 1).name() + ".";
            Optional<HistoryColumn> same = tables.get(other).column(column);
            if (same.isPresent()) {
                return List.of(prefix + same.get().name());
            }
            tables.get(other).columnNames().forEach(name -> joined.add(prefix + name));
        }
        joined.addAll(0, tables.get(input).columnNames());
        return joined;
    }
}
