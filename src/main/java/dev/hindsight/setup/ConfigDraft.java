package dev.hindsight.setup;

import static java.util.Objects.requireNonNull;

import dev.hindsight.config.Config;
import dev.hindsight.config.SqlServerUrl;
import dev.hindsight.config.WarehouseSettings;
import dev.hindsight.report.Failure;
import dev.hindsight.warehouse.Engine;
import dev.hindsight.warehouse.Warehouses;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The text of a first {@code hindsight.yaml}, and the passwords that are kept out of it. */
final class ConfigDraft {
    static final String SECRETS = ".secrets";

    private static final String SOURCE = "source";
    private static final String WAREHOUSE = "warehouse";

    private final Path file;
    private final Init.Request request;
    private final Map<String, String> environment;
    private final @Nullable Path extracts;
    private final Map<String, ConnectionString> urls = new TreeMap<>();

    /** {@code here} is where a relative folder of exports starts. */
    ConfigDraft(Path file, Path here, String source, Init.Request request, Map<String, String> environment) {
        this.file = file;
        this.request = request;
        this.environment = environment;
        if (SqlServerUrl.hasPrefix(source.strip())) {
            urls.put(SOURCE, ConnectionString.of(source, "SOURCE"));
            extracts = null;
        } else if (!source.isBlank() && isFolder(here, source)) {
            extracts = here.resolve(source).normalize();
        } else {
            // It is not repeated, as it may be a connection string of another kind.
            throw Failure.badInput(
                    "SOURCE is neither a folder of exports nor a JDBC URL of SQL Server. Write a URL in single quotes, as in"
                            + " 'jdbc:sqlserver://db.example.com:1433;databaseName=Shop;user=hindsight'.");
        }
        urls.put(
                WAREHOUSE,
                ConnectionString.of(
                        Objects.requireNonNullElse(request.warehouse(), WarehouseSettings.DEFAULT_URL), "--warehouse"));
        String warehouse = requireNonNull(urls.get(WAREHOUSE)).url();
        if (!warehouse.matches("(?s)jdbc:.*|\\$\\{\\w++}")
                && Warehouses.findEngine(warehouse).isEmpty()) {
            throw Failure.badInput("--warehouse takes a URL such as " + Warehouses.EXAMPLE_URLS + ".");
        }
    }

    private static boolean isFolder(Path here, String name) {
        try {
            return Files.isDirectory(here.resolve(name));
        } catch (InvalidPathException e) {
            return false;
        }
    }

    static String passwordVariable(String section) {
        return "HINDSIGHT_" + section.toUpperCase(Locale.ROOT) + "_PASSWORD";
    }

    /** The draft as it will be read, before any file is written. */
    Config config() {
        Map<String, String> variables = new HashMap<>(environment);
        urls.forEach((section, url) -> {
            if (url.password() != null) {
                variables.put(passwordVariable(section), url.password());
            }
        });
        return Config.of(file, text(null, false).getBytes(StandardCharsets.UTF_8), variables);
    }

    /** The passwords that were typed into the URLs, by the files that are to hold them. */
    Map<Path, String> passwordFiles() {
        Map<Path, String> files = new TreeMap<>();
        urls.forEach((section, url) -> {
            if (url.password() != null) {
                files.put(file.resolveSibling(passwordFile(section)), url.password());
            }
        });
        return files;
    }

    /** Several configurations may share a folder. */
    private String passwordFile(String section) {
        return SECRETS + "/" + String.valueOf(file.getFileName()).replaceFirst("\\.[^.]*+$", "") + "-" + section
                + ".password";
    }

    /** {@code reported} is the zone that the source names itself. */
    String text(@Nullable ZoneId reported) {
        return text(reported, true);
    }

    private String text(@Nullable ZoneId reported, boolean passwordsInFiles) {
        List<String> lines = new ArrayList<>(List.of(
                "# Where changes come from, and where history goes. docs/configuration.md has every setting.",
                "source:"));
        if (extracts == null) {
            lines.addAll(connection(SOURCE, passwordsInFiles));
        } else {
            lines.add("  extracts: " + path(extracts));
            if (request.encoding() != null) {
                lines.add("  encoding: " + Yaml.text(request.encoding()));
            }
        }
        lines.add(
                request.timeZone() != null
                        ? "  time_zone: " + Yaml.text(request.timeZone().getId()) + "  # of the server's clock"
                        : "  # time_zone: " + reported + "  # of the server's clock; the source says so itself");
        lines.add("  # on_gap: repair  # fix a gap that CDC cleanup has made, instead of stopping");
        lines.add("warehouse:");
        lines.addAll(connection(WAREHOUSE, passwordsInFiles));
        lines.add("mappings: mappings");
        return String.join("\n", lines) + "\n";
    }

    private List<String> connection(String section, boolean passwordsInFiles) {
        ConnectionString given = requireNonNull(urls.get(section));
        String url = "  url: " + Yaml.text(given.url());
        if (given.password() != null && passwordsInFiles) {
            return List.of(
                    url, "  password_file: " + Yaml.text(passwordFile(section).replace("${", "$${")));
        }
        boolean inVariable = given.password() != null
                || (environment.containsKey(passwordVariable(section))
                        && Warehouses.findEngine(given.url())
                                .map(Engine::hasLogin)
                                .orElse(true));
        return inVariable ? List.of(url, "  password: ${" + passwordVariable(section) + "}") : List.of(url);
    }

    /** Relative if it lies below the configuration, so that the two can move together. */
    private String path(Path folder) {
        Path home = requireNonNull(file.getParent());
        String path =
                folder.equals(home) ? "." : (folder.startsWith(home) ? home.relativize(folder) : folder).toString();
        return Yaml.text(path.replace("${", "$${"));
    }
}
