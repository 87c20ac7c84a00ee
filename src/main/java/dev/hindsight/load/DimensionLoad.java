package dev.hindsight.load;

import static java.util.Objects.requireNonNull;

import dev.hindsight.archive.Archive;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.cdc.TableName;
import dev.hindsight.config.Mapping;
import dev.hindsight.dimension.Dimensions;
import dev.hindsight.report.ExitStatus;
import dev.hindsight.report.Failure;
import dev.hindsight.report.Reporter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * The second step of a load. A table's trouble does not hold a dimension back from what is already archived.
 *
 * @param loads the tables that this load has read
 * @param faults takes each failure
 */
record DimensionLoad(
        Archive archive,
        Dimensions dimensions,
        List<TableLoad> loads,
        boolean dryRun,
        Reporter reporter,
        List<Failure> faults) {
    /** Deriving this many archive rows takes long enough to be announced. */
    private static final long ROWS_WORTH_A_NOTE = 500_000;

    /** Empty if the mapping has no dimension, none of its tables was read, or it cannot be begun yet. */
    Optional<LoadSummary.DimensionOutcome> run(Mapping mapping) {
        if (mapping.dimension() == null
                || mapping.tables().stream().allMatch(table -> loadOf(table).isEmpty())) {
            return Optional.empty();
        }
        String name = mapping.dimension().name();
        List<ArchivedTable> tables = new ArrayList<>();
        for (TableName table : mapping.tables()) {
            Optional<ArchivedTable> archived =
                    loadOf(table).map(TableLoad::archived).orElseGet(() -> archive.find(table));
            if (archived.isEmpty()) {
                if (!tables.isEmpty()) {
                    reporter.warn(name + " waits for " + table + ", which is not archived yet.");
                }
                return Optional.empty();
            }
            // A new dimension would be filled with the archive's rows, which may be another database's than it is meant
            // for.
            if (loadOf(table).filter(TableLoad::mayBeOfAnotherDatabase).isPresent()
                    && dimensions.find(name).isEmpty()) {
                reporter.warn(name + " is not built while " + table + " has left its archive's history.");
                return Optional.empty();
            }
            tables.add(archived.get());
        }
        return Optional.of(derive(mapping, tables));
    }

    private Optional<TableLoad> loadOf(TableName table) {
        return loads.stream()
                .filter(load -> load.mapped().name().matches(table))
                .findFirst();
    }

    private LoadSummary.DimensionOutcome derive(Mapping mapping, List<ArchivedTable> tables) {
        long start = System.nanoTime();
        String name = requireNonNull(mapping.dimension()).name();
        long behind = dimensions
                .find(name)
                .map(built -> built.rowsBehind(archive))
                .orElse(tables.get(0).position().lastRow());
        if (!dryRun && behind >= ROWS_WORTH_A_NOTE) {
            reporter.note(String.format(Locale.ROOT, "Deriving %s from %,d rows.", name, behind));
        }
        Optional<Long> written = Load.attempt(
                () -> dryRun
                        ? dimensions.check(mapping, tables, reporter)
                        : dimensions.catchUp(mapping, tables, reporter),
                faults);
        if (written.isPresent()) {
            dimensions
                    .find(name)
                    .map(built -> built.waitsFor(archive))
                    .filter(laggards -> !laggards.isEmpty())
                    .ifPresent(laggards -> reporter.note(name + " waits for "
                            + laggards.stream()
                                    .map(table -> table.name().toString())
                                    .collect(Collectors.joining(" and "))
                            + ", whose archive has reached "
                            + laggards.get(0).position().lsn() + "."));
        }
        return new LoadSummary.DimensionOutcome(
                name,
                tables.get(0).name(),
                written.isPresent()
                        ? ExitStatus.DONE
                        : faults.get(faults.size() - 1).status(),
                written.orElse(0L),
                Duration.ofNanos(System.nanoTime() - start));
    }
}
