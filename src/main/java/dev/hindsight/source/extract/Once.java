package dev.hindsight.source.extract;

import static java.util.Objects.requireNonNull;

import dev.hindsight.report.Failure;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** An answer that is worked out when it is first asked for. A refusal is kept too, as every table will ask. */
final class Once<T> {
    private final Supplier<T> work;
    private @Nullable T value;
    private @Nullable Failure failure;

    Once(Supplier<T> work) {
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
