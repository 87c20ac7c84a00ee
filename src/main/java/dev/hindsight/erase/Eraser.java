package dev.hindsight.erase;

import dev.hindsight.archive.Archive;
import dev.hindsight.archive.ErasureWriter;
import dev.hindsight.archive.layout.ArchiveLayout;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.archive.layout.KeyText;
import dev.hindsight.archive.seal.Head;
import dev.hindsight.dimension.Dimensions;
import dev.hindsight.warehouse.FixedTables;
import dev.hindsight.warehouse.Stages;
import dev.hindsight.warehouse.Warehouse;
import org.jooq.impl.DSL;

/** Carries out an erasure. Each step commits on its own and can be repeated, so a second run finishes a killed one. */
public final class Eraser {
    private final Archive archive;
    private final Warehouse warehouse;
    private final ErasureRequest request;
    private final ArchivedTable table;

    public Eraser(Archive archive, ErasureRequest request) {
        this.archive = archive;
        this.request = request;
        warehouse = archive.warehouse();
        table = request.table();
    }

    /** Returns the new head. */
    public Head run(ErasurePreview preview) {
        if (!preview.recorded()) {
            rewriteArchive(preview.key());
        }
        Head head = archive.recordHead().orElseThrow();
        Dimensions dimensions = Dimensions.open(archive);
        int erasures = archive.find(table.id()).orElseThrow().erasures().size();
        request.dimensions().stream()
                .filter(dimension -> dimension.erasureCount() != erasures)
                .forEach(dimensions::applyErasures);
        warehouse.purge(table.layout().definition());
        warehouse.purge(FixedTables.EXPORTS);
        request.dimensions().forEach(dimension -> warehouse.purge(dimensions.tableDefinition(dimension)));
        return head;
    }

    private void rewriteArchive(KeyText key) {
        try (Stages stages = new Stages(warehouse);
                ErasureWriter writer = archive.beginErasure(table)) {
            ErasedChanges changes = ErasedChanges.find(stages, request);
            RowRewriter rewriter = new RowRewriter(request, changes, writer);
            table.layout().forEach(warehouse, row -> request.matches(warehouse.dialect(), row), rewriter::blank);
            for (long other : changes.ofOtherKeys()) {
                table.layout()
                        .forEach(warehouse, row -> row.number(ArchiveLayout.ROW).eq(DSL.inline(other)), rewriter::mark);
            }
            writer.commit(key, request.columnNames(), request.reason());
        }
    }
}
