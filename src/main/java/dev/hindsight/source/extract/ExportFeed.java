package dev.hindsight.source.extract;

import dev.hindsight.cdc.CaptureInstance;
import dev.hindsight.cdc.Change;
import dev.hindsight.cdc.Commit;
import dev.hindsight.cdc.DdlStatement;
import dev.hindsight.cdc.Lsn;
import dev.hindsight.cdc.TableName;
import dev.hindsight.cdc.TableShape;
import dev.hindsight.encoding.ValueEncoder;
import dev.hindsight.report.Failure;
import dev.hindsight.source.ColumnChoice;
import dev.hindsight.source.Coverage;
import dev.hindsight.source.DatabaseFacts;
import dev.hindsight.source.Feed;
import dev.hindsight.source.SnapshotSource;
import dev.hindsight.source.Wording;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** One export. */
final class ExportFeed implements Feed {
    private final ExportFolder folder;
    private final Reading reading;
    private final ExportCatalog catalog;
    private final Once<Commits> commits;
    /** Change files that were refused while their commits were collected. Each stops its own table only. */
    private final Map<Path, Failure> refused = new ConcurrentHashMap<>();

    private final Set<Path> unsorted = ConcurrentHashMap.newKeySet();
    private final AtomicInteger restartable = new AtomicInteger();

    ExportFeed(ExportFolder folder, Reading reading) {
        this.folder = folder;
        this.reading = reading;
        catalog = new ExportCatalog(folder, reading);
        commits = new Once<>(
                () -> folder.file(ExportFolder.COMMITS).map(this::mappedCommits).orElseGet(this::joinedCommits));
    }

    private Commits mappedCommits(Path path) {
        Commits mapped = Commits.collect(path, found -> {
            try (CsvFile file = CsvFile.open(path, reading, List.of(CommitColumns.LSN, CommitColumns.TIME))) {
                int lsn = file.require(CommitColumns.LSN);
                file.require(CommitColumns.TIME);
                CommitColumns columns = CommitColumns.of(file, unused -> false);
                while (file.next()) {
                    Commit commit = columns.read(file, file.required(lsn, Lsn::parse));
                    if (commit == null) {
                        throw file.refusal("LSN " + file.required(lsn, Lsn::parse)
                                + " has no commit time. Export the file again.");
                    }
                    found.accept(commit);
                }
            }
        });
        if (mapped.last().isEmpty()) {
            reading.warnings().accept(path + " has no rows, so no change is loaded from this export.");
        }
        return mapped;
    }

    private Commits joinedCommits() {
        Commits joined = Commits.collect(folder.path(), found -> {
            for (String instance : folder.instancesWithChangeFiles()) {
                Path path = catalog.changeFile(instance);
                List<String> captured = catalog.capturedNames(instance);
                try (ChangeFile file = new ChangeFile(path, reading)) {
                    file.readCommits(name -> captured.stream().anyMatch(name::equalsIgnoreCase), found);
                } catch (Failure e) {
                    refused.put(path, e);
                }
            }
        });
        if (joined.last().isEmpty() && !refused.isEmpty()) {
            throw new TreeMap<>(refused).firstEntry().getValue();
        }
        return joined;
    }

    @Override
    public String name() {
        return String.valueOf(folder.path().toAbsolutePath().normalize().getFileName());
    }

    @Override
    public Coverage coverage() {
        return new ExportCoverage(this, folder);
    }

    @Override
    public SnapshotSource snapshots() {
        return new ExportSnapshots(folder, reading);
    }

    @Override
    public Wording wording() {
        return new ExportWording(name());
    }

    @Override
    public Optional<String> fingerprint(List<CaptureInstance> instances) {
        return Optional.of(folder.fingerprint(instances));
    }

    @Override
    public Optional<String> fingerprintWithoutValues(List<CaptureInstance> instances) {
        return Optional.of(folder.fingerprintWithoutValues(instances));
    }

    @Override
    public DatabaseFacts database() {
        return catalog.database();
    }

    @Override
    public Optional<Commit> end() {
        return commits.get().last();
    }

    @Override
    public List<CaptureInstance> instances() {
        return catalog.instances();
    }

    @Override
    public List<CaptureInstance> instancesOf(TableName table) {
        return catalog.instancesOf(table);
    }

    @Override
    public boolean holdsChangesOf(CaptureInstance instance) {
        return folder.changes(instance.name()).isPresent();
    }

    @Override
    public TableShape shape(CaptureInstance instance, ColumnChoice choice) {
        // A refused file may hold changes past the end, which no read would then ask for.
        if (folder.file(ExportFolder.COMMITS).isEmpty()) {
            commits.get();
        }
        Optional<Failure> refusal = folder.changes(instance.name()).map(refused::get);
        if (refusal.isPresent()) {
            throw refusal.get();
        }
        return catalog.shape(instance.name(), choice);
    }

    @Override
    public Optional<List<String>> uncapturedColumns(CaptureInstance instance) {
        return catalog.uncapturedColumns(instance.name());
    }

    @Override
    public List<DdlStatement> ddl(CaptureInstance instance) {
        Lsn end = endLsn();
        return catalog.ddl(instance.name()).stream()
                .filter(statement -> !statement.lsn().isAfter(end))
                .toList();
    }

    @Override
    public Optional<CaptureInstance> recheck(CaptureInstance instance) {
        return catalog.recheck(instance);
    }

    @Override
    public Optional<Commit> commitFrom(Lsn lsn) {
        return commits.get().from(lsn);
    }

    @Override
    public void commitsTimed(LocalDateTime from, LocalDateTime to, Consumer<Commit> found) {
        commits.get().timed(from, to, found);
    }

    @Override
    public Lsn windowEnd(CaptureInstance instance, Lsn after, Lsn limit) {
        return limit;
    }

    @Override
    public void read(CaptureInstance instance, TableShape shape, Lsn after, Lsn upTo, Consumer<Change> changes) {
        Path path = catalog.changeFile(instance.name());
        boolean sorting = unsorted.contains(path) || restartable.get() == 0;
        LogOrder order = new LogOrder(path, sorting, changes);
        try (ChangeFile file = new ChangeFile(path, reading);
                ExternalSort sort = new ExternalSort(ExternalSort.USUAL_MEMORY)) {
            warnOfUnlistedColumns(path, file, shape);
            if (sorting) {
                ValueEncoder encoder = new ValueEncoder();
                file.read(shape, after, upTo, commits.get(), row -> sort.add(row.encode(encoder)));
                sort.drain(encoded -> order.accept(ChangeRow.decode(encoded, shape, order.previous())));
            } else {
                file.read(shape, after, upTo, commits.get(), order);
            }
            order.finish();
        } catch (LogOrder.NeedsSorting e) {
            if (unsorted.add(path)) {
                reading.reporter().note(path + " seems not to be in log order; reading it again, sorted.");
            }
            throw e;
        }
    }

    private void warnOfUnlistedColumns(Path path, ChangeFile file, TableShape shape) {
        List<String> known = ExportSnapshots.namesOf(shape);
        List<String> unlisted = file.dataColumns().stream()
                .filter(name -> known.stream().map(String::strip).noneMatch(name::equalsIgnoreCase))
                .toList();
        if (!unlisted.isEmpty()) {
            reading.warnings()
                    .accept(path + ": the export's catalog does not list " + String.join(", ", unlisted)
                            + " as captured, so that is not archived.");
        }
    }

    @Override
    public <T> T retrying(Supplier<T> work) {
        restartable.incrementAndGet();
        try {
            while (true) {
                try {
                    return work.get();
                } catch (LogOrder.NeedsSorting e) {
                    // The file is known now, and sorted rows never end here, so this happens once for each file.
                }
            }
        } finally {
            restartable.decrementAndGet();
        }
    }
}
