package dev.hindsight.warehouse.jdbc;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The pieces of work that share a session's transaction. If one fails so does the whole, even if its failure is caught. */
final class Parts {
    private @Nullable RuntimeException firstFailure;

    <T> T run(Supplier<T> work) {
        requireNoFailure();
        try {
            T result = work.get();
            requireNoFailure();
            return result;
        } catch (RuntimeException e) {
            firstFailure = firstFailure == null ? e : firstFailure;
            throw e;
        }
    }

    private void requireNoFailure() {
        if (firstFailure != null) {
            throw firstFailure;
        }
    }
}
