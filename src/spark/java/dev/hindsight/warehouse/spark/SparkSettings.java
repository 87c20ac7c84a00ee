package dev.hindsight.warehouse.spark;

import dev.hindsight.config.WarehouseSettings;
import dev.hindsight.report.Failure;
import dev.hindsight.warehouse.NameLimit;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.ServiceLoader;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.apache.commons.text.similarity.LevenshteinDistance;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.CatalogUtil;
import org.apache.iceberg.catalog.Namespace;
import org.apache.spark.scheduler.ExternalClusterManager;
import org.jspecify.annotations.Nullable;

/**
 * What {@code spark:LOCATION;name=value;...} and {@code warehouse.properties} say.
 *
 * @param spark Spark's settings, {@code spark.master} among them
 * @param catalog the Iceberg catalog's properties
 * @param lockFile in the warehouse if that is a local folder, or else beside the configuration
 */
record SparkSettings(Map<String, String> spark, Map<String, String> catalog, Namespace namespace, Path lockFile) {
    static final String MASTER = "spark.master";

    static final String PREFIX = "spark:";
    private static final Pattern SCHEME = Pattern.compile("^[A-Za-z][A-Za-z0-9+.-]+:");
    private static final Pattern BUILT_IN_MASTERS =
            Pattern.compile("local(\\[([1-9]\\d*|\\*)(,\\s*\\d+)?])?|local-cluster\\[[\\d\\s,]+]|spark://.+");
    private static final NameLimit OWN_SCHEMA =
            NameLimit.of("[^\\w-]", "on Spark it may hold only ASCII letters, digits, _ and -", NameLimit.Part.SCHEMA);
    private static final String EXAMPLE = "as in spark:lake or spark:s3://bucket/lake;master=spark://host:7077";

    static SparkSettings of(WarehouseSettings settings) {
        List<String> parts = List.of(settings.url().substring(PREFIX.length()).split(";", -1));
        String location = parts.get(0).strip();
        if (location.startsWith("//")) {
            throw Failure.badInput(
                    "warehouse.url names a Spark master where the tables' location belongs. Write it " + EXAMPLE + ".");
        }
        Map<String, String> options = options(parts.subList(1, parts.size()));
        options.putAll(settings.properties());

        Namespace namespace = namespace(options.remove("namespace"), settings.schema());
        Map<String, String> spark = new TreeMap<>();
        spark.put(MASTER, Objects.requireNonNullElse(options.remove("master"), "local[*]"));
        options.keySet().forEach(SparkSettings::refuseMisspelling);
        Map<String, String> catalog = new TreeMap<>();
        options.forEach((name, value) -> (name.startsWith("spark.") ? spark : catalog).put(name, value));
        checkMaster(spark.getOrDefault(MASTER, ""));
        if (!catalog.containsKey(CatalogProperties.CATALOG_IMPL)) {
            catalog.putIfAbsent(CatalogUtil.ICEBERG_CATALOG_TYPE, CatalogUtil.ICEBERG_CATALOG_TYPE_HADOOP);
        }
        addLogin(catalog, settings);

        boolean folderIsCatalog =
                CatalogUtil.ICEBERG_CATALOG_TYPE_HADOOP.equals(catalog.get(CatalogUtil.ICEBERG_CATALOG_TYPE));
        if (location.isEmpty() && folderIsCatalog) {
            throw Failure.badInput("warehouse.url does not say where the tables are kept. Write it " + EXAMPLE + ".");
        }
        Path lockFolder = settings.folder();
        // A REST catalog takes the name of one of its warehouses here.
        boolean isName = CatalogUtil.ICEBERG_CATALOG_TYPE_REST.equals(catalog.get(CatalogUtil.ICEBERG_CATALOG_TYPE));
        location = location.replaceFirst("^file:(//)?", "");
        if (!location.isEmpty() && !isName && !SCHEME.matcher(location).find()) {
            Path folder = settings.folder().resolve(location).toAbsolutePath().normalize();
            location = "file:" + folder.toUri().getPath();
            lockFolder = folderIsCatalog ? folder : lockFolder;
        } else if (folderIsCatalog && location.matches("(?i)(s3[an]?|gs|oss|wasbs?):.*")) {
            throw Failure.badInput(
                    "warehouse.url is in an object store, where the default Hadoop catalog cannot commit "
                            + "atomically. Name another catalog, as in ;type=rest;uri=... or ;type=jdbc;uri=...");
        }
        if (!location.isEmpty()) {
            catalog.put(CatalogProperties.WAREHOUSE_LOCATION, location);
        }
        return new SparkSettings(spark, catalog, namespace, lockFolder.resolve("." + namespace + ".lock"));
    }

    private static Map<String, String> options(List<String> parts) {
        Map<String, String> options = new HashMap<>();
        for (int i = 0; i < parts.size(); i++) {
            String[] pair = parts.get(i).split("=", 2);
            if (pair.length == 2 && !pair[0].isBlank()) {
                options.put(pair[0].strip(), pair[1].strip());
            } else if (!parts.get(i).isBlank()) {
                // Told by its place, since it may be part of a secret.
                throw Failure.badInput("Option " + (i + 1) + " of warehouse.url is not name=value. A value that holds "
                        + "a semicolon goes under warehouse.properties.");
            }
        }
        return options;
    }

    private static void checkMaster(String master) {
        if (!BUILT_IN_MASTERS.matcher(master).matches()
                && ServiceLoader.load(ExternalClusterManager.class).stream()
                        .noneMatch(manager -> manager.get().canCreate(master))) {
            throw Failure.badInput("The master in warehouse.url is none that Spark knows. Write it as local[*] or "
                    + "spark://host:7077. For yarn and k8s://, set HINDSIGHT_JARS to the jars folder of Spark 4.1.");
        }
    }

    /** A catalog ignores what it does not know, so a slip here would quietly load somewhere else. */
    private static void refuseMisspelling(String name) {
        for (String known : List.of("master", "namespace", "type")) {
            if (!name.equals(known)
                    && LevenshteinDistance.getDefaultInstance().apply(name.toLowerCase(Locale.ROOT), known) <= 2) {
                throw Failure.badInput("The warehouse has no option " + name + ". Did you mean " + known + "?");
            }
        }
    }

    /** A schema is a namespace's last level, as it is in a dimension's name. */
    private static Namespace namespace(@Nullable String given, @Nullable String schema) {
        NameLimit.checkOwnSchema(List.of(OWN_SCHEMA), schema);
        if (given != null && schema != null && !("." + given).endsWith("." + schema)) {
            throw Failure.badInput("warehouse.schema is " + schema + ", and the namespace in warehouse.url or"
                    + " warehouse.properties ends in another. Keep only the one that has this source's history.");
        }
        String name = given != null ? given : Objects.requireNonNullElse(schema, "hindsight");
        if (!name.matches("[\\w-]+(\\.[\\w-]+)*")) {
            throw Failure.badInput("The warehouse's namespace, \"" + name
                    + "\", may hold only letters, digits, _ and -, " + "with a dot between levels.");
        }
        return Namespace.of(name.split("\\."));
    }

    private static void addLogin(Map<String, String> catalog, WarehouseSettings settings) {
        if (settings.user() == null && settings.password() == null) {
            return;
        }
        String user = Objects.requireNonNullElse(settings.user(), "");
        String password = Objects.requireNonNullElse(settings.password(), "");
        switch (catalog.getOrDefault(CatalogUtil.ICEBERG_CATALOG_TYPE, "")) {
            case CatalogUtil.ICEBERG_CATALOG_TYPE_JDBC ->
                catalog.putAll(Map.of("jdbc.user", user, "jdbc.password", password));
            case CatalogUtil.ICEBERG_CATALOG_TYPE_REST ->
                catalog.put("credential", user.isEmpty() ? password : user + ":" + password);
            default ->
                throw Failure.badInput(
                        "On Spark, warehouse.user and warehouse.password log in to a catalog of "
                                + "type jdbc or rest. Remove them, and give this catalog's own settings under warehouse.properties.");
        }
    }

    /** Starts a message about the warehouse. */
    String place() {
        return "The Iceberg namespace " + namespace;
    }

    /** A JDBC catalog keeps the tables of each name apart, so other engines must use the same one. */
    String catalogName() {
        return catalog.getOrDefault("catalog-name", "hindsight");
    }

    /** The text without the value of any setting that may be a secret. */
    String redact(String text) {
        String redacted = text;
        for (Map<String, String> settings : List.of(catalog, spark)) {
            for (Map.Entry<String, String> setting : settings.entrySet()) {
                if (setting.getKey().matches("(?i).*(password|secret|token|credential|key).*")
                        && !setting.getValue().isEmpty()) {
                    // A REST catalog's credential is user:secret.
                    String secret = setting.getValue().replaceFirst("^[^:]*:(?=.)", "");
                    redacted = redacted.replace(setting.getValue(), "***").replace(secret, "***");
                }
            }
        }
        return redacted.replaceAll("(?i)(password=)[^&;\\s]*", "$1***")
                .replaceAll("(://[^/:@\\s]+:)[^/@\\s]*@", "$1***@");
    }

    @Override
    public String toString() {
        return "a Spark warehouse";
    }
}
