package dev.hindsight.config;

import dev.hindsight.naming.Spelling;
import dev.hindsight.report.Failure;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.reader.UnicodeReader;

/**
 * {@code hindsight.yaml}. Its syntax and names are checked on reading, and each value only when it is asked for, so a
 * command that needs no source works without the source's variables and files.
 */
public final class Config {
    private static final Duration DEFAULT_QUERY_TIMEOUT = Duration.ofMinutes(10);
    private static final Duration DEFAULT_CAPTURE_TIMEOUT = Duration.ofMinutes(15);
    private static final Duration DEFAULT_AFTER_LOAD_TIMEOUT = Duration.ofHours(6);
    private static final int DEFAULT_CONNECTIONS = 4;
    private static final List<String> SERVER_ONLY =
            List.of("user", "password", "password_file", "query_timeout", "capture_timeout", "connections");
    private static final List<String> OF_FILES = List.of("encoding", "null_text", "quote", "escape", "decimal_mark");

    private final Path file;
    private final Setting root;

    private Config(Path file, Setting root) {
        this.file = file;
        this.root = root;
    }

    public static Config read(Path file, Map<String, String> environment) {
        Path absolute = file.toAbsolutePath().normalize();
        if (Files.notExists(absolute)) {
            throw Failure.badInput(absolute + " does not exist. Run hindsight init to draft it, or name another file"
                    + " with -c FILE.");
        }
        return of(absolute, YamlFile.bytes(absolute), environment);
    }

    /** As if a file at this absolute path had this content. */
    public static Config of(Path absolute, byte[] content, Map<String, String> environment) {
        Setting root = YamlFile.parse(absolute, content).expanding(environment);
        root.allowing(
                List.of("source", "warehouse", "mappings", "after_load", "after_load_timeout", "metrics", "defaults"));
        root.get("defaults").allowing(MappingFile.DEFAULTS);
        root.get("source")
                .allowing(
                        Stream.of(List.of("url", "extracts", "time_zone", "on_gap", "retention"), SERVER_ONLY, OF_FILES)
                                .flatMap(List::stream)
                                .toList());
        root.get("warehouse")
                .allowing(List.of("url", "schema", "user", "password", "password_file", "memory_limit", "properties"));
        root.get("metrics").allowing(List.of("textfile", "pushgateway", "job", "port"));
        return new Config(absolute, root);
    }

    public Path file() {
        return file;
    }

    /** Where relative paths start. */
    public Path folder() {
        return Objects.requireNonNull(file.getParent());
    }

    public SourceSettings source() {
        Setting source = root.get("source");
        boolean live = source.get("url").isGiven();
        if (live == source.get("extracts").isGiven()) {
            throw source.fault("give either url, for a live SQL Server, or extracts, for a folder of exports"
                    + (live ? ", and not both." : "."));
        }
        for (String name : SERVER_ONLY) {
            if (!live && source.get(name).isWritten()) {
                throw source.get(name).fault("it applies only with url. Remove it.");
            }
        }
        ZoneId zone = timeZone().orElse(null);
        FileSettings files = files();
        boolean repairGaps = source.get("on_gap").ifGiven(Config::repairsGaps).orElse(false);
        if (!live) {
            return new SourceSettings.Extracts(
                    source.get("extracts").as(this::path),
                    files.encoding(),
                    files.nullText(),
                    files.signs(),
                    zone,
                    repairGaps);
        }
        return new SourceSettings.Server(
                source.get("url").as(Config::serverUrl),
                source.get("user").textOrNull(),
                password(source),
                zone,
                repairGaps,
                source.get("query_timeout").ifGiven(SettingValues::duration).orElse(DEFAULT_QUERY_TIMEOUT),
                source.get("capture_timeout").ifGiven(SettingValues::duration).orElse(DEFAULT_CAPTURE_TIMEOUT),
                source.get("connections").ifGiven(SettingValues::connections).orElse(DEFAULT_CONNECTIONS));
    }

    /** Of the source's clock. Like {@link #files}, this needs none of the source's variables. */
    public Optional<ZoneId> timeZone() {
        return root.get("source").get("time_zone").ifGiven(SettingValues::zone);
    }

    /** For exports, and with any source for the file of an adoption. */
    public FileSettings files() {
        return FileSettings.read(root.get("source"));
    }

    /** Whether the source is live. Unlike {@link #source}, this needs none of its variables. */
    public boolean readsServer() {
        return root.get("source").get("url").isGiven();
    }

    /** How long the source keeps changes, for where it cannot say. */
    public Optional<Duration> retention() {
        return root.get("source").get("retention").ifGiven(SettingValues::duration);
    }

    public WarehouseSettings warehouse() {
        Setting warehouse = root.get("warehouse");
        Map<String, String> properties = new HashMap<>();
        warehouse.get("properties").entries().forEach((name, value) -> properties.put(name, value.anyText()));
        return new WarehouseSettings(
                warehouse.get("url").ifGiven(url -> url).orElse(WarehouseSettings.DEFAULT_URL),
                warehouse.get("user").textOrNull(),
                password(warehouse),
                folder(),
                warehouse.get("memory_limit").ifGiven(SettingValues::size).orElse(null),
                properties,
                warehouse.get("schema").ifGiven(Spelling::schema).orElse(null));
    }

    public Path mappingsFolder() {
        return root.get("mappings").ifGiven(this::path).orElse(folder().resolve("mappings"));
    }

    /** Reads the mappings folder afresh. */
    public Mappings mappings() {
        return MappingsFolder.read(mappingsFolder(), root.get("defaults").verbatim());
    }

    /** Reads only {@code changed_by}, afresh. It never fails: a folder or file that cannot be read adds nothing. */
    public Editors editors() {
        Setting defaults = root.get("defaults").verbatim();
        try {
            return MappingsFolder.editors(mappingsFolder(), defaults);
        } catch (Failure reportedByLoad) {
            return new Editors(defaults);
        }
    }

    /** The program to run after a load, and its arguments; empty if there is none. One line of text goes to the shell. */
    public List<String> afterLoad() {
        Setting command = root.get("after_load");
        if (command.isList()) {
            return command.items().stream().map(Setting::anyText).toList();
        }
        if (command.isNull()) {
            return List.of();
        }
        // The shell fills in its own variables, so that their values are never read as commands.
        String line = command.verbatim().text();
        return System.getProperty("os.name").startsWith("Windows")
                ? List.of("cmd.exe", "/c", line)
                : List.of("/bin/sh", "-c", line);
    }

    public Duration afterLoadTimeout() {
        return root.get("after_load_timeout").ifGiven(SettingValues::duration).orElse(DEFAULT_AFTER_LOAD_TIMEOUT);
    }

    public Optional<MetricsSettings> metrics() {
        Setting metrics = root.get("metrics");
        if (metrics.isNull()) {
            return Optional.empty();
        }
        return Optional.of(new MetricsSettings(
                metrics.get("textfile").ifGiven(this::path).orElse(null),
                metrics.get("pushgateway").ifGiven(SettingValues::webAddress).orElse(null),
                metrics.get("job").ifGiven(job -> job).orElse("hindsight"),
                metrics.get("port").ifGiven(SettingValues::port).orElse(null)));
    }

    private Path path(String text) {
        return folder().resolve(text).normalize();
    }

    private @Nullable String password(Setting section) {
        Setting secret = section.get("password_file");
        if (!secret.isGiven()) {
            return section.get("password").textOrNull();
        }
        if (section.get("password").isGiven()) {
            throw secret.fault("password is set too. Remove one of the two.");
        }
        // The path is not shown, in case the password itself was typed here.
        try (InputStream in = Files.newInputStream(secret.as(this::path))) {
            byte[] bytes = in.readNBytes(YamlFile.MOST_BYTES);
            String password = IOUtils.toString(new UnicodeReader(new ByteArrayInputStream(bytes)))
                    .replaceFirst("[\r\n]++\\z", "");
            if (password.isEmpty() || password.lines().count() > 1) {
                throw secret.fault("the file must hold the password alone, on one line.");
            }
            return password;
        } catch (IOException e) {
            throw secret.fault("the file cannot be read: " + YamlFile.reason(e) + ". It should be UTF-8 text, and its"
                    + " path starts at " + folder() + ".");
        }
    }

    private static String serverUrl(String url) {
        if (!SqlServerUrl.hasPrefix(url)) {
            throw new IllegalArgumentException(
                    "write a JDBC URL, as in jdbc:sqlserver://db.example.com;databaseName=Shop");
        }
        return url;
    }

    private static boolean repairsGaps(String choice) {
        return switch (choice.toLowerCase(Locale.ROOT)) {
            case "repair" -> true;
            case "stop" -> false;
            default -> throw new IllegalArgumentException("write stop or repair");
        };
    }
}
