package dev.hindsight.cli;

import dev.hindsight.archive.layout.KeyText;
import dev.hindsight.archive.seal.Head;
import dev.hindsight.dimension.Dimension;
import dev.hindsight.erase.ErasurePreview;
import dev.hindsight.erase.ErasureRequest;
import dev.hindsight.erase.Subjects;
import dev.hindsight.output.Format;
import dev.hindsight.output.Text;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Says what an erasure did, or would do. Of a file's keys it gives counts.
 *
 * @param head null for a preview
 */
record ErasurePrinter(ErasureRequest request, ErasurePreview preview, @Nullable Head head) {
    private static final List<String> FIELDS = List.of(
            "table",
            "key",
            "columns",
            "erased",
            "archive_rows",
            "dimensions",
            "other_keys",
            "head",
            "not_reached",
            "adopted_rows",
            "facts",
            "key_count",
            "unknown_keys");
    private static final List<String> NOT_REACHED = List.of(
            "backups, replicas and copies of the warehouse, and whatever was exported or built from it",
            "extract files",
            "the source table, and the source's change tables until CDC cleanup takes them",
            "free space in the engine's files, its logs, and blocks that the disk has not reused");

    void print(Context context, Format format) {
        List<String> otherKeys = preview.records().stream()
                .flatMap(record -> record.otherKeys().stream())
                .map(KeyText::toString)
                .distinct()
                .toList();
        if (format == Format.TABLE) {
            context.println(sentences());
        } else {
            context.printRows(format, FIELDS, Collections.singletonList(new @Nullable Object[] {
                request.table().name().toString(),
                isOfOneKey() ? whose() : null,
                request.columnNames(),
                head != null,
                preview.rows(),
                dimensions(),
                otherKeys,
                head == null ? null : head.hex(),
                NOT_REACHED,
                preview.adopted().rows(),
                request.factNames(),
                request.isOfAllKeys() ? null : Long.valueOf(preview.records().size()),
                preview.unknownKeys().stream().map(KeyText::toString).toList()
            }));
        }
        if (isOfOneKey()) {
            otherKeys.forEach(other -> context.reporter()
                    .note("This record has also had the key " + other + ". The erasure covers its rows there too."));
        } else if (!otherKeys.isEmpty()) {
            context.reporter()
                    .note("These records have also had " + Text.count(otherKeys.size(), "other key")
                            + ", which --format jsonl lists. The erasure covers their rows there too.");
        }
        preview.warnings().forEach(context.reporter()::warn);
    }

    private boolean isOfOneKey() {
        return request.subjects() instanceof Subjects.One;
    }

    private String whose() {
        if (isOfOneKey()) {
            return preview.records().get(0).key().toString();
        }
        return "for "
                + (request.isOfAllKeys()
                        ? "all keys"
                        : Text.count(preview.records().size(), "key"));
    }

    private List<String> dimensions() {
        return request.dimensions().stream().map(Dimension::name).toList();
    }

    private String sentences() {
        String what = Text.neutralised(String.join(", ", request.columnNames()) + " of "
                + request.table().name() + " " + whose());
        String reach = Text.count(preview.rows(), "archived row")
                + (preview.adopted().rows() == 0
                        ? ""
                        : ", " + Text.count(preview.adopted().rows(), "adopted row"))
                + (dimensions().isEmpty() ? "" : ", and every version in " + String.join(", ", dimensions()))
                + (request.factNames().isEmpty() ? "" : ", and every row in " + String.join(", ", request.factNames()));
        StringBuilder text = new StringBuilder();
        if (preview.isRepeated()) {
            text.append("The erasure of " + what + " is already on record"
                    + (head != null
                            ? ", and is complete.\n"
                            : ". With --yes, this would finish it if it was cut off.\n"));
        } else if (head != null) {
            text.append("Erased " + what + ": " + reach + ".\nLater loads, repairs and rebuilds leave them NULL.\n");
        } else {
            text.append("This would erase " + what + ": " + reach + ".\n");
            preview.values()
                    .forEach((column, count) -> text.append(
                            "  " + Text.neutralised(column) + " has a value in " + Text.count(count, "row") + "\n"));
            if (request.isOfAllKeys()) {
                text.append("No later load would store them again, for new keys either.\n");
            }
        }
        int covered = preview.records().size() - preview.unrecorded().size();
        if (covered > 0 && !preview.unrecorded().isEmpty()) {
            text.append("Erased before, or the same record as another line's: " + Text.count(covered, "key") + ".\n");
        }
        if (!preview.unknownKeys().isEmpty()) {
            text.append(
                    "Skipped as unknown: " + Text.count(preview.unknownKeys().size(), "key") + ".\n");
        }
        text.append("\nErasure does not reach:\n");
        NOT_REACHED.forEach(place -> text.append("- " + place + "\n"));
        return text
                + "A backup's folder keeps the values until backup is next run into it, and a restore brings them back.\n\n"
                + (head == null
                        ? "Nothing was changed. Add --yes to erase; it cannot be undone."
                        : "Head: " + head.hex());
    }
}
