package dev.hindsight.audit;

import dev.hindsight.cdc.Lsn;
import dev.hindsight.cdc.TableName;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Something that the reader of an answer must know, since the answer alone would mislead.
 *
 * @param leads the questions that it raises
 */
public record Notice(Kind kind, String text, List<Lead> leads) {
    public Notice(Kind kind, String text, Lead... leads) {
        this(kind, text, List.of(leads));
    }

    /** What a notice is about, the gravest first. */
    public enum Kind {
        DAMAGE,
        GAP,
        ERASURE,
        RESTORE,
        BACKWARDS,
        NOT_FOUND,
        BEFORE_ARCHIVE,
        AFTER_ARCHIVE,
        NO_SNAPSHOT,
        AMBIGUOUS_MOMENT,
        AMBIGUOUS_KEY,
        DAY_ALONE,
        COLUMNS,
        /** An LSN that was asked for is a repair's. */
        REPAIR,
        /** The answer is right, but a repair lies behind it. That holds of a table for good. */
        AFTER_REPAIR,
        NOT_SEARCHED,
        EDITOR
    }

    /** A question to ask next. A page links to it, and a command names it. */
    public sealed interface Lead {
        /** @param firstRow of one repair in the archive; null for all of the table's */
        record Repaired(TableName table, @Nullable Long firstRow) implements Lead {}

        /** The same question, up to the end of the day that it named. */
        record WholeDay(Moment end) implements Lead {}

        /** The same question with its two moments the other way round. */
        record Swapped() implements Lead {}

        /** Another transaction that has the same LSN. */
        record Namesake(Lsn lsn, Instant committed) implements Lead {}
    }
}
