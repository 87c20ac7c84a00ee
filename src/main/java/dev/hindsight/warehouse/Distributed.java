package dev.hindsight.warehouse;

import dev.hindsight.cdc.SqlType;
import java.io.Serializable;
import java.util.List;
import org.jooq.Select;

/** A {@link Warehouse} that can run our own code on the machines that hold the rows. */
public interface Distributed {
    /** Work on one partition of a query's rows. It is sent to another process, which has no warehouse. */
    interface Task<R extends Serializable> extends Serializable {
        R run(Rows partition);
    }

    /**
     * Gives each partition's result, in any order. The query's first two columns are numbers: rows that agree in the first
     * are in one partition, and a partition is sorted by both.
     */
    <R extends Serializable> List<R> mapPartitions(Select<?> query, List<SqlType> types, Task<R> task);
}
