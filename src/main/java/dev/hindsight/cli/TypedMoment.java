package dev.hindsight.cli;

import dev.hindsight.audit.Moment;
import dev.hindsight.report.Failure;
import java.time.ZoneId;

/** A moment on the command line. Its meaning waits for {@code --time-zone}, which may come after it. */
record TypedMoment(String text) {
    /** Throws {@link IllegalArgumentException} if it is a moment in no zone. */
    static TypedMoment parse(String text) {
        Moment.parse(text);
        return new TypedMoment(text);
    }

    Moment in(ZoneId zone) {
        try {
            return Moment.parse(text, zone);
        } catch (IllegalArgumentException e) {
            throw Failure.badInput(text + ": " + e.getMessage() + ".");
        }
    }
}
