package dev.hindsight.source.sqlserver;

import dev.hindsight.cdc.CaptureInstance;
import dev.hindsight.cdc.Lsn;
import dev.hindsight.cdc.SourceColumn;
import dev.hindsight.cdc.SqlType;
import dev.hindsight.source.ExpectedRead;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The size of an expected read, as the server counted it. Changes up to the feed's end can only become fewer.
 *
 * @param bytes a generous estimate of the heap that the rows take
 */
record Backlog(ExpectedRead read, long rows, long bytes) {
    private static final int BYTES_PER_ROW = 400;
    private static final int BYTES_PER_VALUE = 64;
    /** A column that cannot be longer is reckoned as full, and the server measures the others. */
    private static final int SHORT = 256;

    private static final Set<SqlType.Family> OF_ANY_LENGTH = Set.of(SqlType.Family.TEXT, SqlType.Family.BINARY);

    /**
     * Measures many reads in one round trip; none if the server will not say. Counting stops as soon as a backlog is
     * known to take more than {@code mostBytes}.
     */
    static List<Backlog> of(
            List<ExpectedRead> reads,
            Lsn end,
            long mostBytes,
            Queries queries,
            Function<CaptureInstance, AccessPath> bestPath) {
        Object[] bounds = reads.stream()
                .flatMap(read -> Stream.of(read.after().next(), end))
                .toArray();
        for (boolean byFunction : List.of(false, true)) {
            String batch = IntStream.range(0, reads.size())
                    .mapToObj(i -> count(
                            i,
                            reads.get(i),
                            mostBytes,
                            byFunction
                                    ? AccessPath.FUNCTION
                                    : bestPath.apply(reads.get(i).instance())))
                    .collect(Collectors.joining(";\n"));
            Optional<List<Backlog>> counted = queries.ifAnswered(
                    "look for changes",
                    batch,
                    row -> {
                        ExpectedRead read = reads.get(row.getInt(1));
                        long rows = row.getLong(2);
                        return new Backlog(read, rows, rows * bytesPerRow(read) + Character.BYTES * row.getLong(3));
                    },
                    bounds);
            if (counted.isPresent()) {
                return counted.get();
            }
        }
        return List.of();
    }

    private static String count(int number, ExpectedRead read, long mostBytes, AccessPath path) {
        String length = read.shape().columns().stream()
                .filter(Backlog::isLong)
                .map(column -> " + COALESCE(DATALENGTH(c." + Tsql.quote(column.name()) + "), 0)")
                .collect(Collectors.joining("", "CAST(0 AS bigint)", ""));
        return "SELECT " + number + ", COUNT_BIG(1), SUM(t.bytes) FROM (SELECT TOP "
                + (mostBytes / bytesPerRow(read) + 1) + " " + length + " AS bytes" + path.from(read.instance(), "")
                + ") t";
    }

    private static long bytesPerRow(ExpectedRead read) {
        return BYTES_PER_ROW
                + read.shape().columns().stream()
                        .mapToLong(column -> BYTES_PER_VALUE
                                + (isLong(column)
                                        ? 0
                                        : Character.BYTES * column.type().size()))
                        .sum();
    }

    private static boolean isLong(SourceColumn column) {
        SqlType type = column.type();
        return OF_ANY_LENGTH.contains(type.family()) && (type.size() <= 0 || type.size() > SHORT);
    }
}
