package dev.hindsight.audit;

import dev.hindsight.warehouse.FixedTables;
import dev.hindsight.warehouse.codec.RecordTable;
import dev.hindsight.warehouse.codec.StoredRow;

/**
 * One of the {@link ArchiveViews}, as it was last defined.
 *
 * @param madeFor the table's shapes and key at that time, which show whether the view is out of date
 */
record DefinedView(String name, int tableId, String madeFor) {
    static final RecordTable<DefinedView> TABLE =
            new RecordTable<>(FixedTables.VIEWS, DefinedView::encode, DefinedView::decode);

    private void encode(StoredRow row) {
        row.set("name", name).set("table_id", tableId).set("made_for", madeFor);
    }

    private static DefinedView decode(StoredRow row) {
        return new DefinedView(row.text("name"), row.integer("table_id"), row.text("made_for"));
    }
}
