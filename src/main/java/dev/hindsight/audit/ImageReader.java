package dev.hindsight.audit;

import static java.util.Objects.requireNonNull;

import dev.hindsight.archive.catalog.ArchiveColumn;
import dev.hindsight.archive.layout.ArchiveLayout;
import dev.hindsight.archive.layout.ArchiveRow;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.archive.layout.HistoryColumn;
import dev.hindsight.archive.layout.Image;
import dev.hindsight.archive.layout.Key;
import dev.hindsight.cdc.SqlType;
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.Dialect;
import dev.hindsight.warehouse.Sql;
import dev.hindsight.warehouse.Stage;
import dev.hindsight.warehouse.Stages;
import dev.hindsight.warehouse.Warehouse;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.Select;
import org.jooq.Table;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/** Reads archived rows, giving each large object that CDC left out the value last recorded for its key. */
final class ImageReader {
    private static final String ROW = ArchiveLayout.ROW;

    private final Stages stages;
    private final Dialect dialect;
    private final ArchivedTable table;
    private final Key key;
    private final ArchiveLayout layout;
    private final List<HistoryColumn> large;
    /** For each row with a large object left out, the earlier row that has the value. Null if no row needs one. */
    private final @Nullable Stage valueRows;

    /** From {@link NewColumns#find}. */
    private final @Nullable Stage earlierShapes;

    /** Takes the numbers that a query selected, and the rows that some of them name. */
    interface Picked {
        void accept(long[] numbers, @Nullable ArchiveRow[] rows);
    }

    private ImageReader(
            Stages stages,
            ArchivedTable table,
            Key key,
            List<HistoryColumn> large,
            @Nullable Stage valueRows,
            @Nullable Stage earlierShapes) {
        this.earlierShapes = earlierShapes;
        this.stages = stages;
        this.table = table;
        this.key = key;
        this.large = large;
        this.valueRows = valueRows;
        dialect = stages.dialect();
        layout = table.layout();
    }

    /** Finds the values that were left out of the rows that meet a condition. Only those rows may be asked for. */
    static ImageReader prepare(Stages stages, ArchivedTable table, Function<Alias, Condition> wanted) {
        return prepare(stages, table, table.key(), wanted);
    }

    /** The same, under another reading of the table's key. */
    static ImageReader prepare(Stages stages, ArchivedTable table, Key key, Function<Alias, Condition> wanted) {
        List<HistoryColumn> large = table.columns().stream()
                .filter(column -> column.retypedFrom() == null)
                .map(column -> table.lineage(column.number()))
                .filter(HistoryColumn::isLargeObject)
                .toList();
        Stage earlierShapes = NewColumns.find(stages, table, key, wanted);
        ImageReader asRecorded = new ImageReader(stages, table, key, large, null, earlierShapes);
        return large.isEmpty() || table.registration().key().isEmpty()
                ? asRecorded
                : new ImageReader(stages, table, key, large, asRecorded.findValueRows(wanted), earlierShapes);
    }

    /** The changes whose rows meet a condition, in the log's order. */
    static void forEachChange(
            Warehouse warehouse, ArchivedTable table, Function<Alias, Condition> wanted, Pairs.Sink sink) {
        try (Stages stages = new Stages(warehouse)) {
            Pairs pairs = new Pairs(sink);
            prepare(stages, table, wanted).forEach(wanted, pairs);
            pairs.flush();
        }
    }

    /** The keys of the rows that meet a condition. */
    static Stage keysOf(Stages stages, ArchivedTable table, Key key, Function<Alias, Condition> filter) {
        Alias a = Alias.of(stages.dialect().table(table.registration().archiveTable()), "a");
        return stages.of(key.distinctIn(stages.dialect(), a, filter.apply(a)));
    }

    /** Whether an archived row has one of the keys from {@link #keysOf}. */
    static Condition isAmong(Dialect dialect, Key key, Alias row, Stage keys) {
        Alias k = Alias.of(keys.table(), "k");
        return DSL.exists(DSL.selectOne()
                .from(k.table())
                .where(Sql.pairwise(k.all(key.names(dialect)), key.of(dialect, row), dialect::sameInJoin)));
    }

    private @Nullable Stage findValueRows(Function<Alias, Condition> wanted) {
        Stage keys = keysOf(stages, table, key, row -> wanted.apply(row)
                .and(row.get(ArchiveLayout.UNRECORDED).isNotNull()));
        if (keys.size() == 0) {
            return null;
        }
        Alias a = archive("a");
        Map<String, Field<?>> fields = Sql.fields(a, List.of(ROW, ArchiveLayout.UNRECORDED));
        for (int i = 0; i < large.size(); i++) {
            HistoryColumn column = large.get(i);
            Condition recorded = Sql.flag(column.listedIn(a.text(ArchiveLayout.UNRECORDED)))
                    .eq(Sql.ZERO)
                    .and(column.recorded(a.number(ArchiveLayout.SHAPE)));
            fields.put(
                    "value_row" + i,
                    DSL.max(DSL.when(recorded, a.number(ROW)))
                            .over(DSL.partitionBy(key.of(dialect, a))
                                    .orderBy(a.get(ROW))
                                    .rowsUnboundedPreceding()));
        }
        Alias d = Alias.of(Sql.select(fields).from(a.table()).where(isAmong(dialect, key, a, keys)), "d");
        return stages.of(DSL.select(d.all(List.copyOf(fields.keySet())))
                .from(d.table())
                .where(d.get(ArchiveLayout.UNRECORDED).isNotNull()));
    }

    /** The rows that meet a condition, in the order of their numbers. */
    void forEach(Function<Alias, Condition> filter, Consumer<ArchiveRow> action) {
        Alias a = archive("a");
        Reading reading = new Reading(a.table());
        add(reading, a);
        Select<?> query = DSL.select(reading.fields)
                .from(reading.from)
                .where(filter.apply(a))
                .orderBy(a.get(ROW));
        Sql.forEach(stages.warehouse(), query, reading.types, stored -> action.accept(requireNonNull(read(stored, 0))));
    }

    /** A column that names an archived row or is NULL, and the reader and table that have the row. */
    record Pick(String column, ImageReader reader, Table<?> rows) {}

    Pick pick(String column) {
        return new Pick(column, this, dialect.table(table.registration().archiveTable()));
    }

    /**
     * Reads columns of numbers, where NULL counts as 0.
     *
     * @param rowColumns those of them that name an archived row, or are NULL
     */
    void forEach(Alias picks, List<String> numberColumns, List<String> rowColumns, List<String> order, Picked action) {
        forEachPick(picks, numberColumns, rowColumns.stream().map(this::pick).toList(), order, action);
    }

    /** The same, for rows that are in a copy of the archive, or in another table's. */
    void forEachPick(
            Alias picks, List<String> numberColumns, List<Pick> rowColumns, List<String> order, Picked action) {
        Reading reading = new Reading(picks.table());
        numberColumns.forEach(column -> reading.select(picks.get(column), SqlType.BIGINT));
        int[] starts = new int[rowColumns.size()];
        for (int i = 0; i < starts.length; i++) {
            Pick pick = rowColumns.get(i);
            Alias a = Alias.of(pick.rows(), "a" + i);
            starts[i] = reading.fields.size();
            reading.join(a, a.get(ROW).eq(picks.get(pick.column())));
            pick.reader().add(reading, a);
        }
        Sql.forEach(
                stages.warehouse(),
                DSL.select(reading.fields).from(reading.from).orderBy(picks.all(order)),
                reading.types,
                stored -> {
                    long[] numbers = new long[numberColumns.size()];
                    Arrays.setAll(numbers, i -> stored[i] instanceof Long number ? number : 0);
                    @Nullable ArchiveRow[] rows = new ArchiveRow[starts.length];
                    for (int i = 0; i < starts.length; i++) {
                        rows[i] = rowColumns.get(i).reader().read(stored, starts[i]);
                    }
                    action.accept(numbers, rows);
                });
    }

    /** A query as it is put together. */
    private static final class Reading {
        private final List<Field<?>> fields = new ArrayList<>();
        private final List<SqlType> types = new ArrayList<>();
        private Table<?> from;

        Reading(Table<?> from) {
            this.from = from;
        }

        void select(Field<?> field, SqlType type) {
            fields.add(field.as("c" + fields.size()));
            types.add(type);
        }

        void join(Alias other, Condition on) {
            from = from.leftJoin(other.table()).on(on);
        }
    }

    /** An archived row, its key's earlier shape, then for each large object the row that has its value, and that value. */
    private void add(Reading reading, Alias a) {
        layout.definition().columns().forEach(column -> reading.select(a.get(column.name()), column.type()));
        if (earlierShapes != null) {
            Alias e = Alias.of(earlierShapes.table(), a.name() + "e");
            reading.join(e, e.get(ROW).eq(a.get(ROW)));
            reading.select(e.get(NewColumns.EARLIER_SHAPE), SqlType.BIGINT);
        }
        if (valueRows == null) {
            return;
        }
        Alias d = Alias.of(valueRows.table(), a.name() + "d");
        reading.join(d, d.get(ROW).eq(a.get(ROW)));
        for (int i = 0; i < large.size(); i++) {
            Alias valueRow = archive(d.name() + i);
            reading.join(valueRow, valueRow.get(ROW).eq(d.get("value_row" + i)));
            reading.select(valueRow.get(ROW), SqlType.BIGINT);
            List<Field<?>> parts = large.get(i).parts(dialect, valueRow);
            for (int part = 0; part < parts.size(); part++) {
                reading.select(
                        parts.get(part),
                        large.get(i).exactParts().columns("").get(part).type());
            }
        }
    }

    private @Nullable ArchiveRow read(@Nullable Object[] stored, int start) {
        if (stored[start] == null) {
            return null;
        }
        int end = start + layout.definition().columns().size();
        ArchiveRow row = layout.read(start == 0 ? stored : Arrays.copyOfRange(stored, start, end));
        Image image = row.image();
        Object earlierShape = earlierShapes == null ? null : stored[end];
        if (earlierShape == null && (valueRows == null || image.unrecorded().isEmpty())) {
            return row;
        }
        List<Integer> unrecorded = new ArrayList<>(image.unrecorded());
        int at = earlierShapes == null ? end : end + 1;
        for (HistoryColumn column : valueRows == null ? List.<HistoryColumn>of() : large) {
            for (ArchiveColumn archived : column.archiveColumns()) {
                if (stored[at] != null && unrecorded.remove((Integer) archived.number())) {
                    image.values()[image.shape().indexOf(archived.sourceName())] =
                            column.exactParts().join(stored, at + 1);
                }
            }
            at += 1 + column.exactParts().width();
        }
        if (earlierShape instanceof Long id) {
            unrecorded.addAll(NewColumns.lackedBy(table, table.shape(id.intValue()), image));
        }
        Image filled = new Image(
                image.operation(),
                image.seqval(),
                image.commandId(),
                image.mask(),
                image.shape(),
                image.values(),
                unrecorded);
        return new ArchiveRow(row.number(), row.transaction(), row.stamp(), filled, row.erasedChanges(), row.salt());
    }

    private Alias archive(String name) {
        return Alias.of(dialect.table(table.registration().archiveTable()), name);
    }
}
