package dev.hindsight.warehouse.duckdb;

import dev.hindsight.report.Failure;
import dev.hindsight.warehouse.jdbc.Session;

/**
 * Shares the engine's threads with further sessions. A thread that calls the engine works as one of its own, and more threads
 * than cores only hand small queries back and forth.
 */
final class DuckDbThreads {
    private final Session session;
    private int all;
    private int sessions;

    DuckDbThreads(Session session) {
        this.session = session;
    }

    int all() {
        if (all == 0) {
            all = Integer.parseInt(
                    session.column("select current_setting('threads')").get(0));
        }
        return all;
    }

    void sessionOpens() {
        leaveToTheEngine(all() - sessions);
        sessions++;
    }

    void sessionClosed() {
        if (--sessions == 0) {
            try {
                leaveToTheEngine(all);
            } catch (Failure brokenSession) {
                // The next call reports the trouble.
            }
        }
    }

    private void leaveToTheEngine(int threads) {
        session.execute("set threads = " + Math.max(1, threads));
    }
}
