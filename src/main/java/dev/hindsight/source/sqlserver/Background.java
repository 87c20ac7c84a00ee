package dev.hindsight.source.sqlserver;

/** Threads that only read the source, and so need not keep the process alive. */
final class Background {
    private Background() {}

    static void start(String job, Runnable work) {
        Thread thread = new Thread(work, "hindsight-source-" + job);
        thread.setDaemon(true);
        thread.start();
    }
}
