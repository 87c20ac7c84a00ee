package dev.hindsight.warehouse;

import java.util.function.BiPredicate;
import liquibase.Scope;
import liquibase.listener.SqlListener;

/** Ends Liquibase's work as a kill would: it throws an Error, so Liquibase neither rolls back nor records anything. */
public final class KilledUpgrade extends SqlListener {
    private final BiPredicate<String, Integer> fatal;
    private int statements;

    private static final class Killed extends Error {
        private static final long serialVersionUID = 1;
    }

    private KilledUpgrade(BiPredicate<String, Integer> fatal) {
        this.fatal = fatal;
    }

    /**
     * @param fatal is given each statement that is about to write, and its number from 0
     * @return whether the upgrade was killed
     */
    public static boolean before(BiPredicate<String, Integer> fatal, Runnable upgrade) {
        try {
            Scope.child(new KilledUpgrade(fatal), upgrade::run);
            return false;
        } catch (Killed killed) {
            return true;
        } catch (Exception e) {
            throw new AssertionError(e);
        }
    }

    @Override
    public void writeSqlWillRun(String sql) {
        if (fatal.test(sql, statements++)) {
            throw new Killed();
        }
    }
}
