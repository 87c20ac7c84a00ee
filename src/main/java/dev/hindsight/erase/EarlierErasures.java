package dev.hindsight.erase;

import dev.hindsight.archive.Archive;
import dev.hindsight.archive.catalog.Adoption;
import dev.hindsight.archive.catalog.Erasure;
import dev.hindsight.archive.layout.AdoptedTable;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.archive.layout.HistoryColumn;
import dev.hindsight.archive.layout.Key;
import dev.hindsight.archive.layout.KeyText;
import dev.hindsight.config.QuerySettings;
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.Stages;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jooq.TableLike;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/** Applies the erasures on record to old rows that are about to be adopted, so that no erased value comes back. */
public final class EarlierErasures {
    private final Set<String> inAllRows;
    private final Map<Long, Set<String>> byRow;

    private EarlierErasures(Set<String> inAllRows, Map<Long, Set<String>> byRow) {
        this.inAllRows = inAllRows;
        this.byRow = byRow;
    }

    /** Erasures that differ only in their keys. */
    private record Kind(List<String> keyColumns, List<String> columns) {}

    /**
     * Finds the values to leave out.
     *
     * @param draft the adopted table, with its adoption
     * @param rows in its layout
     * @param tables the dimension's source, then the table of each join
     */
    public static EarlierErasures in(
            Stages stages,
            Archive archive,
            ArchivedTable draft,
            TableLike<?> rows,
            QuerySettings query,
            List<ArchivedTable> tables) {
        AdoptedTable adopted = new AdoptedTable(draft, tables.get(0));
        AdoptedValues values = new AdoptedValues(stages, adopted, rows);
        AdoptedValues.Today today = new AdoptedValues.Today(query, tables, List.of());
        Set<String> inAllRows = new TreeSet<>();
        tables.stream().distinct().forEach(table -> {
            inAllRows.addAll(values.reading(table, table.erasedForAllKeys(), today));
            records(stages, table).forEach(erased -> values.add(erased, today));
        });
        for (ArchivedTable table : archive.adoptedFor(adopted.source())) {
            AdoptedTable earlier = new AdoptedTable(table, adopted.source());
            if (earlier.adoption()
                    .dimension()
                    .equalsIgnoreCase(adopted.adoption().dimension())) {
                records(stages, table).forEach(erased -> addTheSameRows(stages, earlier, erased, adopted, values));
                inAllRows.addAll(theSameColumns(earlier, table.erasedForAllKeys(), adopted));
            }
        }
        return new EarlierErasures(inAllRows, values.found());
    }

    /** The columns to leave out of a row. */
    public List<String> columnsOf(long row) {
        return Stream.concat(inAllRows.stream(), byRow.getOrDefault(row, Set.of()).stream())
                .toList();
    }

    private static List<ErasedRecords> records(Stages stages, ArchivedTable table) {
        Map<Kind, List<Erasure>> kinds = table.erasures().stream()
                .filter(erasure -> !erasure.isOfAllKeys())
                .collect(Collectors.groupingBy(erasure -> new Kind(erasure.keyColumns(), erasure.columns())));
        List<ErasedRecords> all = new ArrayList<>();
        kinds.forEach((kind, erasures) -> {
            Key key = table.key(kind.keyColumns());
            List<List<@Nullable Object>> keys = erasures.stream()
                    .flatMap(erasure -> KeyText.allOf(erasure).stream())
                    .flatMap(text -> text.typed(key).stream())
                    .toList();
            all.add(new ErasedRecords(table, kind.keyColumns(), keys, key.among(stages, keys), kind.columns(), true));
        });
        return all;
    }

    /** What was erased in an earlier adoption, in the rows that have the same business key and surrogate key. */
    private static void addTheSameRows(
            Stages stages, AdoptedTable earlier, ErasedRecords erased, AdoptedTable adopted, AdoptedValues values) {
        Alias e = Alias.of(earlier.table().rows(stages.dialect(), erased.rows()), "e");
        values.add(
                identity(adopted, adopted)
                        .among(
                                stages.dialect(),
                                stages.of(
                                        identity(earlier, adopted).distinctIn(stages.dialect(), e, DSL.noCondition()))),
                theSameColumns(earlier, erased.columns(), adopted));
    }

    private static List<String> theSameColumns(AdoptedTable earlier, Collection<String> erased, AdoptedTable adopted) {
        List<Adoption.Column> gone = earlier.adoption().columns().stream()
                .filter(column -> erased.contains(column.name()))
                .toList();
        return adopted.adoption().columns().stream()
                .filter(column -> gone.stream()
                        .anyMatch(other -> other.name().equalsIgnoreCase(column.name())
                                || other.reading().equalsIgnoreCase(column.reading())))
                .map(Adoption.Column::name)
                .toList();
    }

    private static Key identity(AdoptedTable of, AdoptedTable like) {
        List<HistoryColumn> columns = new ArrayList<>(
                of.inAdopted(like.businessKey()).map(Key::columns).orElseThrow());
        columns.add(of.table().column(Adoption.SURROGATE_KEY).orElseThrow());
        return new Key(columns, like.adoption().looseKey());
    }
}
