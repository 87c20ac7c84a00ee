package dev.hindsight.dimension;

import dev.hindsight.archive.Tallies;
import dev.hindsight.archive.Tally;
import dev.hindsight.archive.layout.ArchiveLayout;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.archive.layout.Key;
import dev.hindsight.archive.seal.Seal;
import dev.hindsight.cdc.Operation;
import dev.hindsight.config.DimensionSettings.UnknownMemberSettings;
import dev.hindsight.output.Text;
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.Dialect;
import dev.hindsight.warehouse.Sql;
import dev.hindsight.warehouse.Stage;
import dev.hindsight.warehouse.Stages;
import dev.hindsight.warehouse.TableDefinition;
import dev.hindsight.warehouse.Warehouse;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.Select;
import org.jooq.TableLike;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/**
 * Notices what others have done to a dimension's table, since a load starts from the versions that it finds there.
 *
 * <p>Cheap signs raise a doubt, and only then is the table read:
 *
 * <pre>
 * sign                                           after                        then
 * the catalog                                    a dropped table or column    it is damaged
 * the engine's removal mark has moved            a truncation or a delete     count the rows
 * the batch changes a record that has no version a delete, if the mark lags   count the rows
 * the count or the sample is not the tally's     those, or an older copy      compare with the archive
 * there is no tally                              format 1, or a killed load   compare with the archive
 * </pre>
 */
final class StoredDimension {
    private final Warehouse warehouse;
    private final Dialect dialect;
    private final Tallies tallies;
    private final DimensionLayout layout;
    private final ArchivedTable table;
    private final String name;
    private final Alias stored;
    private final BiFunction<Stages, List<Long>, Select<?>> expected;

    /** @param expected gives the rows that the table should have at some marks */
    StoredDimension(
            Warehouse warehouse,
            Tallies tallies,
            DimensionLayout layout,
            BiFunction<Stages, List<Long>, Select<?>> expected) {
        this.expected = expected;
        this.warehouse = warehouse;
        this.tallies = tallies;
        this.layout = layout;
        dialect = warehouse.dialect();
        table = layout.table();
        name = layout.name();
        stored = Alias.of(dialect.table(name), "d");
    }

    /** A sentence on why the table must be built anew, if it must. Fails if that would cost a user's own column. */
    Optional<String> damageAt(List<Long> marks) {
        Tally tally = tallies.of(name);
        if (tally.lastRow() == sum(marks)
                && warehouse.isSound(name, () -> columnFault().isEmpty() && agreesWith(tally))) {
            return Optional.empty();
        }
        return columnFault().or(() -> compareWithArchive(marks)).map(this::unlessColumnsWereAdded);
    }

    private Optional<String> columnFault() {
        return warehouse.alterations(layout.tableDefinition()).fault();
    }

    /** The same, given the rows that a batch of one table's states would write. */
    Optional<String> damageShownBy(Stage changed) {
        Tally tally = tallies.of(name);
        return tally.removalMark().isEmpty() || !lacksAVersion(changed, tally.lastRow()) || count() == tally.rows()
                ? Optional.empty()
                : compareWithArchive(List.of(tally.lastRow())).map(this::unlessColumnsWereAdded);
    }

    private String unlessColumnsWereAdded(String damage) {
        DerivedTable.refuseToLoseColumns(name, warehouse.alterations(layout.tableDefinition()), damage);
        return damage;
    }

    private boolean agreesWith(Tally tally) {
        Tally.Sample sample = tally.sample();
        return tallies.holds(tally, () -> count() == tally.rows())
                && (sample == null || sample.equals(sample(stored.table(), sample.key())));
    }

    private Optional<String> compareWithArchive(List<Long> marks) {
        try (Stages stages = new Stages(warehouse)) {
            Stage rows = stages.of(expected.apply(stages, marks));
            Alias e = Alias.of(rows.table(), "e");
            long missing =
                    countOf(e, layout.hasEqualIn(stored, e, DSL.noCondition()).not());
            long surplus = count() - count(e);
            if (missing == 0 && surplus == 0) {
                takeTally(marks);
                return Optional.empty();
            }
            return Optional.of("The table " + name + " is not what the archive gives: "
                    + (missing > 0
                            ? Text.count(missing, "version") + " missing or altered."
                            : Text.count(surplus, "version") + " too many."));
        }
    }

    /**
     * Whether a version opens as if its key were new, though the batch has the key's before image. A table that has had
     * no snapshot meets keys in that way, so there it counts only if the record was archived before.
     */
    private boolean lacksAVersion(Stage changed, long mark) {
        Alias c = Alias.of(changed.table(), "c");
        Alias b = Alias.of(table.rows(dialect, mark, table.position().lastRow()), "b");
        Field<String> openedBy = c.text(layout.housekeeping("opened_by"));
        Field<Long> beforeImage = DSL.when(openedBy.eq(DSL.inline("initial")), key(c))
                .when(openedBy.eq(DSL.inline("insert")), key(c).minus(Sql.ONE));
        Condition ofThatVersion = openedBy.eq(DSL.inline("initial"))
                .or(b.number(ArchiveLayout.OPERATION).eq(DSL.inline((long) Operation.BEFORE_UPDATE.code())));
        Key record = table.registration().key().isEmpty() ? layout.key() : table.key();
        Alias a = Alias.of(table.rows(dialect, 0, mark), "a");
        Condition known = table.position().snapshotTaken()
                ? DSL.noCondition()
                : DSL.exists(DSL.selectOne()
                        .from(a.table())
                        .where(Sql.pairwise(record.of(dialect, a), record.of(dialect, b), dialect::sameInJoin)));
        return Sql.numbers(
                        warehouse,
                        DSL.select(DSL.count().as("found"))
                                .from(c.table())
                                .join(b.table())
                                .on(b.number(ArchiveLayout.ROW).eq(beforeImage))
                                .where(ArchiveLayout.adds(b).not(), ofThatVersion, known)
                                .and(Sql.pairwise(layout.keyOf(c), layout.key().of(dialect, b), dialect::same)))[0]
                > 0;
    }

    /** Counts a table that is known to be sound, stores its tally and returns the number of versions. */
    long takeTally(List<Long> marks) {
        long mark = marks.get(0);
        long rows = count();
        Alias last = Alias.of(table.rows(dialect, mark - 1, mark), "a");
        long lastChanged = Sql.numbers(
                warehouse,
                DSL.select(DSL.max(key(stored)).as("latest"))
                        .from(last.table())
                        .join(stored.table())
                        .on(Sql.pairwise(layout.keyOf(stored), layout.key().of(dialect, last), dialect::sameInJoin)))[
                0];
        tallies.save(new Tally(
                name, sum(marks), rows, warehouse.removalMark(name, rows), sample(stored.table(), lastChanged)));
        return layout.settings().unknownMember() == null ? rows : rows - 1;
    }

    /** One number that moves whenever a mark does. */
    private static long sum(List<Long> marks) {
        return marks.stream().mapToLong(Long::longValue).sum();
    }

    /** The tally once some rows are upserted, each of which is new or differs from the stored one. */
    Tally tallyAt(List<Long> marks, long added, @Nullable Stage changed) {
        Tally old = tallies.of(name);
        Tally.Sample sample = changed == null || changed.size() == 0
                ? old.sample()
                : sample(changed.table(), countAndHighest(Alias.of(changed.table(), "c"), DSL.noCondition())[1]);
        return new Tally(name, sum(marks), old.rows() + added, old.removalMark(), sample);
    }

    /** The tally once a batch's rows are upserted. A new version has the number of one of the batch's rows. */
    Tally tallyWith(Stage changed) {
        Tally old = tallies.of(name);
        Alias c = Alias.of(changed.table(), "c");
        long[] opened = countAndHighest(c, key(c).gt(DSL.inline(old.lastRow())));
        // A batch also writes versions again as they were, and those tell no older copy apart.
        long sampled = opened[0] > 0
                ? opened[1]
                : countAndHighest(
                        c, layout.hasEqualIn(stored, c, isUnsettled(stored)).not())[1];
        return new Tally(
                name,
                table.position().lastRow(),
                old.rows() + opened[0],
                old.removalMark(),
                sampled == 0 ? old.sample() : sample(changed.table(), sampled));
    }

    private Tally.@Nullable Sample sample(TableLike<?> versions, long key) {
        Alias v = Alias.of(versions, "v");
        return warehouse
                .first(
                        DSL.select(v.all(Sql.names(layout.columns())))
                                .from(v.table())
                                .where(key(v).eq(DSL.inline(key)), isUnsettled(v)),
                        layout.tableDefinition().types())
                .map(row -> new Tally.Sample(key, HexFormat.of().formatHex(Seal.digestOf(row))))
                .orElse(null);
    }

    /** An engine may keep settled versions apart, and a load does not look there. */
    private Condition isUnsettled(Alias version) {
        TableDefinition.Settled settled = layout.tableDefinition().settled();
        return settled == null ? DSL.noCondition() : settled.excludes(version);
    }

    /** Without special members that a user has added under negative keys, which no load reads. */
    private long count() {
        return count(stored);
    }

    private long count(Alias rows) {
        UnknownMemberSettings unknown = layout.settings().unknownMember();
        Condition versions = key(rows).gt(Sql.ZERO);
        return countOf(rows, unknown == null ? versions : versions.or(key(rows).eq(DSL.inline(unknown.key()))));
    }

    private long countOf(Alias versions, Condition condition) {
        return countAndHighest(versions, condition)[0];
    }

    private long[] countAndHighest(Alias versions, Condition condition) {
        return Sql.numbers(
                warehouse,
                DSL.select(DSL.count().as("found"), DSL.max(key(versions)).as("highest"))
                        .from(versions.table())
                        .where(condition));
    }

    private Field<Long> key(Alias version) {
        return version.number(layout.surrogateKey());
    }
}
