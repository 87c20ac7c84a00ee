package dev.hindsight.states;

import dev.hindsight.archive.layout.ArchiveLayout;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.archive.layout.HistoryColumn;
import dev.hindsight.archive.layout.Key;
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.Dialect;
import dev.hindsight.warehouse.SoughtKeys;
import dev.hindsight.warehouse.Sql;
import dev.hindsight.warehouse.Stages;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.Select;
import org.jooq.impl.DSL;

/**
 * Where a batch meets the rows before it: each key's first row in the batch, beside its last one before. If those fit and the
 * batch is consistent in itself, there are no {@link Contradictions}, which take three times as long to look for.
 *
 * <pre>
 * last row before    first row of the batch
 * 4  id 7  Rome      3  id 7  Rome             fits
 * 1  id 8  Bern      2  id 8  Lima             fits
 * (none)             3  id 9  Oslo             in doubt
 * </pre>
 */
public final class Seam {
    private static final String FIRST = "first_row";
    private static final String LAST = "last_row";
    private static final String TANGLED = "tangled_row";

    private final Stages stages;
    private final Dialect dialect;
    private final ArchivedTable table;
    private final Field<Long> seam;

    /** The batch is the table's rows after this one. None of its keys holds NULL. */
    public Seam(Stages stages, ArchivedTable table, long afterRow) {
        this.stages = stages;
        this.table = table;
        dialect = stages.dialect();
        seam = DSL.inline(afterRow);
    }

    /** False leaves it open. */
    public boolean fits() {
        Alias e = Alias.of(stages.of(ends()).table(), "e");
        Alias first = archive("f");
        Alias old = archive("o");
        // Found by an inner join, which an engine can use to skip most of the archive.
        Alias last = Alias.of(
                DSL.select(old.all(table.layout().imageColumns()))
                        .from(e.table())
                        .join(old.table())
                        .on(dialect.findsRow(row(old), e.get(LAST))),
                "l");
        Condition wasLive = ArchiveLayout.adds(last);
        Condition differs = DSL.or(table.columns().stream()
                .filter(column -> column.retypedFrom() == null)
                .map(column -> differs(table.lineage(column.number()), last, first))
                .toList());
        Field<Long> doubt = DSL.when(e.get(TANGLED).eq(e.get(LAST)), Sql.ONE)
                .when(ArchiveLayout.adds(first), Sql.flag(wasLive))
                .when(wasLive, Sql.flag(differs))
                .otherwise(Sql.ONE);
        return Sql.numbers(
                        stages.warehouse(),
                        DSL.select(DSL.max(doubt).as("doubt"))
                                .from(e.table())
                                .join(first.table())
                                .on(row(first).eq(e.number(FIRST)), row(first).gt(seam))
                                .leftJoin(last.table())
                                .on(row(last).eq(e.number(LAST))))[0]
                == 0;
    }

    /** For each key, those two rows, and the end of the last transaction whose last row need not be its state. */
    private Select<?> ends() {
        Key key = table.key();
        List<String> names = key.names(dialect);
        Alias a = archive("a");
        Alias k =
                Alias.of(stages.of(key.distinctIn(dialect, a, row(a).gt(seam))).table(), "k");
        Condition removesThenAdds = DSL.min(DSL.when(ArchiveLayout.adds(a), row(a)))
                .gt(DSL.max(DSL.when(ArchiveLayout.adds(a).not(), row(a))));
        Map<String, Field<?>> fields = Sql.fields(k, names);
        fields.put(FIRST, DSL.min(row(a)));
        fields.put(LAST, DSL.max(row(a)));
        fields.put(
                TANGLED,
                DSL.when(
                                DSL.count()
                                        .eq(DSL.inline(1))
                                        .or(DSL.count().eq(DSL.inline(2)).and(removesThenAdds)),
                                Sql.ZERO)
                        .otherwise(DSL.max(row(a))));
        List<Field<?>> transaction = new ArrayList<>(k.all(names));
        transaction.add(a.get(ArchiveLayout.TRANSACTION));
        Alias t = Alias.of(
                Sql.select(fields)
                        .from(new SoughtKeys(dialect, k, names, false).joinedTo(a, key.of(dialect, a)))
                        .groupBy(transaction),
                "t");
        Condition earlier = t.number(LAST).le(seam);
        return DSL.select(
                        DSL.min(DSL.when(earlier.not(), t.number(FIRST))).as(FIRST),
                        DSL.max(DSL.when(earlier, t.number(LAST))).as(LAST),
                        DSL.max(DSL.when(earlier, t.number(TANGLED))).as(TANGLED))
                .from(t.table())
                .groupBy(t.all(names));
    }

    /** A before image leaves out a large object that did not change. */
    private Condition differs(HistoryColumn column, Alias last, Alias first) {
        Condition differs = column.exactParts()
                .same(dialect, column.parts(dialect, last), column.parts(dialect, first))
                .not();
        return column.isLargeObject()
                ? differs.and(Sql.flag(column.listedIn(first.text(ArchiveLayout.UNRECORDED)))
                        .eq(Sql.ZERO))
                : differs;
    }

    private Alias archive(String name) {
        return Alias.of(dialect.table(table.registration().archiveTable()), name);
    }

    private static Field<Long> row(Alias archived) {
        return archived.number(ArchiveLayout.ROW);
    }
}
