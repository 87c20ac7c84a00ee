package dev.hindsight.operate;

import dev.hindsight.config.Config;
import dev.hindsight.output.Text;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** How long the source keeps changes, and how that is known. */
public record Retention(Duration length, Basis basis) {
    private static final Duration SERVER_DEFAULT = Duration.ofDays(3);

    public enum Basis {
        REPORTED("as the source reports"),
        CONFIGURED("as source.retention says"),
        ASSUMED("SQL Server's default; the login may not see the real figure, so set source.retention if it differs");

        private final String explanation;

        Basis(String explanation) {
            this.explanation = explanation;
        }
    }

    /** Empty for extracts whose retention is not configured: a folder of old exports is in no danger. */
    static Optional<Retention> of(Config config, @Nullable Long reportedMinutes) {
        if (reportedMinutes != null) {
            return Optional.of(new Retention(Duration.ofMinutes(reportedMinutes), Basis.REPORTED));
        }
        return config.retention()
                .map(length -> new Retention(length, Basis.CONFIGURED))
                .or(() -> config.readsServer()
                        ? Optional.of(new Retention(SERVER_DEFAULT, Basis.ASSUMED))
                        : Optional.empty());
    }

    /** A third of the default is a day: the time for one more nightly load. */
    public boolean isShort(Duration timeLeft) {
        return timeLeft.compareTo(length.dividedBy(3)) < 0;
    }

    @Override
    public String toString() {
        return Text.of(length) + " (" + basis.explanation + ")";
    }
}
