package dev.hindsight.source.extract;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import org.jspecify.annotations.Nullable;

/** A file split into records of fields. A bare null text is null. */
interface Records extends Closeable {
    static Records of(InputStream bytes, Header header, String nullText) throws IOException {
        return SplitRecords.reads(header)
                ? new SplitRecords(bytes, header, nullText, SplitRecords.USUAL_BUFFER)
                : new ParsedRecords(bytes, header, nullText);
    }

    /** Null at the end. */
    @Nullable
    String @Nullable [] next() throws IOException;

    /** The line, from 1, on which the record that was last asked for starts. */
    long line();
}
