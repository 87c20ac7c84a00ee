package dev.hindsight.adopt;

import java.util.Locale;

/** What an adoption corrects, reads into an old row, or finds to differ at the cutover. */
public enum Correction {
    NO_START("No start, so it is 1900"),
    FUTURE_END("An end in the future, so the version is open"),
    EARLY_END("An end up to a day before the next start, such as an inclusive one, is moved to that start"),
    OVERLAP("An end after the next start is moved back to it"),
    SEVERAL_CURRENT("An open version that is not its key's last ends where the next begins"),
    BACKWARD_END("An end before its own start counts as the next start, or else as its own"),
    DELETED("An end with no version within a day after it is a delete"),
    SPECIAL("A surrogate key of zero or less, so the row is kept as it is"),
    PAST_CUTOVER("A start or end after the cutover, which may mean that the cutover is too early"),
    ERASED("Values that an erasure on record covers are left out"),
    CHANGED("At the cutover a type 2 value differs, so a version opens"),
    GONE("At the cutover the key has gone, so its version closes"),
    NEW("At the cutover the key has no open version, so one opens");

    private final String description;

    Correction(String description) {
        this.description = description;
    }

    public String description() {
        return description;
    }

    /** For programs. */
    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }
}
