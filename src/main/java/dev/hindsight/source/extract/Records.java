package dev.hindsight.source.extract;

import java.io.Closeable;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** A file split into records of fields. A bare null text is null, and a blank line is no record. */
interface Records extends Closeable {
    /** Null at the end. The array may be used again for the next record. */
    @Nullable String @Nullable [] next() throws IOException;

    /** The line, from 1, on which the record that was last asked for starts. */
    long line();
}
