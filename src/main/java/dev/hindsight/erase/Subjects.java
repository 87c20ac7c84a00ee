package dev.hindsight.erase;

import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.archive.layout.KeyText;
import dev.hindsight.audit.RecordKey;
import dev.hindsight.source.extract.KeyFile;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Whose values are to be erased, as a person said it. */
public sealed interface Subjects {
    /** Fails if one cannot be a key of the table. */
    List<NamedKey> keysIn(ArchivedTable table);

    /** @param line of the file that names it; 0 if none does */
    record NamedKey(RecordKey key, long line) {}

    /** A value for each column of the key. */
    record One(List<String> values) implements Subjects {
        @Override
        public List<NamedKey> keysIn(ArchivedTable table) {
            return List.of(new NamedKey(RecordKey.whole(table, values), 0));
        }
    }

    /** @param skipUnknown whether a key that the warehouse does not have is only a warning */
    record InFile(Path file, Charset encoding, boolean skipUnknown) implements Subjects {
        @Override
        public List<NamedKey> keysIn(ArchivedTable table) {
            Map<KeyText, NamedKey> distinct = new LinkedHashMap<>();
            new KeyFile<>(file, encoding, RecordKey.keyOf(table).sourceNames(), typed -> RecordKey.whole(table, typed))
                    .forEach((key, line) -> distinct.putIfAbsent(textOf(table, key), new NamedKey(key, line)));
            return List.copyOf(distinct.values());
        }
    }

    /** Every row, those to come too. */
    record All() implements Subjects {
        @Override
        public List<NamedKey> keysIn(ArchivedTable table) {
            return List.of();
        }
    }

    /** A key as an erasure is filed under it. */
    static KeyText textOf(ArchivedTable table, RecordKey key) {
        return new KeyText(
                table.registration().key(),
                key.values().stream().<@Nullable String>map(KeyText::ofValue).toList());
    }
}
