package dev.hindsight.source.extract;

import dev.hindsight.cdc.SqlType;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Watches a file's values for signs that the tool which saved it lost something. None of them is proof, so each gives a
 * warning, and most only once the whole file has failed to show the contrary.
 */
final class LossSigns {
    private static final int FRACTION_AT = ":00:00".length();

    /** Where a tool cuts long values, unless it is told otherwise. */
    private record Cut(int length, String tool) {}

    private final CsvFile file;
    private final Consumer<String> warnings;
    private final List<Cut> cuts = new ArrayList<>();
    /** Files with these separators often come from a tool that quotes nothing. */
    private final boolean quotesMayBeData;

    private final Set<NullSpelling> nullsNotFollowed = new HashSet<>();
    private final Set<NullSpelling> textsLikeNull = new HashSet<>();
    private boolean emptyTextReadAsNull;
    private boolean keepsEmptyText;
    /** The scale of each column that has a time of day, by its index. */
    private final Map<Integer, Integer> timeScales = new TreeMap<>();

    private int mostFractionDigits;

    LossSigns(CsvFile file, ReadContext context) {
        this.file = file;
        warnings = context.warnings();
        Header header = file.header();
        boolean mayBeBcp = !header.sqlcmd() && !header.separator().matches("[,;] ?");
        if (header.sqlcmd() || (header.kind() == Header.Kind.IMPLIED && mayBeBcp)) {
            cuts.addAll(List.of(new Cut(256, "sqlcmd"), new Cut(8000, "sqlcmd -y 8000")));
        }
        if (mayBeBcp) {
            cuts.addAll(List.of(new Cut(2048, "freebcp"), new Cut(4096, "freebcp")));
        }
        if (!header.sqlcmd()) {
            cuts.add(new Cut(65_535, "SSMS"));
        }
        quotesMayBeData = mayBeBcp && context.signs().quote() == null;
        // That is the setting for bcp, which has a form of its own for empty text.
        keepsEmptyText = header.quoting().quote() == null;
    }

    /** Takes a field of the current row, with the value that it was read as. */
    void inspect(int index, SqlType type, @Nullable Object value) {
        if (file.isExact()) {
            return;
        }
        String field = file.written(index);
        if (type.family() == SqlType.Family.TEXT) {
            inspectText(index, field, value);
        } else if (value == null && file.text(index) != null) {
            nullsNotFollowed.add(new NullSpelling(field, file.isQuoted(index)));
        } else if (type.scale() > mostFractionDigits && hasTimeOfDay(value)) {
            timeScales.put(index, type.scale());
            mostFractionDigits = Math.max(mostFractionDigits, fractionDigits(field));
        }
        if (value != null && (type.isLargeObject() || type.kind() == SqlType.Kind.UNTYPED)) {
            inspectLength(index);
        }
    }

    private void inspectText(int index, String field, @Nullable Object value) {
        NullSpelling nulls = file.nulls();
        if (value == null) {
            emptyTextReadAsNull |= nulls.text().isEmpty();
            keepsEmptyText |= !nulls.quoted() && file.isQuoted(0);
            return;
        }
        keepsEmptyText |= value.equals("");
        NullSpelling shown = file.shownNulls().orElse(nulls);
        if (NullSpelling.isNullWord(field) || field.equals(shown.text())) {
            textsLikeNull.add(new NullSpelling(field, file.isQuoted(index)));
            if (!shown.equals(nulls)) {
                nullsNotFollowed.add(shown);
            }
        } else if (quotesMayBeData && file.isQuoted(index) && !file.isQuoted(0) && !needsQuotes(field)) {
            warnings.accept(place(index) + " has a value in quotes that it does not need, and they are taken off."
                    + " If they are part of it, as from bcp, set source.quote: none. If not, set source.quote: '\"'.");
        }
    }

    private boolean needsQuotes(String field) {
        return field.contains(file.header().separator())
                || field.chars().anyMatch(unit -> unit == '"' || unit == '\r' || unit == '\n');
    }

    /** Takes a field of the current row that a tool may have cut. */
    void inspectLength(int index) {
        for (Cut cut : cuts) {
            if (file.written(index).length() == cut.length && !file.isExact()) {
                warnings.accept(place(index) + " has a value of exactly " + cut.length + " characters, where "
                        + cut.tool + " cuts long values. If it was cut, export with a tool that keeps it whole.");
            }
        }
    }

    /** Many a datetime column holds only dates, and those have no fraction to lose. */
    private static boolean hasTimeOfDay(@Nullable Object value) {
        LocalTime time = value instanceof LocalDateTime local
                ? local.toLocalTime()
                : value instanceof OffsetDateTime zoned
                        ? zoned.toLocalTime()
                        : value instanceof LocalTime clock ? clock : LocalTime.MIDNIGHT;
        return !time.equals(LocalTime.MIDNIGHT);
    }

    /** How many digits of a second's fraction are written, zeros too. */
    private static int fractionDigits(String time) {
        int point = time.indexOf(':') + FRACTION_AT;
        if (point >= time.length() || (time.charAt(point) != '.' && time.charAt(point) != ',')) {
            return 0;
        }
        int end = point + 1;
        while (end < time.length() && Character.isDigit(time.charAt(end))) {
            end++;
        }
        return end - point - 1;
    }

    /** To be called after the last row. */
    void warn() {
        if (!Collections.disjoint(nullsNotFollowed, textsLikeNull)) {
            warnings.accept(file.path() + ": some text is written as this file writes NULL in other columns, and is"
                    + " read as text. If it is NULL, set source.null_text to that spelling.");
        }
        if (emptyTextReadAsNull && (file.nulls().quoted() || !keepsEmptyText)) {
            warnings.accept("NULL and empty text cannot be told apart in files that write both as an empty field, so"
                    + " such fields are read as NULL. To keep empty text, export with a tool that writes it"
                    + " differently, such as hindsight extract.");
        }
        List<String> cutShort = timeScales.entrySet().stream()
                .filter(column -> column.getValue() > mostFractionDigits)
                .map(column -> file.header().names().get(column.getKey()))
                .toList();
        if (!cutShort.isEmpty()) {
            warnings.accept(file.path() + ": the times in " + String.join(", ", cutShort) + " have "
                    + (mostFractionDigits == 0 ? "no" : "at most " + mostFractionDigits + " digits of their")
                    + " fractions of a second, though their type holds more. If the export lost them, select the"
                    + " times as CONVERT(varchar(34), column, 121).");
        }
    }

    private String place(int index) {
        return file.path() + ": column " + file.header().names().get(index);
    }
}
