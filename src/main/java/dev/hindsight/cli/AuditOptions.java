package dev.hindsight.cli;

import dev.hindsight.audit.ChangeMode;
import dev.hindsight.audit.Moment;
import dev.hindsight.audit.Period;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;
import picocli.CommandLine.TypeConversionException;

/** The filters that the audit commands share, each for a command to mix in. */
final class AuditOptions {
    static final String MOMENTS = "%nA MOMENT is an LSN or an ISO time, which is UTC unless it has an offset.";

    private AuditOptions() {}

    static final class ToMoment implements ITypeConverter<Moment> {
        @Override
        public Moment convert(String text) {
            return converted(text, Moment::parse);
        }
    }

    static final class ToMode implements ITypeConverter<ChangeMode> {
        @Override
        public ChangeMode convert(String text) {
            return converted(text, ChangeMode::parse);
        }
    }

    private static <T> T converted(String text, Function<String, T> parser) {
        try {
            return parser.apply(text);
        } catch (IllegalArgumentException e) {
            throw new TypeConversionException(e.getMessage());
        }
    }

    static final class Bounds {
        @Option(
                names = "--from",
                paramLabel = "MOMENT",
                converter = ToMoment.class,
                description = "Start with the commits at this moment.")
        private @Nullable Moment from;

        @Option(
                names = "--to",
                paramLabel = "MOMENT",
                converter = ToMoment.class,
                description = "End with the commits at this moment.")
        private @Nullable Moment to;

        Period get() {
            return new Period(from, to);
        }
    }

    static final class Columns {
        @Option(
                names = "--columns",
                paramLabel = "COLUMN",
                split = ",",
                description = "Only the key and these columns, and only changes to them.")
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
