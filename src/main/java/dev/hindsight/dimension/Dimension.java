package dev.hindsight.dimension;

import dev.hindsight.archive.Archive;
import dev.hindsight.archive.seal.Seal;
import dev.hindsight.config.TableSettings;
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.Column;
import dev.hindsight.warehouse.Dialect;
import dev.hindsight.warehouse.FixedTables;
import dev.hindsight.warehouse.Warehouse;
import dev.hindsight.warehouse.codec.RecordTable;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import org.jooq.Field;
import org.jooq.Select;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/**
 * A dimension as it was last built.
 *
 * @param viewEdition the {@link DimensionViews#EDITION} that its views were defined in
 * @param numbering null if it has no key map
 * @param adopted for the table of its adopted rows, if it has any
 */
public record Dimension(
        DimensionDefinition definition,
        List<Mark> marks,
        List<Column> columns,
        int viewEdition,
        @Nullable Numbering numbering,
        @Nullable Mark adopted)
        implements DerivedTable {
    public static final RecordTable<Dimension> TABLE =
            new RecordTable<>(FixedTables.DIMENSIONS, DimensionCodec::encode, DimensionCodec::decode);

    private static final int STAMP_BYTES = 8;

    @Override
    public TableSettings table() {
        return definition.settings().table();
    }

    @Override
    public List<Mark> allMarks() {
        return Stream.concat(marks.stream(), Stream.ofNullable(adopted)).toList();
    }

    /** Whether it shows one table as it is, and so writes no key map. */
    public boolean isPlain() {
        return definition.isPlain();
    }

    /** Whether an erasure could hide from it a change that it has yet to take in. */
    public boolean isExposedToErasure(Archive archive) {
        return !definition.isPlain() && rowsBehind(archive) > 0;
    }

    /** Whether it has this source table and business key. */
    public boolean isKeyedBy(int sourceTableId, List<String> key) {
        return tableId() == sourceTableId && new TableRules(table()).hasKey(key);
    }

    /** No surrogate key that it has given is higher. */
    long highestKey() {
        return numbering == null ? lastRow() : numbering.highest();
    }

    @Override
    public List<String> instants() {
        return List.of(housekeeping("valid_from"), housekeeping("valid_to"));
    }

    @Override
    public List<String> views() {
        return DimensionViews.names(name());
    }

    boolean hasSurrogateKeys(Warehouse warehouse) {
        return damage(warehouse, columns.subList(0, 1)).isEmpty();
    }

    /** Its stored surrogate keys that some other rows lack, as {@link Rebuild#OLD_KEY}. */
    Select<?> keysMissingFrom(Dialect dialect, Alias others, String theirKey) {
        Alias d = Alias.of(dialect.table(name()), "d");
        Field<Long> key = d.number(housekeeping("surrogate_key"));
        return DSL.select(key.as(Rebuild.OLD_KEY))
                .from(d.table())
                .whereNotExists(DSL.selectOne()
                        .from(others.table())
                        .where(others.number(theirKey).eq(key)));
    }

    /** A digest of all that its rows are a function of, by which a fact table tells whether it has seen them. */
    public String stamp() {
        Dimension withoutViews = new Dimension(definition, marks, columns, 1, numbering, adopted);
        return HexFormat.of().formatHex(Seal.digestOf(TABLE.encode(withoutViews).values()), 0, STAMP_BYTES);
    }
}
