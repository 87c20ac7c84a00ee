package dev.hindsight.adopt;

import dev.hindsight.cdc.Lsn;
import dev.hindsight.cdc.SqlType;
import dev.hindsight.config.DimensionSettings;
import dev.hindsight.dimension.Adoptable;
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.Dialect;
import dev.hindsight.warehouse.Sql;
import dev.hindsight.warehouse.Warehouse;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.TableLike;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/**
 * Reads from a dimension's rows what the cutover's repair did to each key.
 *
 * @param compared the columns that the old table had
 */
record CutoverDifferences(
        Warehouse warehouse, DimensionSettings settings, Adoptable target, List<String> compared, Lsn cutover) {
    private static final String OPENS = "_opens";
    private static final String OTHERS = "_others";

    void addTo(Corrections corrections, TableLike<?> versions) {
        Dialect dialect = warehouse.dialect();
        List<Adoptable.Column> key = target.columns().subList(0, target.keyColumns());
        List<String> keyNames = key.stream().map(Adoptable.Column::name).toList();
        List<Adoptable.Column> others = target.columns().stream()
                .skip(key.size())
                .filter(column -> compared.contains(column.name()))
                .toList();
        Alias v = Alias.of(versions, "v");
        List<Field<?>> sameKey = key.stream()
                .flatMap(column -> target.looseKey() && column.type().family() == SqlType.Family.TEXT
                        ? Stream.<Field<?>>of(dialect.folded(v.get(column.name())))
                        : dialect.exact(v.get(column.name()), column.type()).stream())
                .toList();
        Condition opens = isRepair(v, "opened_by", "opened_lsn");
        Condition closes = isRepair(v, "closed_by", "closed_lsn").and(isBy(v, "opened_by", "adopted"));
        Map<String, Field<?>> fields = Sql.fields(v, keyNames);
        fields.put(OPENS, Sql.flag(opens));
        fields.put(OTHERS, DSL.count().over(DSL.partitionBy(sameKey)).minus(1));
        for (int i = 0; i < others.size(); i++) {
            Field<Object> value = v.get(others.get(i).name());
            Field<Object> before = DSL.lag(value)
                    .over(DSL.partitionBy(sameKey).orderBy(v.get(settings.housekeeping("version_number"))));
            SqlType type = others.get(i).type();
            fields.put(
                    "_differs" + i,
                    Sql.flag(DSL.not(
                            Sql.pairwise(dialect.exact(value, type), dialect.exact(before, type), dialect::same))));
        }
        Alias d = Alias.of(Sql.select(fields).from(v.table()).where(opens.or(closes)), "d");
        List<SqlType> types =
                new ArrayList<>(key.stream().map(Adoptable.Column::type).toList());
        fields.keySet().stream().skip(key.size()).forEach(flag -> types.add(SqlType.BIGINT));
        Sql.forEach(
                warehouse,
                DSL.select(d.all(List.copyOf(fields.keySet())))
                        .from(d.table())
                        .where(d.has(OPENS).or(d.number(OTHERS).eq(Sql.ZERO)))
                        .orderBy(d.all(keyNames)),
                types,
                row -> add(corrections, keyNames, others, row));
    }

    /** @param row the key, whether a version opens, how many others the repair touches, and which columns differ */
    private static void add(
            Corrections corrections, List<String> key, List<Adoptable.Column> others, @Nullable Object[] row) {
        int flags = key.size();
        if (!isSet(row[flags + 1])) {
            corrections.add(isSet(row[flags]) ? Correction.NEW : Correction.GONE, () -> Tidier.keyOf(key, row)
                    .toString());
            return;
        }
        List<String> differing = IntStream.range(0, others.size())
                .filter(i -> isSet(row[flags + 2 + i]))
                .mapToObj(i -> others.get(i).name())
                .toList();
        corrections.addDifferences(differing);
        corrections.add(
                Correction.CHANGED,
                () -> Tidier.keyOf(key, row) + (differing.isEmpty() ? "" : ", in " + String.join(", ", differing)));
    }

    private static boolean isSet(@Nullable Object flag) {
        return flag instanceof Long number && number > 0;
    }

    private Condition isRepair(Alias version, String cause, String lsn) {
        return isBy(version, cause, "repair")
                .and(version.get(settings.housekeeping(lsn))
                        .eq(warehouse.dialect().literal(cutover.bytes(), SqlType.LSN)));
    }

    private Condition isBy(Alias version, String cause, String word) {
        return version.text(settings.housekeeping(cause)).eq(DSL.inline(word));
    }
}
