package dev.hindsight.report;

/** Takes what goes to standard error while a command works. */
public interface Reporter {

    /** For work whose remarks have been made before. */
    Reporter SILENT = new Reporter() {
        @Override
        public void note(String message) {}

        @Override
        public void warn(String message) {}
    };
    /** Something done or awaited. */
    void note(String message);

    /** Something that a person should look into, though the command goes on. */
    void warn(String message);

    /** How many rows a long step has handled so far. Called every few thousand rows, from any thread. */
    default void progress(String step, long rows) {}

    /** Reports a step's progress, given a call for each row beyond those already done. */
    default Runnable counter(String step, long done) {
        long[] rows = {done};
        return () -> {
            if (++rows[0] % 8192 == 0) {
                progress(step, rows[0]);
            }
        };
    }
}
