package dev.hindsight.erase;

import dev.hindsight.archive.RecordTrail.Sighting;
import dev.hindsight.archive.layout.ArchiveLayout;
import dev.hindsight.cdc.SqlType;
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.Column;
import dev.hindsight.warehouse.Stages;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jooq.Condition;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/** The archived rows that some erasures are to cover, and whose each is. */
final class RowSet {
    static final RowSet ALL = new RowSet(null);

    private static final String NUMBER = "number";

    /** By row, the place of the first record that has it. Null for all rows, which one erasure covers. */
    private final @Nullable Map<Long, Integer> places;

    private RowSet(@Nullable Map<Long, Integer> places) {
        this.places = places;
    }

    static RowSet of(List<ErasedRecord> records) {
        Map<Long, Integer> places = new HashMap<>();
        for (int place = 0; place < records.size(); place++) {
            for (Sighting row : records.get(place).rows()) {
                places.putIfAbsent(row.row(), place);
            }
        }
        return new RowSet(places);
    }

    boolean isAll() {
        return places == null;
    }

    boolean has(long row) {
        return places == null || places.containsKey(row);
    }

    /** The first erasure also answers for the rows of other records that must note a change. */
    int placeOf(long row) {
        return places == null ? 0 : places.getOrDefault(row, 0);
    }

    /** Whether an archived row is one of these, for as long as the stages last. */
    Function<Alias, Condition> matcher(Stages stages) {
        return matcher(stages, Set.of());
    }

    /** The same, with further rows. */
    Function<Alias, Condition> matcher(Stages stages, Set<Long> further) {
        return places == null
                ? row -> DSL.noCondition()
                : numbered(
                        stages,
                        Stream.concat(places.keySet().stream(), further.stream())
                                .toList());
    }

    static Function<Alias, Condition> numbered(Stages stages, Collection<Long> numbers) {
        Alias n = Alias.of(
                stages.of(
                                List.of(new Column(NUMBER, SqlType.BIGINT)),
                                out -> numbers.forEach(number -> out.accept(new Object[] {number})))
                        .table(),
                "n");
        return row ->
                DSL.exists(DSL.selectOne().from(n.table()).where(n.get(NUMBER).eq(row.get(ArchiveLayout.ROW))));
    }
}
