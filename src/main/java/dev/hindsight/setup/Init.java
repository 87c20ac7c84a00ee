package dev.hindsight.setup;

import static java.util.Objects.requireNonNull;

import dev.hindsight.cdc.CaptureInstance;
import dev.hindsight.cdc.TableName;
import dev.hindsight.config.Config;
import dev.hindsight.config.Mapping;
import dev.hindsight.config.Mappings;
import dev.hindsight.config.SourceSettings;
import dev.hindsight.config.TableSettings;
import dev.hindsight.naming.WarehouseNames;
import dev.hindsight.operate.Sources;
import dev.hindsight.report.ExitStatus;
import dev.hindsight.report.Failure;
import dev.hindsight.report.Reporter;
import dev.hindsight.report.Suggestions;
import dev.hindsight.source.Feed;
import dev.hindsight.source.Source;
import dev.hindsight.source.sqlserver.ServerSurvey;
import dev.hindsight.source.sqlserver.SqlServerSource;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Drafts the configuration and the mappings that are missing. It writes only once the source has answered, and overwrites nothing. */
public final class Init {
    /** Of a dimension's name. It leaves room for {@code dim_}, a number and the view's {@code _current}. */
    private static final int LONGEST_STEM = 46;

    private final Path file;
    private final Path here;
    private final Map<String, String> environment;
    private final Reporter reporter;

    /**
     * What the command line says.
     *
     * @param source a JDBC URL or a folder; null for the one that the configuration has
     * @param tables empty for every captured table
     */
    public record Request(
            @Nullable String source,
            @Nullable String warehouse,
            @Nullable ZoneId timeZone,
            @Nullable String encoding,
            List<TableName> tables) {
        @Override
        public String toString() {
            return "a request to init";
        }
    }

    /** A file that was written, and a few words on it. */
    public record Written(Path file, String about) {}

    /** {@code feed} is null while CDC is off. */
    private record SourceView(@Nullable Feed feed, @Nullable ZoneId zone) {}

    public Init(Path file, Path here, Map<String, String> environment, Reporter reporter) {
        this.file = file.toAbsolutePath().normalize();
        this.here = here.toAbsolutePath();
        this.environment = environment;
        this.reporter = reporter;
    }

    public List<Written> run(Request request) {
        boolean fresh = Files.notExists(file, LinkOption.NOFOLLOW_LINKS);
        ConfigDraft draft =
                request.source() == null ? null : new ConfigDraft(file, here, request.source(), request, environment);
        if (fresh && draft == null) {
            throw Failure.badInput(
                    file + " does not exist, so init needs a SOURCE: a folder of exports, or a URL such as"
                            + " 'jdbc:sqlserver://db.example.com;databaseName=Shop;user=hindsight'.");
        }
        Config config = fresh ? requireNonNull(draft).config() : Config.read(file, environment);
        if (!fresh) {
            requireAgreement(config, draft, request);
        }
        List<Mapping> existing = existingMappings(config);
        try (Source source = Sources.open(config.source(), reporter)) {
            ServerSurvey survey = source instanceof SqlServerSource server ? server.survey() : null;
            SourceView view = fresh ? firstView(survey, source) : view(survey, source);
            if (fresh && request.timeZone() == null && view.zone() == null) {
                throw Failure.badInput(
                        "Commit times are in the server's local time, and the source cannot name its zone. Run init again with"
                                + " --time-zone and an IANA name, such as Europe/Berlin or UTC. Nothing was written.");
            }
            Map<Path, MappingDraft> mappings =
                    draftMappings(config.mappingsFolder(), view.feed(), survey, request.tables(), existing);
            List<Written> written = fresh ? writeConfig(requireNonNull(draft), view.zone()) : new ArrayList<>();
            mappings.forEach((path, mapping) -> written.add(create(
                    path,
                    mapping.text(),
                    mapping.table()
                            + (mapping.hasDimension()
                                    ? " as " + mapping.dimension()
                                    : ", archive only: no key is known"))));
            if (mappings.isEmpty() && existing.isEmpty()) {
                reporter.warn(
                        "The source shows no captured table. Name those you want, as in hindsight init --table dbo.customer."
                                + " Then hindsight doctor prints the statements that a DBA needs to capture them.");
            }
            return written;
        }
    }

    /** With a configuration in place, the arguments may only repeat what it says, since init overwrites nothing. */
    private void requireAgreement(Config config, @Nullable ConfigDraft draft, Request request) {
        boolean agrees = draft == null
                ? request.warehouse() == null && request.timeZone() == null && request.encoding() == null
                : placeOf(draft.config().source()).equals(placeOf(config.source()))
                        && (request.timeZone() == null
                                || request.timeZone().equals(config.source().timeZone()))
                        && (request.warehouse() == null
                                || draft.config()
                                        .warehouse()
                                        .url()
                                        .equals(config.warehouse().url()));
        if (!agrees) {
            throw Failure.badInput(file
                    + " exists, and init overwrites nothing. To change its settings, edit it; to start afresh, use another folder."
                    + " hindsight init alone drafts the mappings that it lacks.");
        }
    }

    private static Object placeOf(SourceSettings source) {
        return source instanceof SourceSettings.Extracts extracts
                ? List.of(extracts.folder(), extracts.encoding())
                : ((SourceSettings.Server) source).url();
    }

    private static List<Mapping> existingMappings(Config config) {
        if (!hasMappings(config)) {
            return List.of();
        }
        Mappings mappings = config.mappings();
        if (!mappings.faults().isEmpty()) {
            throw Failure.badInput(
                    mappings.faults().get(0).getMessage() + " Until then init cannot tell which tables are mapped.");
        }
        return mappings.usable();
    }

    static boolean hasMappings(Config config) {
        String[] names = config.mappingsFolder().toFile().list();
        return names != null && Arrays.stream(names).anyMatch(name -> name.matches("(?i)[^.].*\\.ya?ml"));
    }

    /** A source's failure names settings in a file that is not written yet, so it is restated for the command line. */
    private SourceView firstView(@Nullable ServerSurvey survey, Source source) {
        try {
            return view(survey, source);
        } catch (Failure failure) {
            if (survey == null || failure.status() != ExitStatus.BAD_INPUT) {
                throw failure;
            }
            throw Failure.badInput(failure.getMessage()
                    + "\nNothing was written. For init, source.url is the URL that you gave, the user is its ;user=NAME,"
                    + " and the password comes from " + ConfigDraft.passwordVariable("source") + ".");
        }
    }

    private SourceView view(@Nullable ServerSurvey survey, Source source) {
        if (survey != null) {
            if (DbaScript.isSystemDatabase(survey.login().database())) {
                throw Failure.badInput(
                        "The URL leads to a system database, which cannot have CDC. Add ;databaseName=NAME to it.");
            }
            if (survey.isCdcEnabled().equals(Optional.of(false))) {
                reporter.warn(
                        "CDC is not enabled in this database. hindsight doctor prints the statements that a DBA needs.");
                return new SourceView(null, survey.facts().timeZone());
            }
        }
        List<Feed> feeds = source.feeds();
        if (feeds.isEmpty()) {
            throw Failure.badInput(
                    "There is no export to draft mappings from. docs/extracts.md lists an export's files.");
        }
        Feed newest = feeds.get(feeds.size() - 1);
        return new SourceView(
                newest,
                feeds.stream().allMatch(feed -> feed.database().timeZone() != null)
                        ? newest.database().timeZone()
                        : null);
    }

    private Map<Path, MappingDraft> draftMappings(
            Path folder,
            @Nullable Feed feed,
            @Nullable ServerSurvey survey,
            List<TableName> named,
            List<Mapping> existing) {
        List<TableName> captured = feed == null
                ? List.of()
                : feed.instances().stream()
                        .filter(feed::holdsChangesOf)
                        .map(CaptureInstance::table)
                        .distinct()
                        .sorted(Comparator.comparing(TableName::toString))
                        .toList();
        // A table that is only joined may need no dimension, so it gets a mapping only if it is asked for.
        List<TableName> mapped = existing.stream()
                .filter(mapping -> named.isEmpty() || !mapping.implied())
                .map(Mapping::source)
                .collect(Collectors.toCollection(ArrayList::new));
        Set<String> dimensions = existing.stream()
                .flatMap(mapping -> mapping.derived().stream())
                .map(TableSettings::name)
                .collect(Collectors.toCollection(HashSet::new));
        Map<Path, MappingDraft> drafts = new LinkedHashMap<>();
        for (TableName table : named.isEmpty() ? captured : named) {
            if (mapped.stream().anyMatch(table::matches)) {
                continue;
            }
            mapped.add(table);
            List<CaptureInstance> instances = feed == null ? List.of() : feed.instancesOf(table);
            TableName spelled = instances.isEmpty() ? table : instances.get(0).table();
            String stem = unusedStem(folder, spelled, dimensions);
            MappingDraft.Hints hints = survey == null
                    ? MappingDraft.Hints.NONE
                    : new MappingDraft.Hints(
                            new JoinDraft(spelled, survey, feed).lines(), survey.caseSensitiveColumns(spelled));
            if (feed != null && instances.isEmpty()) {
                reporter.warn("The source shows no capture instance for " + table + "; see hindsight doctor."
                        + Suggestions.didYouMean(
                                table.toString(),
                                captured.stream().map(TableName::toString).toList()));
            }
            drafts.put(
                    folder.resolve(stem + ".yaml"),
                    feed == null || instances.isEmpty()
                            ? MappingDraft.beforeCapture(table, "dim_" + stem, hints)
                            : MappingDraft.of(new KnownColumns(feed, instances), "dim_" + stem, hints));
        }
        return drafts;
    }

    /** A name for a file and, after {@code dim_}, for a dimension and its view, which it then reserves. */
    private static String unusedStem(Path folder, TableName table, Set<String> dimensions) {
        String words = WarehouseNames.snakeCase(
                table.schema().equalsIgnoreCase("dbo") ? table.table() : table.schema() + " " + table.table());
        String wanted = WarehouseNames.shortened(words, LONGEST_STEM).replaceFirst("_$", "");
        for (int number = 1; ; number++) {
            String stem = number == 1 ? wanted : wanted + "_" + number;
            String name = "dim_" + stem;
            if (!Files.exists(folder.resolve(stem + ".yaml"))
                    && !dimensions.contains(name + "_current")
                    && !dimensions.contains(name.replaceFirst("_current$", ""))
                    && dimensions.add(name)) {
                return stem;
            }
        }
    }

    private List<Written> writeConfig(ConfigDraft draft, @Nullable ZoneId reported) {
        List<Written> written = new ArrayList<>();
        Path secrets = file.resolveSibling(ConfigDraft.SECRETS);
        Map<Path, String> passwords = draft.passwordFiles();
        for (Path path : passwords.keySet()) {
            if (Files.exists(path)) {
                throw Failure.badInput(path + " exists, and init overwrites nothing. Remove it, and run init again.");
            }
        }
        if (!passwords.isEmpty() && Files.notExists(secrets.resolve(".gitignore"))) {
            create(secrets.resolve(".gitignore"), "*\n", "");
        }
        passwords.forEach((path, password) ->
                written.add(create(path, password + "\n", "the password from the URL", ownerOnly())));
        written.add(create(file, draft.text(reported), "the configuration"));
        return written;
    }

    private FileAttribute<?>[] ownerOnly() {
        return file.getFileSystem().supportedFileAttributeViews().contains("posix")
                ? new FileAttribute<?>[] {
                    PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------"))
                }
                : new FileAttribute<?>[0];
    }

    private static Written create(Path path, String text, String about, FileAttribute<?>... attributes) {
        try {
            Files.createDirectories(requireNonNull(path.getParent()));
            Files.writeString(Files.createFile(path, attributes), text);
            return new Written(path, about);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
