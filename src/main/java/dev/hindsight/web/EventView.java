package dev.hindsight.web;

import dev.hindsight.archive.layout.Origin;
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
 * @param by who made it, if its table records editors
 * @param transaction null unless a source transaction made the change
 */
record EventView(
        String kind,
        String remark,
        String table,
        String key,
        @Nullable Address record,
        @Nullable String time,
        @Nullable String by,
        @Nullable Lsn lsn,
        boolean repeated,
        @Nullable Address transaction,
        List<Value> changed,
        List<Value> unchanged) {

    /** A column's value as it was removed, as it was added, or as it merely stood. */
    record Value(String column, @Nullable Cell removed, @Nullable Cell added, @Nullable Cell kept) {}

    static List<EventView> allOf(List<Event> events, Visit visit) {
        return events.stream().map(event -> of(event, visit)).toList();
    }

    static EventView of(Event event, Visit visit) {
        Row before = event.before();
        Row after = event.after();
        Row row = event.row();
        List<Value> changed = new ArrayList<>();
        List<Value> unchanged = new ArrayList<>();
        for (int i = 0; i < row.columns().size(); i++) {
            String column = Text.neutralised(row.columns().get(i));
            if (!event.changed().contains(row.columns().get(i))) {
                unchanged.add(new Value(column, null, null, Cell.of(row.shown(i), visit)));
            } else if (event.kind() == Event.Kind.INITIAL || event.kind() == Event.Kind.ADOPTED) {
                changed.add(new Value(column, null, null, Cell.of(row.shown(i), visit)));
            } else {
                changed.add(new Value(column, side(before, after, i, visit), side(after, before, i, visit), null));
            }
        }
        Stamp stamp = event.stamp();
        Lsn lsn = stamp == null ? null : stamp.lsn();
        Map<String, @Nullable Object> key = event.key();
        return new EventView(
                event.kind().toString(),
                remark(event, visit),
                Words.name(event.table()),
                Text.readable(key),
                key.isEmpty() ? null : Address.record(event.table().name(), key.values()),
                stamp == null || lsn == null ? null : visit.time(stamp.commitTime()),
                by(event, visit),
                lsn,
                visit.repeated().has(lsn),
                stamp == null || lsn == null || event.kind() == Event.Kind.REPAIR
                        ? null
                        : visit.transaction(lsn, stamp.commitTime()),
                changed,
                unchanged);
    }

    private static @Nullable Cell side(@Nullable Row row, @Nullable Row other, int column, Visit visit) {
        return row == null ? null : Cell.beside(row.shown(column), other == null ? null : other.shown(column), visit);
    }

    private static @Nullable String by(Event event, Visit visit) {
        if (event.changedBy() != null) {
            return "by " + Text.readable(event.changedBy());
        }
        return event.stamp() != null
                        && event.stamp().origin() == Origin.CHANGE
                        && visit.audit().namesEditors(event.table())
                ? "editor unknown"
                : null;
    }

    private static String remark(Event event, Visit visit) {
        return switch (event.kind()) {
            case ADOPTED -> adopted(Objects.requireNonNull(event.adopted()), visit);
            case INITIAL -> "As it was when the archive began.";
            case REPAIR ->
                fillsOnly(event)
                        ? "A newly captured column was filled from a snapshot. Since when it has had this value is unknown."
                        : "Found by comparing the source with the archive: the row "
                                + (event.before() == null
                                        ? "had appeared"
                                        : event.after() == null ? "had gone" : "differed")
                                + ". When and how is unknown.";
            case UPDATE -> event.changed().isEmpty() ? "No captured value changed." : "";
            case INSERT, DELETE -> "";
        };
    }

    private static boolean fillsOnly(Event repair) {
        Row before = repair.before();
        return before != null
                && repair.after() != null
                && !repair.changed().isEmpty()
                && Row.places(repair.changed(), before.columns()).stream()
                        .allMatch(i -> before.blanks()[i] == Row.Blank.NOT_CAPTURED);
    }

    private static String adopted(Event.Adopted version, Visit visit) {
        return "Not captured by CDC: " + Text.neutralised(version.dimension())
                + " took this version over from an older loader, with the key "
                + version.surrogateKey() + ". It held from " + visit.time(version.validFrom())
                + (version.validTo() == null ? ", and was still open." : " to " + visit.time(version.validTo()) + ".");
    }

    /** For a page whose events all have one commit. */
    EventView undated() {
        return new EventView(kind, remark, table, key, record, null, by, null, false, null, changed, unchanged);
    }

    @Nullable
    String others() {
        return unchanged.isEmpty() ? null : Text.count(unchanged.size(), "other column");
    }
}
