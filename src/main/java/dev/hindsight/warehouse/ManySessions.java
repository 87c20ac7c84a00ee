package dev.hindsight.warehouse;

/** A {@link Warehouse} in which several threads can work at once, each on other tables. */
public interface ManySessions {
    /** How many sessions the engine keeps busy. */
    int usefulSessions();

    /**
     * Opens a session under this one's lock, for one other thread. It has stages and transactions of its own. This warehouse
     * is not used until that session is closed, and then sees what it has committed.
     */
    Warehouse anotherSession();
}
