package dev.hindsight.web;

import dev.hindsight.audit.Notice;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * In an address a plus sign stands for a space, yet people type offsets with one. Our links and forms encode both, so a
 * bare one before an offset at a moment's end is the offset's sign.
 */
final class PlusSigns {
    private static final String MOMENT = "(?<=^|&)(?:at|from|to)=";
    private static final String OFFSET = "(?:0\\d|1[0-4])(?::?(?:00|30|45))?(?=&|$)";
    private static final Pattern BEFORE_AN_OFFSET =
            Pattern.compile("(" + MOMENT + "[^&]+?|(?<=^|&)zone=)\\+(" + OFFSET + ")");
    private static final Pattern AFTER_A_DAY =
            Pattern.compile(MOMENT + "(\\d{4}-\\d\\d-\\d\\d)\\+(?=" + OFFSET + ")(\\d\\d:\\d\\d)");

    private PlusSigns() {}

    static String keptIn(String query) {
        return BEFORE_AN_OFFSET.matcher(query).replaceAll("$1%2B$2");
    }

    /** Straight after a day, it could also be the space before a time of day. */
    static List<Notice> doubts(@Nullable String query) {
        return AFTER_A_DAY
                .matcher(Objects.requireNonNullElse(query, ""))
                .results()
                .map(found -> new Notice(
                        Notice.Kind.AMBIGUOUS_MOMENT,
                        "The address's " + found.group(1) + "+" + found.group(2)
                                + " is read as the start of that day at that offset. For a time of day, write "
                                + found.group(1) + "T" + found.group(2) + "."))
                .toList();
    }
}
