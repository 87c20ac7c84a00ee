package dev.hindsight.erase;

import dev.hindsight.archive.Archive;
import dev.hindsight.archive.Draft;
import dev.hindsight.archive.catalog.Erasure;
import dev.hindsight.archive.layout.ArchiveLayout;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.archive.layout.ErasedKey;
import dev.hindsight.archive.seal.ErasedRow;
import dev.hindsight.archive.seal.Head;
import dev.hindsight.archive.seal.Seal;
import dev.hindsight.dimension.Dimensions;
import dev.hindsight.encoding.RowSpool;
import dev.hindsight.warehouse.FixedTables;
import dev.hindsight.warehouse.Sql;
import dev.hindsight.warehouse.Stage;
import dev.hindsight.warehouse.Stages;
import dev.hindsight.warehouse.TableDefinition;
import dev.hindsight.warehouse.Warehouse;
import java.security.MessageDigest;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/** Carries out an erasure. Each step commits on its own and can be repeated, so a second run finishes a killed one. */
public final class Eraser {
    /** Matches no export, so the next load compares each with the archive instead. */
    private static final String NO_FINGERPRINT = "erased";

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
        Dimensions dimensions = new Dimensions(warehouse, archive);
        int erasures = archive.find(table.id()).orElseThrow().erasures().size();
        request.dimensions().stream()
                .filter(dimension -> dimension.erasureCount() != erasures)
                .forEach(dimensions::applyErasures);
        warehouse.purge(table.layout().definition());
        warehouse.purge(FixedTables.EXPORTS);
        request.dimensions().forEach(dimension -> warehouse.purge(dimensions.definition(dimension)));
        return head;
    }

    private void rewriteArchive(ErasedKey key) {
        TableDefinition definition = table.layout().definition();
        try (Stages stages = new Stages(warehouse);
                RowSpool spool = new RowSpool(definition.types())) {
            ErasedChanges changes = new ErasedChanges(stages, request);
            RowRewriter rewriter = new RowRewriter(request, changes, spool::add);
            table.layout().forEach(warehouse, row -> request.matches(warehouse.dialect(), row), rewriter::blank);
            for (long other : changes.ofOtherKeys()) {
                table.layout()
                        .forEach(warehouse, row -> row.number(ArchiveLayout.ROW).eq(DSL.inline(other)), rewriter::mark);
            }
            Stage rows = stages.of(definition.columns(), spool::forEach);
            List<ErasedRow> erased = rewriter.erasedRows();
            MessageDigest digest = Seal.sha256();
            erased.forEach(row -> digest.update(row.digest()));
            Erasure erasure = new Erasure(
                    table.id(),
                    table.erasures().size() + 1,
                    Instant.now(),
                    key.columns(),
                    key.values(),
                    request.columnNames(),
                    request.reason(),
                    erased.size(),
                    digest.digest());
            List<@Nullable Object[]> exports = exportsWithoutFingerprints();
            archive.rewrite(new Draft(table).addErasure(erasure).table(), () -> {
                warehouse.upsert(definition, rows);
                ErasedRow.TABLE.put(warehouse, erased);
                if (!exports.isEmpty()) {
                    warehouse.put(FixedTables.EXPORTS, exports);
                }
            });
        }
    }

    /** The archive gives all the rest of an export's file, so its checksum would confirm a guess. */
    private List<@Nullable Object[]> exportsWithoutFingerprints() {
        List<String> columns = Sql.names(FixedTables.EXPORTS.columns());
        List<@Nullable Object[]> exports = warehouse.read(FixedTables.EXPORTS).stream()
                .filter(row -> Objects.equals(row[columns.indexOf("table_id")], (long) table.id()))
                .toList();
        exports.forEach(row -> row[columns.indexOf("fingerprint")] = NO_FINGERPRINT);
        return exports;
    }
}
