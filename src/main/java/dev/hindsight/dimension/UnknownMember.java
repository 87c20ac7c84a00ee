package dev.hindsight.dimension;

import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.Sql;
import dev.hindsight.warehouse.Stages;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jooq.Select;

/** The row that stands for a fact's missing or unknown key. */
final class UnknownMember {
    private UnknownMember() {}

    /** Its values come from a stage, since not every engine selects from nothing alike. */
    static Select<org.jooq.Record> stage(Stages stages, DimensionLayout layout) {
        List<String> columns = Sql.names(layout.columns());
        Map<String, Object> values = new HashMap<>(Map.of(
                layout.surrogateKey(),
                -1L,
                layout.housekeeping("valid_from"),
                DimensionLayout.BEGINNING,
                layout.housekeeping("is_current"),
                true,
                layout.housekeeping("version_number"),
                1L,
                layout.housekeeping("opened_by"),
                "initial"));
        if (!layout.definition().nullOpenEnd()) {
            values.put(layout.housekeeping("valid_to"), DimensionLayout.OPEN_END);
        }
        Alias u = Alias.of(
                stages.of(
                                layout.columns(),
                                rows -> rows.accept(
                                        columns.stream().map(values::get).toArray()))
                        .table(),
                "u");
        return Sql.select(Sql.fields(u, columns)).from(u.table());
    }
}
