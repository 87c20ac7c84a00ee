package dev.hindsight.report;

import java.util.Arrays;
import java.util.Locale;

/** The process's exit statuses. */
public enum ExitStatus {
    DONE(0),
    /** Running again may help. */
    FAILED(1),
    /** A person must fix the arguments, configuration, mapping or input. */
    BAD_INPUT(2),
    /** A gap or a restored source. */
    HISTORY_AT_RISK(3),
    /** {@code verify} or {@code doctor} found a fault. */
    FAULT_FOUND(4);

    private final int code;

    ExitStatus(int code) {
        this.code = code;
    }

    public int code() {
        return code;
    }

    public static ExitStatus of(int code) {
        return Arrays.stream(values())
                .filter(status -> status.code == code)
                .findFirst()
                .orElse(FAILED);
    }

    /** For a person, as in {@code history at risk}. */
    public String inWords() {
        return name().toLowerCase(Locale.ROOT).replace('_', ' ');
    }

    /** The status that a run with both outcomes ends with. */
    public ExitStatus orWorse(ExitStatus other) {
        return other.code > code ? other : this;
    }
}
