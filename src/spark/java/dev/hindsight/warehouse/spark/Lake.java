package dev.hindsight.warehouse.spark;

import dev.hindsight.report.Failure;
import dev.hindsight.warehouse.NameLimit;
import dev.hindsight.warehouse.NameLimit.Part;
import dev.hindsight.warehouse.QualifiedName;
import dev.hindsight.warehouse.TableDefinition;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.CatalogUtil;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Schema;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.catalog.ViewCatalog;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.jspecify.annotations.Nullable;

/**
 * The warehouse's namespace in an Iceberg catalog, and those beside it that schemas stand for. Each table is loaded once, so
 * that a command sees one version of it.
 */
final class Lake implements AutoCloseable {
    private static final String HADOOP_SETTING = "spark.hadoop.";

    private static final List<NameLimit> NAME_LIMITS = List.of(
            NameLimit.of("[/\\\\:]", "it names a folder, and so cannot have /, \\ or :", Part.SCHEMA, Part.TABLE),
            NameLimit.of("`", "no query in Spark can name a namespace with a back-tick", Part.SCHEMA),
            NameLimit.of(
                    "(?i)^(_file|_pos|_deleted|_spec_id|_partition|_row_id|_last_updated_sequence_number|__row_operation)$",
                    "Spark gives every Iceberg table one of that name",
                    Part.COLUMN));

    private final Catalog catalog;
    private final Namespace namespace;
    private final String place;
    private final ErrorTranslator errors;
    private final boolean hasViews;
    private final Map<String, BufferedTable> loaded = new HashMap<>();
    private Consumer<BufferedTable> onLoading = table -> {};

    Lake(SparkSettings settings, boolean writable, ErrorTranslator errors) {
        Configuration hadoop = new Configuration();
        hadoop.set("fs.file.impl", LocalDisk.class.getName());
        // The cache is shared with Spark, which needs the stock class.
        hadoop.set("fs.file.impl.disable.cache", "true");
        settings.spark().forEach((name, value) -> {
            if (name.startsWith(HADOOP_SETTING)) {
                hadoop.set(name.substring(HADOOP_SETTING.length()), value);
            }
        });
        namespace = settings.namespace();
        place = settings.place();
        this.errors = errors;
        Map<String, String> properties = writable ? settings.catalog() : JdbcCatalogs.forReading(settings);
        hasViews = !JdbcCatalogs.lacksViews(properties);
        try {
            catalog = CatalogUtil.buildIcebergCatalog(settings.catalogName(), properties, hadoop);
        } catch (IllegalArgumentException
                | UnsupportedOperationException
                | NullPointerException
                | NoClassDefFoundError e) {
            // Iceberg reports a missing property as a NullPointerException.
            throw Failure.badInput("The Iceberg catalog in warehouse.url cannot be set up: " + errors.describe(e)
                    + ". Check its type and properties, and that its jars are installed.");
        }
    }

    /** Null if the catalog keeps no views. */
    @Nullable
    ViewCatalog views() {
        return hasViews && catalog instanceof ViewCatalog views ? views : null;
    }

    Namespace namespace() {
        return namespace;
    }

    TableIdentifier identifier(String name) {
        checkNames(name, List.of());
        QualifiedName parts = QualifiedName.of(name);
        String[] levels = namespace.levels().clone();
        levels[levels.length - 1] = parts.schemaOr(levels[levels.length - 1]);
        return TableIdentifier.of(Namespace.of(levels), parts.table());
    }

    /** The reverse of {@link #identifier}. */
    String nameOf(TableIdentifier identifier) {
        Namespace holder = identifier.namespace();
        String schema = holder.equals(namespace) ? null : holder.level(holder.length() - 1);
        return new QualifiedName(schema, identifier.name()).toString();
    }

    void checkNames(String table, List<String> columns) {
        NameLimit.check(place, NAME_LIMITS, table, columns);
    }

    /**
     * Has each table that is loaded from now on shown as it was at a {@link Journal} entry.
     *
     * @param whenAhead told of a table that has gone further
     */
    void hideCommitsAfter(LongSupplier entry, Consumer<BufferedTable> whenAhead) {
        onLoading = table -> {
            if (table.commitNumber() > entry.getAsLong()) {
                whenAhead.accept(table);
                table.rewindTo(entry.getAsLong());
            }
        };
    }

    Optional<BufferedTable> find(String name) {
        if (!loaded.containsKey(name)) {
            latest(name).ifPresent(table -> {
                onLoading.accept(table);
                loaded.put(name, table);
            });
        }
        return Optional.ofNullable(loaded.get(name));
    }

    /** The size of a table that has been loaded, such as a user's. Any other name has none. */
    long loadedRows(String name) {
        BufferedTable table = loaded.get(name);
        return table == null ? 0 : table.storedRows();
    }

    /** Has this command see a table in another shape. */
    void showInstead(BufferedTable table) {
        loaded.put(table.name(), table);
    }

    /** The namespaces that a table's name could mean, in any letter case. */
    List<Namespace> namespacesLike(String name) {
        Namespace given = identifier(name).namespace();
        if (given.equals(namespace) || !(catalog instanceof SupportsNamespaces namespaces)) {
            return List.of(given);
        }
        return namespaces.listNamespaces(Namespace.of(Arrays.copyOf(given.levels(), given.length() - 1))).stream()
                .filter(stored -> stored.toString().equalsIgnoreCase(given.toString()))
                .toList();
    }

    List<TableIdentifier> tablesIn(Namespace holder) {
        return catalog.listTables(holder);
    }

    /** The table as the catalog has it now. */
    Optional<BufferedTable> latest(String name) {
        try {
            return Optional.of(
                    new BufferedTable(name, ((HasTableOperations) catalog.loadTable(identifier(name))).operations()));
        } catch (NoSuchTableException | NoSuchNamespaceException absent) {
            return Optional.empty();
        }
    }

    BufferedTable get(String name) {
        return find(name)
                .orElseThrow(() -> Failure.badInput("The table " + identifier(name)
                        + " is missing from the warehouse. Restore it or, if it is a dimension, rebuild it."));
    }

    /** An existing table is left as it is. */
    BufferedTable create(TableDefinition definition) {
        Optional<BufferedTable> existing = find(definition.name());
        if (existing.isPresent()) {
            return existing.get();
        }
        createNamespaceFor(definition.name());
        Schema schema = Layout.schema(definition.columns());
        try {
            catalog.buildTable(identifier(definition.name()), schema)
                    .withPartitionSpec(Layout.partitions(definition, schema))
                    .withSortOrder(Layout.order(definition, schema))
                    .withProperties(Layout.properties(definition))
                    .withProperty(BufferedTable.COMMIT_NUMBER, "0")
                    .create();
        } catch (AlreadyExistsException byAnotherWriter) {
            // The journal decides which of us goes on.
        }
        return get(definition.name());
    }

    /** Its files go first, since nothing leads to them afterwards. */
    void drop(String name) {
        find(name).ifPresent(table -> {
            new Purge(table).deleteAllFiles();
            catalog.dropTable(identifier(name), true);
            loaded.remove(name);
        });
    }

    void createNamespace() {
        if (catalog instanceof SupportsNamespaces namespaces && !namespaces.namespaceExists(namespace)) {
            namespaces.createNamespace(namespace);
        }
    }

    boolean lacks(Namespace wanted) {
        return catalog instanceof SupportsNamespaces namespaces && !namespaces.namespaceExists(wanted);
    }

    /** Creates the namespace of a table or view that names a schema, if it is missing. */
    void createNamespaceFor(String name) {
        Namespace wanted = identifier(name).namespace();
        if (wanted.equals(namespace) || !lacks(wanted)) {
            return;
        }
        String cause = "";
        try {
            ((SupportsNamespaces) catalog).createNamespace(wanted);
        } catch (AlreadyExistsException | ForbiddenException | UncheckedIOException | UnsupportedOperationException e) {
            cause = ": " + errors.describe(e);
        }
        // A Hadoop catalog does not report a folder that it could not make.
        if (lacks(wanted)) {
            throw Failure.badInput("The namespace " + wanted + " is missing, and could not be created for " + name
                    + cause + ". Have it created, and let this user make tables and views in it.");
        }
    }

    List<BufferedTable> changed() {
        return loaded.values().stream().filter(BufferedTable::isChanged).toList();
    }

    void expireSnapshotsIfDue() {
        loaded.values().forEach(BufferedTable::expireSnapshotsIfDue);
    }

    @Override
    public void close() {
        if (catalog instanceof Closeable closeable) {
            try {
                closeable.close();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }
}
