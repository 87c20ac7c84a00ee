package dev.hindsight.archive;

import static java.util.Objects.requireNonNull;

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
import dev.hindsight.archive.catalog.Shape.Slot;
import dev.hindsight.archive.layout.ArchiveRow;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.archive.layout.Origin;
import dev.hindsight.archive.layout.Retypes;
import dev.hindsight.archive.seal.Seal;
import dev.hindsight.cdc.CaptureInstance;
import dev.hindsight.cdc.Commit;
import dev.hindsight.cdc.DdlStatement;
import dev.hindsight.cdc.Lsn;
import dev.hindsight.cdc.SourceColumn;
import dev.hindsight.cdc.SqlType;
import dev.hindsight.cdc.TableName;
import dev.hindsight.cdc.TableShape;
import dev.hindsight.cdc.TypeChanges;
import dev.hindsight.naming.WarehouseNames;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A table's records as they will be once the next rows are appended. Nothing here is stored until then. */
public final class Draft {
    private final int id;
    private final List<ArchiveColumn> columns;
    private final List<Shape> shapes;
    private final List<Ddl> ddl;
    private final List<Gap> gaps;
    private final List<Erasure> erasures;
    private Set<String> omitted = Set.of();
    private Registration registration;
    private Lsn lsn;
    private @Nullable Lsn commitLsn;
    private @Nullable Instant commitTime;
    private @Nullable LocalDateTime localCommitTime;
    private Lsn lastChangeLsn;
    private long lastRow;
    private int shapeId;
    private long sealCount;
    private byte[] chain;
    private boolean snapshotTaken;
    private @Nullable String databaseIdentity;
    private @Nullable Provenance provenance;
    private @Nullable OpenGap openGap;
    private @Nullable Adoption adoption;
    private @Nullable RangedSnapshot rangedSnapshot;

    public Draft(ArchivedTable table) {
        id = table.id();
        registration = table.registration();
        columns = new ArrayList<>(table.columns());
        shapes = new ArrayList<>(table.shapes());
        ddl = new ArrayList<>(table.ddl());
        gaps = new ArrayList<>(table.gaps());
        erasures = new ArrayList<>(table.erasures());
        Position position = table.position();
        lsn = position.lsn();
        commitLsn = position.commitLsn();
        commitTime = position.commitTime();
        localCommitTime = position.localCommitTime();
        lastChangeLsn = position.lastChangeLsn();
        lastRow = position.lastRow();
        shapeId = position.shapeId();
        sealCount = position.sealCount();
        chain = position.chain();
        snapshotTaken = position.snapshotTaken();
        databaseIdentity = position.databaseIdentity();
        provenance = table.provenance();
        openGap = table.openGap();
        adoption = table.adoption();
        rangedSnapshot = table.rangedSnapshot();
    }

    public ArchivedTable table() {
        Position position = new Position(
                id,
                lsn,
                commitLsn,
                commitTime,
                localCommitTime,
                lastChangeLsn,
                lastRow,
                shapeId,
                sealCount,
                chain,
                snapshotTaken,
                databaseIdentity);
        return new ArchivedTable(
                registration,
                position,
                List.copyOf(columns),
                List.copyOf(shapes),
                List.copyOf(ddl),
                List.copyOf(gaps),
                List.copyOf(erasures),
                provenance,
                openGap,
                adoption,
                rangedSnapshot);
    }

    public Draft register(TableName name, List<String> key, boolean keyIsIndex) {
        registration = new Registration(
                id,
                name.schema(),
                name.table(),
                registration.archiveTable(),
                key,
                keyIsIndex,
                registration.startLsn(),
                registration.startTime());
        return this;
    }

    public Draft moveTo(Lsn position) {
        lsn = position;
        return this;
    }

    /** Moves to an LSN, and keeps later loads from archiving any change at or below it. */
    public Draft resumeAfter(Lsn position) {
        lastChangeLsn = position;
        return moveTo(position);
    }

    /** Remembers a mapping row as the position's time. */
    public Draft timeBy(Commit commit, Instant utc) {
        commitLsn = commit.lsn();
        commitTime = utc;
        localCommitTime = commit.time().truncatedTo(ChronoUnit.MICROS);
        return this;
    }

    public Draft identify(@Nullable String identity) {
        databaseIdentity = identity == null ? databaseIdentity : identity;
        return this;
    }

    public Draft readFrom(Provenance source) {
        provenance = source;
        return this;
    }

    /** Makes this the table of an adoption's rows. */
    public Draft adopt(Adoption oldRows) {
        adoption = oldRows;
        return this;
    }

    /** Null closes the open gap. */
    public Draft openGap(@Nullable OpenGap gap) {
        openGap = gap;
        return this;
    }

    /** Has the shapes that are taken from now on say that CDC leaves these columns out of some images. */
    public Draft omitting(Set<String> columnNames) {
        omitted = columnNames;
        return this;
    }

    /** Notes that the first snapshot goes on after the key of an archive row. */
    public Draft snapshotReaches(long row, String keyOrder) {
        rangedSnapshot = new RangedSnapshot(id, row, keyOrder, null);
        return this;
    }

    public Draft snapshotTaken() {
        if (!snapshotTaken && rangedSnapshot != null) {
            rangedSnapshot = rangedSnapshot.finishedAfter(lastRow);
        }
        snapshotTaken = true;
        return this;
    }

    /** Adds a statement that the archive does not have yet; only then is its time asked for. */
    public Draft addDdl(DdlStatement statement, Supplier<Optional<Instant>> time) {
        if (ddl.stream()
                .noneMatch(known ->
                        known.lsn().equals(statement.lsn()) && sameWords(known.command(), statement.command()))) {
            ddl.add(new Ddl(id, ddl.size() + 1, statement.lsn(), time.get().orElse(null), statement.command()));
            if (Retypes.needsShape(table(), statement)) {
                Shape shape = shapes.get(shapeId - 1);
                shapeId = shapes.size() + 1;
                shapes.add(shape.next(shapeId, lsn.next(), commitTime, shape.columns()));
            }
        }
        return this;
    }

    // Tools that save results differ in what they do to line breaks.
    private static boolean sameWords(String left, String right) {
        return left.replaceAll("\\s+", "").equals(right.replaceAll("\\s+", ""));
    }

    /** Records that the changes between two LSNs are lost, which closes the open gap. */
    public Draft addGap(Gap.Cause cause, Lsn after, @Nullable Instant afterTime, Lsn before, Instant beforeTime) {
        openGap = null;
        gaps.add(new Gap(
                id,
                gaps.size() + 1,
                cause,
                after,
                afterTime,
                before,
                beforeTime,
                lastRow + 1,
                snapshotTaken,
                Instant.now()));
        return this;
    }

    Draft addErasedKeys(List<ErasedKey> steps) {
        List<Erasure> longer = Erasure.withSteps(erasures, steps);
        erasures.clear();
        erasures.addAll(longer);
        return this;
    }

    Draft addErasure(Erasure erasure) {
        erasures.add(erasure);
        return this;
    }

    /**
     * Makes an instance's columns those of the next rows, if they are not already.
     *
     * @param dropped whether the source had dropped a column by {@code from}
     */
    public Draft takeShape(
            CaptureInstance instance,
            TableShape captured,
            Predicate<String> dropped,
            Lsn from,
            Supplier<Optional<Instant>> time) {
        Shape current = shapeId == 0 ? null : shapes.get(shapeId - 1);
        List<Slot> slots = new ArrayList<>();
        for (SourceColumn column : captured.columns()) {
            boolean gone = dropped.test(column.name());
            Slot known = current == null ? null : predecessor(current, instance, column, gone);
            if (known != null && !captured.column(known.name()).equals(Optional.of(column))) {
                known = null; // That is the column whose name differs from this one's only in letter case.
            }
            slots.add(new Slot(
                    archiveColumnFor(column, known),
                    column.name(),
                    column.ordinal(),
                    column.type(),
                    column.computed(),
                    gone,
                    omitted.contains(column.name()) || (known != null && known.omitted())));
        }
        boolean learnsIdentity = current != null && current.instanceObjectId() == null && instance.objectId() != null;
        if (current == null
                || !current.isOf(instance)
                || learnsIdentity
                || !current.columns().equals(slots)) {
            shapeId = shapes.size() + 1;
            shapes.add(new Shape(
                    id,
                    shapeId,
                    from,
                    time.get().orElse(null),
                    instance.name(),
                    instance.objectId(),
                    instance.created(),
                    instance.sourceObjectId(),
                    List.copyOf(slots)));
        }
        return this;
    }

    /** The same source column in the current shape. A name that was dropped and added again is another column. */
    private @Nullable Slot predecessor(Shape current, CaptureInstance instance, SourceColumn column, boolean dropped) {
        Slot known = current.column(column.name()).orElse(null);
        if (known == null || (known.dropped() && !dropped)) {
            return null;
        }
        int knownId = columns.get(known.number() - 1).sourceColumnId();
        boolean comparable = knownId != 0 && column.columnId() != 0 && current.sharesTableWith(instance);
        return comparable && knownId != column.columnId() ? null : known;
    }

    private int archiveColumnFor(SourceColumn column, @Nullable Slot known) {
        if (known != null && TypeChanges.keepsValues(known.type(), column.type())) {
            ArchiveColumn held = columns.get(known.number() - 1);
            int columnId = column.columnId() == 0 ? held.sourceColumnId() : column.columnId();
            SqlType type = TypeChanges.common(held.type(), column.type());
            columns.set(
                    held.number() - 1,
                    new ArchiveColumn(
                            id, held.number(), held.sourceName(), columnId, held.name(), type, held.retypedFrom()));
            return held.number();
        }
        String name = WarehouseNames.unused(column.name(), taken -> columns.stream()
                .anyMatch(other -> other.name().equals(taken)));
        columns.add(new ArchiveColumn(
                id,
                columns.size() + 1,
                column.name(),
                column.columnId(),
                name,
                column.type(),
                known == null ? null : known.number()));
        return columns.size();
    }

    /** The shape for initial rows: only the columns that the archive has had from its start. It is added if it is new. */
    public Shape initialRowShape() {
        ArchivedTable table = table();
        List<Slot> original = table.shape().columns().stream()
                .filter(slot ->
                        table.root(slot.number()) <= shapes.get(0).columns().size())
                .toList();
        if (original.equals(table.shape().columns())) {
            return table.shape();
        }
        shapes.add(table.shape().next(shapes.size() + 1, null, null, original));
        return shapes.get(shapes.size() - 1);
    }

    Draft appended(ArchiveRow last) {
        lastRow = last.number();
        if (last.stamp().origin() == Origin.CHANGE) {
            lastChangeLsn = requireNonNull(last.stamp().lsn());
        }
        return this;
    }

    Draft sealed(Seal last) {
        sealCount = last.number();
        chain = last.chain();
        return this;
    }
}
