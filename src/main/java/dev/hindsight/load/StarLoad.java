package dev.hindsight.load;

import static java.util.Objects.requireNonNull;

import dev.hindsight.archive.Archive;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.cdc.TableName;
import dev.hindsight.config.LookupSettings;
import dev.hindsight.config.Mapping;
import dev.hindsight.dimension.DerivedTable;
import dev.hindsight.fact.Fact;
import dev.hindsight.fact.Star;
import dev.hindsight.load.LoadSummary.DimensionOutcome;
import dev.hindsight.load.LoadSummary.FactOutcome;
import dev.hindsight.report.ExitStatus;
import dev.hindsight.report.Failure;
import dev.hindsight.report.Reporter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The second step of a load: the dimensions, then the facts. A table's trouble holds neither back from what is already archived,
 * and a dimension's holds back only the facts that look it up.
 *
 * @param loads the tables that this load has read
 * @param faults takes each failure
 */
record StarLoad(
        Archive archive, Star star, List<TableLoad> loads, boolean dryRun, Reporter reporter, List<Failure> faults) {

    /** Deriving this many archive rows takes long enough to be announced. */
    private static final long ROWS_WORTH_A_NOTE = 500_000;

    /** One dimension's or fact's turn. */
    private record Turn(String name, TableName source, ExitStatus status, long written, Duration elapsed) {}

    /** A mapping, with its source and then the table of each join. */
    private record Task(Mapping mapping, List<ArchivedTable> tables) {
        Turn turn(ExitStatus status, long written, long startNanos) {
            return new Turn(
                    nameOf(mapping),
                    tables.get(0).name(),
                    status,
                    written,
                    Duration.ofNanos(System.nanoTime() - startNanos));
        }
    }

    List<DimensionOutcome> dimensions(List<Mapping> mappings) {
        List<Task> tasks = mappings.stream()
                .filter(mapping -> mapping.dimension() != null && readsATableOf(mapping))
                .flatMap(mapping -> taskOf(mapping).stream())
                .toList();
        HeadStart<Task, Turn> early = startEarly(tasks);
        return tasks.stream()
                .map(task -> {
                    Turn turn = take(task, () -> early.finish(task, reporter, this::derive));
                    if (turn.status() == ExitStatus.DONE) {
                        star.dimensions().find(turn.name()).ifPresent(this::noteWaiting);
                    }
                    return new DimensionOutcome(
                            turn.name(), turn.source(), turn.status(), turn.written(), turn.elapsed());
                })
                .toList();
    }

    private HeadStart<Task, Turn> startEarly(List<Task> tasks) {
        List<Task> small = tasks.stream()
                .filter(task -> !dryRun
                        && star.dimensions()
                                .find(nameOf(task.mapping()))
                                .filter(built -> built.rowsBehind(archive) > 0
                                        && star.standsAlone(built)
                                        && HeadStart.suits(task.tables().get(0), built.rowsBehind(archive)))
                                .isPresent())
                .toList();
        HeadStart<Task, Turn> early = new HeadStart<>();
        if (early.run(archive.warehouse(), small, session -> on(archive.readThrough(session))::derive)) {
            star.dimensions().forget();
        }
        return early;
    }

    private StarLoad on(Archive other) {
        return new StarLoad(other, new Star(other), List.of(), dryRun, Reporter.SILENT, List.of());
    }

    /** Those that infer members come first, so that the others find them. */
    List<FactOutcome> facts(List<Mapping> mappings, List<DimensionOutcome> dimensions) {
        Set<String> moved = dimensions.stream().map(DimensionOutcome::name).collect(Collectors.toSet());
        List<Turn> turns = mappings.stream()
                .filter(mapping -> mapping.fact() != null)
                .filter(mapping -> readsATableOf(mapping)
                        || lookups(mapping).map(LookupSettings::dimension).anyMatch(moved::contains))
                .sorted(Comparator.comparing(mapping -> lookups(mapping).noneMatch(LookupSettings::infers)))
                .flatMap(mapping -> taskOf(mapping).filter(task -> hasItsDimensions(mapping)).stream())
                .map(task -> take(task, () -> derive(task, reporter)))
                .toList();
        // Only now, as a later fact's inferred member may have given an earlier one new keys.
        return turns.stream().map(this::outcome).toList();
    }

    private FactOutcome outcome(Turn turn) {
        Optional<Fact> fact = turn.status() == ExitStatus.FAILED ? Optional.empty() : star.fact(turn.name());
        fact.filter(built -> !dryRun && turn.status() == ExitStatus.DONE).ifPresent(this::noteWaiting);
        return new FactOutcome(
                turn.name(),
                turn.source(),
                turn.status(),
                turn.written(),
                star.rekeyed().getOrDefault(turn.name(), 0L),
                fact.map(Fact::counts).orElse(null),
                turn.elapsed());
    }

    private static Stream<LookupSettings> lookups(Mapping mapping) {
        return requireNonNull(mapping.fact()).lookups().stream();
    }

    /** What keeps a dimension from being built is reported as its own. */
    private boolean hasItsDimensions(Mapping mapping) {
        Optional<String> missing = lookups(mapping)
                .map(LookupSettings::dimension)
                .filter(name -> !dryRun && star.dimensions().find(name).isEmpty())
                .findFirst();
        missing.ifPresent(name -> reporter.warn(nameOf(mapping) + " waits for " + name + ", which is not built yet."));
        return missing.isEmpty();
    }

    private static String nameOf(Mapping mapping) {
        return mapping.derived().orElseThrow().name();
    }

    private Optional<DerivedTable> builtFrom(Mapping mapping) {
        return star.find(nameOf(mapping));
    }

    private boolean readsATableOf(Mapping mapping) {
        return mapping.tables().stream().anyMatch(table -> loadOf(table).isPresent());
    }

    /** Empty if the mapping cannot be begun yet. */
    private Optional<Task> taskOf(Mapping mapping) {
        String name = nameOf(mapping);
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
            // A new one would be filled with the archive's rows, which may be another database's than it is meant for.
            if (loadOf(table).filter(TableLoad::mayBeOfAnotherDatabase).isPresent()
                    && builtFrom(mapping).isEmpty()) {
                reporter.warn(name + " is not built while " + table + " has left its archive's history.");
                return Optional.empty();
            }
            tables.add(archived.get());
        }
        return Optional.of(new Task(mapping, tables));
    }

    private Optional<TableLoad> loadOf(TableName table) {
        return loads.stream()
                .filter(load -> load.mapped().name().matches(table))
                .findFirst();
    }

    private Turn take(Task task, Supplier<Turn> work) {
        long start = System.nanoTime();
        return Load.attempt(work, faults)
                .orElseGet(() -> task.turn(faults.get(faults.size() - 1).status(), 0, start));
    }

    private Turn derive(Task task, Reporter heard) {
        long start = System.nanoTime();
        Mapping mapping = task.mapping();
        List<ArchivedTable> tables = task.tables();
        long behind = builtFrom(mapping)
                .map(built -> built.rowsBehind(archive))
                .orElse(tables.get(0).position().lastRow());
        if (!dryRun && behind >= ROWS_WORTH_A_NOTE) {
            heard.note(String.format(Locale.ROOT, "Deriving %s from %,d rows.", nameOf(mapping), behind));
        }
        long written = dryRun ? star.check(mapping, tables, heard) : star.catchUp(mapping, tables, heard);
        return task.turn(ExitStatus.DONE, written, start);
    }

    private void noteWaiting(DerivedTable table) {
        List<String> awaited = star.waitsFor(table);
        if (!awaited.isEmpty()) {
            reporter.note(table.name() + " waits for " + String.join(" and ", awaited) + ".");
        }
    }
}
