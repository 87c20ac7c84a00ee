package dev.hindsight.config;

import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import org.jspecify.annotations.Nullable;

/** What the {@code source} section says of saved files. {@code nullText} is null unless configured. */
public record FileSettings(Charset encoding, @Nullable String nullText, CsvSigns signs) {
    static FileSettings read(Setting source) {
        return new FileSettings(
                source.get("encoding").ifGiven(SettingValues::charset).orElse(StandardCharsets.UTF_8),
                source.get("null_text").isWritten() ? source.get("null_text").anyText() : null,
                CsvSigns.read(source));
    }
}
