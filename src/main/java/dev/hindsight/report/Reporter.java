package dev.hindsight.report;

/** Takes what goes to standard error while a command works. */
public interface Reporter {
    /** Something done or awaited. */
    void note(String message);

    /** Something that a person should look into, though the command goes on. */
    void warn(String message);

    /** How many rows a long step has handled so far. Called every few thousand rows, from any thread. */
    default void progress(String step, long rows) {}
}
