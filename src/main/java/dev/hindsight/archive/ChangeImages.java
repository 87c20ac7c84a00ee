package dev.hindsight.archive;

import static java.util.Objects.requireNonNull;

import dev.hindsight.archive.catalog.Shape;
import dev.hindsight.archive.layout.Image;
import dev.hindsight.cdc.Change;
import dev.hindsight.cdc.Commit;
import dev.hindsight.cdc.Lsn;
import dev.hindsight.cdc.Nullability;
import dev.hindsight.cdc.SqlType;
import dev.hindsight.cdc.UpdateMask;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Turns CDC's rows into images, telling a NULL that is a value from one that CDC left out. It leaves out large objects, and
 * shows NULL in a NOT NULL column for rows that are older than the column's default.
 */
public final class ChangeImages implements Consumer<Change> {
    private final Function<Lsn, Shape> shapeAt;
    private final Nullability nullability;
    private final Consumer<Commit> transactions;
    private final Consumer<Image> images;
    private @Nullable Lsn lsn;
    private @Nullable Shape shape;
    private int[] largeObjects = {};
    private boolean untyped;
    private int[] notNullNow = {};
    private @Nullable Change before;

    /** Each transaction is announced before its images. */
    public ChangeImages(
            Function<Lsn, Shape> shapeAt,
            Nullability nullability,
            Consumer<Commit> transactions,
            Consumer<Image> images) {
        this.shapeAt = shapeAt;
        this.nullability = nullability;
        this.transactions = transactions;
        this.images = images;
    }

    @Override
    public void accept(Change change) {
        if (!change.commit().lsn().equals(lsn)) {
            begin(change.commit());
        }
        switch (change.operation()) {
            case BEFORE_UPDATE -> before = change;
            case AFTER_UPDATE -> update(requireNonNull(before), change);
            case INSERT -> add(change, List.of(), List.of());
            case DELETE ->
                add(change, nulls(change, slot -> slot.type().isLegacyLargeObject()), impossibleNulls(change));
        }
    }

    private void begin(Commit commit) {
        lsn = commit.lsn();
        Shape next = shapeAt.apply(commit.lsn());
        if (next != shape) {
            shape = next;
            List<Shape.Slot> slots = next.columns();
            largeObjects = IntStream.range(0, slots.size())
                    .filter(i ->
                            slots.get(i).holdsValues() && slots.get(i).type().isLargeObject())
                    .toArray();
            notNullNow = IntStream.range(0, slots.size())
                    .filter(i -> slots.get(i).holdsValues()
                            && nullability.isNotNullNow(slots.get(i).name()))
                    .toArray();
            untyped = slots.stream().anyMatch(slot -> slot.type().equals(SqlType.UNTYPED));
        }
        transactions.accept(commit);
    }

    private void update(Change old, Change changed) {
        UpdateMask mask = changed.mask() == null ? old.mask() : changed.mask();
        Predicate<Shape.Slot> unchanged = slot -> mask != null && !mask.has(slot.ordinal());
        for (int i : largeObjects) {
            if (old.values()[i] == null && unchanged.test(slot(i))) {
                old.values()[i] = changed.values()[i];
            }
        }
        if (untyped && mask != null) {
            fillUntyped(old.values(), changed.values(), mask);
        }
        List<Integer> impossible = impossibleNulls(old);
        for (int i : impossible) {
            if (unchanged.test(slot(i))) {
                old.values()[i] = changed.values()[i];
            }
        }
        add(
                old,
                nulls(
                        old,
                        slot -> mask == null
                                || unchanged.test(slot)
                                || slot.type().isLegacyLargeObject()),
                impossible);
        add(changed, nulls(changed, unchanged), impossible);
    }

    /**
     * The places where a removed image has a NULL that the column could not hold. An insert, or an update from a value to NULL,
     * is believed whatever the catalog says: capture may not yet have reached the ALTER COLUMN that came after it.
     */
    private List<Integer> impossibleNulls(Change removed) {
        List<Integer> places = List.of();
        for (int i : notNullNow) {
            if (removed.values()[i] == null
                    && nullability.forbidsNull(slot(i).name(), removed.commit().lsn())) {
                places = Stream.concat(places.stream(), Stream.of(i)).toList();
            }
        }
        return places;
    }

    /**
     * With no catalog, a large object shows only as a NULL that gains a value while its bit is clear. Bits then follow the
     * file's order of columns, which may not be the server's, so they are believed only if they fit everything else.
     */
    private void fillUntyped(@Nullable Object[] old, @Nullable Object[] changed, UpdateMask mask) {
        List<Integer> leftOut = new ArrayList<>();
        for (int i = 0; i < old.length; i++) {
            boolean differs = !Objects.deepEquals(old[i], changed[i]);
            if (differs != mask.has(slot(i).ordinal())) {
                if (!differs || old[i] != null || !slot(i).type().equals(SqlType.UNTYPED)) {
                    return;
                }
                leftOut.add(i);
            }
        }
        leftOut.forEach(i -> old[i] = changed[i]);
    }

    /** The numbers of the large objects that are NULL and pass a test. */
    private List<Integer> nulls(Change change, Predicate<Shape.Slot> leftOut) {
        if (largeObjects.length == 0) {
            return List.of();
        }
        return Arrays.stream(largeObjects)
                .filter(i -> change.values()[i] == null && leftOut.test(slot(i)))
                .mapToObj(i -> slot(i).number())
                .toList();
    }

    private Shape.Slot slot(int index) {
        return requireNonNull(shape).columns().get(index);
    }

    /** {@code leftOut} are numbers of columns. {@code impossible} are places, and count where the value is still NULL. */
    private void add(Change change, List<Integer> leftOut, List<Integer> impossible) {
        List<Integer> unrecorded = impossible.isEmpty()
                ? leftOut
                : Stream.concat(
                                leftOut.stream(),
                                impossible.stream()
                                        .filter(i -> change.values()[i] == null)
                                        .map(i -> slot(i).number()))
                        .distinct()
                        .toList();
        images.accept(new Image(
                change.operation(),
                change.seqval(),
                change.commandId(),
                change.mask(),
                requireNonNull(shape),
                change.values(),
                unrecorded));
    }
}
