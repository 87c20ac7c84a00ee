package dev.hindsight.dimension;

import dev.hindsight.archive.KeyMap;
import dev.hindsight.archive.catalog.Adoption;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.archive.layout.Key;
import dev.hindsight.cdc.SqlType;
import dev.hindsight.config.DimensionSettings;
import dev.hindsight.config.Places;
import dev.hindsight.query.Query;
import dev.hindsight.query.Scope;
import dev.hindsight.states.States;
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.Column;
import dev.hindsight.warehouse.Dialect;
import dev.hindsight.warehouse.Sql;
import dev.hindsight.warehouse.TableDefinition;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.Select;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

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
        Map<String, Object> unknownValues,
        @Nullable AdoptedRows adopted,
        Lineage lineage) {
    static final SqlType EVENT = SqlType.parse("varchar(7)");

    /** With room for {@link Members#INFERRED}, which only a dimension with a key map needs. */
    private static final SqlType LONGER_EVENT = SqlType.parse("varchar(8)");

    /** The shape that a version was opened in, kept only where different source columns have had a name. */
    static final String OPENING_SHAPE = "_shape";

    /** The {@link dev.hindsight.query.QueryStates#CAUSE} of a version's opening, kept only where there are joins. */
    static final String CAUSE = "_cause";

    /** It has the readings that its scope has. */
    static DimensionLayout of(
            DimensionDefinition given, Scope scope, @Nullable AdoptedRows adopted, Lineage lineage, Places places) {
        DimensionDefinition definition = adopted == null ? given : given.withKeyMap();
        DimensionSettings settings = definition.settings();
        AttributeList list = new AttributeList(settings.table(), DimensionSettings.HOUSEKEEPING, scope, places);
        List<Attribute> attributes = list.attributes().stream()
                .map(each -> adopted == null
                                || adopted.statesOf(each, list.attributes()).isPresent()
                        ? each
                        : new Attribute(each.index(), each.name(), each.source(), each.scd(), true))
                .toList();
        Query query = new Query(
                settings.name(),
                scope,
                list.key(),
                attributes.stream().map(Attribute::source).toList(),
                places);
        List<String> readings = new ArrayList<>(
                definition.isPlain()
                        ? attributes.stream()
                                .flatMap(attribute -> attribute.column().readings().stream())
                                .distinct()
                                .sorted()
                                .toList()
                        : query.basis());
        if (adopted != null) {
            readings.add("adoption " + adopted.table().id()
                    + (query.tables().get(0).position().snapshotTaken() ? "" : " without a snapshot"));
        }
        DimensionLayout layout = new DimensionLayout(
                scope.dialect(),
                new DimensionDefinition(settings, definition.hasKeyMap(), List.copyOf(readings)),
                query,
                attributes,
                UnknownMember.values(scope.dialect(), settings, attributes, places),
                adopted,
                lineage);
        if (adopted != null) {
            adopted.requireFit(layout, places);
        }
        return layout;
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

    /** Its {@link #tables}, and that of its adopted rows. */
    List<ArchivedTable> sealedTables() {
        return Stream.concat(tables().stream(), Stream.ofNullable(adopted).map(AdoptedRows::table))
                .toList();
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

    List<Attribute> keyAttributes() {
        return attributes.subList(0, key().columns().size());
    }

    @Nullable
    Adoption adoption() {
        return adopted == null ? null : adopted.adoption();
    }

    /** Its entries that count, as a subquery. */
    Select<?> entriesIn(KeyMap map) {
        return map.entriesOf(lineage.filedAs(), adoption());
    }

    /** Whether some versions, among those that meet a condition, have one that is the same as this in every column. */
    Condition hasEqualIn(Alias versions, Alias version, Condition among) {
        return Sql.hasEqualIn(dialect, tableDefinition(), versions, version, among);
    }

    /** The select list of a row that has no values, and has been current since the beginning. */
    Map<String, Field<?>> loneRow(Field<?> surrogateKey, String openedBy) {
        Map<String, Field<?>> fields = new LinkedHashMap<>();
        columns().forEach(column -> fields.put(column.name(), dialect.literal(null, column.type())));
        fields.put(surrogateKey(), surrogateKey);
        fields.put(housekeeping("valid_from"), dialect.literal(States.BEGINNING, SqlType.TIMESTAMP));
        fields.put(housekeeping("valid_to"), openEnd());
        fields.put(housekeeping("is_current"), dialect.literal(true, SqlType.BIT));
        fields.put(housekeeping("version_number"), dialect.literal(1L, SqlType.INT));
        fields.put(housekeeping("opened_by"), dialect.literal(openedBy, openedByType()));
        return fields;
    }

    Field<Object> openEnd() {
        return dialect.literal(settings().nullOpenEnd() ? null : States.OPEN_END, SqlType.TIMESTAMP);
    }

    Field<Object> bit(Condition condition) {
        return DSL.when(condition, dialect.literal(true, SqlType.BIT)).otherwise(dialect.literal(false, SqlType.BIT));
    }

    private SqlType openedByType() {
        return definition.hasKeyMap() ? LONGER_EVENT : EVENT;
    }

    List<Column> columns() {
        List<Column> columns = new ArrayList<>();
        columns.add(new Column(surrogateKey(), SqlType.BIGINT));
        attributes.forEach(attribute -> columns.add(new Column(attribute.name(), attribute.type())));
        columns.add(new Column(housekeeping("valid_from"), SqlType.TIMESTAMP));
        columns.add(new Column(housekeeping("valid_to"), SqlType.TIMESTAMP));
        columns.add(new Column(housekeeping("is_current"), SqlType.BIT));
        columns.add(new Column(housekeeping("version_number"), SqlType.INT));
        columns.add(new Column(housekeeping("opened_by"), openedByType()));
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
        List<String> lookup = keyAttributes().stream().map(Attribute::name).toList();
        // A version that an update closed is never read as a seed. Only types 0, 1 and 3 would ever change it again.
        TableDefinition.Settled settled =
                !definition.isPlain() || attributes.stream().anyMatch(Attribute::isKeyWide)
                        ? null
                        : new TableDefinition.Settled(housekeeping("closed_by"), "update");
        return new TableDefinition(
                name(), TableDefinition.Role.DIMENSION, columns(), List.of(surrogateKey()), lookup, settled);
    }
}
