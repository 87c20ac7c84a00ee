package dev.hindsight.audit;

/** Something that the reader of an answer must know, since the answer alone would mislead. */
public record Notice(Kind kind, String text) {
    /** What a notice is about. */
    public enum Kind {
        GAP,
        BEFORE_ARCHIVE,
        AFTER_ARCHIVE,
        NO_SNAPSHOT,
        AMBIGUOUS_MOMENT,
        AMBIGUOUS_KEY,
        COLUMNS,
        ERASURE,
        REPAIR,
        NOT_FOUND
    }
}
