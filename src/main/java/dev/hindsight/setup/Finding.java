package dev.hindsight.setup;

import dev.hindsight.cdc.TableName;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What {@code doctor} found of one prerequisite.
 *
 * @param table null if it concerns them all
 * @param statements T-SQL for a DBA, to be run in the source database
 */
public record Finding(
        Check check, @Nullable TableName table, Verdict verdict, String message, List<String> statements) {
    /** In the order in which they are reported, and in which their statements can run. */
    public enum Check {
        CONFIGURATION,
        CONNECTION,
        TLS,
        EDITION,
        DATABASE,
        TABLE,
        AGENT,
        CAPTURE,
        CAPTURE_ERRORS,
        RETENTION,
        POSITION,
        KEY,
        COLUMNS,
        GRANTS,
        TIME_ZONE,
        WAREHOUSE;

        Finding ok(String message) {
            return found(Verdict.OK, message, List.of());
        }

        Finding unknown(String message, String... statements) {
            return found(Verdict.UNKNOWN, message, List.of(statements));
        }

        Finding warning(String message, String... statements) {
            return found(Verdict.WARNING, message, List.of(statements));
        }

        Finding fault(String message, String... statements) {
            return found(Verdict.FAULT, message, List.of(statements));
        }

        private Finding found(Verdict verdict, String message, List<String> statements) {
            return new Finding(this, null, verdict, message, statements);
        }
    }

    public enum Verdict {
        OK,
        /** It could not be seen, which does not mean that it is fine. */
        UNKNOWN,
        /** Loads work, and something is worth changing. */
        WARNING,
        /** A load would fail, or history is or will be lost. */
        FAULT
    }

    Finding on(TableName subject) {
        return new Finding(check, subject, verdict, message, statements);
    }
}
