package dev.hindsight.warehouse.spark;

import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.classic.Dataset;

/** A query's result, left on the executors. They load this class without our libraries, so it may use only Spark's. */
record StoredRows(JavaRDD<InternalRow> rows, long count, long bytes) {
    static StoredRows of(Dataset<Row> query) {
        JavaRDD<InternalRow> rows = query.queryExecution().toRdd().toJavaRDD().map(InternalRow::copy);
        // Cuts the rows loose from the query, and from the driver's copy of them.
        rows.rdd().localCheckpoint();
        int usualBytes = query.schema().defaultSize();
        long[] totals = rows.aggregate(
                new long[2],
                (sums, row) -> {
                    sums[0]++;
                    sums[1] += row instanceof UnsafeRow packed ? packed.getSizeInBytes() : usualBytes;
                    return sums;
                },
                (left, right) -> new long[] {left[0] + right[0], left[1] + right[1]});
        return new StoredRows(rows, totals[0], totals[1]);
    }
}
