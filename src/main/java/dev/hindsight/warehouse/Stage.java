package dev.hindsight.warehouse;

import org.jooq.Table;

/**
 * A working table that only this session sees, and that does not outlive its process. A read-only warehouse has them
 * too. Stages are filled and closed outside transactions, though perhaps inside {@link Warehouse#atomically}. One that
 * was made there is lost in a rollback, and can then only be closed.
 */
public interface Stage extends AutoCloseable {
    /** For use in queries, usually under an alias. */
    Table<?> table();

    long size();

    @Override
    void close();
}
