package dev.hindsight.dimension;

import static java.util.Objects.requireNonNull;

import dev.hindsight.archive.catalog.Adoption;
import dev.hindsight.archive.layout.ArchiveLayout;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.archive.layout.HistoryColumn;
import dev.hindsight.cdc.SqlType;
import dev.hindsight.cdc.TypeChanges;
import dev.hindsight.config.Places;
import dev.hindsight.config.Scd;
import dev.hindsight.scalar.Operand;
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.Dialect;
import dev.hindsight.warehouse.Sql;
import dev.hindsight.warehouse.Warehouse;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jooq.Field;
import org.jooq.Select;
import org.jooq.TableLike;
import org.jooq.impl.DSL;

/**
 * Reads an adoption's old rows as the columns that a dimension has today.
 *
 * @param rows in the layout of the table
 */
record AdoptedRows(Dialect dialect, ArchivedTable table, TableLike<?> rows) {

    static AdoptedRows stored(Dialect dialect, ArchivedTable table) {
        return new AdoptedRows(
                dialect, table, dialect.table(table.registration().archiveTable()));
    }

    Adoption adoption() {
        return requireNonNull(table.adoption());
    }

    /** One of {@link Adoption#OWN}. */
    Field<Object> own(Alias row, String name) {
        return Sql.untyped(table.column(name).orElseThrow().parts(dialect, row).get(0));
    }

    Field<Long> surrogateKey(Alias row) {
        return own(row, Adoption.SURROGATE_KEY).coerce(Long.class);
    }

    /** Below zero, and rising within a business key. */
    Field<Long> place(Alias row) {
        return row.number(ArchiveLayout.ROW).minus(DSL.inline(table.position().lastRow() + 1));
    }

    /** The column that holds what an attribute showed: the one of its name or, after a rename, of its reading. */
    Optional<Adoption.Column> shownBy(Attribute attribute, List<Attribute> all) {
        List<Adoption.Column> alike = adoption().columns().stream()
                .filter(column -> column.previous() == attribute.is(Scd.PREVIOUS))
                .toList();
        return Stream.concat(
                        alike.stream().filter(column -> column.name().equalsIgnoreCase(attribute.name())),
                        alike.stream()
                                .filter(column -> column.reading().equals(attribute.reading()))
                                .filter(column ->
                                        column.siblings().stream().noneMatch(attribute.name()::equalsIgnoreCase))
                                .filter(column -> all.stream()
                                        .noneMatch(other -> other.name().equalsIgnoreCase(column.name()))))
                .findFirst();
    }

    /** The column that holds an attribute's states. Type 3 follows those of the column that it is from. */
    Optional<Adoption.Column> statesOf(Attribute attribute, List<Attribute> all) {
        return attribute.is(Scd.PREVIOUS)
                ? all.stream()
                        .filter(other ->
                                !other.is(Scd.PREVIOUS) && other.reading().equals(attribute.reading()))
                        .sorted(Comparator.comparing(other -> !other.is(Scd.VERSIONED)))
                        .flatMap(other -> shownBy(other, all).stream())
                        .findFirst()
                : shownBy(attribute, all);
    }

    /** A column's value and as many of its exact parts as it has, in an attribute's type. */
    List<Field<?>> parts(Alias row, Adoption.Column column, Attribute attribute) {
        HistoryColumn held = table.column(column.name()).orElseThrow();
        List<Field<?>> parts = held.parts(dialect, row);
        SqlType type = attribute.type();
        if (held.type().equals(type)) {
            return parts;
        }
        return List.of(
                TypeChanges.common(held.type(), type).equals(type)
                                && !held.type().equals(SqlType.BIT)
                        ? dialect.convert(parts.get(0), held.type(), type)
                        : Operand.of(parts.get(0), held.type()).as(dialect, type));
    }

    /** A column of the business key, with all its exact parts, and spelled as the source spells it today. */
    List<Field<?>> keyParts(Alias row, DimensionLayout layout, int index) {
        Attribute attribute = layout.attributes().get(index);
        List<Field<?>> parts = new ArrayList<>(
                parts(row, shownBy(attribute, layout.attributes()).orElseThrow(), attribute));
        parts.set(0, attribute.column().followed().respellGiven(dialect, parts.get(0), attribute.type()));
        attribute.source().exactParts().columns("").stream()
                .skip(parts.size())
                .forEach(part -> parts.add(dialect.literal(null, part.type())));
        return parts;
    }

    /** A select list that starts with a row's business key. */
    Map<String, Field<?>> key(Alias row, DimensionLayout layout) {
        Map<String, Field<?>> fields = new LinkedHashMap<>();
        Sql.putAll(
                fields,
                layout.key().names(dialect),
                layout.key().exact(dialect, index -> keyParts(row, layout, index)));
        return fields;
    }

    /** Tells the warehouse that a batch finds the rows by a loose key. */
    void expectSearches(Warehouse warehouse, DimensionLayout layout) {
        warehouse.expectSearches(table.layout().definition(), layout.key().exact(dialect, index -> {
            Attribute key = layout.attributes().get(index);
            HistoryColumn held = table.column(
                            shownBy(key, layout.attributes()).orElseThrow().name())
                    .orElseThrow();
            return Collections.nCopies(
                    key.source().exactParts().width(),
                    DSL.field(DSL.name(held.archiveColumns().get(0).name())));
        }));
    }

    /** Fails if the old rows cannot be read under a mapping that has changed since. */
    void requireFit(DimensionLayout layout, Places places) {
        if (adoption().sourceTableId() != layout.table().id()
                || adoption().looseKey() != layout.key().foldsAny()
                || layout.keyAttributes().stream()
                        .anyMatch(key -> shownBy(key, layout.attributes()).isEmpty())) {
            throw places.fault(
                    layout.name() + " has adopted its history under another source, key or match. Write those as they"
                            + " were, or run adopt again with --replace.",
                    "dimension");
        }
        Alias row = Alias.of(rows, "old");
        for (Attribute attribute : layout.attributes()) {
            shownBy(attribute, layout.attributes()).ifPresent(column -> {
                try {
                    parts(row, column, attribute);
                } catch (IllegalArgumentException e) {
                    throw places.fault(
                            "its adopted values cannot be converted to " + attribute.type()
                                    + ". Give the column another name.",
                            "columns",
                            attribute.name());
                }
            });
        }
    }

    /** The rows whose surrogate key is zero or less, as rows of the dimension. */
    Select<org.jooq.Record> special(DimensionLayout layout) {
        Alias o = Alias.of(rows, "old");
        Map<String, Field<?>> fields = layout.loneRow(surrogateKey(o), Members.ADOPTED);
        layout.attributes().forEach(attribute -> shownBy(attribute, layout.attributes())
                .ifPresent(column ->
                        fields.put(attribute.name(), parts(o, column, attribute).get(0))));
        Field<Object> end = own(o, Adoption.VALID_TO);
        fields.put(layout.housekeeping("valid_from"), own(o, Adoption.VALID_FROM));
        fields.compute(layout.housekeeping("valid_to"), (name, open) -> DSL.coalesce(end, open));
        fields.put(layout.housekeeping("is_current"), layout.bit(end.isNull()));
        fields.put(layout.housekeeping("closed_by"), own(o, Adoption.CLOSED_BY));
        return Sql.select(fields).from(o.table()).where(surrogateKey(o).le(Sql.ZERO));
    }
}
