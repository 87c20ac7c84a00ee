package dev.hindsight.repair;

import dev.hindsight.archive.ErasedValues;
import dev.hindsight.archive.catalog.Shape;
import dev.hindsight.archive.layout.ArchiveLayout;
import dev.hindsight.archive.layout.ArchiveRow;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.archive.layout.Image;
import dev.hindsight.archive.layout.KeyText;
import dev.hindsight.archive.layout.Stamp;
import dev.hindsight.cdc.UpdateMask;
import dev.hindsight.report.ExitStatus;
import dev.hindsight.report.Failure;
import dev.hindsight.states.Transitions;
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.Sql;
import dev.hindsight.warehouse.Stage;
import dev.hindsight.warehouse.Stages;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.Select;
import org.jooq.impl.DSL;

/**
 * What a source table held at a position, in the archive's layout. An unrecorded value here is one that cannot be known.
 *
 * <p>A snapshot is never taken exactly at the position, so it is moved there through the changes around it. A key that
 * changed before the position takes its last image from there. A key that changed from the position on takes the image
 * that its first change found, or is absent if that change was an insert.
 *
 * <pre>
 * id  snapshot  changes from the position on      at the position
 *  7  Lima      Oslo to Rome, then Rome to Lima   Oslo
 *  8  Pune      inserted                          absent
 *  9  absent    deleted, from Nice                Nice
 * 10  Bern      none                              Bern
 * </pre>
 */
public final class SourceState {
    /** Numbers the later changes above the rows of any snapshot or archive. */
    private static final long LATER_ROWS = 1L << 48;

    private final Stages stages;
    private final ArchivedTable table;
    private final ArchiveLayout layout;
    private final Select<?> rows;
    /** The changes that the snapshot was moved through. */
    private final List<Transitions> overlays;

    /** Gives rows in the table's shape, announcing each transaction. */
    public interface Reader {
        /** The changes before the position that the snapshot may be too old to show. */
        void earlier(Runnable transactions, Consumer<Image> images);

        /** The changes from the position until after the snapshot. */
        void later(Runnable transactions, Consumer<Image> images);

        void snapshot(Consumer<Image> images);
    }

    /** The source has two rows under one key. */
    public static final class RepeatedKey extends Failure {
        private static final long serialVersionUID = 1;

        RepeatedKey(ArchivedTable table, Image example) {
            super(
                    ExitStatus.BAD_INPUT,
                    "The snapshot of " + table.name() + " has more than one row with "
                            + KeyText.describe(example, table.registration().key())
                            + ". A key must be unique: take the snapshot again, or give the mapping a key that is.",
                    null);
        }
    }

    private SourceState(Stages stages, ArchivedTable table, Select<?> rows, List<Transitions> overlays) {
        this.overlays = overlays;
        this.stages = stages;
        this.table = table;
        this.rows = rows;
        layout = table.layout();
    }

    /**
     * Reads the snapshot and the changes into stages.
     *
     * @param table has a key, and the columns that it has at that position
     */
    public static SourceState stage(Stages stages, ArchivedTable table, Reader reader) {
        // The later changes go first: they show under which keys the snapshot has erased records.
        ErasedValues erased = new ErasedValues(table);
        Stage later = stageRows(
                stages,
                table,
                out -> erased.follow(
                        LATER_ROWS,
                        sink -> reader.later(() -> sink.begin(Stamp.INITIAL), image -> sink.add(withUnknowns(image))),
                        out));
        Stage snapshot = stageRows(stages, table, out -> erased.byKey(0, sink -> reader.snapshot(sink::add), out));
        Stage earlier = stageRows(
                stages,
                table,
                out -> erased.byKey(
                        snapshot.size(),
                        sink -> reader.earlier(() -> sink.begin(Stamp.INITIAL), image -> sink.add(withUnknowns(image))),
                        out));
        Alias s = Alias.of(snapshot.table(), "snap");
        return new SourceState(
                        stages, table, DSL.select(table.layout().fields(s)).from(s.table()), List.of())
                .overlaidWith(earlier, Transitions::lastAfterImages, Transitions.AFTER)
                .overlaidWith(later, Transitions::firstBeforeImages, Transitions.BEFORE);
    }

    /** Replaces each key that the changes touch with the image that they show of it, if any. */
    private SourceState overlaidWith(Stage changes, Function<Transitions, Select<?>> showing, String row) {
        if (changes.size() == 0) {
            return this;
        }
        Transitions transitions = Transitions.stage(stages, table, changes.table(), table.key());
        Alias s = Alias.of(rows, "state");
        Alias c = Alias.of(changes.table(), "c");
        Alias shown = Alias.of(showing.apply(transitions), "shown");
        Select<?> overlaid = DSL.select(layout.fields(s))
                .from(s.table())
                .where(transitions.touchKey(table.key().of(stages.dialect(), s)).not())
                .unionAll(DSL.select(layout.fields(c))
                        .from(c.table())
                        .join(shown.table())
                        .on(shown.get(row).eq(c.get(ArchiveLayout.ROW))));
        return new SourceState(
                stages,
                table,
                overlaid,
                Stream.concat(overlays.stream(), Stream.of(transitions)).toList());
    }

    private static Stage stageRows(Stages stages, ArchivedTable table, Consumer<Consumer<ArchiveRow>> filler) {
        ArchiveLayout layout = table.layout();
        return stages.of(layout.definition().columns(), out -> filler.accept(row -> out.accept(layout.stored(row))));
    }

    /** A large object that is NULL and unchanged in an update really is NULL. Only a changed one's old value is unknown. */
    private static Image withUnknowns(Image image) {
        UpdateMask mask = image.mask();
        if (mask == null || image.unrecorded().isEmpty()) {
            return image;
        }
        List<Integer> unknown = image.shape().columns().stream()
                .filter(slot -> image.unrecorded().contains(slot.number())
                        && (mask.has(slot.ordinal()) || !slot.type().isLargeObject()))
                .map(Shape.Slot::number)
                .toList();
        return Image.of(image.operation(), image.shape(), image.values(), unknown);
    }

    /** Only the keys that the archive has seen. */
    SourceState seenBy(ArchivedTable archived) {
        Alias s = Alias.of(rows, "whole");
        return new SourceState(
                stages,
                table,
                DSL.select(layout.fields(s))
                        .from(s.table())
                        .where(transitionsOf(archived).touchKey(table.key().of(stages.dialect(), s))),
                overlays);
    }

    List<Transitions> overlays() {
        return overlays;
    }

    Stages stages() {
        return stages;
    }

    ArchivedTable table() {
        return table;
    }

    Select<?> rows() {
        return rows;
    }

    /** The rows whose keys the archive has never seen, in the snapshot's order. */
    void forEachUnseen(ArchivedTable archived, Consumer<Image> action) {
        Alias s = Alias.of(rows, "src");
        Condition unseen = DSL.noCondition();
        if (archived.position().lastRow() > 0) {
            unseen = transitionsOf(archived)
                    .touchKey(table.key().of(stages.dialect(), s))
                    .not();
        }
        Select<?> query =
                DSL.select(layout.fields(s)).from(s.table()).where(unseen).orderBy(s.get(ArchiveLayout.ROW));
        refuseRepeatedKeys(s, unseen);
        Sql.forEach(
                stages.warehouse(),
                query,
                layout.definition().types(),
                stored -> action.accept(layout.read(stored).image()));
    }

    /** The archive's transitions, under a key that compares with this state's. */
    Transitions transitionsOf(ArchivedTable archived) {
        return Transitions.stage(
                stages,
                archived,
                archived.rows(stages.dialect(), 0, archived.position().lastRow()),
                table.key().in(archived));
    }

    void refuseRepeatedKeys(Alias s, Condition among) {
        firstRepeated(stages, table, s, among).ifPresent(example -> {
            Select<?> query = DSL.select(layout.fields(s))
                    .from(s.table())
                    .where(s.number(ArchiveLayout.ROW).eq(DSL.inline(example)));
            throw new RepeatedKey(
                    table,
                    layout.read(stages.warehouse()
                                    .first(query, layout.definition().types())
                                    .orElseThrow())
                            .image());
        });
    }

    /** The first of some rows whose key another of them has too. */
    static OptionalLong firstRepeated(Stages stages, ArchivedTable table, Alias s, Condition among) {
        Map<String, Field<?>> keyed = table.key().fields(stages.dialect(), s);
        keyed.put(ArchiveLayout.ROW, s.get(ArchiveLayout.ROW));
        Alias k = Alias.of(Sql.select(keyed).from(s.table()).where(among), "k");
        Alias repeated = Alias.of(
                DSL.select(DSL.min(k.number(ArchiveLayout.ROW)).as("example"))
                        .from(k.table())
                        .groupBy(k.all(table.key().names(stages.dialect())))
                        .having(DSL.count().gt(DSL.inline(1))),
                "r");
        long example = Sql.numbers(
                stages.warehouse(),
                DSL.select(DSL.min(repeated.number("example")).as("example")).from(repeated.table()))[0];
        return example == 0 ? OptionalLong.empty() : OptionalLong.of(example);
    }
}
