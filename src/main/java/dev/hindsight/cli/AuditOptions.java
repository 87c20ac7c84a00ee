package dev.hindsight.cli;

import dev.hindsight.audit.Narrowing;
import dev.hindsight.audit.Period;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The filters that the audit commands share, each for a command to mix in. */
final class AuditOptions {
    static final String MOMENTS =
            "%nA MOMENT is an LSN, or a time in --time-zone unless it ends in an offset or a zone."
                    + " A day alone is its first instant.";

    private AuditOptions() {}

    static final class Bounds {
        @Option(names = "--from", paramLabel = "MOMENT", description = "Start with the commits at this moment.")
        private @Nullable TypedMoment from;

        @Option(names = "--to", paramLabel = "MOMENT", description = "End with the commits at this moment.")
        private @Nullable TypedMoment to;

        Period in(ZoneId zone) {
            return new Period(from == null ? null : from.in(zone), to == null ? null : to.in(zone));
        }
    }

    static final class Columns {
        @Option(
                names = "--columns",
                paramLabel = "A,B",
                hideParamSyntax = true,
                split = ",",
                description = "Only the key and these columns. Changes to others are left out.")
        private List<String> names = new ArrayList<>();

        List<String> get() {
            return names;
        }
    }

    static final class By {
        @Option(
                names = "--by",
                paramLabel = "EDITOR",
                description = "Only inserts and updates by this editor, as the mapping's changed_by column has it.")
        private @Nullable String editor;

        Narrowing with(Columns columns) {
            return new Narrowing(columns.get(), editor);
        }
    }

    static final class Keys {
        @Option(
                names = "--key",
                paramLabel = "VALUE",
                description = "Only this key. Repeat it for each further column of the key.")
        private List<String> values = new ArrayList<>();

        List<String> get() {
            return values;
        }
    }
}
