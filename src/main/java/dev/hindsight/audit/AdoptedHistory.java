package dev.hindsight.audit;

import static java.util.Objects.requireNonNull;

import dev.hindsight.archive.Archive;
import dev.hindsight.archive.ErasedKeys;
import dev.hindsight.archive.catalog.Adoption;
import dev.hindsight.archive.layout.AdoptedTable;
import dev.hindsight.archive.layout.ArchiveRow;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.archive.layout.Image;
import dev.hindsight.cdc.Lsn;
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.Stages;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jooq.Condition;
import org.jspecify.annotations.Nullable;

/** The versions of one key that the table's dimensions took over from an older loader. */
record AdoptedHistory(List<AdoptedTable> tables, RecordKey key, Period period, Projection projection, Notices notices) {
    /** Each dimension's latest adoption. */
    static List<AdoptedTable> tablesOf(Archive archive, ArchivedTable source) {
        return archive.adoptedFor(source).stream()
                .map(table -> new AdoptedTable(table, source))
                .filter(adopted -> archive.adopted(adopted.adoption().dimension())
                                .orElseThrow()
                                .id()
                        == adopted.table().id())
                .toList();
    }

    /** Returns whether the key has any, within the period or not. */
    boolean forEach(Stages stages, Consumer<Event> action) {
        boolean[] seen = {false};
        for (AdoptedTable adopted : tables) {
            Function<Alias, Condition> ofTheKey = adopted.having(
                            stages, key.key().sourceNames(), List.of(key.values()))
                    .orElseGet(() -> adopted.sharingKeyWith(stages, row -> key.matches(stages.dialect(), row)));
            ErasedKeys erased = new ErasedKeys(adopted.table());
            adopted.table().layout().forEach(stages.warehouse(), ofTheKey, row -> {
                seen[0] = true;
                Event event = event(adopted, row, erased.columnsOf(row), projection, notices);
                if (period.includes(Lsn.ZERO, requireNonNull(event.adopted()).validFrom())
                        && projection.concerns(event)) {
                    action.accept(event);
                }
            });
        }
        return seen[0];
    }

    /** An adopted version under the source's names. */
    static Event event(
            AdoptedTable adopted, ArchiveRow row, Set<String> erased, Projection projection, Notices notices) {
        Image image = row.image();
        List<String> columns = projection.columns();
        @Nullable Object[] values = new Object[columns.size()];
        Row.@Nullable Blank[] blanks = new Row.Blank[values.length];
        List<String> shown = new ArrayList<>();
        for (int i = 0; i < values.length; i++) {
            Optional<String> held = adopted.showing(columns.get(i)).map(Adoption.Column::name);
            if (held.isEmpty()) {
                blanks[i] = Row.Blank.NOT_CAPTURED;
                continue;
            }
            shown.add(columns.get(i));
            values[i] = image.value(held.get());
            if (erased.contains(held.get())) {
                blanks[i] = Row.Blank.ERASED;
                notices.erased(adopted.source(), columns.get(i));
            }
        }
        return new Event(
                adopted.source(),
                row.stamp(),
                Event.Kind.ADOPTED,
                null,
                new Row(columns, values, blanks),
                shown,
                null,
                new Event.Adopted(
                        adopted.adoption().dimension(),
                        (Long) requireNonNull(image.value(Adoption.SURROGATE_KEY)),
                        requireNonNull(time(image, Adoption.VALID_FROM)),
                        time(image, Adoption.VALID_TO)));
    }

    private static @Nullable Instant time(Image image, String column) {
        return image.value(column) instanceof LocalDateTime time ? time.toInstant(ZoneOffset.UTC) : null;
    }
}
