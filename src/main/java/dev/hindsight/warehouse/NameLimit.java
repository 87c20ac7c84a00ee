package dev.hindsight.warehouse;

import dev.hindsight.report.Failure;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Names that an engine cannot hold, however they are quoted.
 *
 * @param refused is found in such a name
 * @param reason ends a sentence that starts with "since"
 */
public record NameLimit(Pattern refused, String reason, List<Part> parts) {
    private static final NameLimit EVERYWHERE =
            of("^$|\\p{Cc}", "it is empty or has a control character", Part.values());

    public enum Part {
        SCHEMA,
        TABLE,
        COLUMN
    }

    public static NameLimit of(String refused, String reason, Part... parts) {
        return new NameLimit(Pattern.compile(refused), reason, List.of(parts));
    }

    /** Fails if the name of a table or view, or of one of its columns, breaks a limit. */
    public static void check(String place, List<NameLimit> limits, String table, List<String> columns) {
        QualifiedName name = QualifiedName.of(table);
        String refusal = place + " cannot hold " + table;
        Stream.concat(Stream.of(EVERYWHERE), limits.stream()).forEach(limit -> {
            if (name.schema() != null) {
                limit.check(refusal, Part.SCHEMA, name.schema());
            }
            limit.check(refusal, Part.TABLE, name.table());
            columns.forEach(column -> limit.check(refusal, Part.COLUMN, column));
        });
    }

    /** Fails if {@code warehouse.schema} is set, and breaks a limit. */
    public static void checkOwnSchema(List<NameLimit> limits, @Nullable String schema) {
        if (schema != null) {
            limits.forEach(limit -> limit.check("warehouse.schema", Part.SCHEMA, schema));
        }
    }

    private void check(String place, Part part, String name) {
        if (parts.contains(part) && refused.matcher(name).find()) {
            throw Failure.badInput(place + ": no "
                    + part.name().toLowerCase(Locale.ROOT) + " can be named \"" + name + "\", since " + reason
                    + ". Choose another name.");
        }
    }
}
