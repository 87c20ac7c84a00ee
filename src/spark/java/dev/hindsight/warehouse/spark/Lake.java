package dev.hindsight.warehouse.spark;

import dev.hindsight.report.Failure;
import dev.hindsight.warehouse.TableDefinition;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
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
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.jspecify.annotations.Nullable;

/** One namespace of an Iceberg catalog. Each table is loaded once, so that a command sees one version of it. */
final class Lake implements AutoCloseable {
    private static final String HADOOP_SETTING = "spark.hadoop.";

    private final Catalog catalog;
    private final Namespace namespace;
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
        return TableIdentifier.of(namespace, name);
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

    /** The table as the catalog has it now. */
    Optional<BufferedTable> latest(String name) {
        try {
            return Optional.of(
                    new BufferedTable(name, ((HasTableOperations) catalog.loadTable(identifier(name))).operations()));
        } catch (NoSuchTableException absent) {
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

    void createNamespace() {
        if (catalog instanceof SupportsNamespaces namespaces && !namespaces.namespaceExists(namespace)) {
            namespaces.createNamespace(namespace);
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
