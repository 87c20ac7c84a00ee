package dev.hindsight.web;

import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.archive.layout.HistoryColumn;
import dev.hindsight.cdc.TableName;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A question's fields, filled in from the address. It is sent by GET, so the answer has an address too. */
record Form(String action, @Nullable TableName table, List<Input> inputs, String button, String help) {
    private static final String MOMENTS =
            "A moment is an LSN or a time, which is UTC unless it ends in an offset such as +02:00.";

    record Input(String name, String label, String value, String hint, boolean required) {}

    static Form record(Visit visit, ArchivedTable table) {
        return new Form(Address.RECORD, table.name(), keyInputs(visit, table, ""), "Find record", "");
    }

    static Form transaction(Visit visit) {
        Input lsn = new Input("lsn", "Commit LSN", visit.address().get("lsn"), "0x0000002A000001F00003", true);
        return new Form(Address.TRANSACTION, null, List.of(lsn), "Find transaction", "");
    }

    /** Asks for moments, whose labels are their names, and perhaps a key. */
    static Form moments(Visit visit, ArchivedTable table, String button, String... names) {
        Stream<Input> moments = Stream.of(names)
                .map(name ->
                        new Input(name, Words.capitalised(name), visit.address().get(name), "2026-03-31 08:05", true));
        List<Input> inputs = Stream.concat(moments, keyInputs(visit, table, " (optional)").stream())
                .toList();
        return new Form(visit.address().path(), table.name(), inputs, button, MOMENTS);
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
                        false))
                .toList();
    }
}
