package dev.hindsight.web;

import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.archive.layout.HistoryColumn;
import dev.hindsight.cdc.SqlType;
import dev.hindsight.cdc.TableName;
import dev.hindsight.output.Text;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A question's fields, filled in from the address. It is sent by GET, so the answer has an address too. */
record Form(String action, @Nullable TableName table, List<Input> inputs, String button, String help) {
    private static final String A_MOMENT = "2026-03-31 08:05";

    /**
     * @param wide whether it needs a phone's whole width, as a time with its offset does
     * @param choices empty for a field that is typed in
     */
    record Input(
            String name,
            String label,
            String value,
            String hint,
            boolean required,
            boolean wide,
            List<Choice> choices) {
        boolean chosen() {
            return !choices.isEmpty();
        }
    }

    record Choice(String option, String words, boolean selected) {}

    static Form record(Visit visit) {
        return new Form(Address.RECORD, visit.table().name(), keyInputs(visit, visit.table(), ""), "Open record", "");
    }

    static Form transaction(Visit visit) {
        Input lsn = typed(visit, "lsn", "Commit LSN", "0x0000002A000001F00003", true, true);
        return new Form(Address.TRANSACTION, null, List.of(lsn), "Find transaction", "");
    }

    static Form find(Visit visit) {
        List<Input> inputs = List.of(
                typed(visit, "q", "Text that a record ever held", "part of a name", false, true), column(visit));
        return new Form(Address.FIND, visit.tableIfAny(), inputs, "Search", "");
    }

    /** Asks for moments, whose labels are their names, and perhaps a key. */
    static Form moments(Visit visit, String button, String... names) {
        Stream<Input> moments =
                Stream.of(names).map(name -> typed(visit, name, Words.capitalised(name), A_MOMENT, true, true));
        List<Input> inputs = Stream.concat(moments, keyInputs(visit, visit.table(), " (optional)").stream())
                .toList();
        return new Form(visit.address().path(), visit.table().name(), inputs, button, aboutMoments(visit));
    }

    static Form changes(Visit visit) {
        List<Input> inputs = List.of(
                typed(visit, "from", "From", A_MOMENT, false, true),
                typed(visit, "to", "To", A_MOMENT, false, true),
                column(visit),
                chosen(visit, "kind", "Kind", List.of("insert", "update", "delete", "repair")),
                typed(visit, "by", "By", "anyone", false, false));
        return new Form(Address.CHANGES, visit.tableIfAny(), inputs, "Show", aboutMoments(visit));
    }

    private static String aboutMoments(Visit visit) {
        return "A moment is an LSN, or a time in " + Text.nameOf(visit.zone())
                + " unless it ends in an offset or a zone's name. A day alone is its first instant.";
    }

    private static Input column(Visit visit) {
        return visit.asks("table")
                ? chosen(visit, "columns", "Column", visit.table().columnNames())
                : typed(visit, "columns", "Column", "any", false, false);
    }

    private static Input typed(Visit visit, String name, String label, String hint, boolean required, boolean wide) {
        return new Input(name, label, visit.address().get(name), hint, required, wide, List.of());
    }

    /** What the address has is among the choices, whatever it is, so that the form shows the question that was answered. */
    private static Input chosen(Visit visit, String name, String label, List<String> options) {
        String value = String.join(",", visit.address().all(name));
        List<Choice> choices = Stream.of(List.of(""), options, List.of(value))
                .flatMap(List::stream)
                .distinct()
                .map(option ->
                        new Choice(option, option.isEmpty() ? "any" : Text.neutralised(option), option.equals(value)))
                .toList();
        return new Input(name, label, value, "", false, false, choices);
    }

    /** None is required, since the empty string can be a key. */
    private static List<Input> keyInputs(Visit visit, ArchivedTable table, String suffix) {
        List<String> typed = visit.address().all("key");
        List<HistoryColumn> columns = table.key().columns();
        return IntStream.range(0, columns.size())
                .mapToObj(i -> new Input(
                        "key",
                        columns.get(i).name() + suffix,
                        i < typed.size() ? typed.get(i) : "",
                        columns.get(i).type().toString(),
                        false,
                        columns.get(i).type().family() != SqlType.Family.INTEGER,
                        List.of()))
                .toList();
    }
}
