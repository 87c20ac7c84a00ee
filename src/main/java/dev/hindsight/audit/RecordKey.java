package dev.hindsight.audit;

import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.archive.layout.HistoryColumn;
import dev.hindsight.archive.layout.Key;
import dev.hindsight.cdc.SqlType;
import dev.hindsight.cdc.TypeChanges;
import dev.hindsight.cdc.ValueText;
import dev.hindsight.output.Text;
import dev.hindsight.report.ExitStatus;
import dev.hindsight.report.Failure;
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.Dialect;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jooq.Condition;
import org.jspecify.annotations.Nullable;

/** Values, as a person typed them, of a table's key or of its first columns. */
public record RecordKey(Key key, List<@Nullable Object> values) {
    /** Takes a value for each of the key's columns. */
    public static RecordKey whole(ArchivedTable table, List<String> typed) {
        if (typed.size() < keyOf(table).columns().size()) {
            throw wrongCount(table, typed);
        }
        return leading(table, typed);
    }

    /** Takes values for the key's first columns. With none, every row matches. */
    public static RecordKey leading(ArchivedTable table, List<String> typed) {
        List<HistoryColumn> columns = keyOf(table).columns();
        if (typed.size() > columns.size()) {
            throw wrongCount(table, typed);
        }
        List<@Nullable Object> values = new ArrayList<>();
        for (int i = 0; i < typed.size(); i++) {
            values.add(value(table, columns.get(i), typed.get(i)));
        }
        return new RecordKey(new Key(columns.subList(0, typed.size())), values);
    }

    /** The table's key, for a question that cannot do without. */
    public static Key keyOf(ArchivedTable table) {
        if (table.registration().key().isEmpty()) {
            throw Failure.badInput(
                    table.name() + " has no key, so its rows cannot be followed through time. Name the columns that"
                            + " identify a row as key in its mapping and load again. Its changes can be listed without one.");
        }
        return table.key();
    }

    private static Failure wrongCount(ArchivedTable table, List<String> typed) {
        List<String> names = table.registration().key();
        String message = "The key of " + table.name() + " is " + String.join(", ", names) + ", so it takes "
                + Text.count(names.size(), "value") + ", not " + typed.size() + ".";
        return typed.size() > names.size() ? new TooManyValues(message) : Failure.badInput(message);
    }

    /** On a command line, that is what a value with spaces and no quotes comes to. */
    public static final class TooManyValues extends Failure {
        private static final long serialVersionUID = 1;

        private TooManyValues(String message) {
            super(ExitStatus.BAD_INPUT, message, null);
        }
    }

    private static @Nullable Object value(ArchivedTable table, HistoryColumn column, String text) {
        SqlType type = column.type();
        // CDC takes only an index without NULLs, so there the word can only be text.
        if (text.equals("NULL") && !table.registration().keyIsIndex()) {
            return null;
        }
        if (type.kind() == SqlType.Kind.CHAR || type.kind() == SqlType.Kind.NCHAR) {
            return TypeChanges.converted(text, type).orElse(text);
        }
        try {
            return ValueText.parse(text, type);
        } catch (IllegalArgumentException e) {
            String place = "The key column " + column.name() + " of " + table.name();
            // What ValueText advises about exports does not hold for a typed value.
            String cause = String.valueOf(e.getMessage()).replaceFirst(", or for an export .*", "");
            throw Failure.badInput(
                    text.isBlank()
                            ? place + " needs a value, of the type " + type + "."
                            : place + " cannot hold " + text + ": " + cause + ".");
        }
    }

    public Condition matches(Dialect dialect, Alias row) {
        return key.is(dialect, row, values);
    }

    /** These values, as keys were spelled before a shape's changes of type. */
    RecordKey before(int shape) {
        return new RecordKey(key.before(shape), values);
    }

    /** As in {@code region = EU, id = 7}. */
    @Override
    public String toString() {
        return IntStream.range(0, values.size())
                .mapToObj(i -> key.columns().get(i).name() + " = " + Text.readable(values.get(i)))
                .collect(Collectors.joining(", "));
    }
}
