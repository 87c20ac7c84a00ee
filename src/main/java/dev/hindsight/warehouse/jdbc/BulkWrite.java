package dev.hindsight.warehouse.jdbc;

import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** An engine's way to take many rows. Its methods are called one at a time, perhaps from two threads. */
public interface BulkWrite {
    void write(@Nullable Object[] row) throws SQLException;

    /** Sends what is left. */
    void finish() throws SQLException;

    /** Frees the connection, finished or not. It is called before the transaction ends. */
    void release() throws SQLException;
}
