package dev.hindsight.web;

import dev.hindsight.archive.catalog.Erasure;
import dev.hindsight.output.Text;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Values that were removed for good. */
record ErasureView(String erasedAt, String key, String columns, String reason) {
    static ErasureView of(Erasure erasure) {
        Map<String, @Nullable Object> key = new LinkedHashMap<>();
        for (int i = 0; i < erasure.keyColumns().size(); i++) {
            key.put(erasure.keyColumns().get(i), erasure.keyValues().get(i));
        }
        return new ErasureView(
                Words.second(erasure.erasedAt()),
                Text.readable(key),
                Text.readable(erasure.columns()),
                Text.neutralised(erasure.reason()));
    }
}
