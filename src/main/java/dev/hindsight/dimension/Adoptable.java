package dev.hindsight.dimension;

import dev.hindsight.archive.catalog.Adoption;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.cdc.SqlType;
import dev.hindsight.config.Scd;
import dev.hindsight.query.Output;
import dev.hindsight.query.Read;
import java.util.List;

/**
 * What an old table may bring into a dimension.
 *
 * @param tables the source, then the table of each join
 * @param columns those of the business key first
 */
public record Adoptable(
        ArchivedTable source, List<ArchivedTable> tables, List<Column> columns, int keyColumns, boolean looseKey) {

    /**
     * @param reading what it shows, whatever it is called
     * @param previous whether it is of type 3
     */
    public record Column(
            String name, SqlType type, String reading, boolean previous, List<Read> reads, boolean computed) {}

    /** As an adoption records it. */
    public Adoption.Column recorded(Column column) {
        return new Adoption.Column(
                column.name(),
                column.reading(),
                column.previous(),
                column.computed(),
                column.reads().stream()
                        .map(read -> new Adoption.Read(
                                tables.get(read.input()).id(),
                                read.input() > 0,
                                read.column().name()))
                        .toList(),
                columns.stream()
                        .filter(other -> other.reading().equals(column.reading()))
                        .map(Column::name)
                        .filter(name -> !name.equals(column.name()))
                        .toList());
    }

    static Adoptable of(DimensionLayout layout) {
        return new Adoptable(
                layout.table(),
                layout.tables(),
                layout.attributes().stream()
                        .map(attribute -> new Column(
                                attribute.name(),
                                attribute.type(),
                                attribute.reading(),
                                attribute.is(Scd.PREVIOUS),
                                attribute.source().reads(),
                                attribute.source() instanceof Output.Computed))
                        .toList(),
                layout.key().columns().size(),
                layout.key().foldsAny());
    }
}
