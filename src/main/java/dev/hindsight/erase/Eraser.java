package dev.hindsight.erase;

import dev.hindsight.archive.Archive;
import dev.hindsight.archive.ErasureWriter;
import dev.hindsight.archive.RecordTrail.Life;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.archive.layout.KeyText;
import dev.hindsight.archive.seal.Head;
import dev.hindsight.dimension.DerivedTable;
import dev.hindsight.dimension.Dimension;
import dev.hindsight.dimension.Dimensions;
import dev.hindsight.fact.Star;
import dev.hindsight.report.ExitStatus;
import dev.hindsight.report.Failure;
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.FixedTables;
import dev.hindsight.warehouse.Stages;
import dev.hindsight.warehouse.TableDefinition;
import dev.hindsight.warehouse.Warehouse;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jooq.Condition;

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

    /** Rewrites the archive, and returns the new head. */
    public Head run(ErasurePreview preview) {
        if (!preview.recorded()) {
            keepBoundaries(preview.unrecordedRows());
        }
        warehouse.atomically(() -> {
            // First, since it is by the archive's values that a second run would find them again.
            preview.adopted().rewrite();
            if (!preview.recorded()) {
                rewriteArchive(preview);
            }
        });
        return archive.recordHead().orElseThrow();
    }

    /** Carries these tables' erasures into their dimensions and facts, and then out of the engine's files. */
    public void finish(List<ArchivedTable> erased) {
        Star star = new Star(archive);
        List<TableDefinition> rewritten = new ArrayList<>();
        erased.forEach(each -> rewritten.add(each.layout().definition()));
        List<String> stuck = new ArrayList<>();
        // By name, since deriving a dimension may give its facts other keys, and so another record.
        for (String name : star.all().stream().map(DerivedTable::name).toList()) {
            DerivedTable derived = star.named(name);
            try {
                // A table that a user has dropped holds no value, and must not come back.
                if (erased.stream().anyMatch(derived::restsOn) && warehouse.exists(name)) {
                    if (derived.lacksAnErasure(archive)) {
                        star.applyErasures(derived);
                    }
                    rewritten.add(star.tableDefinition(derived));
                }
            } catch (Failure failure) {
                requireBadInput(failure);
                stuck.add("The erasure is on record, but " + name
                        + " may still show the values, as it cannot be derived. " + failure.getMessage()
                        + " Fix its mapping, run rebuild " + name + ", and then the same erase again."
                        + derived.orDrop());
            }
        }
        rewritten.addAll(List.of(FixedTables.EXPORTS, FixedTables.RUNS, FixedTables.TALLIES));
        try {
            rewritten.forEach(warehouse::purge);
        } catch (Failure failure) {
            throw new Failure(
                    failure.status(),
                    "The erasure is on record and no new query shows the values, but the engine's files still hold them. "
                            + failure.getMessage() + " Run the same erase again to finish it.",
                    failure);
        }
        if (!stuck.isEmpty()) {
            throw Failure.badInput(String.join(" ", stuck));
        }
    }

    /** One dimension's fault must not keep the values in the archive, or in the others. */
    static void requireBadInput(Failure failure) {
        if (failure.status() != ExitStatus.BAD_INPUT) {
            throw failure;
        }
    }

    private void keepBoundaries(RowSet rows) {
        try (Stages stages = new Stages(warehouse)) {
            Dimensions dimensions = Dimensions.open(archive);
            Function<Alias, Condition> erased = rows.matcher(stages);
            for (Dimension dimension : request.dimensionsWithDropped(archive)) {
                try {
                    dimensions.keepBoundaries(dimension, table, request.columnNames(), erased);
                } catch (Failure reportedWhenItIsDerived) {
                    requireBadInput(reportedWhenItIsDerived);
                }
            }
        }
    }

    private void rewriteArchive(ErasurePreview preview) {
        // Its chain is longer if boundaries were sealed in it.
        ArchivedTable latest = archive.find(table.id()).orElseThrow();
        RowSet rows = preview.unrecordedRows();
        List<ErasedRecord> records = preview.unrecorded();
        Map<Life, List<Integer>> places = new HashMap<>();
        for (int place = 0; place < records.size(); place++) {
            for (Life life : records.get(place).lives()) {
                places.computeIfAbsent(life, unused -> new ArrayList<>()).add(place);
            }
        }
        try (Stages stages = new Stages(warehouse);
                ErasureWriter writer = archive.beginErasure(latest);
                ErasedChanges changes = ErasedChanges.find(stages, archive, request, rows)) {
            RowRewriter rewriter = new RowRewriter(request, rows, changes, writer);
            table.layout().forEach(warehouse, rows.matcher(stages, changes.ofOtherKeys()), rewriter::take);
            writer.commit(
                    rows.isAll()
                            ? List.of(KeyText.ALL)
                            : records.stream().map(ErasedRecord::key).toList(),
                    request.columnNames(),
                    request.reason(),
                    preview.passages(),
                    places);
        }
    }
}
