package dev.hindsight.load;

import dev.hindsight.archive.Archive;
import dev.hindsight.archive.ArchiveDamage;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.archive.seal.Head;
import dev.hindsight.audit.ArchiveViews;
import dev.hindsight.cdc.TableName;
import dev.hindsight.config.Mapping;
import dev.hindsight.config.Mappings;
import dev.hindsight.config.SourceSettings;
import dev.hindsight.fact.Star;
import dev.hindsight.report.Failure;
import dev.hindsight.report.Reporter;
import dev.hindsight.source.DatabaseFacts;
import dev.hindsight.source.Feed;
import dev.hindsight.source.Source;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One load: archives every mapped table from every feed, and only then brings the dimensions and facts up to date. */
public final class Load {
    private final Archive archive;
    private final Source source;
    private final SourceSettings settings;
    private final Reporter reporter;

    /** The archive is for this load alone, and was opened for a dry run if this is one. */
    public Load(Archive archive, Source source, SourceSettings settings, Reporter reporter) {
        this.archive = archive;
        this.source = source;
        this.settings = settings;
        this.reporter = reporter;
    }

    public LoadSummary run(Mappings mappings, LoadOptions options) {
        List<TableName> inMappings = MappedTable.namesIn(mappings);
        // A renamed table answers to its new name while its mapping still has the old one.
        List<MappedTable> mapped = MappedTable.of(
                mappings,
                options.tables().stream()
                        .map(name -> inMappings.stream().anyMatch(name::matches)
                                ? name
                                : archive.find(name).map(ArchivedTable::name).orElse(name))
                        .toList());
        LoadContext context = new LoadContext(
                archive,
                ExportLedger.open(archive),
                new ArchiveDamage(archive.warehouse(), options.dryRun()),
                settings,
                options,
                new WarnOnce(reporter));
        BatchCheck check = new BatchCheck(archive, context.reporter());
        List<TableLoad> tables = new ArrayList<>();
        mapped.forEach(table -> tables.add(new TableLoad(context, table)));
        List<Failure> faults = new ArrayList<>(mappings.faults());
        List<Feed> feeds = List.of();
        try {
            feeds = tables.isEmpty() ? feeds : source.feeds();
            ImpliedTables implied = new ImpliedTables(archive, mappings, feeds);
            tables.removeIf(table -> implied.isMappedOtherwise(table.mapped()));
            tables.forEach(table -> implied.doubt(table.mapped()).ifPresent(table::stop));
            TableNames names = new TableNames(
                    archive,
                    MappedTable.of(mappings, List.of()).stream()
                            .filter(table -> !implied.isMappedOtherwise(table))
                            .map(MappedTable::name)
                            .toList(),
                    feeds);
            names.followRenames();
            for (int i = 0; i < feeds.size(); i++) {
                archive(tables, names, feeds.subList(i, feeds.size()));
                context.ledger().save();
            }
        } catch (Failure e) {
            tables.forEach(table -> table.stop(e));
        } finally {
            tables.forEach(TableLoad::close);
        }
        tables.forEach(table -> table.checkEditor(mappings.editors()));
        tables.forEach(table -> faults.addAll(table.faults()));
        Optional<Head> head = attempt(archive::recordHead, faults).flatMap(Function.identity());
        if (!options.dryRun()) {
            check.run(
                    tables.stream().flatMap(table -> table.archived().stream()).toList(), faults);
        }
        StarLoad star = new StarLoad(archive, new Star(archive), tables, options.dryRun(), reporter, faults);
        List<Mapping> derived = options.archiveOnly()
                ? List.of()
                : MappedTable.of(mappings, List.of()).stream()
                        .flatMap(table -> table.mappings().stream())
                        .toList();
        List<LoadSummary.DimensionOutcome> dimensions =
                attempt(() -> star.dimensions(derived), faults).orElse(List.of());
        List<LoadSummary.FactOutcome> facts =
                attempt(() -> star.facts(derived, dimensions), faults).orElse(List.of());
        if (head.isPresent() && !head.map(Head::hex).equals(archive.head().map(Head::hex))) {
            // A key map has grown.
            head = attempt(archive::recordHead, faults).flatMap(Function.identity());
        }

        if (!options.dryRun()) {
            attempt(() -> new ArchiveViews(archive, reporter).refresh(), faults);
        }

        Set<String> messages = new HashSet<>();
        Feed newest = feeds.isEmpty() ? null : feeds.get(feeds.size() - 1);
        return new LoadSummary(
                tables.stream().map(TableLoad::outcome).toList(),
                dimensions,
                facts,
                faults.stream()
                        .filter(fault -> messages.add(fault.getMessage()))
                        .toList(),
                options.dryRun() ? null : head.map(Head::hex).orElse(null),
                sourceTime(newest, tables),
                newest == null ? null : retention(newest));
    }

    private static void archive(List<TableLoad> tables, TableNames names, List<Feed> feeds) {
        new ScanRounds(feeds.get(0), tables, due -> unfinished(due, names, feeds)).run();
    }

    private static List<TableLoad> unfinished(List<TableLoad> tables, TableNames names, List<Feed> feeds) {
        Lookahead.announce(feeds.get(0), tables);
        return tables.stream().filter(table -> !table.advance(names, feeds)).toList();
    }

    static <T> Optional<T> attempt(Supplier<T> work, List<Failure> faults) {
        try {
            return Optional.of(work.get());
        } catch (RuntimeException | OutOfMemoryError trouble) {
            faults.add(Failure.of(trouble));
            return Optional.empty();
        }
    }

    /**
     * When the source last committed. A table that loaded to the end has that time in its position, but every table may
     * have failed, so the source is asked too.
     */
    private @Nullable Instant sourceTime(@Nullable Feed newest, List<TableLoad> tables) {
        Stream<Instant> positions = tables.stream()
                .flatMap(table -> table.archived().stream())
                .map(table -> table.position().commitTime())
                .filter(Objects::nonNull);
        Stream<Instant> end = newest == null ? Stream.empty() : newestCommitTime(newest).stream();
        return Stream.concat(positions, end).max(Comparator.naturalOrder()).orElse(null);
    }

    private Optional<Instant> newestCommitTime(Feed feed) {
        return feed.coverage().newestCommitNow().flatMap(commit -> {
            ZoneId zone = settings.timeZone() == null ? feed.database().timeZone() : settings.timeZone();
            return zone == null
                    ? Optional.empty()
                    : Optional.of(commit.time().atZone(zone).toInstant());
        });
    }

    private static @Nullable Duration retention(Feed feed) {
        return attempt(feed::database, new ArrayList<>())
                .map(DatabaseFacts::retention)
                .orElse(null);
    }

    /** Says each message once, although every table and every export may give the same one. */
    private record WarnOnce(Reporter reporter, Set<String> said) implements Reporter {
        WarnOnce(Reporter reporter) {
            this(reporter, new HashSet<>());
        }

        @Override
        public void note(String message) {
            if (said.add(message)) {
                reporter.note(message);
            }
        }

        @Override
        public void warn(String message) {
            if (said.add(message)) {
                reporter.warn(message);
            }
        }

        @Override
        public void progress(String step, long rows) {
            reporter.progress(step, rows);
        }
    }
}
