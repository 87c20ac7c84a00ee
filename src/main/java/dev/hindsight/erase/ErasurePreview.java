package dev.hindsight.erase;

import dev.hindsight.archive.Archive;
import dev.hindsight.archive.ErasedKeys;
import dev.hindsight.archive.KeyMap;
import dev.hindsight.archive.RecordTrail.Life;
import dev.hindsight.archive.RecordTrail.Passage;
import dev.hindsight.archive.catalog.Erasure;
import dev.hindsight.archive.layout.KeyText;
import dev.hindsight.warehouse.Stages;
import dev.hindsight.warehouse.Warehouse;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What an erasure would reach. It holds none of the values. */
public final class ErasurePreview {
    private final ErasureRequest request;
    private final RecordSearch.Found found;
    private final UnknownKeys unknown;
    private final List<ErasedRecord> records;
    private final AdoptedErasure adopted;
    private final Map<String, Long> values = new LinkedHashMap<>();
    private final Set<Long> uncoveredRows = new HashSet<>();
    private final List<ErasedRecord> unrecorded;
    private final List<String> keptInKeyMaps;
    private long rows;

    /** Fails if there is no such key, or the reason would keep one of the values. */
    public ErasurePreview(Archive archive, ErasureRequest request) {
        this.request = request;
        found = RecordSearch.run(
                archive.warehouse(), request.table(), request.subjects().keysIn(request.table()));
        unknown = UnknownKeys.among(archive, request, found.records());
        records =
                found.records().stream().filter(record -> !unknown.has(record)).toList();
        adopted = AdoptedErasure.find(archive, request, records);
        request.columnNames().forEach(column -> values.put(column, 0L));
        if (request.table().adoption() == null) {
            readRows(archive.warehouse());
        }
        unrecorded = request.table().adoption() == null ? notYetCovered() : List.of();
        keptInKeyMaps = request.dimensionsWithDropped(archive).stream()
                .filter(request::takesTheKeyOf)
                .filter(dropped ->
                        dropped.numbering() != null && dropped.numbering().inferred() > 0)
                .map(dropped -> "The dropped dimension " + dropped.name() + " had inferred members. Their "
                        + String.join(", ", dropped.table().key()) + " stays in its key map, "
                        + new KeyMap(archive, dropped.tableId()).definition().name()
                        + ", which is sealed and cannot be erased.")
                .toList();
    }

    private void readRows(Warehouse warehouse) {
        ErasedKeys earlier = new ErasedKeys(request.table());
        List<String> columns = request.columnNames();
        Reason reason = new Reason(request.reason());
        try (Stages stages = new Stages(warehouse)) {
            request.table().layout().forEach(warehouse, rowsOf(records).matcher(stages), row -> {
                rows++;
                boolean blank = true;
                for (String column : columns) {
                    Object value = row.image().value(column);
                    values.merge(column, value == null ? 0L : 1L, Long::sum);
                    reason.refuse(column, value);
                    blank &= value == null;
                }
                if (!request.isOfAllKeys() && !(blank && earlier.columnsOf(row).containsAll(columns))) {
                    uncoveredRows.add(row.number());
                }
            });
        }
    }

    /** A record that two of the keys name counts once. */
    private List<ErasedRecord> notYetCovered() {
        Map<KeyText, List<Erasure>> earlier =
                request.table().erasures().stream().collect(Collectors.groupingBy(KeyText::of));
        Set<Life> claimed = new HashSet<>();
        List<ErasedRecord> uncovered = new ArrayList<>();
        for (ErasedRecord record : records) {
            boolean isNew = record.isArchived()
                    ? record.rows().stream().anyMatch(row -> uncoveredRows.contains(row.row()))
                            && claimed.addAll(record.lives())
                    : !Stream.of(record.key(), KeyText.ALL)
                            .flatMap(key -> earlier.getOrDefault(key, List.of()).stream())
                            .flatMap(erasure -> erasure.columns().stream())
                            .toList()
                            .containsAll(request.columnNames());
            if (isNew) {
                uncovered.add(record);
            }
        }
        return uncovered;
    }

    private RowSet rowsOf(List<ErasedRecord> some) {
        return request.isOfAllKeys() ? RowSet.ALL : RowSet.of(some);
    }

    /** One for each named key that the warehouse has. */
    public List<ErasedRecord> records() {
        return records;
    }

    /** Those of them that need an erasure of their own. */
    public List<ErasedRecord> unrecorded() {
        return unrecorded;
    }

    RowSet unrecordedRows() {
        return rowsOf(unrecorded);
    }

    List<Passage> passages() {
        return found.passages();
    }

    /** The named keys that are skipped. */
    public List<KeyText> unknownKeys() {
        return unknown.keys();
    }

    /** How many archived rows the records have, before images included. */
    public long rows() {
        return rows;
    }

    /** By column, how many of those rows have a value. */
    public Map<String, Long> values() {
        return values;
    }

    public AdoptedErasure adopted() {
        return adopted;
    }

    /** About what the erasure leaves, or may leave. */
    public List<String> warnings() {
        return Stream.of(unknown.warnings(), found.warnings(), adopted.warnings(), keptInKeyMaps)
                .flatMap(List::stream)
                .toList();
    }

    /** Whether earlier erasures already cover all of these columns in all of those rows. */
    boolean recorded() {
        if (!request.isOfAllKeys() || request.table().adoption() != null) {
            return unrecorded.isEmpty();
        }
        return request.table().erasedForAllKeys().containsAll(request.columnNames())
                && values.values().stream().allMatch(count -> count == 0);
    }

    /** Whether it would change nothing, in adopted rows either. */
    public boolean isRepeated() {
        return recorded() && adopted.isEmpty();
    }
}
