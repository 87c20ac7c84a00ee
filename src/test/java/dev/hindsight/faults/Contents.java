package dev.hindsight.faults;

import dev.hindsight.archive.Archive;
import dev.hindsight.archive.layout.ArchiveLayout;
import dev.hindsight.archive.layout.ArchiveRow;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.config.WarehouseSettings;
import dev.hindsight.dimension.Dimension;
import dev.hindsight.dimension.DimensionRows;
import dev.hindsight.dimension.Dimensions;
import dev.hindsight.fact.Fact;
import dev.hindsight.fact.FactRows;
import dev.hindsight.fact.Star;
import dev.hindsight.report.Reporter;
import dev.hindsight.warehouse.Warehouse;
import dev.hindsight.warehouse.Warehouses;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jooq.impl.DSL;

/** What two loads of the same changes must agree on: everything but salts, and the times of the loads. */
final class Contents {
    private Contents() {}

    static List<String> of(String url) {
        List<String> lines = new ArrayList<>();
        try (Warehouse warehouse = Warehouses.openForReading(WarehouseSettings.of(url, Path.of("")), new Silent())) {
            Archive archive = Archive.open(warehouse);
            for (ArchivedTable table : archive.tables()) {
                lines.add(table.name() + " at " + table.position().lsn() + " " + table.ddl() + table.gaps()
                        + table.erasures().size());
                ArchiveLayout layout = table.layout();
                layout.forEach(
                        warehouse,
                        row -> DSL.noCondition(),
                        row -> lines.add(table.name()
                                + Arrays.deepToString(layout.stored(new ArchiveRow(
                                        row.number(),
                                        row.transaction(),
                                        row.stamp(),
                                        row.image(),
                                        row.erasedChanges(),
                                        new byte[0])))));
            }
            for (Dimension dimension : Dimensions.open(archive).all()) {
                new DimensionRows(warehouse, dimension)
                        .forEach(row -> lines.add(dimension.name() + Arrays.deepToString(row)));
            }
            for (Fact fact : new Star(archive).facts()) {
                new FactRows(warehouse, fact).forEach(row -> lines.add(fact.name() + Arrays.deepToString(row)));
            }
        }
        return lines;
    }

    private static final class Silent implements Reporter {
        @Override
        public void note(String message) {}

        @Override
        public void warn(String message) {}
    }
}
