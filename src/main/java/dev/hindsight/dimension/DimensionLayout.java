package dev.hindsight.dimension;

import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.archive.layout.Key;
import dev.hindsight.cdc.SqlType;
import dev.hindsight.config.DimensionSettings;
import dev.hindsight.config.Places;
import dev.hindsight.query.Query;
import dev.hindsight.query.Scope;
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.Column;
import dev.hindsight.warehouse.Dialect;
import dev.hindsight.warehouse.Sql;
import dev.hindsight.warehouse.TableDefinition;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.impl.DSL;

/**
 * A dimension's definition, resolved against the columns that its archives have now.
 *
 * @param unknownValues the unknown member's own, by column
 */
record DimensionLayout(
        Dialect dialect,
        DimensionDefinition definition,
        Query query,
        List<Attribute> attributes,
        Map<String, Object> unknownValues) {
    static final LocalDateTime BEGINNING = LocalDateTime.of(1900, 1, 1, 0, 0);
    static final LocalDateTime OPEN_END = LocalDateTime.of(9999, 12, 31, 0, 0);
    static final SqlType EVENT = SqlType.parse("varchar(7)");

    /** The shape that a version was opened in, kept only where different source columns have had a name. */
    static final String OPENING_SHAPE = "_shape";

    /** The {@link dev.hindsight.query.QueryStates#CAUSE} of a version's opening, kept only where there are joins. */
    static final String CAUSE = "_cause";

    /** It has the readings that its scope has. */
    static DimensionLayout of(DimensionDefinition definition, Scope scope, Places places) {
        DimensionSettings settings = definition.settings();
        AttributeList list = new AttributeList(settings, scope, places);
        List<Attribute> attributes = list.attributes();
        Query query = new Query(
                settings.name(),
                scope,
                list.key(),
                attributes.stream().map(Attribute::source).toList(),
                places);
        List<String> readings = definition.isPlain()
                ? attributes.stream()
                        .flatMap(attribute -> attribute.column().readings().stream())
                        .distinct()
                        .sorted()
                        .toList()
                : query.basis();
        return new DimensionLayout(
                scope.dialect(),
                new DimensionDefinition(settings, definition.hasKeyMap(), readings),
                query,
                attributes,
                UnknownMember.values(scope.dialect(), settings, attributes, places));
    }

    static boolean isHidden(Column column) {
        return column.name().startsWith("_");
    }

    DimensionSettings settings() {
        return definition.settings();
    }

    String name() {
        return definition.name();
    }

    /** The source. */
    ArchivedTable table() {
        return tables().get(0);
    }

    List<ArchivedTable> tables() {
        return query.tables();
    }

    Key key() {
        return query.key();
    }

    String housekeeping(String usualName) {
        return settings().housekeeping(usualName);
    }

    String surrogateKey() {
        return housekeeping("surrogate_key");
    }

    boolean keepsOpeningShape() {
        return definition.isPlain()
                && attributes.stream().anyMatch(attribute -> attribute.column().wasReplaced());
    }

    boolean notesCauses() {
        return tables().size() > 1;
    }

    /** The business key of a row of the dimension, as {@link Key} has it. */
    List<Field<?>> keyOf(Alias row) {
        return key().exact(
                        dialect,
                        index -> row.all(Sql.names(attributes.get(index).compared())));
    }

    /** Whether some versions, among those that meet a condition, have one that is the same as this in every column. */
    Condition hasEqualIn(Alias versions, Alias version, Condition among) {
        return DSL.exists(DSL.selectOne()
                .from(versions.table())
                .where(versions.number(surrogateKey()).eq(version.number(surrogateKey())), among)
                .and(dialect.likely(DSL.and(columns().stream()
                        .map(column -> Sql.pairwise(
                                dialect.exact(versions.get(column.name()), column.type()),
                                dialect.exact(version.get(column.name()), column.type()),
                                dialect::same))
                        .toList()))));
    }

    List<Column> columns() {
        List<Column> columns = new ArrayList<>();
        columns.add(new Column(surrogateKey(), SqlType.BIGINT));
        attributes.forEach(attribute -> columns.add(new Column(attribute.name(), attribute.type())));
        columns.add(new Column(housekeeping("valid_from"), SqlType.TIMESTAMP));
        columns.add(new Column(housekeeping("valid_to"), SqlType.TIMESTAMP));
        columns.add(new Column(housekeeping("is_current"), SqlType.BIT));
        columns.add(new Column(housekeeping("version_number"), SqlType.INT));
        columns.add(new Column(housekeeping("opened_by"), EVENT));
        columns.add(new Column(housekeeping("closed_by"), EVENT));
        columns.add(new Column(housekeeping("opened_lsn"), SqlType.LSN));
        columns.add(new Column(housekeeping("closed_lsn"), SqlType.LSN));
        attributes.forEach(attribute -> columns.addAll(attribute.hidden()));
        if (keepsOpeningShape()) {
            columns.add(new Column(OPENING_SHAPE, SqlType.INT));
        }
        if (notesCauses()) {
            columns.add(new Column(CAUSE, SqlType.BIGINT));
        }
        return columns;
    }

    TableDefinition tableDefinition() {
        List<String> lookup = attributes.subList(0, key().columns().size()).stream()
                .map(Attribute::name)
                .toList();
        // A version that an update closed is never read as a seed. Only types 0, 1 and 3 would ever change it again.
        TableDefinition.Settled settled =
                !definition.isPlain() || attributes.stream().anyMatch(Attribute::isKeyWide)
                        ? null
                        : new TableDefinition.Settled(housekeeping("closed_by"), "update");
        return new TableDefinition(
                name(), TableDefinition.Role.DIMENSION, columns(), List.of(surrogateKey()), lookup, settled);
    }
}
