package dev.hindsight.adopt;

import static java.util.Objects.requireNonNull;

import dev.hindsight.archive.catalog.Adoption;
import dev.hindsight.archive.catalog.Shape;
import dev.hindsight.archive.layout.ArchiveLayout;
import dev.hindsight.archive.layout.ArchiveRow;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.archive.layout.Image;
import dev.hindsight.archive.layout.Key;
import dev.hindsight.archive.layout.Stamp;
import dev.hindsight.cdc.Operation;
import dev.hindsight.cdc.SqlType;
import dev.hindsight.report.Failure;
import dev.hindsight.report.Reporter;
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.Column;
import dev.hindsight.warehouse.Dialect;
import dev.hindsight.warehouse.Rows;
import dev.hindsight.warehouse.Sql;
import dev.hindsight.warehouse.Stage;
import dev.hindsight.warehouse.Warehouse;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jooq.Field;
import org.jooq.Table;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/**
 * The old table's rows, untidied, in a stage with the adopted table's layout, where the warehouse checks and sorts them. A
 * row's number there is its line.
 */
final class OldRows implements AutoCloseable {
    private static final byte[] NO_SALT = new byte[ArchiveLayout.SALT_BYTES];
    private static final String FIRST_OF_KEY = "_first_of_key";

    private final Warehouse warehouse;
    private final ArchivedTable table;
    private final ArchiveLayout layout;
    private final OldTable old;
    private final ColumnMatch match;
    private final Stage stage;
    private long highestKey;
    private long specialRows;
    private long lastSpecialKey;

    /** Takes a row, its number in the stage, and the start of its key's next version. */
    interface Visitor {
        void accept(OldRow row, long number, @Nullable LocalDateTime next);
    }

    /** @param table a draft of the adopted table */
    OldRows(
            Warehouse warehouse,
            ArchivedTable table,
            OldTable old,
            ColumnMatch match,
            OldTimes times,
            Reporter reporter) {
        this.warehouse = warehouse;
        this.table = table;
        this.old = old;
        this.match = match;
        layout = table.layout();
        List<Column> columns = new ArrayList<>();
        match.oldNames()
                .forEach((name, oldName) -> columns.add(
                        new Column(oldName, table.column(name).orElseThrow().type())));
        columns.add(new Column(match.surrogateKey(), SqlType.BIGINT));
        Runnable progress = reporter.counter("Reading " + old.description(), 0);
        try (OldTable.Reading reading = old.read(columns, List.of(match.validFrom(), match.validTo()))) {
            stage = warehouse.stage(
                    layout.definition().columns(),
                    (Consumer<@Nullable Object[]> out) -> reading.forEach((values, line) -> {
                        add(OldRow.of(values, times), line, columns, out);
                        progress.run();
                    }));
        }
    }

    private void add(OldRow row, long line, List<Column> columns, Consumer<@Nullable Object[]> out) {
        if (!row.hasSurrogateKey()) {
            throw Failure.badInput(placeOf(row, line) + " has no surrogate key: " + match.surrogateKey()
                    + " is NULL. Give it one, or leave the row out.");
        }
        for (int i = 0; i < columns.size(); i++) {
            Column column = columns.get(i);
            if (row.values()[i] instanceof String text && !warehouse.dialect().holds(column.type(), text)) {
                throw Failure.badInput(placeOf(row, line) + " and " + match.surrogateKey() + " " + row.surrogateKey()
                        + " has a value of " + column.name() + " that the dimension's " + column.type()
                        + " cannot hold. Shorten it in a view or a copy, or leave the column out with --column NAME=.");
            }
        }
        highestKey = Math.max(highestKey, row.surrogateKey());
        if (row.surrogateKey() <= 0) {
            specialRows++;
            lastSpecialKey = row.surrogateKey();
        }
        out.accept(layout.stored(
                new ArchiveRow(line, 1, Stamp.ADOPTED, image(table.shape(), row.values()), List.of(), NO_SALT)));
    }

    static Image image(Shape shape, @Nullable Object[] values) {
        return Image.of(Operation.INSERT, shape, values, List.of());
    }

    private String placeOf(OldRow row, long line) {
        return old.place(line) + ": the row with "
                + Tidier.keyOf(table.registration().key(), row.values());
    }

    Table<?> table() {
        return stage.table();
    }

    long size() {
        return stage.size();
    }

    long highestKey() {
        return highestKey;
    }

    @Nullable
    Long soleSpecialKey() {
        return specialRows == 1 ? Long.valueOf(lastSpecialKey) : null;
    }

    void refuseRepeatedKey() {
        Alias o = Alias.of(table(), "o");
        Field<Long> key = own(o, Adoption.SURROGATE_KEY).coerce(Long.class);
        Alias r = Alias.of(
                DSL.select(key.as("repeated"))
                        .from(o.table())
                        .groupBy(key)
                        .having(DSL.count().gt(DSL.inline(1))),
                "r");
        long[] found = Sql.numbers(
                warehouse,
                DSL.select(
                                DSL.count().as("found"),
                                DSL.min(r.number("repeated")).as("lowest"))
                        .from(r.table()));
        if (found[0] == 0) {
            return;
        }
        List<String> places = new ArrayList<>();
        try (Rows rows = warehouse.query(
                DSL.select(layout.fields(o))
                        .from(o.table())
                        .where(key.eq(DSL.inline(found[1])))
                        .orderBy(o.get(ArchiveLayout.ROW)),
                layout.definition().types())) {
            while (places.size() < 2) {
                ArchiveRow row = layout.read(requireNonNull(rows.next()));
                places.add(placeOf(new OldRow(row.image().values()), row.number()));
            }
        }
        throw Failure.badInput("The surrogate key " + match.surrogateKey() + " " + found[1] + " is used twice"
                + (found[0] == 1 ? "" : ", the lowest of " + found[0] + " such") + ". See " + places.get(0) + ", and "
                + places.get(1) + ". A fact could not tell which row it means: give each its own, or leave one out.");
    }

    /** Gives each business key's rows in the order of their versions. A row with a key of zero or less is by itself. */
    void forEachInOrder(boolean looseKey, Visitor visitor) {
        Dialect dialect = warehouse.dialect();
        Alias o = Alias.of(table(), "o");
        Field<Long> number = own(o, Adoption.SURROGATE_KEY).coerce(Long.class);
        List<Field<?>> group = new ArrayList<>(new Key(table.key().columns(), looseKey).of(dialect, o));
        group.add(DSL.when(number.gt(Sql.ZERO), Sql.ONE).otherwise(number));
        Map<String, Field<?>> fields =
                Sql.fields(o, Sql.names(layout.definition().columns()));
        fields.put(FIRST_OF_KEY, DSL.min(number).over(DSL.partitionBy(group)));
        Alias g = Alias.of(Sql.select(fields).from(o.table()), "g");
        List<SqlType> types = new ArrayList<>(layout.definition().types());
        types.add(SqlType.BIGINT);
        int first = types.size() - 1;
        try (Rows rows = warehouse.query(
                DSL.select(g.all(List.copyOf(fields.keySet())))
                        .from(g.table())
                        .orderBy(g.get(FIRST_OF_KEY), own(g, Adoption.VALID_FROM), own(g, Adoption.SURROGATE_KEY)),
                types)) {
            @Nullable Object[] stored = rows.next();
            ArchiveRow row = stored == null ? null : layout.read(stored);
            while (stored != null && row != null) {
                @Nullable Object[] following = rows.next();
                ArchiveRow next = following == null ? null : layout.read(following);
                boolean sameKey =
                        following != null && requireNonNull(stored[first]).equals(following[first]);
                visitor.accept(
                        new OldRow(row.image().values()),
                        row.number(),
                        sameKey && next != null ? new OldRow(next.image().values()).start() : null);
                stored = following;
                row = next;
            }
        }
    }

    private Field<?> own(Alias row, String column) {
        return table.column(column)
                .orElseThrow()
                .parts(warehouse.dialect(), row)
                .get(0);
    }

    @Override
    public void close() {
        stage.close();
    }
}
