package dev.hindsight.setup;

import dev.hindsight.archive.Archive;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.cdc.TableName;
import dev.hindsight.config.Config;
import dev.hindsight.config.Editors;
import dev.hindsight.config.Mapping;
import dev.hindsight.config.Mappings;
import dev.hindsight.config.SourceSettings;
import dev.hindsight.config.WarehouseSettings;
import dev.hindsight.load.MappedTable;
import dev.hindsight.operate.Sources;
import dev.hindsight.operate.Status;
import dev.hindsight.output.Text;
import dev.hindsight.report.Failure;
import dev.hindsight.report.Reporter;
import dev.hindsight.setup.Finding.Check;
import dev.hindsight.source.ColumnChoice;
import dev.hindsight.source.DatabaseFacts;
import dev.hindsight.source.Feed;
import dev.hindsight.source.Source;
import dev.hindsight.source.sqlserver.ServerSurvey;
import dev.hindsight.source.sqlserver.SqlServerSource;
import dev.hindsight.warehouse.NothingLoaded;
import dev.hindsight.warehouse.Warehouse;
import dev.hindsight.warehouse.WarehouseBusy;
import dev.hindsight.warehouse.Warehouses;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Checks every prerequisite of a load, and writes nothing to the source or the warehouse. One that fails does not stop the others. */
public final class Doctor {
    private static final int RUNS_CONSIDERED = 30;

    /** Drops a source's warnings, since each is reported as a finding. */
    private final Reporter notesOnly;

    private final Config config;
    private final @Nullable Duration interval;
    private final List<Finding> findings = new ArrayList<>();
    private List<ArchivedTable> archived = List.of();
    private Editors editors = Editors.NONE;
    private @Nullable Status status;
    private @Nullable String database;

    /** {@code database} is the one that the statements are for; null if no server was reached. */
    public record Report(List<Finding> findings, @Nullable String database) {
        public long count(Finding.Verdict verdict) {
            return findings.stream()
                    .filter(finding -> finding.verdict() == verdict)
                    .count();
        }

        /** The statements that fix faults and warnings, and then, as comments, those that only let the login see more. */
        public List<String> script() {
            Set<String> needed = statements(finding -> finding.verdict() != Finding.Verdict.UNKNOWN);
            Set<String> optional = statements(finding -> finding.verdict() == Finding.Verdict.UNKNOWN);
            optional.removeAll(needed);
            List<String> lines = new ArrayList<>(needed);
            if (!optional.isEmpty()) {
                lines.add("-- Optional. These let doctor see what it now calls unknown:");
                optional.forEach(statement -> lines.add("-- " + statement));
            }
            if (database != null && !lines.isEmpty()) {
                lines.add(0, "USE " + DbaScript.name(database) + ";");
            }
            return lines;
        }

        private Set<String> statements(Predicate<Finding> wanted) {
            return findings.stream()
                    .filter(wanted)
                    .flatMap(finding -> finding.statements().stream())
                    .collect(Collectors.toCollection(LinkedHashSet::new));
        }
    }

    /** {@code interval} is the planned time between loads; null to go by the recorded runs. */
    public Doctor(Config config, @Nullable Duration interval, Reporter reporter) {
        this.config = config;
        this.interval = interval;
        notesOnly = new Reporter() {
            @Override
            public void note(String message) {
                reporter.note(message);
            }

            @Override
            public void warn(String message) {}
        };
    }

    public Report examine() {
        List<MappedTable> tables =
                attempt(Check.CONFIGURATION, this::mappedTables).orElse(List.of());
        attempt(Check.CONFIGURATION, () -> List.of(config.afterLoad(), config.afterLoadTimeout(), config.metrics()));
        attempt(Check.CONFIGURATION, config::warehouse)
                .ifPresent(settings -> check(Check.WAREHOUSE, () -> List.of(warehouse(settings))));
        SourceSettings source = attempt(Check.CONFIGURATION, config::source).orElse(null);
        if (source instanceof SourceSettings.Server server) {
            server(server, tables);
        } else if (source instanceof SourceSettings.Extracts extracts) {
            extracts(extracts, tables);
        }
        for (Check check : Check.values()) {
            if (findings.stream().noneMatch(finding -> finding.check() == check) && applies(check, source)) {
                findings.add(check.unknown("Not checked, because of a fault above."));
            }
        }
        return new Report(
                findings.stream().sorted(Comparator.comparing(Finding::check)).toList(), database);
    }

    private boolean applies(Check check, @Nullable SourceSettings source) {
        return switch (check) {
            case POSITION -> false;
            case TLS, EDITION, DATABASE, AGENT, CAPTURE, CAPTURE_ERRORS, GRANTS ->
                !(source instanceof SourceSettings.Extracts);
            default -> true;
        };
    }

    private <T> Optional<T> attempt(Check check, Supplier<T> work) {
        try {
            return Optional.of(work.get());
        } catch (Failure | UncheckedIOException trouble) {
            findings.add(check.fault(Failure.of(trouble).getMessage()));
            return Optional.empty();
        }
    }

    private void check(Check check, Supplier<List<Finding>> work) {
        attempt(check, work).ifPresent(findings::addAll);
    }

    private List<MappedTable> mappedTables() {
        Mappings mappings = config.mappings();
        editors = mappings.editors();
        mappings.faults().forEach(fault -> findings.add(Check.CONFIGURATION.fault(fault.getMessage())));
        if (mappings.faults().isEmpty()) {
            findings.add(Check.CONFIGURATION.ok("Every mapping can be read."));
        }
        return MappedTable.of(mappings, List.of());
    }

    private Finding warehouse(WarehouseSettings settings) {
        String state;
        try (Warehouse warehouse = Warehouses.openForReading(settings, notesOnly)) {
            status = Status.read(Archive.open(warehouse), config, RUNS_CONSIDERED);
            archived = Archive.open(warehouse).tables();
            state = "It holds the history of " + Text.count(status.tables().size(), "table");
        } catch (NothingLoaded empty) {
            state = "It holds no history yet";
        } catch (WarehouseBusy busy) {
            return Check.WAREHOUSE.unknown(busy.getMessage());
        }
        return Warehouses.engine(settings).checkRights(settings)
                ? Check.WAREHOUSE.ok(state + ", and a load may write to it.")
                : Check.WAREHOUSE.unknown(state + ". Whether a load may write to it shows only when one does.");
    }

    private void server(SourceSettings.Server settings, List<MappedTable> tables) {
        findings.add(ServerChecks.tls(settings.url()));
        attempt(Check.CONNECTION, () -> {
            try (SqlServerSource source = new SqlServerSource(settings, notesOnly)) {
                ServerSurvey survey = source.survey();
                ServerSurvey.Login login = survey.login();
                database = login.database();
                findings.add(Check.CONNECTION.ok(
                        "Connected to " + login.database() + " on " + survey + " as " + login.login() + "."));
                connected(settings, survey, new DbaScript(login), source, tables);
                return login;
            }
        });
    }

    private void connected(
            SourceSettings.Server settings,
            ServerSurvey survey,
            DbaScript script,
            Source source,
            List<MappedTable> tables) {
        DatabaseFacts facts = survey.facts();
        ServerChecks server = new ServerChecks(survey, script);
        Finding cdc = server.database();
        findings.addAll(List.of(server.edition(), cdc, server.agent()));
        findings.addAll(server.login(facts));
        findings.add(ClockChecks.zone(settings.timeZone(), facts.timeZone(), survey.clock()));
        check(
                Check.RETENTION,
                () -> List.of(schedule()
                        .retention(
                                facts.retention(),
                                config.retention().orElse(null),
                                server.lacksCleanupJob(),
                                server.grantsForJobs())));
        if (DbaScript.isSystemDatabase(script.login().database())) {
            return;
        }
        Feed feed = cdc.verdict() == Finding.Verdict.FAULT
                ? null
                : attempt(Check.DATABASE, () -> source.feeds().get(0)).orElse(null);
        if (feed != null) {
            ZoneId zone = settings.timeZone() == null ? facts.timeZone() : settings.timeZone();
            check(Check.CAPTURE, () -> new CaptureChecks(survey, script, feed, zone, server.isAzureDatabase()).all());
        }
        LiveTableChecks live = new LiveTableChecks(survey, script);
        checkTables(tables, feed, (table, isJoined) -> live.of(table, isJoined, feed, status));
    }

    private void extracts(SourceSettings.Extracts settings, List<MappedTable> tables) {
        try (Source source = Sources.open(settings, notesOnly)) {
            List<Feed> feeds = attempt(Check.CONNECTION, source::feeds).orElse(null);
            if (feeds == null) {
                return;
            }
            if (feeds.isEmpty()) {
                findings.add(Check.CONNECTION.fault(
                        settings.folder() + " holds no export. docs/extracts.md lists an export's files."));
                return;
            }
            Feed newest = feeds.get(feeds.size() - 1);
            check(
                    Check.CONNECTION,
                    () -> List.of(Check.CONNECTION.ok("Found " + Text.count(feeds.size(), "export") + ". The newest, "
                            + newest.name() + ", reaches "
                            + newest.end()
                                    .map(end -> end.lsn() + " (" + end.time() + " on the server's clock)")
                                    .orElse("no commit")
                            + ".")));
            findings.add(
                    Check.CAPTURE.unknown(
                            "Exports do not show the server's edition, Agent, capture job or grants. Run doctor where the server can be reached."));
            check(
                    Check.TIME_ZONE,
                    () -> List.of(ClockChecks.zone(
                            settings.timeZone(), newest.database().timeZone(), null)));
            check(
                    Check.RETENTION,
                    () -> List.of(schedule()
                            .retention(
                                    newest.database().retention(),
                                    config.retention().orElse(null),
                                    false,
                                    List.of())));
            checkTables(tables, newest, (table, isJoined) -> TableChecks.inExport(table, isJoined, newest, status));
        }
    }

    /** Checks each table by itself, and then the settings that draw on several. {@code feed} is null while CDC is off. */
    private void checkTables(
            List<MappedTable> tables, @Nullable Feed feed, BiFunction<MappedTable, Boolean, List<Finding>> checks) {
        List<Mapping> mappings =
                tables.stream().flatMap(table -> table.mappings().stream()).toList();
        Map<MappedTable, KnownColumns> captured = new LinkedHashMap<>();
        for (MappedTable table : tables) {
            check(Check.TABLE, () -> {
                List<Finding> found = checks.apply(table, isJoined(table, mappings));
                if (feed != null && !feed.instancesOf(table.name()).isEmpty()) {
                    captured.put(table, new KnownColumns(feed, feed.instancesOf(table.name())));
                }
                return found;
            });
        }
        check(Check.COLUMNS, () -> new QueryChecks(captured, archived, this::lacksKey, notesOnly).of(mappings));
        captured.forEach((table, known) -> check(Check.COLUMNS, () -> editor(table, known)));
        check(Check.COLUMNS, () -> UnusedDefaults.among(captured, editors).stream()
                .map(message -> Check.COLUMNS.warning(config.file() + ", " + message))
                .toList());
    }

    /** As for a load, a column that only the archive still has will do. */
    private List<Finding> editor(MappedTable table, KnownColumns known) {
        ColumnChoice choice = table.choice(null);
        Stream<String> inArchive = archived.stream()
                .filter(loaded -> loaded.name().matches(table.name()))
                .flatMap(loaded -> loaded.columnNames().stream());
        List<String> columns = Stream.concat(known.captured().stream(), inArchive)
                .distinct()
                .collect(Collectors.toCollection(ArrayList::new));
        columns.removeAll(choice.excludedAmong(columns));
        return editors.faultOf(table.name(), columns, choice.excluded()).stream()
                .map(fault -> Check.COLUMNS.fault(fault.getMessage()).on(table.name()))
                .toList();
    }

    private static boolean isJoined(MappedTable table, List<Mapping> mappings) {
        return table.mappings().get(0).implied()
                || mappings.stream()
                        .flatMap(mapping -> mapping.tables().stream().skip(1))
                        .anyMatch(table.name()::matches);
    }

    private boolean lacksKey(TableName table) {
        return findings.stream()
                .anyMatch(finding -> finding.check() == Check.KEY
                        && finding.verdict() == Finding.Verdict.FAULT
                        && finding.table() != null
                        && finding.table().matches(table));
    }

    private Schedule schedule() {
        return Schedule.of(interval, status == null ? List.of() : status.runs(), Instant.now());
    }
}
