package dev.hindsight.archive;

import dev.hindsight.archive.catalog.Adoption;
import dev.hindsight.archive.catalog.ArchiveColumn;
import dev.hindsight.archive.catalog.Ddl;
import dev.hindsight.archive.catalog.ErasedKey;
import dev.hindsight.archive.catalog.Erasure;
import dev.hindsight.archive.catalog.Gap;
import dev.hindsight.archive.catalog.OpenGap;
import dev.hindsight.archive.catalog.Position;
import dev.hindsight.archive.catalog.Provenance;
import dev.hindsight.archive.catalog.RangedSnapshot;
import dev.hindsight.archive.catalog.Registration;
import dev.hindsight.archive.catalog.Shape;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.archive.seal.SealedRecords;
import dev.hindsight.report.ExitStatus;
import dev.hindsight.report.Failure;
import dev.hindsight.warehouse.Warehouse;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Reads tables' records, and stores and seals those that a draft adds. */
final class ArchiveRecords {
    private final @Nullable ArchivedTable stored;
    private final ArchivedTable draft;

    ArchiveRecords(@Nullable ArchivedTable stored, ArchivedTable draft) {
        this.stored = stored;
        this.draft = draft;
    }

    static List<ArchivedTable> read(Warehouse warehouse) {
        var positions = byTable(Position.TABLE.read(warehouse), Position::tableId, position -> 1);
        var columns = byTable(ArchiveColumn.TABLE.read(warehouse), ArchiveColumn::tableId, ArchiveColumn::number);
        var shapes = byTable(Shape.TABLE.read(warehouse), Shape::tableId, Shape::id);
        var ddl = byTable(Ddl.TABLE.read(warehouse), Ddl::tableId, Ddl::number);
        var gaps = byTable(Gap.TABLE.read(warehouse), Gap::tableId, Gap::number);
        var erasures = byTable(Erasure.TABLE.read(warehouse), Erasure::tableId, Erasure::number);
        var erasedKeys = byTable(ErasedKey.TABLE.read(warehouse), ErasedKey::tableId, ErasedKey::number);
        var sources = byTable(Provenance.TABLE.read(warehouse), Provenance::tableId, source -> 1);
        var openGaps = byTable(OpenGap.TABLE.read(warehouse), OpenGap::tableId, gap -> 1);
        var adoptions = byTable(Adoption.TABLE.read(warehouse), Adoption::tableId, adoption -> 1);
        var ranged = byTable(RangedSnapshot.TABLE.read(warehouse), RangedSnapshot::tableId, snapshot -> 1);
        List<ArchivedTable> tables = new ArrayList<>();
        for (Registration table : Registration.TABLE.read(warehouse)) {
            int id = table.tableId();
            if (positions.apply(id).isEmpty()
                    || shapes.apply(id).size() < positions.apply(id).get(0).shapeId()) {
                throw new Failure(
                        ExitStatus.FAULT_FOUND,
                        "The warehouse has lost the position or a shape of " + table.schema() + "." + table.table()
                                + ". Restore its hindsight_ tables from a backup.",
                        null);
            }
            tables.add(new ArchivedTable(
                    table,
                    positions.apply(id).get(0),
                    columns.apply(id),
                    shapes.apply(id),
                    ddl.apply(id),
                    gaps.apply(id),
                    Erasure.withSteps(erasures.apply(id), erasedKeys.apply(id)),
                    sources.apply(id).stream().findFirst().orElse(null),
                    openGaps.apply(id).stream()
                            .filter(gap -> gap.closedAt() == null)
                            .findFirst()
                            .orElse(null),
                    adoptions.apply(id).stream().findFirst().orElse(null),
                    ranged.apply(id).stream().findFirst().orElse(null)));
        }
        return tables;
    }

    private static <R> IntFunction<List<R>> byTable(
            List<R> records, Function<R, Integer> table, ToIntFunction<R> number) {
        Map<Integer, List<R>> groups =
                records.stream().sorted(Comparator.comparingInt(number)).collect(Collectors.groupingBy(table));
        return id -> groups.getOrDefault(id, List.of());
    }

    boolean changeTheLayout() {
        return stored == null
                || !stored.columns().equals(draft.columns())
                || !stored.registration().key().equals(draft.registration().key());
    }

    /** Whether the table's name, key or columns are to be stored. */
    private boolean areNew() {
        return stored == null || changeTheLayout() || !stored.registration().equals(draft.registration());
    }

    /** Whether there is something to store even if the commit seals nothing. */
    boolean mustBeStored() {
        return areNew()
                || !changedProvenance().isEmpty()
                || !changedSnapshot().isEmpty()
                || !changedOpenGap().isEmpty();
    }

    private List<Provenance> changedProvenance() {
        Provenance now = draft.provenance();
        return now == null || (stored != null && now.equals(stored.provenance())) ? List.of() : List.of(now);
    }

    private List<RangedSnapshot> changedSnapshot() {
        RangedSnapshot now = draft.rangedSnapshot();
        return now == null || (stored != null && now.equals(stored.rangedSnapshot())) ? List.of() : List.of(now);
    }

    private List<OpenGap> changedOpenGap() {
        OpenGap before = stored == null ? null : stored.openGap();
        OpenGap now = draft.openGap();
        if (Objects.equals(before, now)) {
            return List.of();
        }
        return List.of(now == null ? Objects.requireNonNull(before).closed(Instant.now()) : now);
    }

    void seal(Chain chain) {
        if (areNew()) {
            chain.addTable(draft);
        }
        SealedRecords.ALL.forEach(kind -> seal(chain, kind));
    }

    private <R> void seal(Chain chain, SealedRecords<R> kind) {
        added(kind).forEach(record -> chain.addRecord(kind, record));
    }

    void put(Warehouse warehouse) {
        if (areNew()) {
            Registration.TABLE.put(warehouse, List.of(draft.registration()));
            ArchiveColumn.TABLE.put(warehouse, draft.columns());
        }
        Provenance.TABLE.put(warehouse, changedProvenance());
        RangedSnapshot.TABLE.put(warehouse, changedSnapshot());
        OpenGap.TABLE.put(warehouse, changedOpenGap());
        SealedRecords.ALL.forEach(kind -> put(warehouse, kind));
    }

    private <R> void put(Warehouse warehouse, SealedRecords<R> kind) {
        kind.table().put(warehouse, added(kind));
    }

    private <R> List<R> added(SealedRecords<R> kind) {
        List<R> all = kind.of().apply(draft);
        return all.subList(stored == null ? 0 : kind.of().apply(stored).size(), all.size());
    }
}
