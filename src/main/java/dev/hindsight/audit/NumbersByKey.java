package dev.hindsight.audit;

import dev.hindsight.warehouse.Sql;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jooq.Field;
import org.jooq.SelectSelectStep;

/** Brings together what several queries say of each key, by UNION ALL and GROUP BY. Unlike a join, that matches NULL keys. */
final class NumbersByKey {
    private NumbersByKey() {}

    /** A select list with a key and one of some numbers. The others are 0, so that MAX finds each. */
    static SelectSelectStep<org.jooq.Record> one(
            List<String> keyNames, List<Field<?>> key, List<String> numbers, String name, Field<?> value) {
        Map<String, Field<?>> fields = new LinkedHashMap<>();
        Sql.putAll(fields, keyNames, key);
        numbers.forEach(column -> fields.put(column, column.equals(name) ? value : Sql.ZERO));
        return Sql.select(fields);
    }
}
