package dev.hindsight.operate;

import dev.hindsight.archive.Archive;
import dev.hindsight.cdc.TableName;
import dev.hindsight.config.Config;
import dev.hindsight.config.Mapping;
import dev.hindsight.config.Mappings;
import dev.hindsight.config.SourceSettings;
import dev.hindsight.load.Load;
import dev.hindsight.load.LoadOptions;
import dev.hindsight.load.LoadSummary;
import dev.hindsight.load.LoadSummary.TableOutcome;
import dev.hindsight.output.Json;
import dev.hindsight.report.ExitStatus;
import dev.hindsight.report.Failure;
import dev.hindsight.report.Reporter;
import dev.hindsight.source.Source;
import dev.hindsight.warehouse.NothingLoaded;
import dev.hindsight.warehouse.Warehouse;
import dev.hindsight.warehouse.Warehouses;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A load and what surrounds it: its record, the warning about cleanup, and {@code after_load}. The warehouse is open
 * only while it is needed, since on some engines nobody can read it meanwhile.
 */
public final class LoadJob {

    private static final LoadSummary NOTHING =
            new LoadSummary(List.of(), List.of(), List.of(), List.of(), null, null, null);

    private final Config config;
    private final LoadOptions options;
    private final boolean following;
    private final Optional<AfterLoad> afterLoad;
    private final Reporter reporter;

    public LoadJob(
            Config config, Map<String, String> environment, LoadOptions options, boolean following, Reporter reporter) {
        this.config = config;
        this.options = options;
        this.following = following;
        this.afterLoad = AfterLoad.of(config, environment);
        this.reporter = reporter;
    }

    /** Loads once. Every failure is in the report, and none has been shown yet. */
    public LoadReport run() {
        Attempt attempt = new Attempt();
        try {
            SourceSettings settings = config.source();
            Mappings mappings = Warehouses.whileDriverLoads(config.warehouse(), config::mappings);
            try (Source source = Sources.open(settings, attempt)) {
                if (!mappings.usable().isEmpty()) {
                    source.prepare();
                }
                Function<Archive, Load> load = archive -> new Load(archive, source, settings, attempt);
                if (options.dryRun()) {
                    withoutWriting(warehouse -> attempt.load(load.apply(Archive.open(warehouse, true)), mappings));
                } else {
                    try (Warehouse warehouse = Warehouses.openForWriting(config.warehouse(), reporter)) {
                        Archive archive = Archive.open(warehouse);
                        attempt.loadOnRecord(archive, load.apply(archive), mappings);
                    }
                }
            }
        } catch (RuntimeException | OutOfMemoryError trouble) {
            attempt.fail(trouble);
        }
        LoadReport report = attempt.report();
        Run run = attempt.run;
        return run != null && run.afterLoadPending() && report.status() == ExitStatus.DONE && afterLoad.isPresent()
                ? runAfterLoad(afterLoad.get(), run, report)
                : report;
    }

    /** Before the first load, an empty scratch warehouse stands in, so that a dry run creates nothing. */
    private void withoutWriting(Consumer<Warehouse> work) {
        try (Warehouse warehouse = Warehouses.openForReading(config.warehouse(), reporter)) {
            work.accept(warehouse);
        } catch (NothingLoaded first) {
            Warehouses.withScratch(reporter, work);
        }
    }

    private LoadReport runAfterLoad(AfterLoad command, Run run, LoadReport loaded) {
        Optional<Failure> failure = command.run(Json.of(loaded.fields()), reporter);
        LoadReport report = loaded.afterCommand(
                Duration.between(loaded.finishedAt(), Instant.now()),
                failure.stream().toList());
        try (Warehouse warehouse = Warehouses.openForWriting(config.warehouse(), reporter)) {
            new RunLog(warehouse).put(finished(run, report).withAfterLoadPending(failure.isPresent()));
        } catch (Failure busy) {
            reporter.warn("The end of after_load could not be recorded, so the next load runs it again: "
                    + busy.getMessage());
        }
        return report;
    }

    private static Run finished(Run run, LoadReport report) {
        return run.knowing(report.summary())
                .finished(
                        report.finishedAt(),
                        report.status(),
                        report.rowsArchived(),
                        report.versionsWritten(),
                        report.forTheRecord());
    }

    private static Set<TableName> namesOf(Stream<TableName> names) {
        return names.collect(Collectors.toCollection(() -> new TreeSet<>(TableName.IN_ANY_CASE)));
    }

    private String commandLine() {
        return Run.LOAD
                + (following ? " --follow" : "")
                + (options.archiveOnly() ? " --archive-only" : "")
                + (options.repair() ? " --repair" : "")
                + (options.newDatabase() ? " --new-database" : "")
                + (options.noSnapshot() ? " --no-snapshot" : "")
                + (options.startAt() == null ? "" : " --start-at " + options.startAt())
                + (options.tables().size() == 1 ? " " + options.tables().get(0) : "")
                + (options.tables().size() > 1 ? " (" + options.tables().size() + " tables)" : "");
    }

    /** What is known of one load so far, so that a failure at any step still has a report. */
    private final class Attempt implements Reporter {
        private final Instant startedAt = Instant.now();
        private final List<String> warnings = new CopyOnWriteArrayList<>();
        private LoadSummary summary = NOTHING;
        private @Nullable Run run;
        private @Nullable Status standing;

        void load(Load load, Mappings mappings) {
            try {
                summary = load.run(mappings, options);
            } catch (RuntimeException | OutOfMemoryError trouble) {
                fail(trouble);
            }
        }

        void loadOnRecord(Archive archive, Load load, Mappings mappings) {
            Warehouse warehouse = archive.warehouse();
            RunLog log = new RunLog(warehouse);
            Status before = Status.read(archive, config, 1);
            Optional<Run> previous = before.runs().stream().findFirst();
            String schema = config.warehouse().schema();
            if (schema != null && previous.isEmpty() && before.tables().isEmpty()) {
                reporter.note(
                        "This load begins a new history in the schema " + schema
                                + ". If this source was loaded elsewhere before, that history stays there: warehouse.schema moves nothing.");
            }
            Run begun = Run.after(previous, commandLine(), startedAt);
            // Polls that find nothing share one record, which would otherwise grow by thousands of rows a day.
            Optional<Run> idle = previous.filter(
                    last -> following && last.wasIdle() && last.command().equals(begun.command()));
            // Pending from the start, so that a kill between a commit and the end of this method cannot lose it.
            if (idle.isEmpty() || afterLoad.isPresent()) {
                log.put(idle.orElse(begun).withAfterLoadPending(afterLoad.isPresent()));
            }
            run = begun;
            UnfinishedErasure.warn(warehouse, this);
            load(load, mappings);
            warnOfUnusedStart(before);
            try {
                Run known = begun.knowing(summary);
                Status after = new Status(
                        Instant.now(),
                        ArchiveStatus.tables(summary.faults().isEmpty() ? archive : Archive.open(warehouse)),
                        List.of(),
                        before.lastSuccess(),
                        Retention.of(config, known.retentionMinutes()).orElse(null));
                standing = mapped(after, mappings);
                warnOfRisks(before, standing);
                boolean changed = summary.changedSomething() || !work(before).equals(work(after));
                Run ended = finished(begun, report())
                        .withAfterLoadPending(afterLoad.isPresent() && (begun.afterLoadPending() || changed));
                Run last = idle.orElse(null);
                if (last != null && !changed && Objects.equals(last.exitStatus(), ended.exitStatus())) {
                    run = ended.extending(last);
                    log.put(finished(run, report()));
                } else {
                    run = ended;
                    log.put(last == null ? new Run[] {ended} : new Run[] {last, ended});
                }
            } catch (Failure warehouseLost) {
                // After a lost connection every call fails, and the first message is the one that helps.
                if (summary.faults().stream().noneMatch(fault -> fault.status() == ExitStatus.FAILED)) {
                    throw warehouseLost;
                }
            }
        }

        /** What has been committed, which tells of a change even when a failure took the summary with it. */
        private List<List<Object>> work(Status status) {
            return status.tables().stream()
                    .filter(table -> table.archivedRows() > 0)
                    .map(table -> List.<Object>of(
                            table.archivedRows(),
                            Stream.concat(
                                            table.dimensions().stream(),
                                            table.facts().stream().map(Status.FactStatus::progress))
                                    .map(derived -> derived.name() + " " + derived.rowsBehind())
                                    .toList()))
                    .toList();
        }

        /** Polls keep the option, so under {@code --follow} it is no surprise that the tables have begun. */
        private void warnOfUnusedStart(Status before) {
            if (options.startAt() == null || following) {
                return;
            }
            Set<TableName> loaded = namesOf(summary.tables().stream().map(TableOutcome::table));
            List<String> begun = before.tables().stream()
                    .map(Status.TableStatus::name)
                    .filter(loaded::contains)
                    .map(Object::toString)
                    .toList();
            if (!begun.isEmpty()) {
                warn("--start-at is for new tables only. These go on from their own positions: "
                        + String.join(", ", begun) + ".");
            }
        }

        /** A table that is no longer mapped is left behind on purpose; one whose mapping is broken is not. */
        private Status mapped(Status after, Mappings mappings) {
            Set<TableName> mapped = namesOf(Stream.concat(
                    summary.tables().stream().map(TableOutcome::table),
                    mappings.usable().stream().map(Mapping::source)));
            return after.keeping(table -> !mappings.faults().isEmpty() || mapped.contains(table.name()));
        }

        /** Of those that this load's errors do not tell of. */
        private void warnOfRisks(Status before, Status mapped) {
            Set<TableName> reported = namesOf(summary.tables().stream()
                    .filter(table -> table.status() == ExitStatus.HISTORY_AT_RISK)
                    .map(TableOutcome::table));
            Status unreported = mapped.keeping(table -> !reported.contains(table.name()));
            unreported.tables().forEach(table -> StatusWords.openGap(table).ifPresent(this::warn));
            mapped.tables()
                    .forEach(table -> StatusWords.unfinishedSnapshot(table).ifPresent(this::warn));
            Status unharmed = unreported.keeping(table -> table.openGap() == null);
            CleanupWarnings.nearMiss(before, unharmed)
                    .filter(missed -> !options.repair())
                    .ifPresent(this::warn);
            CleanupWarnings.standing(unharmed).ifPresent(this::warn);
        }

        void fail(Throwable trouble) {
            summary = LoadReport.with(summary, List.of(Failure.of(trouble)));
        }

        LoadReport report() {
            return new LoadReport(
                    run == null ? null : run.id(),
                    options,
                    startedAt,
                    Instant.now(),
                    summary,
                    List.copyOf(warnings),
                    standing,
                    null);
        }

        @Override
        public void note(String message) {
            reporter.note(message);
        }

        @Override
        public void warn(String message) {
            warnings.add(message);
            reporter.warn(message);
        }

        @Override
        public void progress(String step, long rows) {
            reporter.progress(step, rows);
        }
    }
}
