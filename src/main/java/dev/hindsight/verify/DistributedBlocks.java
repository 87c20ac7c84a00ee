package dev.hindsight.verify;

import dev.hindsight.archive.catalog.ArchiveColumn;
import dev.hindsight.archive.catalog.ErasedKey;
import dev.hindsight.archive.catalog.Erasure;
import dev.hindsight.archive.catalog.Position;
import dev.hindsight.archive.catalog.Registration;
import dev.hindsight.archive.catalog.Shape;
import dev.hindsight.archive.layout.ArchiveLayout;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.archive.seal.Seal;
import dev.hindsight.cdc.SqlType;
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.Cursor;
import dev.hindsight.warehouse.Distributed;
import dev.hindsight.warehouse.Rows;
import dev.hindsight.warehouse.Sql;
import dev.hindsight.warehouse.codec.RecordTable;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jooq.CaseConditionStep;
import org.jooq.Field;
import org.jooq.Select;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/** Runs {@link IntactBlocks} on the machines of a {@link Distributed} engine. */
final class DistributedBlocks implements Distributed.Task<HashSet<Long>> {
    private static final long serialVersionUID = 1;
    private static final int PARTITIONS = 128;

    private final Sent registration;
    private final Sent position;
    private final Sent columns;
    private final Sent shapes;
    private final Sent erasures;
    private final Sent erasedKeys;
    private final Sent seals;

    /** Records as the values of their rows, which can be serialised and sent to another process. */
    private record Sent(List<@Nullable Object[]> rows) implements Serializable {
        static <R> Sent of(RecordTable<R> table, List<R> records) {
            return new Sent(records.stream()
                    .<@Nullable Object[]>map(record -> table.encode(record).values())
                    .toList());
        }

        <R> List<R> as(RecordTable<R> table) {
            return rows.stream().map(table::storedRow).map(table::decode).toList();
        }
    }

    private DistributedBlocks(ArchivedTable table, List<Seal> seals) {
        registration = Sent.of(Registration.TABLE, List.of(table.registration()));
        position = Sent.of(Position.TABLE, List.of(table.position()));
        columns = Sent.of(ArchiveColumn.TABLE, table.columns());
        shapes = Sent.of(Shape.TABLE, table.shapes());
        erasures = Sent.of(Erasure.TABLE, table.erasures());
        erasedKeys = Sent.of(ErasedKey.TABLE, Erasure.steps(table.erasures()));
        this.seals = Sent.of(Seal.TABLE, seals);
    }

    /** @param rows those of the seals */
    static Set<Long> intact(List<Seal> seals, Distributed engine, ArchivedTable table, Select<?> rows) {
        Set<Long> intact = new HashSet<>();
        Alias a = Alias.of(rows, "a");
        Field<Long> row = a.number(ArchiveLayout.ROW);
        CaseConditionStep<Long> partition = DSL.when(row.lt(Sql.ONE), Sql.ZERO);
        for (int i = 0; i < seals.size(); i += seals.size() / PARTITIONS + 1) {
            partition = partition.when(row.lt(DSL.inline(seals.get(i).firstItem())), DSL.inline((long) i));
        }
        List<Field<?>> fields =
                new ArrayList<>(List.of(partition.otherwise(Sql.ZERO).as("_partition")));
        fields.addAll(table.layout().fields(a));
        List<SqlType> types = new ArrayList<>(List.of(SqlType.BIGINT));
        types.addAll(table.layout().definition().types());
        engine.mapPartitions(DSL.select(fields).from(a.table()), types, new DistributedBlocks(table, seals))
                .forEach(intact::addAll);
        return intact;
    }

    @Override
    public HashSet<Long> run(Rows partition) {
        ArchivedTable table = new ArchivedTable(
                registration.as(Registration.TABLE).get(0),
                position.as(Position.TABLE).get(0),
                columns.as(ArchiveColumn.TABLE),
                shapes.as(Shape.TABLE),
                List.of(),
                List.of(),
                Erasure.withSteps(erasures.as(Erasure.TABLE), erasedKeys.as(ErasedKey.TABLE)));
        return new IntactBlocks(table, seals.as(Seal.TABLE))
                .find(Cursor.over(withoutFirstColumn(partition)), rows -> {});
    }

    private static Rows withoutFirstColumn(Rows rows) {
        return new Rows() {
            @Override
            public @Nullable Object @Nullable [] next() {
                @Nullable Object[] row = rows.next();
                return row == null ? null : Arrays.copyOfRange(row, 1, row.length);
            }

            @Override
            public void close() {
                rows.close();
            }
        };
    }
}
