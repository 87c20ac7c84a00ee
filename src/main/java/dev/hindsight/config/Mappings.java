package dev.hindsight.config;

import dev.hindsight.report.Failure;
import java.util.List;

/**
 * The mappings folder. One bad file does not stop the others.
 *
 * @param usable in file name order, then those implied for joined tables. A file whose only faults are in its dimension is here too, as archive-only, so
 *     that cleanup never wins. No mapping is here for a table whose {@code exclude} might be in an unreadable file.
 * @param faults one for each bad file
 * @param editors whose faults are not among these, as they show only beside a table's columns
 */
public record Mappings(List<Mapping> usable, List<Failure> faults, Editors editors) {
    public Mappings {
        usable = List.copyOf(usable);
        faults = List.copyOf(faults);
    }
}
