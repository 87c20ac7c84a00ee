package dev.hindsight.archive.layout;

/** Where an archived row came from. */
public enum Origin {
    /** CDC's change table. */
    CHANGE("change"),
    /** A snapshot: the row is older than the archive. */
    INITIAL("initial"),
    /** A difference between the source and the archive. */
    REPAIR("repair"),
    /** An older loader's dimension. */
    ADOPTED("adopted");

    private static final Origin[] ALL = values();

    private final String label;

    Origin(String label) {
        this.label = label;
    }

    /** As the archive's column holds it. */
    public String label() {
        return label;
    }

    static Origin labelled(String label) {
        for (Origin origin : ALL) {
            if (origin.label.equalsIgnoreCase(label)) {
                return origin;
            }
        }
        throw new IllegalArgumentException("not an origin");
    }
}
