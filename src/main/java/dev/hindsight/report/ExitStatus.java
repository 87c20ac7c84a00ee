package dev.hindsight.report;

/** The process's exit statuses. */
public enum ExitStatus {
    DONE(0),
    /** Running again may help. */
    FAILED(1),
    /** A person must mend the arguments, configuration, mapping or input. */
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

    /** The status that a run with both outcomes ends with. */
    public ExitStatus orWorse(ExitStatus other) {
        return other.code > code ? other : this;
    }
}
