package dev.hindsight.erase;

import dev.hindsight.archive.RecordTrail.Life;
import dev.hindsight.archive.RecordTrail.Sighting;
import dev.hindsight.archive.layout.KeyText;
import dev.hindsight.erase.Subjects.NamedKey;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The archived rows of the record that a person named by a key, under every key that the log shows it had.
 *
 * @param key as it is spelled today
 * @param lives none if the archive does not have the key; adopted rows still may
 */
public record ErasedRecord(NamedKey named, KeyText key, Set<Life> lives, List<Sighting> rows) {
    /** The values that each was named by. */
    static List<List<@Nullable Object>> typedKeys(List<ErasedRecord> records) {
        return records.stream().map(record -> record.named.key().values()).toList();
    }

    boolean isArchived() {
        return !lives.isEmpty();
    }

    /** The keys that the record has had beside the named one. */
    public List<KeyText> otherKeys() {
        return rows.stream()
                .map(Sighting::key)
                .distinct()
                .filter(other -> !other.equals(key))
                .toList();
    }
}
