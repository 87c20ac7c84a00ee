package dev.hindsight.source.sqlserver;

import static java.util.Objects.requireNonNull;

import dev.hindsight.cdc.CaptureInstance;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/** One kind of catalog answer, fetched for many instances when the first of them is asked about, and kept. */
final class Prefetched<T> {
    /** Far below the server's limit of 2,100 parameters in a batch. */
    static final int INSTANCES_PER_TRIP = 200;

    private final List<CaptureInstance> all;
    private final Function<List<CaptureInstance>, Map<String, List<T>>> fetch;
    private final Map<String, List<T>> known = new HashMap<>();
    private boolean oneByOne;

    Prefetched(List<CaptureInstance> all, Function<List<CaptureInstance>, Map<String, List<T>>> fetch) {
        this.all = all;
        this.fetch = fetch;
    }

    /** Makes the first round trip before anything is asked. */
    synchronized void fetchFirst() {
        all.stream().findFirst().ifPresent(this::fetchWithOthers);
    }

    synchronized List<T> of(CaptureInstance wanted) {
        if (!known.containsKey(wanted.name()) && !oneByOne) {
            fetchWithOthers(wanted);
        }
        if (!known.containsKey(wanted.name())) {
            keep(List.of(wanted));
        }
        return requireNonNull(known.get(wanted.name()));
    }

    private void fetchWithOthers(CaptureInstance wanted) {
        Stream<CaptureInstance> others = all.stream()
                .filter(other ->
                        !known.containsKey(other.name()) && !other.name().equals(wanted.name()));
        try {
            keep(Stream.concat(Stream.of(wanted), others)
                    .limit(INSTANCES_PER_TRIP)
                    .toList());
        } catch (ServerFailure failure) {
            if (!failure.isRefusal()) {
                throw failure;
            }
            // One instance, perhaps disabled a moment ago, must not stop the others.
            oneByOne = true;
        }
    }

    private void keep(List<CaptureInstance> instances) {
        Map<String, List<T>> answers = fetch.apply(instances);
        instances.forEach(instance -> known.put(instance.name(), answers.getOrDefault(instance.name(), List.of())));
    }
}
