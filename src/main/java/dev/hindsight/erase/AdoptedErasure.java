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
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.Sql;
import dev.hindsight.warehouse.Stages;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jooq.Condition;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/**
 * The part of an erasure that lies in adopted rows, those of superseded adoptions too. Each adopted table records it as erasures
 * of its own, filed under the rows' surrogate keys.
 */
public final class AdoptedErasure {
    private final Archive archive;
    private final ErasureRequest request;

    /** By adopted table and row, the columns to erase. */
    private final Map<Integer, Map<Long, Set<String>>> found = new TreeMap<>();

    private final List<String> warnings = new ArrayList<>();
    private boolean knowsTheKey;

    private AdoptedErasure(Archive archive, ErasureRequest request) {
        this.archive = archive;
        this.request = request;
    }

    /** Fails if the reason would keep one of the values. */
    static AdoptedErasure find(Archive archive, ErasureRequest request, ErasedRecord record) {
        AdoptedErasure erasure = new AdoptedErasure(archive, request);
        for (ArchivedTable source : archive.tables()) {
            for (ArchivedTable table : archive.adoptedFor(source)) {
                try (Stages stages = new Stages(archive.warehouse())) {
                    erasure.search(stages, new AdoptedTable(table, source), record);
                }
            }
        }
        return erasure;
    }

    private void search(Stages stages, AdoptedTable adopted, ErasedRecord record) {
        ArchivedTable table = adopted.table();
        AdoptedValues values =
                new AdoptedValues(stages, adopted, table.rows(stages.dialect(), row -> DSL.noCondition()));
        if (request.table().adoption() == null) {
            ErasedRecords erased = records(stages, record);
            values.add(erased, today(adopted));
            spareConfirmed(stages, table, erased, values);
        } else if (table.name().matches(request.table().name()) && isKeyedLikeTheRequest(adopted)) {
            values.add(
                    row -> table.key().is(stages.dialect(), row, request.key().values()),
                    request.columnNames().stream()
                            .filter(column -> table.column(column).isPresent())
                            .toList());
        }
        knowsTheKey |= values.knowsTheKeys()
                && (record.isArchived() || request.table().adoption() != null || !isSpelledOtherwise(stages, adopted));
        if (values.equalElsewhere() > 0) {
            warnings.add(adopted.adoption().dimension() + " adopted " + Text.count(values.equalElsewhere(), "value")
                    + " equal to an erased one under keys that the archive never shows joined to this record. They stay, as"
                    + " they may be another record's. To erase one, run erase " + table.name()
                    + " KEY --columns NAME, with the dimension's own key and column.");
        }
        if (!values.found().isEmpty()) {
            found.put(table.id(), values.found());
            forEach(stages, table, values.found().keySet(), row -> values.found()
                    .getOrDefault(row.number(), Set.of())
                    .forEach(column -> ErasurePreview.refuseInReason(
                            request.reason(), column, row.image().value(column))));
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

    private ErasedRecords records(Stages stages, ErasedRecord record) {
        ArchivedTable table = request.table();
        List<List<@Nullable Object>> keys = Stream.concat(Stream.of(record.key()), record.otherKeys().stream())
                .flatMap(key -> key.typed(table.key()).stream())
                .toList();
        return new ErasedRecords(
                table, table.registration().key(), keys, record.matcher(stages), request.columnNames(), false);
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

    /** A loose key finds adopted rows by a spelling that misses the archive's, which would keep their values. */
    private boolean isSpelledOtherwise(Stages stages, AdoptedTable adopted) {
        Function<Alias, Condition> alike = adopted.inSource(
                        request.table().registration().key())
                .among(stages, List.of(request.key().values()));
        return Sql.count(stages.warehouse(), Alias.of(request.table().rows(stages.dialect(), alike), "a")) > 0;
    }

    private void forEach(Stages stages, ArchivedTable table, Collection<Long> rows, Consumer<ArchiveRow> action) {
        table.layout().forEach(archive.warehouse(), ErasedRecord.numbered(stages, rows), action);
    }

    boolean knowsTheKey() {
        return knowsTheKey;
    }

    /** How many adopted rows have a value to erase. */
    public long rows() {
        return found.values().stream().mapToLong(Map::size).sum();
    }

    /** Whether some of those rows lie in a table. */
    public boolean reaches(ArchivedTable table) {
        return found.containsKey(table.id());
    }

    /** About values that stay. */
    public List<String> warnings() {
        return warnings;
    }

    void rewrite() {
        found.forEach((tableId, rows) -> rows.keySet().stream()
                .collect(Collectors.groupingBy(
                        row -> List.copyOf(rows.getOrDefault(row, Set.of())), LinkedHashMap::new, Collectors.toList()))
                .forEach((columns, numbers) -> rewrite(archive.find(tableId).orElseThrow(), numbers, columns)));
    }

    private void rewrite(ArchivedTable table, List<Long> numbers, List<String> columns) {
        List<KeyText> keys = new ArrayList<>();
        try (Stages stages = new Stages(archive.warehouse());
                ErasureWriter writer = archive.beginErasure(table)) {
            forEach(stages, table, numbers, row -> {
                @Nullable Object[] values = row.image().values().clone();
                columns.forEach(column -> values[table.shape().indexOf(column)] = null);
                writer.replace(row, values, List.of());
                keys.add(KeyText.of(row.image(), List.of(Adoption.SURROGATE_KEY)));
            });
            writer.commit(keys, columns, request.reason());
        }
    }
}
