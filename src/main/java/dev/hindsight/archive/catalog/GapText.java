package dev.hindsight.archive.catalog;

import dev.hindsight.cdc.Lsn;
import dev.hindsight.output.Text;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import org.jspecify.annotations.Nullable;

/** Gaps in sentences, so that every command and page says the same of one. */
public final class GapText {
    private static final String SAME_DATABASE = " Before a repair, make sure that the source is the same database.";

    private GapText() {}

    public static String of(Gap gap) {
        return of(gap, ZoneOffset.UTC);
    }

    /** What happened, and where history resumes. */
    public static String of(Gap gap, ZoneId zone) {
        return whatHappened(GapExtent.of(gap), zone)
                + (gap.cause().restartsLog()
                        ? " History resumes at " + commit(gap.beforeLsn(), gap.beforeTime(), zone) + "."
                        : "");
    }

    public static String of(OpenGap gap) {
        return of(gap, ZoneOffset.UTC);
    }

    /** What happened, and how to go on. */
    public static String of(OpenGap gap, ZoneId zone) {
        return whatHappened(GapExtent.of(gap), zone) + " Nothing more is archived for the table until "
                + switch (gap.cause()) {
                    case CLEANUP, REENABLED -> "load --repair records the gap." + SAME_DATABASE;
                    case RESTORED ->
                        "the source has the archived history again, or load --repair accepts the restore."
                                + SAME_DATABASE;
                    case NEW_DATABASE ->
                        "the first database is the source again, or load --repair --new-database accepts the other.";
                    case DISAGREED -> "the exports agree with the archive, or load --repair appends the differences.";
                };
    }

    /** When a load found it, and by what evidence. */
    public static String discovery(OpenGap gap, ZoneId zone) {
        return Text.neutralised(
                "Found at " + second(gap.foundAt(), zone) + " in " + gap.foundIn() + ": " + gap.description());
    }

    public static String repaired(Gap gap, ZoneId zone) {
        return "Repaired " + second(gap.repairedAt(), zone) + ".";
    }

    public static String commit(Lsn lsn, @Nullable Instant time) {
        return commit(lsn, time, ZoneOffset.UTC);
    }

    public static String commit(Lsn lsn, @Nullable Instant time, ZoneId zone) {
        return time == null ? lsn.toString() : lsn + " (" + Text.of(time, zone) + ")";
    }

    private static String whatHappened(GapExtent gap, ZoneId zone) {
        String after = "after " + commit(gap.afterLsn(), gap.afterTime(), zone);
        String before = gap.beforeLsn() == null ? "" : "before " + commit(gap.beforeLsn(), gap.beforeTime(), zone);
        String between = before.isEmpty() ? after : after + " and " + before;
        return switch (gap.cause()) {
            case CLEANUP -> "CDC cleanup took the changes " + between + ".";
            case REENABLED -> "CDC was off, or started afresh, " + between + ".";
            case RESTORED -> "The source was restored " + after + ", which may have undone earlier changes.";
            case NEW_DATABASE -> "Another database took the source's place " + after + ".";
            case DISAGREED ->
                "An export contradicted the rows archived " + (gap.isEmpty() ? before : between)
                        + ", so those may be wrong or incomplete.";
        };
    }

    private static String second(Instant time, ZoneId zone) {
        return Text.of(time.truncatedTo(ChronoUnit.SECONDS), zone);
    }
}
