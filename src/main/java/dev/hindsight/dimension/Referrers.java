package dev.hindsight.dimension;

import dev.hindsight.warehouse.Stage;
import org.jspecify.annotations.Nullable;

/** The tables that hold dimensions' surrogate keys. Each commit of a dimension that they refer to goes through here. */
public interface Referrers {

    Referrers NONE = new Referrers() {
        @Override
        public boolean referTo(String dimension) {
            return false;
        }

        @Override
        public void aroundBatch(Dimension old, @Nullable Stage rows, Runnable commit) {
            commit.run();
        }

        @Override
        public void aroundReplacement(Members next, boolean losesKeys, Runnable commit) {
            commit.run();
        }
    };

    boolean referTo(String dimension);

    /**
     * Runs the commit of a batch, which takes no version away.
     *
     * @param rows those that it adds or changes, if there are any
     */
    void aroundBatch(Dimension old, @Nullable Stage rows, Runnable commit);

    /**
     * Runs the commit that gives a dimension other rows.
     *
     * @param losesKeys whether a business key may be left without a version, or the key's columns come to hold other ones
     */
    void aroundReplacement(Members next, boolean losesKeys, Runnable commit);
}
