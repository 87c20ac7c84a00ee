package dev.hindsight.query;

import dev.hindsight.archive.layout.ExactParts;
import dev.hindsight.cdc.SqlType;
import java.util.List;

/** A column of a query's result. */
public sealed interface Output {
    SqlType type();

    List<Read> reads();

    /** What it shows, as in {@code city.name}, whatever the result calls it. */
    String label();

    default ExactParts exactParts() {
        return new ExactParts(type());
    }

    /** Whether all that it reads has had values for as long as the archives go back. */
    default boolean alwaysRecorded() {
        return reads().stream().allMatch(read -> read.column().alwaysRecorded());
    }

    /** Whether CDC may leave its value out of a single image. */
    default boolean isLargeObject() {
        return reads().stream().anyMatch(read -> read.column().isLargeObject());
    }

    /** A table's column as it is. */
    record Shown(String label, Read read) implements Output {
        @Override
        public SqlType type() {
            return read.column().type();
        }

        @Override
        public List<Read> reads() {
            return List.of(read);
        }
    }

    /** The result of scalar SQL. */
    record Computed(Bound sql, SqlType type) implements Output {
        @Override
        public List<Read> reads() {
            return sql.reads();
        }

        @Override
        public String label() {
            return sql.expression().canonical();
        }
    }
}
