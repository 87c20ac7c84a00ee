package dev.hindsight.verify;

import dev.hindsight.cdc.TableName;
import org.jspecify.annotations.Nullable;

/**
 * One thing that a check found.
 *
 * @param table null for the warehouse as a whole
 * @param range the archive rows concerned; for a dimension, its surrogate keys, which are such numbers too
 */
public record Finding(
        Check check,
        Result result,
        @Nullable TableName table,
        @Nullable Range range,
        String message,
        @Nullable String remedy) {
    /** What was compared. */
    public enum Check {
        SEALS,
        BEFORE_IMAGES,
        DIMENSION,
        FACT,
        HEAD,
        SOURCE
    }

    /** How it came out. */
    public enum Result {
        OK,
        /** No fault, but something that an auditor should know. */
        NOTE,
        SKIPPED,
        FAULT
    }

    /** Row numbers, both ends included. */
    public record Range(long first, long last) {
        public static Range of(long row) {
            return new Range(row, row);
        }

        @Override
        public String toString() {
            return first == last ? "row " + first : "rows " + first + " to " + last;
        }
    }
}
