package dev.hindsight.warehouse.spark;

import static java.util.Objects.requireNonNull;

import dev.hindsight.warehouse.FixedTables;
import dev.hindsight.warehouse.Formats;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What Liquibase does on the other engines. No transaction can make Iceberg tables, so they are made first, in the order
 * of their formats, and the formats are recorded last, in one transaction. An upgrade that is cut off leaves the old
 * format and some empty tables, which readers ignore and the next upgrade keeps.
 */
record Upgrade(Lake lake, Bookkeeping bookkeeping, Transactions transactions) {
    /** 0 if there is none. */
    int storedFormat() {
        return bookkeeping.read(FixedTables.FORMAT).stream()
                .mapToInt(row -> Math.toIntExact((Long) requireNonNull(row[0])))
                .max()
                .orElse(0);
    }

    void run(Formats formats, int stored) {
        lake.createNamespace();
        formats.tablesAfter(stored).forEach(lake::create);
        lake.create(ManagedObject.TABLE);
        transactions.recover();
        List<@Nullable Object[]> numbers = formats.after(stored).stream()
                .<@Nullable Object[]>map(format -> new Object[] {(long) format.number()})
                .toList();
        transactions.run(() -> {
            bookkeeping.put(FixedTables.FORMAT, numbers);
            return true;
        });
    }
}
