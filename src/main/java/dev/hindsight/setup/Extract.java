package dev.hindsight.setup;

import static java.util.Objects.requireNonNull;

import dev.hindsight.cdc.CaptureInstance;
import dev.hindsight.cdc.Change;
import dev.hindsight.cdc.Commit;
import dev.hindsight.cdc.Lsn;
import dev.hindsight.cdc.TableName;
import dev.hindsight.cdc.TableShape;
import dev.hindsight.config.Editors;
import dev.hindsight.config.Mapping;
import dev.hindsight.load.MappedTable;
import dev.hindsight.load.TableIdentity;
import dev.hindsight.report.Failure;
import dev.hindsight.report.Reporter;
import dev.hindsight.report.Suggestions;
import dev.hindsight.source.DatabaseFacts;
import dev.hindsight.source.ExpectedRead;
import dev.hindsight.source.Feed;
import dev.hindsight.source.extract.ExportWriter;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Saves all that CDC retains of the mapped tables as one export. */
public final class Extract {
    private static final int MOST_RESTARTS = 5;
    private static final int PROGRESS_ROWS = 8192;

    /** The range of {@code datetime}. */
    private static final LocalDateTime EARLIEST = LocalDateTime.of(1753, 1, 1, 0, 0);

    private static final LocalDateTime LATEST = LocalDateTime.of(9999, 12, 31, 0, 0);

    private final Feed feed;
    private final Reporter reporter;
    private final List<Failure> faults = new ArrayList<>();

    /** Which tables' rows go into the export beside their changes. */
    public enum Snapshots {
        ALL,
        NONE,
        /** Those whose changes do not continue from the folder's newest export. */
        NEEDED
    }

    /** {@code snapshotRows} is null if the export has no snapshot of the table. */
    public record Exported(TableName table, long changeRows, @Nullable Long snapshotRows) {}

    /** {@code folder} is null if no table could be exported. */
    public record Result(@Nullable Path folder, List<Exported> tables, List<Failure> faults) {}

    /** A table between its snapshot and its changes. Its instances and shapes are kept to notice if they change meanwhile. */
    private record StartedTable(
            MappedTable table, List<CaptureInstance> instances, List<TableShape> shapes, @Nullable Long snapshotRows) {
        Stream<ExpectedRead> reads() {
            return IntStream.range(0, instances.size())
                    .mapToObj(i -> new ExpectedRead(
                            instances.get(i),
                            shapes.get(i),
                            low(instances.get(i)).previous()));
        }
    }

    public Extract(Feed feed, Reporter reporter) {
        this.feed = feed;
        this.reporter = reporter;
    }

    /** {@code configured} has the zone and the retention that the configuration gives. */
    public Result into(Path folder, List<MappedTable> tables, Snapshots snapshots, DatabaseFacts configured) {
        try (ExportWriter export = ExportWriter.begin(folder, Instant.now())) {
            Lsn beforeScans = end();
            EarlierExport earlier = new EarlierExport(folder, feed);
            List<StartedTable> started = each(
                    tables,
                    table -> begin(
                            export,
                            table,
                            instances -> snapshots == Snapshots.ALL
                                    || (snapshots == Snapshots.NEEDED
                                            && hasKey(table, instances)
                                            && !earlier.continuesInto(instances))));
            warnOfUnusedDefaults(started);
            if (started.stream().anyMatch(table -> table.snapshotRows() != null)) {
                feed.snapshots().awaitCapture();
            }
            // The mapping is saved before the changes. Cleanup raises the low watermarks before it deletes mapping
            // rows, so the check of each watermark after its changes also shows that this file was whole.
            Lsn end = end();
            export.commits(rows -> feed.commitsTimed(EARLIEST, LATEST, commit -> {
                if (!commit.lsn().isAfter(end)) {
                    rows.accept(commit);
                }
            }));
            feed.expect(started.stream().flatMap(StartedTable::reads));
            List<CaptureInstance> listed = new ArrayList<>();
            List<Exported> exported = each(started, table -> finish(export, table, beforeScans, listed));
            if (exported.isEmpty()) {
                return new Result(null, exported, faults);
            }
            export.catalog(feed, listed);
            DatabaseFacts facts = feed.database();
            export.database(new DatabaseFacts(
                    facts.name(),
                    facts.identity(),
                    facts.secondary(),
                    configured.timeZone() == null ? facts.timeZone() : configured.timeZone(),
                    facts.retention() == null ? configured.retention() : facts.retention()));
            return new Result(export.finish(), exported, faults);
        }
    }

    private Lsn end() {
        return feed.end()
                .map(Commit::lsn)
                .orElseThrow(() -> Failure.tryAgain(
                        "CDC capture has not run in this database. That can take five minutes after it is enabled. If it lasts, run doctor.",
                        null));
    }

    private <T, R> List<R> each(List<T> tables, Function<T, R> step) {
        List<R> done = new ArrayList<>();
        for (T table : tables) {
            try {
                done.add(step.apply(table));
            } catch (Failure failure) {
                faults.add(failure);
            }
        }
        return done;
    }

    /** A table that fails leaves no file, so a load finds it missing, and takes it up again from a later export. */
    private static <R> R allOrNothing(
            ExportWriter export, MappedTable table, List<CaptureInstance> instances, Supplier<R> work) {
        try {
            return work.get();
        } catch (Failure failure) {
            export.discard(instances);
            throw new Failure(
                    failure.status(), table.name() + " is left out of the export: " + failure.getMessage(), failure);
        }
    }

    private static boolean hasKey(MappedTable table, List<CaptureInstance> instances) {
        return instances.stream().anyMatch(instance -> !instance.key().isEmpty())
                || table.mappings().stream().anyMatch(mapping -> !mapping.key().isEmpty());
    }

    private StartedTable begin(ExportWriter export, MappedTable table, Predicate<List<CaptureInstance>> needsSnapshot) {
        List<CaptureInstance> instances = startedInstances(table);
        List<TableShape> shapes = shapesOf(table, instances);
        return allOrNothing(export, table, instances, () -> {
            requireKnownExclusions(table, instances);
            return new StartedTable(
                    table,
                    instances,
                    shapes,
                    needsSnapshot.test(instances) ? snapshot(export, instances.get(0), shapes) : null);
        });
    }

    /** The newest first. */
    private List<CaptureInstance> startedInstances(MappedTable table) {
        List<CaptureInstance> all = feed.instancesOf(table.name());
        if (all.isEmpty()) {
            throw new TableIdentity(null, all).missing(table, feed);
        }
        List<CaptureInstance> started = all.stream()
                .filter(instance ->
                        instance.startLsn() != null && !instance.startLsn().isAfter(end()))
                .sorted(Comparator.comparing(CaptureInstance::created, Comparator.nullsLast(Comparator.reverseOrder())))
                .toList();
        if (started.isEmpty()) {
            throw Failure.tryAgain(
                    table.name() + " is left out of the export: capture has not started for "
                            + all.get(0).name()
                            + ". That can take five minutes after it is enabled. If it lasts, run doctor.",
                    null);
        }
        return started;
    }

    private List<TableShape> shapesOf(MappedTable table, List<CaptureInstance> instances) {
        return instances.stream()
                .map(instance -> feed.shape(instance, table.choice(null)))
                .toList();
    }

    /** A mistyped exclusion would write to a file what was meant never to leave the server. */
    private void requireKnownExclusions(MappedTable table, List<CaptureInstance> instances) {
        List<String> known = new KnownColumns(feed, instances).everNamed();
        for (Mapping mapping : table.mappings()) {
            for (String column : mapping.exclude()) {
                if (known.stream().noneMatch(column::equalsIgnoreCase)) {
                    throw Failure.badInput(mapping.file() + ": exclude: there is no column " + column + "."
                            + Suggestions.didYouMean(column, known));
                }
            }
        }
    }

    private void warnOfUnusedDefaults(List<StartedTable> started) {
        Map<MappedTable, KnownColumns> known = new LinkedHashMap<>();
        started.forEach(table -> known.put(table.table(), new KnownColumns(feed, table.instances())));
        // An export does not depend on changed_by.
        UnusedDefaults.among(known, Editors.NONE).forEach(reporter::warn);
    }

    /** One file has the columns of both instances. */
    private Long snapshot(ExportWriter export, CaptureInstance newest, List<TableShape> shapes) {
        TableShape all = shapes.stream().reduce(TableShape::with).orElseThrow();
        return feed.retrying(() -> export.snapshot(newest.table(), all, rows -> {
            Runnable count = counter("Snapshot of " + newest.table());
            feed.snapshots().scan(newest, all, Set.of(), row -> {
                rows.accept(row);
                count.run();
            });
        }));
    }

    private Exported finish(ExportWriter export, StartedTable started, Lsn beforeScans, List<CaptureInstance> listed) {
        MappedTable table = started.table();
        List<CaptureInstance> instances = new ArrayList<>(started.instances());
        return allOrNothing(export, table, started.instances(), () -> {
            List<CaptureInstance> now = startedInstances(table);
            if (!EarlierExport.areSame(now, instances) || !shapesOf(table, now).equals(started.shapes())) {
                throw Failure.tryAgain("its capture instances or columns changed meanwhile. Run extract again.", null);
            }
            long rows = 0;
            for (int i = 0; i < instances.size(); i++) {
                Changes changes = changes(export, now.get(i), started.shapes().get(i));
                if (started.snapshotRows() != null && low(changes.instance()).isAfter(beforeScans.next())) {
                    throw Failure.tryAgain(
                            "CDC cleanup took changes that were made during its snapshot. Run extract again.", null);
                }
                instances.set(i, changes.instance());
                rows += changes.rows();
            }
            listed.addAll(instances);
            return new Exported(instances.get(0).table(), rows, started.snapshotRows());
        });
    }

    /** A change file that is whole from its instance's low watermark. */
    private record Changes(CaptureInstance instance, long rows) {}

    private Changes changes(ExportWriter export, CaptureInstance listed, TableShape shape) {
        CaptureInstance instance = listed;
        for (int restart = 0; restart < MOST_RESTARTS; restart++) {
            CaptureInstance reading = instance;
            try {
                long rows = feed.retrying(() -> export.changes(reading, shape, file -> readAll(reading, shape, file)));
                instance = recheck(reading);
                if (low(instance).equals(low(reading))) {
                    return new Changes(instance, rows);
                }
            } catch (Failure failure) {
                instance = recheck(reading);
                if (low(instance).equals(low(reading))) {
                    throw failure;
                }
            }
        }
        throw Failure.tryAgain(
                "CDC cleanup keeps taking changes while they are read. Run extract again when it has finished.", null);
    }

    private void readAll(CaptureInstance instance, TableShape shape, Consumer<Change> changes) {
        Runnable count = counter("Exporting " + instance.table());
        for (Lsn done = low(instance).previous(); done.isBefore(end()); ) {
            Lsn next = feed.windowEnd(instance, done, end());
            feed.read(instance, shape, done, next, changes.andThen(change -> count.run()));
            done = next;
        }
    }

    private CaptureInstance recheck(CaptureInstance instance) {
        return feed.recheck(instance)
                .filter(now -> now.startLsn() != null && EarlierExport.areSame(List.of(now), List.of(instance)))
                .orElseThrow(() -> Failure.tryAgain(
                        instance.name() + " was disabled while it was read. Run extract again.", null));
    }

    private static Lsn low(CaptureInstance instance) {
        return requireNonNull(instance.startLsn());
    }

    private Runnable counter(String step) {
        AtomicLong count = new AtomicLong();
        return () -> {
            if (count.incrementAndGet() % PROGRESS_ROWS == 0) {
                reporter.progress(step, count.get());
            }
        };
    }
}
