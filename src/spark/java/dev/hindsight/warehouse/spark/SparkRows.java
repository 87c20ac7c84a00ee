package dev.hindsight.warehouse.spark;

import dev.hindsight.cdc.SqlType;
import dev.hindsight.warehouse.Distributed;
import dev.hindsight.warehouse.Rows;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.classic.Dataset;
import org.jspecify.annotations.Nullable;

/** Spark's rows as ours, on the driver or on the executors. */
final class SparkRows {
    private SparkRows() {}

    static <R extends Serializable> List<R> mapPartitions(
            Dataset<Row> rows, List<SqlType> types, Distributed.Task<R> task) {
        String[] declarations = types.stream().map(SqlType::toString).toArray(String[]::new);
        var partition = rows.apply(rows.columns()[0]);
        return rows.repartition(partition)
                .sortWithinPartitions(partition, rows.apply(rows.columns()[1]))
                .toJavaRDD()
                .mapPartitions(part -> {
                    List<SqlType> parsed =
                            Stream.of(declarations).map(SqlType::parse).toList();
                    return List.of(task.run(of(() -> part.hasNext() ? part.next() : null, parsed)))
                            .iterator();
                })
                .collect();
    }

    /** {@code next} gives null after the last row. */
    static Rows of(Supplier<@Nullable Row> next, List<SqlType> types) {
        return new Rows() {
            @Override
            public @Nullable Object @Nullable [] next() {
                Row row = next.get();
                if (row == null) {
                    return null;
                }
                @Nullable Object[] values = new Object[types.size()];
                Arrays.setAll(values, i -> Values.fromStored(row.get(i), types.get(i)));
                return values;
            }

            @Override
            public void close() {}
        };
    }
}
