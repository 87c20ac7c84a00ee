package dev.hindsight.source;

import dev.hindsight.report.Failure;
import java.util.List;

/** A place to read changes from. It is never written to. Trouble is thrown as a {@link Failure}. */
public interface Source extends AutoCloseable {
    /** May begin in the background what {@link #feeds} will need, and leaves any failure for that to throw. */
    default void prepare() {}

    /**
     * What there is to load now, in order: a fresh look at a live server, or each export by name. An export's files
     * are not opened until it is asked something.
     */
    List<Feed> feeds();

    @Override
    void close();
}
