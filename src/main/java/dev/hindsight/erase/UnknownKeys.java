package dev.hindsight.erase;

import dev.hindsight.archive.Archive;
import dev.hindsight.archive.layout.KeyText;
import dev.hindsight.output.Text;
import dev.hindsight.report.Failure;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The named keys that neither the archive nor an adopted row has. Each may be a request that would go unmet. */
final class UnknownKeys {
    private static final int NAMED_IN_A_REFUSAL = 20;
    private static final String ADVICE = " Letter case and trailing spaces count. If the row is new, load first.";

    private final ErasureRequest request;
    /** By their lines. */
    private final Map<Long, ErasedRecord> keys = new LinkedHashMap<>();

    private UnknownKeys(ErasureRequest request) {
        this.request = request;
    }

    /** Fails if there is one, unless they are to be skipped and some key is left. */
    static UnknownKeys among(Archive archive, ErasureRequest request, List<ErasedRecord> records) {
        List<ErasedRecord> unarchived =
                records.stream().filter(record -> !record.isArchived()).toList();
        Set<Integer> adopted = unarchived.isEmpty()
                ? Set.of()
                : AdoptedErasure.knownAmong(archive, request, ErasedRecord.typedKeys(unarchived));
        UnknownKeys unknown = new UnknownKeys(request);
        IntStream.range(0, unarchived.size())
                .filter(place -> !adopted.contains(place))
                .mapToObj(unarchived::get)
                .forEach(record -> unknown.keys.put(record.named().line(), record));
        if (!unknown.keys.isEmpty()) {
            unknown.refuseUnlessSkipped(records.size());
        }
        return unknown;
    }

    private void refuseUnlessSkipped(int all) {
        String lacks = "The archive of " + request.table().name() + " has no row with ";
        if (!(request.subjects() instanceof Subjects.InFile list)) {
            throw Failure.badInput(
                    lacks + keys.values().iterator().next().named().key() + ", so nothing was erased." + ADVICE);
        }
        if (list.skipUnknown() && keys.size() < all) {
            return;
        }
        String lines = keys.values().stream()
                .map(ErasedRecord::named)
                .limit(NAMED_IN_A_REFUSAL)
                .map(named -> "line " + named.line() + " (" + named.key() + ")")
                .collect(Collectors.joining(", "));
        throw Failure.badInput(list.file() + ", " + lines
                + (keys.size() > NAMED_IN_A_REFUSAL
                        ? " and " + Text.count(keys.size() - NAMED_IN_A_REFUSAL, "more line")
                        : "")
                + ": " + lacks + (keys.size() == 1 ? "that key" : "those keys") + ", so nothing was erased." + ADVICE
                + (keys.size() < all
                        ? " To erase the other " + Text.count(all - keys.size(), "key")
                                + " and have each unknown one listed, add --skip-unknown."
                        : " None of the file's keys is known: is it this table's?"));
    }

    boolean has(ErasedRecord record) {
        return keys.containsKey(record.named().line());
    }

    List<KeyText> keys() {
        return keys.values().stream().map(ErasedRecord::key).toList();
    }

    List<String> warnings() {
        return keys.values().stream()
                .map(ErasedRecord::named)
                .map(named -> "Line " + named.line() + " is skipped: the archive of "
                        + request.table().name() + " has no row with " + named.key()
                        + ". Should one arrive, its values will be stored.")
                .toList();
    }
}
