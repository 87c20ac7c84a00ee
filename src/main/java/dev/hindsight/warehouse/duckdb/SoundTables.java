package dev.hindsight.warehouse.duckdb;

import dev.hindsight.report.Failure;
import dev.hindsight.warehouse.jdbc.Session;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;

/**
 * The tables that have been checked for damage since anyone else could last write the file. Nobody can while it is open, and
 * between writers they are listed beside it, with the file's time and size. A list that is missing, cut short or older than the
 * file names none.
 */
final class SoundTables {
    static final String SUFFIX = ".checked";

    private final DuckDbFile file;
    private final Set<String> names = ConcurrentHashMap.newKeySet();

    SoundTables(DuckDbFile file) {
        this.file = file;
    }

    /** Once the engine has locked the file, and before anything is written. */
    void read() {
        try {
            List<String> lines = Files.readAllLines(file.beside(SUFFIX));
            int last = lines.size() - 1;
            if (last > 0
                    && Files.notExists(file.beside(".wal"))
                    && stateOfFile().equals(Optional.of(lines.get(last)))) {
                names.addAll(lines.subList(0, last));
            }
        } catch (IOException noList) {
            // Every table is checked.
        }
    }

    boolean isSound(String table, BooleanSupplier check) {
        if (!names.contains(table) && check.getAsBoolean()) {
            names.add(table);
        }
        return names.contains(table);
    }

    void forget() {
        names.clear();
    }

    /** The last step before the engine unlocks the file. */
    void write(Session session) {
        try {
            if (!names.isEmpty()) {
                session.execute("checkpoint");
                List<String> lines = new ArrayList<>(names);
                lines.add(stateOfFile().orElse(""));
                Files.write(file.beside(SUFFIX), lines);
            }
        } catch (IOException | Failure onlyCostsTime) {
            // An older list fits the file only if it is still true.
        }
    }

    /** Empty where times are kept in whole seconds, within which another write could hide. */
    private Optional<String> stateOfFile() throws IOException {
        BasicFileAttributes state = Files.readAttributes(file.path(), BasicFileAttributes.class);
        return state.lastModifiedTime().toInstant().getNano() == 0
                ? Optional.empty()
                : Optional.of(state.lastModifiedTime() + " " + state.size() + " " + state.fileKey());
    }
}
