package dev.hindsight.source;

/** Tells, without waiting, how far capture has got past the scans that have been made. */
public interface CaptureWatch {
    /** Marks the end of every scan made so far. */
    void mark();

    /** How many marks capture has passed since the last call. If any, {@link Feed#end} and the catalog have moved on. */
    int newlyPassed();
}
