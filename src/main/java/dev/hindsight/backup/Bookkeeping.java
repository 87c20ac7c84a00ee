package dev.hindsight.backup;

import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.FixedTables;
import dev.hindsight.warehouse.Sql;
import dev.hindsight.warehouse.TableDefinition;
import dev.hindsight.warehouse.Warehouse;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/**
 * The fixed tables in a backup. Each is read whole every time, in an order that no engine decides, so the files of rows that have not
 * changed come out as they were. A long table is cut where its growth leaves the earlier files alone.
 */
final class Bookkeeping {
    /** All but those that describe the warehouse itself, which a restore makes anew. */
    static final List<TableDefinition> TABLES = FixedTables.ALL.stream()
            .filter(table -> !List.of(FixedTables.FORMAT, FixedTables.RESTORE, FixedTables.TALLIES, FixedTables.VIEWS)
                    .contains(table))
            .toList();

    /** Those too long to hold in memory, each with the order in which it grows. */
    private static final Map<TableDefinition, List<String>> LONG = Map.of(
            FixedTables.SEALS, FixedTables.SEALS.key(),
            FixedTables.ERASED_ROWS, FixedTables.ERASED_ROWS.key(),
            FixedTables.RUNS, FixedTables.RUNS.key(),
            FixedTables.HEADS, List.of("recorded_at", "head"));

    private static final int ROWS_A_FILE = 16_384;

    private Bookkeeping() {}

    static void write(Warehouse warehouse, TableDefinition table, TableFiles files, Runnable progress) {
        List<String> order = LONG.get(table);
        if (order == null) {
            warehouse.read(table).stream().sorted(byKey(table)).forEach(files::add);
            return;
        }
        Alias f = Alias.of(warehouse.dialect().table(table.name()), "f");
        List<String> names = Sql.names(table.columns());
        int sourceAt = names.indexOf("table_id");
        @Nullable Object[] source = {null};
        Sql.forEach(warehouse, DSL.select(f.all(names)).from(f.table()).orderBy(f.all(order)), table.types(), row -> {
            Object id = sourceAt < 0 ? null : row[sourceAt];
            if (files.rows() == ROWS_A_FILE || !Objects.equals(id, source[0])) {
                files.cut();
            }
            source[0] = id;
            files.add(row);
            progress.run();
        });
    }

    private static Comparator<@Nullable Object[]> byKey(TableDefinition table) {
        Comparator<@Nullable Object[]> order = (left, right) -> 0;
        for (String column : table.key()) {
            int at = Sql.names(table.columns()).indexOf(column);
            order = order.thenComparingLong(row -> row[at] instanceof Long number ? number : 0)
                    .thenComparing(row -> String.valueOf(row[at]));
        }
        return order;
    }
}
