package dev.hindsight.warehouse.spark;

import dev.hindsight.report.Failure;
import dev.hindsight.warehouse.QualifiedName;
import dev.hindsight.warehouse.TableDefinition;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.catalog.ViewCatalog;
import org.apache.iceberg.spark.SparkSchemaUtil;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.view.ReplaceViewVersion;
import org.apache.iceberg.view.SQLViewRepresentation;
import org.apache.iceberg.view.View;
import org.apache.iceberg.view.ViewVersion;
import org.jspecify.annotations.Nullable;

/** Our views. Their SQL is kept in {@code hindsight_objects}, and a catalog that has views is given them as well. */
final class Views {
    private static final String DIALECT = "spark";

    private final Lake lake;
    private final Bookkeeping bookkeeping;
    private final Queries queries;
    private final @Nullable ViewCatalog catalog;

    Views(Lake lake, Bookkeeping bookkeeping, Queries queries) {
        this.lake = lake;
        this.bookkeeping = bookkeeping;
        this.queries = queries;
        catalog = lake.views();
    }

    boolean exists(String name) {
        return bookkeeping.object(name).map(ManagedObject::viewSql).isPresent()
                || (catalog != null && catalog.viewExists(lake.identifier(name)));
    }

    /** Called once the transaction's tables have their columns. */
    void define(String name, String sql) {
        Optional<ManagedObject> old = bookkeeping.object(name).filter(view -> sql.equals(view.viewSql()));
        if (old.isPresent()
                && lake.changed().isEmpty()
                && (catalog == null || old.get().viewSchema() != null)) {
            return;
        }
        if (catalog != null) {
            lake.createNamespaceFor(name);
        }
        String schema = catalog == null
                ? null
                : SchemaParser.toJson(SparkSchemaUtil.convert(queries.sql(sql).schema()));
        bookkeeping.put(new ManagedObject(name, sql, schema));
    }

    /** Brings the catalog's views up to the committed definitions. */
    void publish() {
        for (@Nullable Object[] row : bookkeeping.read(ManagedObject.TABLE)) {
            ManagedObject object = ManagedObject.of(row);
            if (catalog != null && object.viewSql() != null && object.viewSchema() != null) {
                publish(catalog, object.name(), object.viewSql(), SchemaParser.fromJson(object.viewSchema()));
            }
        }
    }

    private void publish(ViewCatalog views, String ourName, String ourSql, Schema schema) {
        TableIdentifier name = lake.identifier(ourName);
        String sql = withNamespaces(ourSql);
        if (views.viewExists(name)) {
            View view = views.loadView(name);
            if (texts(view).contains(sql)
                    && SparkSchemaUtil.convert(view.schema()).equals(SparkSchemaUtil.convert(schema))) {
                return;
            }
            List<String> sources = bookkeeping.read(ManagedObject.TABLE).stream()
                    .map(row -> ManagedObject.of(row).name())
                    .filter(ours -> ours.equals(ourName) || mentions(ourSql, ours))
                    .toList();
            usersViews(views, sources).values().forEach(theirs -> widen(theirs, view.schema(), schema));
        }
        views.buildView(name)
                .withSchema(schema)
                .withDefaultNamespace(lake.namespace())
                .withQuery(DIALECT, sql)
                .createOrReplace();
    }

    /** Other sessions do not know {@code schema.table} as one identifier; see {@link SparkDialect#table}. */
    private String withNamespaces(String sql) {
        return Queries.QUOTED_NAME.matcher(sql).replaceAll(token -> {
            String name = token.group(1).replace("``", "`");
            boolean isColumn = sql.startsWith(".", token.start() - 1) || sql.startsWith(" as ", token.start() - 4);
            if (isColumn
                    || QualifiedName.of(name).schema() == null
                    || bookkeeping.object(name).isEmpty()) {
                return Matcher.quoteReplacement(token.group());
            }
            TableIdentifier table = lake.identifier(name);
            return Matcher.quoteReplacement(
                    Stream.concat(Stream.of(table.namespace().levels()), Stream.of(table.name()))
                            .map(SparkDialect.SQL::quote)
                            .collect(Collectors.joining(".")));
        });
    }

    /** A view records its columns' types, and Spark refuses to read one whose column has since grown wider. */
    private static void widen(View view, Schema before, Schema after) {
        List<Types.NestedField> fields = new ArrayList<>();
        for (Types.NestedField field : view.schema().columns()) {
            Type old = before.findType(field.name());
            Type now = after.findType(field.name());
            fields.add(
                    now != null && field.type().equals(old)
                            ? Types.NestedField.from(field).ofType(now).build()
                            : field);
        }
        if (!fields.equals(view.schema().columns())) {
            ViewVersion version = view.currentVersion();
            ReplaceViewVersion next = view.replaceVersion()
                    .withSchema(new Schema(fields))
                    .withDefaultCatalog(version.defaultCatalog())
                    .withDefaultNamespace(version.defaultNamespace());
            queries(view).forEach(query -> next.withQuery(query.dialect(), query.sql()));
            next.commit();
        }
    }

    /** By name, the views that are not ours and mention one of these, in our namespace or in one of theirs. */
    private Map<String, View> usersViews(ViewCatalog views, List<String> sources) {
        Set<TableIdentifier> ours = bookkeeping.read(ManagedObject.TABLE).stream()
                .map(row -> lake.identifier(ManagedObject.of(row).name()))
                .collect(Collectors.toSet());
        List<TableIdentifier> named = sources.stream().map(lake::identifier).toList();
        Map<String, View> found = new TreeMap<>();
        Stream.concat(Stream.of(lake.namespace()), named.stream().map(TableIdentifier::namespace))
                .distinct()
                .filter(namespace -> !lake.lacks(namespace))
                .flatMap(namespace -> views.listViews(namespace).stream())
                .filter(name -> !ours.contains(name))
                .forEach(name -> {
                    View view = views.loadView(name);
                    String sql = String.join("\n", texts(view));
                    if (named.stream().anyMatch(source -> mentions(sql, source.name()))) {
                        found.put(lake.nameOf(name), view);
                    }
                });
        return found;
    }

    /** Iceberg records no dependencies and a view may be in any engine's SQL, so this goes by the words in it. */
    List<String> needing(String table, List<String> ourViews, Set<String> columns) {
        List<String> needing = new ArrayList<>();
        if (catalog == null || columns.isEmpty()) {
            return needing;
        }
        usersViews(catalog, Stream.concat(Stream.of(table), ourViews.stream()).toList())
                .forEach((name, view) -> {
                    String sql = String.join("\n", texts(view));
                    if (columns.stream()
                            .anyMatch(column -> mentions(sql, column)
                                    || (sql.contains("*")
                                            && view.schema().asStruct().field(column) != null))) {
                        needing.add(name);
                    }
                });
        return needing;
    }

    List<String> on(List<String> relations) {
        return catalog == null
                ? List.of()
                : usersViews(catalog, relations).keySet().stream()
                        .filter(name -> !relations.contains(name))
                        .toList();
    }

    void drop(String name) {
        if (catalog != null && catalog.viewExists(lake.identifier(name))) {
            catalog.dropView(lake.identifier(name));
        }
    }

    /** Refuses to let a table lose a column that a user's view needs. */
    void requireKept(TableDefinition replacement) {
        Set<String> going = new TreeSet<>();
        lake.find(replacement.name())
                .ifPresent(old -> old.table().schema().columns().forEach(field -> going.add(field.name())));
        replacement.columns().forEach(column -> going.remove(column.name()));
        List<String> ours = bookkeeping.read(ManagedObject.TABLE).stream()
                .map(ManagedObject::of)
                .filter(object -> object.viewSql() != null && mentions(object.viewSql(), replacement.name()))
                .map(ManagedObject::name)
                .toList();
        List<String> needing = needing(replacement.name(), ours, going);
        if (!needing.isEmpty()) {
            throw Failure.badInput(replacement.name() + " would lose " + String.join(", ", going)
                    + ", and these views need that: " + String.join(", ", needing) + ". Change or drop them first.");
        }
    }

    private static List<String> texts(View view) {
        return queries(view).map(SQLViewRepresentation::sql).toList();
    }

    private static Stream<SQLViewRepresentation> queries(View view) {
        return view.currentVersion().representations().stream()
                .filter(SQLViewRepresentation.class::isInstance)
                .map(SQLViewRepresentation.class::cast);
    }

    /** Any run of quotes counts as one, since each engine doubles its own kind inside a name. */
    private static boolean mentions(String sql, String word) {
        return Pattern.compile("(?iU)(?<!\\w)" + Pattern.quote(singleQuoted(word)) + "(?!\\w)")
                .matcher(singleQuoted(sql))
                .find();
    }

    private static String singleQuoted(String text) {
        return text.replaceAll("[`\"]+", "`");
    }
}
