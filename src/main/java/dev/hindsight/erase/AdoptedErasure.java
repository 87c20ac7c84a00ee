package dev.hindsight.erase;

import dev.hindsight.archive.Archive;
import dev.hindsight.archive.ErasureWriter;
import dev.hindsight.archive.catalog.Adoption;
import dev.hindsight.archive.layout.AdoptedTable;
import dev.hindsight.archive.layout.ArchiveRow;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.archive.layout.KeyText;
import dev.hindsight.config.QuerySettings;
import dev.hindsight.dimension.Adoptable;
import dev.hindsight.dimension.Dimension;
import dev.hindsight.dimension.Dimensions;
import dev.hindsight.output.Text;
import dev.hindsight.report.Failure;
import dev.hindsight.warehouse.Stages;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jooq.Select;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/**
 * The part of an erasure that lies in adopted rows, those of superseded adoptions too. Each adopted table records it as erasures
 * of its own, filed under the rows' surrogate keys, or under none if all keys are erased.
 */
public final class AdoptedErasure {
    private final Archive archive;
    private final ErasureRequest request;

    /** By adopted table and row, the columns to erase. */
    private final Map<Integer, Map<Long, Set<String>>> found = new TreeMap<>();

    /** By adopted table, the columns to erase in every row. */
    private final Map<Integer, List<String>> wholeColumns = new TreeMap<>();

    private final List<String> warnings = new ArrayList<>();
    private final Reason reason;
    private long rows;

    private AdoptedErasure(Archive archive, ErasureRequest request) {
        this.archive = archive;
        this.request = request;
        reason = new Reason(request.reason());
    }

    /** Fails if the reason would keep one of the values. */
    static AdoptedErasure find(Archive archive, ErasureRequest request, List<ErasedRecord> records) {
        AdoptedErasure erasure = new AdoptedErasure(archive, request);
        erasure.forEachTable((stages, adopted) -> {
            if (request.isOfAllKeys()) {
                erasure.searchAll(stages, adopted);
            } else {
                erasure.search(stages, adopted, records);
            }
        });
        return erasure;
    }

    /** The places of those among some keys, which the archive lacks, that adopted rows have. */
    static Set<Integer> knownAmong(Archive archive, ErasureRequest request, List<List<@Nullable Object>> keys) {
        AdoptedErasure erasure = new AdoptedErasure(archive, request);
        Set<Integer> known = new HashSet<>();
        erasure.forEachTable((stages, adopted) -> known.addAll(erasure.knownIn(stages, adopted, keys)));
        return known;
    }

    private void forEachTable(BiConsumer<Stages, AdoptedTable> action) {
        for (ArchivedTable source : archive.tables()) {
            for (ArchivedTable table : archive.adoptedFor(source)) {
                try (Stages stages = new Stages(archive.warehouse())) {
                    action.accept(stages, new AdoptedTable(table, source));
                }
            }
        }
    }

    private Set<Integer> knownIn(Stages stages, AdoptedTable adopted, List<List<@Nullable Object>> keys) {
        ArchivedTable table = adopted.table();
        if (isNamed(adopted)) {
            return table.key().placesIn(stages, keys, allRows(stages, table));
        }
        List<String> key = request.table().registration().key();
        if (adopted.source().id() != request.table().id()
                || adopted.inAdopted(key).isEmpty()) {
            return Set.of();
        }
        Set<Integer> known =
                new HashSet<>(adopted.inAdopted(key).orElseThrow().placesIn(stages, keys, allRows(stages, table)));
        // A loose key finds adopted rows by a spelling that misses the archive's, which would keep their values.
        known.removeAll(adopted.inSource(key).placesIn(stages, keys, allRows(stages, request.table())));
        return known;
    }

    /** Whether the request is for these adopted rows themselves. */
    private boolean isNamed(AdoptedTable adopted) {
        return request.table().adoption() != null
                && adopted.table().name().matches(request.table().name())
                && isKeyedLikeTheRequest(adopted);
    }

    private List<String> namedColumns(ArchivedTable table) {
        return request.columnNames().stream()
                .filter(column -> table.column(column).isPresent())
                .toList();
    }

    private static Select<?> allRows(Stages stages, ArchivedTable table) {
        return table.rows(stages.dialect(), row -> DSL.noCondition());
    }

    /** With every record erased, no row need be traced to one. */
    private void searchAll(Stages stages, AdoptedTable adopted) {
        ArchivedTable table = adopted.table();
        List<String> columns = isNamed(adopted)
                ? namedColumns(table)
                : new AdoptedValues(stages, adopted, allRows(stages, table))
                        .reading(request.table(), request.columnNames(), today(adopted));
        if (columns.isEmpty()) {
            return;
        }
        long before = rows;
        table.layout().forEach(archive.warehouse(), row -> DSL.noCondition(), row -> {
            columns.forEach(column -> reason.refuse(column, row.image().value(column)));
            rows += columns.stream().anyMatch(column -> row.image().value(column) != null) ? 1 : 0;
        });
        // Where they are named, the record alone keeps them out of the next adoption.
        if (rows > before || (isNamed(adopted) && !table.erasedForAllKeys().containsAll(columns))) {
            wholeColumns.put(table.id(), columns);
        }
    }

    private void search(Stages stages, AdoptedTable adopted, List<ErasedRecord> records) {
        ArchivedTable table = adopted.table();
        AdoptedValues values = new AdoptedValues(stages, adopted, allRows(stages, table));
        if (request.table().adoption() == null) {
            ErasedRecords erased = records(stages, records);
            values.add(erased, today(adopted));
            spareConfirmed(stages, table, erased, values);
        } else if (isNamed(adopted)) {
            values.add(table.key().among(stages, ErasedRecord.typedKeys(records)), namedColumns(table));
        }
        if (values.equalElsewhere() > 0) {
            warnings.add(adopted.adoption().dimension() + " adopted " + Text.count(values.equalElsewhere(), "value")
                    + " equal to an erased one under keys that the archive never shows joined to "
                    + (records.size() == 1 ? "this record" : "these records") + ". They stay, as"
                    + " they may be another record's. To erase one, run erase " + table.name()
                    + " KEY --columns NAME, with the dimension's own key and column.");
        }
        if (!values.found().isEmpty()) {
            found.put(table.id(), values.found());
            rows += values.found().size();
            forEach(stages, table, values.found().keySet(), row -> values.found()
                    .getOrDefault(row.number(), Set.of())
                    .forEach(column -> reason.refuse(column, row.image().value(column))));
        }
    }

    /** A name that was dropped may have adopted again, under another source or key. */
    private boolean isKeyedLikeTheRequest(AdoptedTable adopted) {
        return archive.adoptedFor(adopted.source()).stream()
                .filter(table -> table.id() == request.table().id())
                .anyMatch(table ->
                        folded(new AdoptedTable(table, adopted.source())).equals(folded(adopted)));
    }

    private static List<String> folded(AdoptedTable adopted) {
        return adopted.businessKey().stream()
                .map(name -> name.toLowerCase(Locale.ROOT))
                .sorted()
                .toList();
    }

    private void spareConfirmed(Stages stages, ArchivedTable adopted, ErasedRecords erased, AdoptedValues values) {
        for (Dimension dimension : request.dimensionsWithDropped(archive)) {
            try {
                if (dimension.restsOn(adopted) && !values.found().isEmpty()) {
                    Dimensions.open(archive)
                            .forEachConfirmed(stages, dimension, erased.table(), erased.rows(), values::spare);
                }
            } catch (Failure reportedWhenItIsDerived) {
                Eraser.requireBadInput(reportedWhenItIsDerived);
            }
        }
    }

    private ErasedRecords records(Stages stages, List<ErasedRecord> records) {
        ArchivedTable table = request.table();
        List<List<@Nullable Object>> keys = records.stream()
                .flatMap(record -> Stream.concat(Stream.of(record.key()), record.otherKeys().stream()))
                .flatMap(key -> key.typed(table.key()).stream())
                .toList();
        return new ErasedRecords(
                table,
                table.registration().key(),
                keys,
                RowSet.of(records).matcher(stages),
                request.columnNames(),
                false);
    }

    /** It has no joins if the dimension no longer rests on the erased table. */
    private AdoptedValues.Today today(AdoptedTable adopted) {
        return request.dimensionsWithDropped(archive).stream()
                .filter(dimension -> dimension.isKeyedBy(adopted.source().id(), adopted.businessKey()))
                .filter(dimension ->
                        dimension.name().equalsIgnoreCase(adopted.adoption().dimension()))
                .map(dimension -> new AdoptedValues.Today(
                        dimension.table().query(), dimension.inputs(archive), columnsOf(dimension)))
                .findFirst()
                .orElseGet(() -> new AdoptedValues.Today(QuerySettings.PLAIN, List.of(adopted.source()), List.of()));
    }

    private List<Adoption.Column> columnsOf(Dimension dimension) {
        try {
            Adoptable built = Dimensions.open(archive).adoptable(dimension);
            return built.columns().stream().map(built::recorded).toList();
        } catch (Failure reportedWhenItIsDerived) {
            Eraser.requireBadInput(reportedWhenItIsDerived);
            return List.of();
        }
    }

    private void forEach(Stages stages, ArchivedTable table, Collection<Long> numbers, Consumer<ArchiveRow> action) {
        table.layout().forEach(archive.warehouse(), RowSet.numbered(stages, numbers), action);
    }

    boolean isEmpty() {
        return found.isEmpty() && wholeColumns.isEmpty();
    }

    /** How many adopted rows have a value to erase. */
    public long rows() {
        return rows;
    }

    /** Whether some of those rows lie in a table. */
    public boolean reaches(ArchivedTable table) {
        return found.containsKey(table.id()) || wholeColumns.containsKey(table.id());
    }

    /** About values that stay. */
    public List<String> warnings() {
        return warnings;
    }

    void rewrite() {
        found.forEach((tableId, byRow) -> byRow.keySet().stream()
                .collect(Collectors.groupingBy(
                        row -> List.copyOf(byRow.getOrDefault(row, Set.of())), LinkedHashMap::new, Collectors.toList()))
                .forEach((columns, numbers) -> rewrite(archive.find(tableId).orElseThrow(), numbers, columns)));
        wholeColumns.forEach(
                (tableId, columns) -> rewriteAll(archive.find(tableId).orElseThrow(), columns));
    }

    private void rewrite(ArchivedTable table, List<Long> numbers, List<String> columns) {
        List<KeyText> keys = new ArrayList<>();
        try (Stages stages = new Stages(archive.warehouse());
                ErasureWriter writer = archive.beginErasure(table)) {
            forEach(stages, table, numbers, row -> {
                writer.replace(0, row, RowRewriter.without(row.image(), columns), List.of());
                keys.add(KeyText.of(row.image(), List.of(Adoption.SURROGATE_KEY)));
            });
            writer.commitAsOne(keys, columns, request.reason());
        }
    }

    private void rewriteAll(ArchivedTable table, List<String> columns) {
        try (ErasureWriter writer = archive.beginErasure(table)) {
            table.layout().forEach(archive.warehouse(), row -> DSL.noCondition(), row -> {
                @Nullable Object[] values = RowRewriter.without(row.image(), columns);
                if (!Arrays.equals(values, row.image().values())) {
                    writer.replace(0, row, values, List.of());
                }
            });
            writer.commitAsOne(List.of(KeyText.ALL), columns, request.reason());
        }
    }
}
