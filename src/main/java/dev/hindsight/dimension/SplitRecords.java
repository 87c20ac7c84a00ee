package dev.hindsight.dimension;

import dev.hindsight.archive.layout.ArchiveLayout;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.archive.layout.Key;
import dev.hindsight.output.Text;
import dev.hindsight.states.KeyObstacle;
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.Dialect;
import dev.hindsight.warehouse.Sql;
import dev.hindsight.warehouse.Stages;
import java.util.List;
import java.util.Optional;
import org.jooq.impl.DSL;

/** Finds the records that a dimension has under two spellings, because it was built without following its key's types. */
public final class SplitRecords {
    private SplitRecords() {}

    /** A sentence, if there are any. A dimension that follows every change takes no query. */
    public static Optional<String> describe(Stages stages, ArchivedTable table, Dimension dimension) {
        Key key = table.key(dimension.definition().key());
        boolean follows = key.columns().stream()
                .allMatch(column -> dimension.definition().readings().containsAll(column.readings()));
        if (follows
                || !dimension.definition().isPlain()
                || !stages.warehouse().exists(dimension.name())
                || KeyObstacle.find(stages, table, key).isPresent()) {
            return Optional.empty();
        }
        Dialect dialect = stages.dialect();
        List<String> names = key.names(dialect);
        Alias a = Alias.of(dialect.table(table.registration().archiveTable()), "a");
        Alias d = Alias.of(dialect.table(dimension.name()), "d");

        Alias first = Alias.of(
                Sql.select(key.fields(dialect, a))
                        .from(d.table())
                        .join(a.table())
                        .on(a.get(ArchiveLayout.ROW).eq(d.get(dimension.housekeeping("surrogate_key"))))
                        .where(d.number(dimension.housekeeping("version_number"))
                                .eq(Sql.ONE)),
                "f");
        Alias split = Alias.of(
                DSL.select(first.all(names))
                        .from(first.table())
                        .groupBy(first.all(names))
                        .having(DSL.count().gt(DSL.inline(1))),
                "s");
        long count = Sql.count(stages.warehouse(), split);
        return count == 0
                ? Optional.empty()
                : Optional.of(dimension.name() + " has " + Text.count(count, "record")
                        + " under two spellings of its key, " + String.join(", ", key.sourceNames())
                        + ", whose type has changed.");
    }
}
