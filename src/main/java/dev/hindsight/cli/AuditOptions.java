package dev.hindsight.cli;

import dev.hindsight.audit.Moment;
import dev.hindsight.audit.Period;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The filters that the audit commands share, each for a command to mix in. */
final class AuditOptions {
    static final String MOMENTS = "%nA MOMENT is an LSN or an ISO time, which is UTC unless it has an offset.";

    private AuditOptions() {}

    static final class Bounds {
        @Option(names = "--from", paramLabel = "MOMENT", description = "Start with the commits at this moment.")
        private @Nullable Moment from;

        @Option(names = "--to", paramLabel = "MOMENT", description = "End with the commits at this moment.")
        private @Nullable Moment to;

        Period get() {
            return new Period(from, to);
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
