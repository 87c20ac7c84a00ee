package dev.hindsight.web;

import dev.hindsight.archive.catalog.Erasure;
import dev.hindsight.archive.layout.ErasureBatch;
import dev.hindsight.output.Text;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Values that were removed for good. */
record ErasureView(String erasedAt, String key, String columns, String reason) {
    /** One for each command, however many keys it took. */
    static List<ErasureView> allOf(List<Erasure> erasures, Visit visit) {
        return ErasureBatch.of(erasures).stream().map(batch -> of(batch, visit)).toList();
    }

    private static ErasureView of(ErasureBatch batch, Visit visit) {
        Erasure erasure = batch.first();
        Map<String, @Nullable Object> key = new LinkedHashMap<>();
        for (int i = 0; i < erasure.keyColumns().size(); i++) {
            key.put(erasure.keyColumns().get(i), erasure.keyValues().get(i));
        }
        return new ErasureView(
                visit.second(erasure.erasedAt()),
                batch.erasures().size() > 1 || erasure.isOfAllKeys()
                        ? Text.neutralised(batch.keys())
                        : Text.readable(key),
                Text.readable(erasure.columns()),
                Text.neutralised(erasure.reason()));
    }
}
