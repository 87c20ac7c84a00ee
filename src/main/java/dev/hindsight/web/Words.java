package dev.hindsight.web;

import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.output.Text;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Names, times and numbers as the pages spell them. */
final class Words {
    private Words() {}

    static String name(ArchivedTable table) {
        return Text.neutralised(table.name().toString());
    }

    /** Exact, and in a form that a field for a moment takes back. */
    static String time(@Nullable Instant time) {
        return time == null ? "time unknown" : Text.of(time).replace('T', ' ').replace("Z", " UTC");
    }

    static String second(@Nullable Instant time) {
        return time(time == null ? null : time.truncatedTo(ChronoUnit.SECONDS));
    }

    static String number(long number) {
        return String.format(Locale.ROOT, "%,d", number);
    }

    static String capitalised(String word) {
        return word.substring(0, 1).toUpperCase(Locale.ROOT) + word.substring(1);
    }

    /** Text that keeps its lines and indentation, but no other control character. */
    static String lines(String text) {
        return text.replace("\t", "    ").lines().map(Text::neutralised).collect(Collectors.joining("\n"));
    }
}
