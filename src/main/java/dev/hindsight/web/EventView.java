package dev.hindsight.web;

import dev.hindsight.archive.layout.Stamp;
import dev.hindsight.audit.Event;
import dev.hindsight.audit.Row;
import dev.hindsight.cdc.Lsn;
import dev.hindsight.output.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One change of one row, with its old and new values.
 *
 * @param remark what the kind alone does not say
 * @param transaction null unless a source transaction made the change
 */
record EventView(
        String kind,
        String remark,
        String table,
        String key,
        @Nullable Address record,
        @Nullable String time,
        @Nullable Lsn lsn,
        @Nullable Address transaction,
        List<Value> changed,
        List<Value> unchanged) {

    /** A column's value as it was removed, as it was added, or as it merely stood. */
    record Value(String column, @Nullable Cell removed, @Nullable Cell added, @Nullable Cell kept) {}

    static EventView of(Event event) {
        Row before = event.before();
        Row after = event.after();
        Row row = event.row();
        List<Value> changed = new ArrayList<>();
        List<Value> unchanged = new ArrayList<>();
        for (int i = 0; i < row.columns().size(); i++) {
            String column = Text.neutralised(row.columns().get(i));
            Cell value = Cell.of(row.shown(i));
            if (!event.changed().contains(row.columns().get(i))) {
                unchanged.add(new Value(column, null, null, value));
            } else if (event.kind() == Event.Kind.INITIAL || event.kind() == Event.Kind.ADOPTED) {
                changed.add(new Value(column, null, null, value));
            } else {
                changed.add(new Value(
                        column, before == null ? null : Cell.of(before.shown(i)), after == null ? null : value, null));
            }
        }
        Stamp stamp = event.stamp();
        Lsn lsn = stamp == null ? null : stamp.lsn();
        Map<String, @Nullable Object> key = event.key();
        return new EventView(
                event.kind().toString(),
                remark(event),
                Words.name(event.table()),
                Text.readable(key),
                key.isEmpty() ? null : Address.record(event.table().name(), key.values()),
                stamp == null || lsn == null ? null : Words.time(stamp.commitTime()),
                lsn,
                lsn == null || event.kind() == Event.Kind.REPAIR ? null : Address.transaction(lsn),
                changed,
                unchanged);
    }

    private static String remark(Event event) {
        return switch (event.kind()) {
            case ADOPTED -> adopted(Objects.requireNonNull(event.adopted()));
            case INITIAL -> "As it was when the archive began.";
            case REPAIR ->
                "Found by comparing the source with the archive: the row "
                        + (event.before() == null ? "had appeared" : event.after() == null ? "had gone" : "differed")
                        + ". When and how is unknown.";
            case UPDATE -> event.changed().isEmpty() ? "No captured value changed." : "";
            case INSERT, DELETE -> "";
        };
    }

    private static String adopted(Event.Adopted version) {
        return "Not captured by CDC: " + Text.neutralised(version.dimension())
                + " took this version over from an older loader, with the key "
                + version.surrogateKey() + ". It held from " + Words.time(version.validFrom())
                + (version.validTo() == null ? ", and was still open." : " to " + Words.time(version.validTo()) + ".");
    }

    @Nullable
    String others() {
        return unchanged.isEmpty() ? null : Text.count(unchanged.size(), "other column");
    }
}
