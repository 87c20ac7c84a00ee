package dev.hindsight.config;

/** What a dimension's column holds. */
public enum Scd {
    /** The key's first known value, in all versions. */
    ORIGINAL("0"),
    /** The key's latest value, in all versions. */
    LATEST("1"),
    /** The last value during the version's life. */
    CURRENT("1-current"),
    /** The value in that version; a change opens the next. */
    VERSIONED("2"),
    /** The value before the latest change, in all versions. */
    PREVIOUS("3");

    private final String label;

    Scd(String label) {
        this.label = label;
    }

    /** How a mapping writes it. */
    public String label() {
        return label;
    }
}
