package dev.hindsight.warehouse.jdbc;

import dev.hindsight.report.ExitStatus;
import dev.hindsight.report.Failure;
import dev.hindsight.warehouse.NothingLoaded;
import java.util.Optional;
import java.util.function.Supplier;

/** The schema that {@code warehouse.schema} names. */
public final class OwnSchema {
    private OwnSchema() {}

    /**
     * Finds the schema in the catalog. A writer creates a missing one, and to a reader it holds no history.
     *
     * @param grant the right that creating it takes
     */
    public static <T> T findOrCreate(
            Session session, String quotedName, boolean writable, String grant, Supplier<Optional<T>> find) {
        Optional<T> found = find.get();
        if (found.isPresent() || !writable) {
            return found.orElseThrow(() -> new NothingLoaded(session.place()));
        }
        try {
            session.execute("create schema " + quotedName);
        } catch (Failure refused) {
            // The writers' lock is the schema's, so until now nothing kept another writer from making it.
            return find.get().orElseThrow(() -> explained(refused, quotedName, grant));
        }
        return find.get().orElseThrow();
    }

    private static Failure explained(Failure refused, String quotedName, String grant) {
        return refused.status() != ExitStatus.BAD_INPUT
                ? refused
                : new Failure(
                        ExitStatus.BAD_INPUT,
                        "warehouse.schema: " + quotedName + " is missing, and could not be created. Have it created"
                                + " with this user as its owner, or grant the user " + grant + ". "
                                + refused.getMessage(),
                        refused);
    }
}
