package dev.hindsight.archive.layout;

import java.util.Locale;

/** Where an archived row came from. */
public enum Origin {
    /** CDC's change table. */
    CHANGE,
    /** A snapshot: the row is older than the archive. */
    INITIAL,
    /** A difference between the source and the archive. */
    REPAIR;

    private final String label = name().toLowerCase(Locale.ROOT);

    /** As the archive's column holds it. */
    public String label() {
        return label;
    }
}
