package dev.hindsight.query;

import dev.hindsight.archive.ErasedKeys;
import dev.hindsight.archive.catalog.Erasure;
import dev.hindsight.archive.layout.ArchiveLayout;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.archive.layout.Key;
import dev.hindsight.cdc.SqlType;
import dev.hindsight.encoding.RowSpool;
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.Column;
import dev.hindsight.warehouse.Dialect;
import dev.hindsight.warehouse.FixedTables;
import dev.hindsight.warehouse.Stages;
import dev.hindsight.warehouse.TableDefinition;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jooq.Record1;
import org.jooq.Select;
import org.jooq.Table;
import org.jooq.TableLike;
import org.jooq.impl.DSL;

/** Tells an erased value from a NULL. Only the trails know, so the rows under the erased keys are put to them. */
final class ErasedRows {
    static final String ROW = "erased_row";

    private ErasedRows() {}

    /** The flag for the column at a place among an input's. */
    static String flag(int place) {
        return "erased" + place;
    }

    static boolean mayBeErased(ArchivedTable table, String column) {
        return table.erasures().stream()
                .flatMap(erasure -> erasure.columns().stream())
                .anyMatch(column::equalsIgnoreCase);
    }

    /** Whether some of these columns are erased only in some records. The others need no {@link #stage}. */
    static boolean dependsOnTheRecord(Input input, List<Integer> places) {
        return !places.stream().allMatch(place -> isErasedForAllKeys(input, place));
    }

    static boolean isErasedForAllKeys(Input input, int place) {
        return input.table()
                .erasedForAllKeys()
                .contains(input.columns().get(place).name());
    }

    /** Each of some archived rows that may be of an erased record, with a flag for each of the places. */
    static Table<?> stage(Stages stages, Input input, List<Integer> places, TableLike<?> rows) {
        ArchivedTable table = input.table();
        List<Column> columns = new ArrayList<>(List.of(new Column(ROW, SqlType.BIGINT)));
        places.forEach(place -> columns.add(new Column(flag(place), SqlType.BIGINT)));
        Alias r = Alias.of(stages.of(rowsUnderErasedKeys(stages, table, rows)).table(), "r");
        ErasedKeys keys = new ErasedKeys(table);
        try (RowSpool found = new RowSpool(columns.stream().map(Column::type).toList())) {
            table.layout()
                    .forEach(
                            stages.warehouse(),
                            row -> row.number(ArchiveLayout.ROW)
                                    .in(DSL.select(r.number(ROW)).from(r.table())),
                            row -> {
                                Set<String> erased = keys.columnsOf(row);
                                Stream<Long> flags = places.stream()
                                        .map(place -> input.columns().get(place).name())
                                        .map(name -> erased.contains(name) ? 1L : 0L);
                                found.add(Stream.concat(Stream.of(row.number()), flags)
                                        .toArray());
                            });
            return stages.of(columns, found::forEach).table();
        }
    }

    /** Each such key is that of a rewritten row, or of one at which a trail took a step. */
    private static Select<?> rowsUnderErasedKeys(Stages stages, ArchivedTable table, TableLike<?> rows) {
        Dialect dialect = stages.dialect();
        Select<Record1<Long>> rewritten = numbers(dialect, FixedTables.ERASED_ROWS, "archive_row", table);
        Select<Record1<Long>> known = stages.warehouse().has(FixedTables.ERASED_KEYS)
                ? rewritten.unionAll(numbers(dialect, FixedTables.ERASED_KEYS, "from_row", table))
                : rewritten;
        Alias a = Alias.of(dialect.table(table.registration().archiveTable()), "a");
        Alias w = Alias.of(rows, "w");
        return table.erasures().stream()
                .filter(erasure -> !erasure.isOfAllKeys())
                .map(Erasure::keyColumns)
                .distinct()
                .<Select<Record1<Long>>>map(names -> {
                    Key key = table.key(names);
                    Alias k = Alias.of(
                            stages.of(key.distinctIn(
                                            dialect,
                                            a,
                                            a.number(ArchiveLayout.ROW).in(known)))
                                    .table(),
                            "k");
                    return DSL.select(w.number(ArchiveLayout.ROW).as(ROW))
                            .from(k.table())
                            .join(w.table())
                            .on(key.isOf(dialect, w, k));
                })
                .reduce(Select::unionAll)
                .orElseThrow();
    }

    private static Select<Record1<Long>> numbers(
            Dialect dialect, TableDefinition fixed, String column, ArchivedTable table) {
        Alias f = Alias.of(dialect.table(fixed.name()), "f");
        return DSL.select(f.number(column))
                .from(f.table())
                .where(f.number("table_id").eq(DSL.inline((long) table.id())))
                .and(DSL.and(table.erasures().stream()
                        .filter(Erasure::isOfAllKeys)
                        .map(erasure -> f.number("erasure_number").ne(DSL.inline((long) erasure.number())))
                        .toList()));
    }
}
