package dev.hindsight.archive;

import static java.util.Objects.requireNonNull;

import dev.hindsight.archive.catalog.Shape;
import dev.hindsight.archive.layout.ArchiveRow;
import dev.hindsight.archive.layout.Image;
import dev.hindsight.archive.layout.KeyText;
import dev.hindsight.cdc.Lsn;
import dev.hindsight.cdc.Operation;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What one transaction did to the rows under some keys: which image took the place of which.
 *
 * <p>The log links a before image to its after image, and a delete to the one insert that shares its sequence value. A
 * bulk update of keys, and a repair, leave deletes and inserts with no link. Such a row has a twin if exactly one image
 * went and one came with its other values. A twin is a link only where its key is the same one spelled otherwise.
 *
 * <pre>
 * operation  seqval  code  email
 *     1         1     a    ann@     a became b
 *     2         1     b    ann@
 *     1         2     c    cy@      twins under c and C: c became C
 *     2         3     C    cy@
 *     1         4     d    di@      in doubt, since e is inserted with no link
 *     2         5     e    di@
 * </pre>
 */
final class RowChanges {
    private final Iterable<ArchiveRow> transaction;
    private final Set<KeyText> keys;
    private final Rules rules;
    private final List<Step> steps = new ArrayList<>();
    private final List<ArchiveRow> unlinked = new ArrayList<>();
    private final Set<Lsn> overused = new HashSet<>();
    private final Map<List<@Nullable Object>, Alike> alike = new HashMap<>();
    /** How many deletes and inserts in the whole transaction do not stand next to their other half. */
    private final Map<Operation, Integer> single = new EnumMap<>(Operation.class);

    /**
     * How to tell images apart.
     *
     * @param compared the columns that twins share
     * @param names of an image's key. A deleted key and an inserted one that share a name stand for one record
     */
    record Rules(Function<Image, KeyText> key, Predicate<Shape.Slot> compared, Function<Image, Set<Object>> names) {}

    /** How sure it is that a step is all that happened to its row. */
    enum Doubt {
        NONE,
        /** The row may have come from, or gone to, another key. */
        UNLINKED,
        /** It has a twin under another key. */
        TWIN
    }

    /** An insert, a delete, or an update with or without a change of key. */
    record Step(@Nullable ArchiveRow removed, @Nullable ArchiveRow added, Doubt doubt) {
        long firstRow() {
            return Math.min(
                    removed == null ? Long.MAX_VALUE : removed.number(),
                    added == null ? Long.MAX_VALUE : added.number());
        }
    }

    /** The transaction's images that share their compared values. */
    private static final class Alike {
        /** By each name of a sought image's key: the deletes and inserts that have it. */
        final Map<Object, List<ArchiveRow>> named = new HashMap<>();

        final Set<KeyText> keys = new HashSet<>();
        int removed;
        int added;

        boolean areTwins() {
            return removed == 1 && added == 1 && keys.size() == 2;
        }
    }

    private RowChanges(Iterable<ArchiveRow> transaction, Set<KeyText> keys, Rules rules) {
        this.transaction = transaction;
        this.keys = keys;
        this.rules = rules;
    }

    /** The steps that touch these keys, in the log's order. Only those are kept in memory. */
    static List<Step> of(Iterable<ArchiveRow> transaction, Set<KeyText> keys, Rules rules) {
        RowChanges changes = new RowChanges(transaction, keys, rules);
        changes.findUpdates();
        changes.linkBySequenceValue();
        changes.findTwins();
        changes.judge();
        changes.steps.sort(Comparator.comparingLong(Step::firstRow));
        return changes.steps;
    }

    private void findUpdates() {
        ArchiveRow previous = null;
        for (ArchiveRow row : transaction) {
            if (is(row, Operation.AFTER_UPDATE)) {
                if (isSought(row) || (previous != null && isSought(previous))) {
                    steps.add(new Step(previous, row, Doubt.NONE));
                }
            } else if (!is(row, Operation.BEFORE_UPDATE)) {
                boolean adjoins = previous != null
                        && is(previous, Operation.DELETE)
                        && is(row, Operation.INSERT)
                        && row.image().seqval() != null
                        && row.image().seqval().equals(previous.image().seqval());
                single.merge(adjoins ? Operation.DELETE : row.image().operation(), adjoins ? -1 : 1, Integer::sum);
                if (isSought(row)) {
                    unlinked.add(row);
                }
            }
            previous = row;
        }
    }

    private void linkBySequenceValue() {
        Map<Lsn, Map<Operation, ArchiveRow>> halves = new HashMap<>();
        unlinked.stream()
                .filter(row -> row.image().seqval() != null)
                .forEach(row -> halves.put(row.image().seqval(), new EnumMap<>(Operation.class)));
        if (halves.isEmpty()) {
            return;
        }
        for (ArchiveRow row : transaction) {
            Map<Operation, ArchiveRow> pair = halves.get(row.image().seqval());
            if (pair != null && isHalf(row) && pair.put(row.image().operation(), row) != null) {
                overused.add(row.image().seqval());
            }
        }
        halves.entrySet().removeIf(pair -> pair.getValue().size() < 2 || overused.contains(pair.getKey()));
        halves.values()
                .forEach(pair ->
                        steps.add(new Step(pair.get(Operation.DELETE), pair.get(Operation.INSERT), Doubt.NONE)));
        unlinked.removeIf(row -> halves.containsKey(row.image().seqval()));
    }

    private void findTwins() {
        unlinked.forEach(row -> names(row).forEach(name -> alike(row).named.putIfAbsent(name, new ArrayList<>())));
        steps.stream().filter(this::mayHideAMove).forEach(step -> alike(requireNonNull(step.removed())));
        if (alike.isEmpty()) {
            return;
        }
        for (ArchiveRow row : transaction) {
            Alike group = alike.get(likeness(row));
            if (group != null) {
                group.added += adds(row) ? 1 : 0;
                group.removed += adds(row) ? 0 : 1;
                if (group.keys.size() < 2) {
                    group.keys.add(key(row));
                }
                if (isHalf(row)) {
                    names(row).stream()
                            .map(group.named::get)
                            .filter(Objects::nonNull)
                            .forEach(rows -> rows.add(row));
                }
            }
        }
    }

    /** The server may write {@code id = id + 1} as updates in place, with one insert at the end. */
    private boolean mayHideAMove(Step step) {
        return single.getOrDefault(Operation.INSERT, 0) > 0
                && step.removed() != null
                && step.added() != null
                && key(step.removed()).equals(key(step.added()));
    }

    private void judge() {
        steps.replaceAll(step ->
                mayHideAMove(step) && alike(requireNonNull(step.removed())).areTwins()
                        ? new Step(step.removed(), step.added(), Doubt.UNLINKED)
                        : step);
        Set<Long> linked = new HashSet<>();
        steps.forEach(step -> {
            linked.add(step.removed() == null ? 0 : step.removed().number());
            linked.add(step.added() == null ? 0 : step.added().number());
        });
        for (ArchiveRow row : unlinked) {
            List<ArchiveRow> others = respellings(row);
            if (others.size() == 1
                    && !linked.contains(row.number())
                    && linked.add(others.get(0).number())) {
                linked.add(row.number());
                steps.add(
                        adds(row)
                                ? new Step(others.get(0), row, Doubt.NONE)
                                : new Step(row, others.get(0), Doubt.NONE));
            }
        }
        unlinked.removeIf(row -> linked.contains(row.number()));
        Set<List<Object>> halves = new HashSet<>();
        unlinked.forEach(row -> halves.add(List.of(key(row), adds(row))));
        for (ArchiveRow row : unlinked) {
            Doubt doubt = doubt(row, halves.contains(List.of(key(row), !adds(row))));
            steps.add(adds(row) ? new Step(null, row, doubt) : new Step(row, null, doubt));
        }
    }

    private Doubt doubt(ArchiveRow row, boolean keyHasBothHalves) {
        if (alike(row).areTwins()) {
            return Doubt.TWIN;
        }
        boolean othersUnlinked = single.getOrDefault(adds(row) ? Operation.DELETE : Operation.INSERT, 0) > 0
                || overused.contains(row.image().seqval());
        return othersUnlinked && !keyHasBothHalves ? Doubt.UNLINKED : Doubt.NONE;
    }

    /** The other halves of a delete or insert, under its key spelled otherwise. Two are as many as matter. */
    private List<ArchiveRow> respellings(ArchiveRow row) {
        Map<Object, List<ArchiveRow>> named = alike(row).named;
        return names(row).stream()
                .flatMap(name -> named.getOrDefault(name, List.of()).stream())
                .filter(other -> adds(row) != adds(other) && !key(row).equals(key(other)))
                .distinct()
                .limit(2)
                .toList();
    }

    private Set<Object> names(ArchiveRow row) {
        return rules.names().apply(row.image());
    }

    private Alike alike(ArchiveRow row) {
        return alike.computeIfAbsent(likeness(row), values -> new Alike());
    }

    private List<@Nullable Object> likeness(ArchiveRow row) {
        Image image = row.image();
        List<@Nullable Object> values = new ArrayList<>();
        for (int i = 0; i < image.values().length; i++) {
            if (rules.compared().test(image.shape().columns().get(i))) {
                values.add(image.values()[i] instanceof byte[] bytes ? ByteBuffer.wrap(bytes) : image.values()[i]);
            }
        }
        return values;
    }

    private boolean isSought(ArchiveRow row) {
        return keys.contains(key(row));
    }

    private KeyText key(ArchiveRow row) {
        return rules.key().apply(row.image());
    }

    private static boolean adds(ArchiveRow row) {
        return row.image().operation().adds();
    }

    private static boolean isHalf(ArchiveRow row) {
        return is(row, Operation.DELETE) || is(row, Operation.INSERT);
    }

    private static boolean is(ArchiveRow row, Operation operation) {
        return row.image().operation() == operation;
    }
}
