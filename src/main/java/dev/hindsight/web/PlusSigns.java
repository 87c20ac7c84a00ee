package dev.hindsight.web;

import dev.hindsight.audit.Notice;
import java.util.List;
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
            Pattern.compile("(" + MOMENT + "[^&]+?|(?<=^|&)time_zone=)\\+(" + OFFSET + ")");
    private static final Pattern AFTER_A_DAY =
            Pattern.compile(MOMENT + "(\\d{4}-\\d\\d-\\d\\d)\\+(?=" + OFFSET + ")(\\d\\d:\\d\\d)");

    private PlusSigns() {}

    static String keptIn(String path, String query) {
        return isAnOldLink(path, query)
                ? query
                : BEFORE_AN_OFFSET.matcher(query).replaceAll("$1%2B$2");
    }

    /** The first release wrote a form's space as a plus sign in its links to other pages and to CSV. Its forms send a key. */
    private static boolean isAnOldLink(String path, String query) {
        return query.contains("&key=")
                && (query.contains("&page=") || path.endsWith(".csv"))
                && AFTER_A_DAY.matcher(query).find();
    }

    /** Straight after a day, it could be either. */
    static List<Notice> doubts(String path, @Nullable String query) {
        if (query == null) {
            return List.of();
        }
        String reading = isAnOldLink(path, query)
                ? "The address's $1+$2 is read as a time of day. For an offset, write $1%2B$2."
                : "The address's $1+$2 is read as the start of that day at that offset. For a time of day, write $1T$2.";
        return AFTER_A_DAY
                .matcher(query)
                .results()
                .map(found -> new Notice(
                        Notice.Kind.AMBIGUOUS_MOMENT,
                        reading.replace("$1", found.group(1)).replace("$2", found.group(2))))
                .toList();
    }
}
