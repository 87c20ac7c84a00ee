package dev.hindsight.backup;

import dev.hindsight.backup.BackupFile.Range;
import dev.hindsight.report.Reporter;
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.Cursor;
import dev.hindsight.warehouse.DirectParquet;
import dev.hindsight.warehouse.Sql;
import dev.hindsight.warehouse.Warehouse;
import org.jooq.Field;
import org.jooq.Select;
import org.jooq.impl.DSL;

/** Writes ranges of a table's rows to files: inside the engine if it can, and otherwise row by row. */
record RangeWriter(Warehouse warehouse, NumberedTable table, TableFiles files, Reporter reporter) {
    /** Rows so long that fewer fill a file go row by row, since the engine reads thousands at once. */
    private static final long FEWEST_ROWS_A_FILE = 8192;

    void write(Range range) {
        warehouse.directParquet().ifPresentOrElse(engine -> copy(engine, range), () -> stream(range));
    }

    private void copy(DirectParquet engine, Range range) {
        engine.measure(table.definition(), range.first(), range.last()).ifPresent(extent -> {
            long share = (extent.last() - extent.first()) / extent.files() + 1;
            if (extent.files() == 1) {
                files.copy(engine, extent);
                reporter.progress(step(), extent.last());
            } else if (share < FEWEST_ROWS_A_FILE) {
                stream(range);
            } else {
                new Range(extent.first(), extent.last()).split(share).forEach(part -> copy(engine, part));
            }
        });
    }

    private void stream(Range range) {
        Alias t = Alias.of(warehouse.dialect().table(table.name()), "t");
        Field<Long> number = table.number(t);
        Select<?> query = DSL.select(t.all(Sql.names(table.definition().columns())))
                .from(t.table())
                .where(number.between(DSL.inline(range.first()), DSL.inline(range.last())))
                .orderBy(number);
        Runnable progress = reporter.counter(step(), range.first() - 1);
        try (Cursor rows = warehouse.scan(query, table.definition().types())) {
            while (rows.advance()) {
                files.add(rows.values());
                progress.run();
            }
        }
        files.cut();
    }

    private String step() {
        return "Backing up " + table.name();
    }
}
