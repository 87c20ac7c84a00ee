package dev.hindsight.cli;

import dev.hindsight.adopt.AdoptionReport;
import dev.hindsight.adopt.Correction;
import dev.hindsight.adopt.Corrections;
import dev.hindsight.archive.catalog.Adoption;
import dev.hindsight.archive.catalog.GapText;
import dev.hindsight.archive.seal.Head;
import dev.hindsight.output.Format;
import dev.hindsight.output.Text;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Says what an adoption did.
 *
 * @param head null for a preview
 */
record AdoptionPrinter(Context context, AdoptionReport report, @Nullable Head head) {
    private static final String PREVIEW = "Nothing was written. Add --yes to adopt.";

    void print(Format format) {
        if (format == Format.TABLE) {
            context.println(sentences().stream().map(Text::neutralised).collect(Collectors.joining("\n")));
            return;
        }
        Map<String, @Nullable Object> fields = fields();
        context.printRows(
                format,
                List.copyOf(fields.keySet()),
                Collections.singletonList(fields.values().toArray()));
        if (head == null) {
            context.reporter().note(PREVIEW);
        }
    }

    private Map<String, @Nullable Object> fields() {
        Adoption adoption = report.adoption();
        Map<String, Long> counts = new LinkedHashMap<>();
        Map<String, List<String>> examples = new LinkedHashMap<>();
        for (Correction correction : Correction.values()) {
            counts.put(correction.label(), report.corrections().count(correction));
            examples.put(correction.label(), report.corrections().examples(correction));
        }
        Map<String, @Nullable Object> fields = new LinkedHashMap<>();
        fields.put("dimension", adoption.dimension());
        fields.put("adopted", head != null);
        fields.put("old_rows", report.rows());
        fields.put("versions", report.versions());
        fields.put("highest_key", adoption.highestKey());
        fields.put("cutover_lsn", adoption.cutover());
        fields.put("cutover_time", adoption.cutoverTime());
        fields.put("time_zone", adoption.timeZone());
        fields.put("columns", report.columns().oldNames());
        fields.put("only_in_dimension", report.columns().lacking());
        fields.put("only_in_old_table", report.columns().unused());
        fields.put("corrections", counts);
        fields.put("examples", examples);
        fields.put("head", head == null ? null : head.hex());
        return fields;
    }

    private List<String> sentences() {
        Adoption adoption = report.adoption();
        List<String> lines = new ArrayList<>(List.of(
                (head == null ? "This would adopt " : "Adopted ") + Text.count(report.rows(), "row") + " of "
                        + adoption.takenFrom() + " into " + adoption.dimension()
                        + (head == null ? ", which would have " : ", which has ")
                        + Text.count(report.versions(), "version") + ".",
                "The cutover is the commit " + GapText.commit(adoption.cutover(), adoption.cutoverTime()) + ".",
                "The old times are read in " + adoption.timeZone() + ". New keys start above " + adoption.highestKey()
                        + "."));
        if (report.replaces()) {
            lines.add("The surrogate keys that " + adoption.dimension()
                    + (head == null ? " has now would change." : " had before have changed."));
        }
        lines.addAll(List.of("", "Columns:"));
        report.columns().oldNames().forEach((name, oldName) -> lines.add("  " + name + " from " + oldName));
        addList(
                lines,
                "Only in the dimension, so NULL in closed versions: ",
                report.columns().lacking());
        addList(lines, "Only in the old table, so not kept: ", report.columns().unused());
        lines.add("");
        addCorrections(lines);
        lines.addAll(List.of("", head == null ? PREVIEW : "Head: " + head.hex()));
        return lines;
    }

    private static void addList(List<String> lines, String start, List<String> items) {
        if (!items.isEmpty()) {
            lines.add(start + String.join(", ", items));
        }
    }

    private void addCorrections(List<String> lines) {
        Corrections corrections = report.corrections();
        int before = lines.size();
        for (Correction correction : Correction.values()) {
            if (corrections.count(correction) > 0) {
                lines.add(
                        String.format(Locale.ROOT, "%s: %,d", correction.description(), corrections.count(correction)));
                corrections.examples(correction).forEach(example -> lines.add("  " + example));
                if (correction == Correction.CHANGED) {
                    addList(
                            lines,
                            "  By column: ",
                            corrections.differences().entrySet().stream()
                                    .map(column -> column.getKey() + " in " + Text.count(column.getValue(), "key"))
                                    .toList());
                }
            }
        }
        if (lines.size() == before) {
            lines.add("No row needs a correction, and nothing differs at the cutover.");
        }
    }
}
