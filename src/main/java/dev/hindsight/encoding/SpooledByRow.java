package dev.hindsight.encoding;

import static java.util.Objects.requireNonNull;

import dev.hindsight.cdc.SqlType;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What a query says about archived rows, kept on disk to be read beside them. Both come in the order of the rows' numbers. */
public final class SpooledByRow implements AutoCloseable {
    private final RowSpool spool;
    private final int numberAt;
    private final Iterator<@Nullable Object[]> rest;
    private @Nullable Object @Nullable [] next;

    private SpooledByRow(RowSpool spool, int numberAt) {
        this.spool = spool;
        this.numberAt = numberAt;
        rest = spool.iterator();
        advance();
    }

    /** @param numberAt the place of the archived row's number among the values */
    public static SpooledByRow of(List<SqlType> types, int numberAt, Consumer<Consumer<@Nullable Object[]>> filler) {
        RowSpool spool = new RowSpool(types);
        try {
            filler.accept(spool::add);
            return new SpooledByRow(spool, numberAt);
        } catch (RuntimeException e) {
            spool.close();
            throw e;
        }
    }

    /** All that is said of one row. What is said of lower ones is passed over for good. */
    public List<@Nullable Object[]> at(long row) {
        List<@Nullable Object[]> found = new ArrayList<>();
        for (; next != null && number(next) <= row; advance()) {
            if (number(next) == row) {
                found.add(next);
            }
        }
        return found;
    }

    private long number(@Nullable Object[] values) {
        return (Long) requireNonNull(values[numberAt]);
    }

    private void advance() {
        next = rest.hasNext() ? rest.next() : null;
    }

    @Override
    public void close() {
        spool.close();
    }
}
