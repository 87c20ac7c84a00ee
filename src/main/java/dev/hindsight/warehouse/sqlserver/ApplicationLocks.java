package dev.hindsight.warehouse.sqlserver;

import dev.hindsight.report.Failure;
import dev.hindsight.warehouse.WarehouseBusy;
import dev.hindsight.warehouse.jdbc.Session;

/** The locks of one schema. The server frees them when their session ends. */
final class ApplicationLocks {
    /** Lets the server notice a holder that was killed a moment ago. */
    private static final int WRITER_WAIT_MILLIS = 2000;
    /** As long as for any other lock. */
    private static final String SESSION_WAIT = "@@lock_timeout";

    private final Session session;
    private final String writers;
    private final String commits;

    ApplicationLocks(Session session, String schemaId) {
        this.session = session;
        writers = TsqlText.text("hindsight:" + schemaId + ":writers");
        commits = TsqlText.text("hindsight:" + schemaId + ":commits");
    }

    void enterAsWriter() {
        take(
                writers,
                "Exclusive",
                String.valueOf(WRITER_WAIT_MILLIS),
                "is locked by another load. Run again when that has ended.");
    }

    /** For a reader that can have no snapshot: nothing commits until it has left. */
    void holdOffCommits() {
        take(commits, "Shared", SESSION_WAIT, "is locked by a load that is writing. Run again when that has ended.");
    }

    void beforeTransaction() {
        take(
                commits,
                "Exclusive",
                SESSION_WAIT,
                "is locked by a command that is reading it. Run again when that has ended."
                        + " With ALLOW_SNAPSHOT_ISOLATION ON in its database, readers hold up no load.");
    }

    void afterTransaction() {
        try {
            session.execute("exec sp_releaseapplock @Resource = " + commits + ", @LockOwner = N'Session'");
        } catch (Failure brokenSession) {
            // The lock goes with the session, and the next call reports the trouble.
        }
    }

    private void take(String resource, String mode, String wait, String whenHeld) {
        String result = session.column("declare @result int; declare @wait int = " + wait
                        + "; exec @result = sp_getapplock @Resource = " + resource + ", @LockMode = N'" + mode
                        + "', @LockOwner = N'Session', @LockTimeout = @wait; select @result")
                .get(0);
        if (Integer.parseInt(result) < 0) {
            throw new WarehouseBusy(session.place() + " " + whenHeld, null);
        }
    }
}
