package dev.hindsight.warehouse.codec;

import dev.hindsight.report.ExitStatus;
import dev.hindsight.report.Failure;
import dev.hindsight.warehouse.Sql;
import dev.hindsight.warehouse.TableDefinition;
import dev.hindsight.warehouse.Warehouse;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/**
 * A fixed table, and the codec of the records that it keeps. The codec names every column and JSON field that it
 * stores, so a record may gain a field without changing the format. See docs/format.md.
 *
 * <p>A table that the warehouse's format lacks reads as empty.
 */
public final class RecordTable<R> {
    private final TableDefinition definition;
    private final BiConsumer<R, StoredRow> encoder;
    private final Function<StoredRow, R> decoder;

    public RecordTable(TableDefinition definition, BiConsumer<R, StoredRow> encoder, Function<StoredRow, R> decoder) {
        this.definition = definition;
        this.encoder = encoder;
        this.decoder = decoder;
    }

    public String name() {
        return definition.name();
    }

    public List<R> read(Warehouse warehouse) {
        return storedRows(warehouse).stream().map(this::decode).toList();
    }

    /** The records that meet a condition, for a table that is too long to read whole. */
    public List<R> read(Warehouse warehouse, Condition condition) {
        return storedRows(warehouse, condition).stream().map(this::decode).toList();
    }

    /** The rows just as they are stored, which is what their seals cover. */
    public List<StoredRow> storedRows(Warehouse warehouse) {
        return warehouse.read(definition).stream().map(this::storedRow).toList();
    }

    public List<StoredRow> storedRows(Warehouse warehouse, Condition condition) {
        if (!warehouse.has(definition)) {
            return List.of();
        }
        List<Field<Object>> fields = definition.columns().stream()
                .map(column -> DSL.field(DSL.name(column.name())))
                .toList();
        List<StoredRow> rows = new ArrayList<>();
        Sql.forEach(
                warehouse,
                DSL.select(fields).from(warehouse.dialect().table(name())).where(condition),
                definition.types(),
                values -> rows.add(storedRow(values)));
        return rows;
    }

    public long count(Warehouse warehouse, Condition condition) {
        if (!warehouse.has(definition)) {
            return 0;
        }
        return Sql.numbers(
                warehouse,
                DSL.select(DSL.count().as("found"))
                        .from(warehouse.dialect().table(name()))
                        .where(condition))[0];
    }

    /** Inside a transaction. */
    public void put(Warehouse warehouse, List<R> records) {
        if (!records.isEmpty()) {
            warehouse.put(
                    definition,
                    records.stream()
                            .<@Nullable Object[]>map(record -> encode(record).values())
                            .toList());
        }
    }

    public StoredRow encode(R record) {
        StoredRow row = StoredRow.unset(definition);
        encoder.accept(record, row);
        row.requireEveryColumn();
        return row;
    }

    public R decode(StoredRow row) {
        try {
            return decoder.apply(row);
        } catch (IllegalArgumentException e) {
            throw new Failure(
                    ExitStatus.FAULT_FOUND,
                    "The warehouse's table " + name()
                            + " holds a row that Hindsight did not write. Restore that table from a backup.",
                    e);
        }
    }

    /** The reverse of {@link StoredRow#values}. */
    public StoredRow storedRow(@Nullable Object[] values) {
        return new StoredRow(definition, values);
    }
}
