package dev.hindsight.warehouse.spark;

import dev.hindsight.warehouse.Column;
import dev.hindsight.warehouse.Stage;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.apache.iceberg.spark.SparkSchemaUtil;
import org.apache.iceberg.types.Type;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeMap$;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.plans.logical.Statistics;
import org.apache.spark.sql.catalyst.plans.physical.UnknownPartitioning;
import org.apache.spark.sql.catalyst.types.DataTypeUtils;
import org.apache.spark.sql.classic.Dataset;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.execution.LogicalRDD;
import org.apache.spark.sql.types.StructType;
import org.jooq.Table;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;
import scala.Option;
import scala.jdk.javaapi.CollectionConverters;
import scala.math.BigInt;

/** Rows kept in the executors' memory and on their disks, so that they end with the process. */
final class SparkStage implements Stage {
    private static final long CHUNK_BYTES = 32 << 20;
    private static final int BYTES_PER_OBJECT = 32;

    private final String name;
    private final Queries queries;
    private final Runnable whenClosed;
    private final List<JavaRDD<InternalRow>> parts = new ArrayList<>();
    private StructType schema = new StructType();
    /** Written rows that have not been sent yet. The last of them wait for a query, so that Spark need not start. */
    private final List<@Nullable Object[]> chunk = new ArrayList<>();

    private List<Column> columns = List.of();
    private long chunkBytes;
    private long size;
    private long bytes;
    private boolean registered;

    SparkStage(String name, Queries queries, Runnable whenClosed) {
        this.name = name;
        this.queries = queries;
        this.whenClosed = whenClosed;
    }

    static Dataset<Row> dataset(SparkSession session, List<Column> columns, List<@Nullable Object[]> rows) {
        List<Type> types =
                columns.stream().map(column -> Layout.type(column.type())).toList();
        List<Row> converted = new ArrayList<>(rows.size());
        for (@Nullable Object[] row : rows) {
            @Nullable Object[] values = new Object[row.length];
            Arrays.setAll(values, i -> Values.toStored(row[i], columns.get(i).type(), types.get(i)));
            converted.add(RowFactory.create(values));
        }
        return session.createDataFrame(converted, SparkSchemaUtil.convert(Layout.schema(columns)));
    }

    void fill(Dataset<Row> query) {
        size = store(query);
    }

    void fill(List<Column> columns, Consumer<Consumer<@Nullable Object[]>> filler, ErrorTranslator errors) {
        this.columns = columns;
        filler.accept(row -> {
            chunk.add(row);
            size++;
            for (Object value : row) {
                chunkBytes += BYTES_PER_OBJECT
                        + (value instanceof String text
                                ? 2L * text.length()
                                : value instanceof byte[] data ? data.length : 0);
            }
            if (chunkBytes >= CHUNK_BYTES) {
                errors.run(this::sendChunk);
            }
        });
    }

    private void sendChunk() {
        queries.tune(size);
        store(dataset(queries.session(), columns, chunk));
        chunk.clear();
        chunkBytes = 0;
    }

    /** Runs the query once, and gives the number of its rows. */
    private long store(Dataset<Row> query) {
        schema = query.schema();
        StoredRows stored = StoredRows.of(query);
        parts.add(stored.rows());
        bytes += stored.bytes();
        return stored.count();
    }

    /** Gives the stage its name in the session. */
    void register() {
        if (registered) {
            return;
        }
        SparkSession session = queries.session();
        if (!parts.isEmpty() && !chunk.isEmpty()) {
            sendChunk();
        }
        (parts.isEmpty() ? dataset(session, columns, chunk) : stored(session)).createOrReplaceTempView(name);
        chunk.clear();
        registered = true;
    }

    /** With its true size, from which Spark tells whether a join can do without shuffling a large table. */
    @SuppressWarnings("unchecked")
    private Dataset<Row> stored(SparkSession session) {
        JavaRDD<InternalRow> rows = parts.size() == 1
                ? parts.get(0)
                : JavaSparkContext.fromSparkContext(session.sparkContext()).union(parts.toArray(JavaRDD[]::new));
        List<Attribute> attributes = List.copyOf(CollectionConverters.asJava(DataTypeUtils.toAttributes(schema)));
        Statistics statistics = new Statistics(
                BigInt.apply(Math.max(1, bytes)),
                Option.apply(BigInt.apply(size)),
                AttributeMap$.MODULE$.empty(),
                false);
        return Dataset.ofRows(
                session,
                new LogicalRDD(
                        CollectionConverters.asScala(attributes).toSeq(),
                        rows.rdd(),
                        new UnknownPartitioning(0),
                        CollectionConverters.asScala(List.<SortOrder>of()).toSeq(),
                        false,
                        Option.empty(),
                        session,
                        Option.apply(statistics),
                        Option.empty()));
    }

    @Override
    public Table<?> table() {
        return DSL.table(DSL.name(name));
    }

    @Override
    public long size() {
        return size;
    }

    @Override
    public void close() {
        whenClosed.run();
        if (registered) {
            queries.session().catalog().dropTempView(name);
            registered = false;
        }
        parts.stream().filter(part -> !part.context().isStopped()).forEach(part -> part.unpersist(false));
        parts.clear();
    }
}
