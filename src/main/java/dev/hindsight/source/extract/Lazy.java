package dev.hindsight.source.extract;

import static java.util.Objects.requireNonNull;

import dev.hindsight.report.Failure;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A value that is computed on first use. A failure is kept too, so that a bad file is not read again for each table. */
final class Lazy<T> {
    private final Supplier<T> work;
    private @Nullable T value;
    private @Nullable Failure failure;

    Lazy(Supplier<T> work) {
        this.work = work;
    }

    synchronized T get() {
        if (failure != null) {
            throw failure;
        }
        if (value == null) {
            try {
                value = work.get();
            } catch (Failure e) {
                failure = e;
                throw e;
            }
        }
        return requireNonNull(value);
    }
}
