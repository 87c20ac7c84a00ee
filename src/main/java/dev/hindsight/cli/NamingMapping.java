package dev.hindsight.cli;

import dev.hindsight.config.Editors;
import dev.hindsight.config.Mapping;
import dev.hindsight.config.Mappings;
import dev.hindsight.report.Failure;
import java.util.List;
import java.util.Optional;

/** Finds the mapping of a dimension or fact, for the commands that work with or without one. */
record NamingMapping(Mappings mappings) {
    static NamingMapping in(Context context) {
        try {
            return new NamingMapping(context.config().mappings());
        } catch (Failure noFolderOrNoFiles) {
            return new NamingMapping(new Mappings(List.of(), List.of(), Editors.NONE));
        }
    }

    Optional<Mapping> of(String name) {
        return mappings.usable().stream()
                .filter(mapping -> mapping.derived()
                        .filter(table -> table.name().equalsIgnoreCase(name))
                        .isPresent())
                .findFirst();
    }

    /** Whether no file names it. A bad one may. */
    boolean lacks(String name) {
        return mappings.faults().isEmpty() && of(name).isEmpty();
    }

    static String adviceIfGone(String name) {
        return "The table " + name
                + " is gone. If a mapping names it, the next load builds it anew. To retire it, run drop " + name + ".";
    }

    static String adviceWithout(String name) {
        return "No mapping names " + name + ", so no load updates it. Map it again, or run drop " + name + ".";
    }
}
