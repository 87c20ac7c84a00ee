package dev.hindsight.warehouse;

import static dev.hindsight.warehouse.Fixtures.commit;
import static dev.hindsight.warehouse.Fixtures.row;
import static dev.hindsight.warehouse.Fixtures.rows;
import static dev.hindsight.warehouse.Fixtures.write;
import static dev.hindsight.warehouse.TestFormats.LABELS;
import static dev.hindsight.warehouse.TestFormats.NEWER;
import static dev.hindsight.warehouse.TestFormats.NOTES;
import static dev.hindsight.warehouse.TestFormats.OLDER;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hindsight.config.WarehouseSettings;
import dev.hindsight.report.ExitStatus;
import dev.hindsight.report.Failure;
import dev.hindsight.warehouse.TableDefinition.Role;
import dev.hindsight.warehouse.codec.RecordTable;
import dev.hindsight.warehouse.codec.StoredRow;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jooq.impl.DSL;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the two releases of {@link TestFormats} do with each other's warehouses. */
abstract class UpgradeContract {
    private static final TableDefinition ARCHIVE = Fixtures.table("archived", Role.ARCHIVE, "n int");
    private static final Object[] ARCHIVED = row(1L, 7L);
    private static final Object[] EXPORT = row(1L, "monday", "abc", null);
    private static final RecordTable<StoredRow> NOTE_RECORDS = new RecordTable<>(NOTES, (note, row) -> {}, row -> row);

    private final WarehouseContract engine;

    @TempDir
    Path folder;

    UpgradeContract(WarehouseContract engine) {
        this.engine = engine;
    }

    @Test
    void aReaderTakesAnOlderFormatAsItIsAndSeesItsMissingTablesAsEmpty() {
        WarehouseSettings settings = loadedInFormat1(engine.fresh(folder));
        Map<Path, String> files = FileStates.under(folder);
        try (Warehouse reader = engine.open(settings, false, NEWER)) {
            assertHolds(reader, 1);
            assertThat(rows(reader, ARCHIVE)).containsExactly(ARCHIVED);
            assertThat(reader.exists(NOTES.name())).isFalse();
            assertThat(NOTE_RECORDS.read(reader, DSL.noCondition())).isEmpty();
            assertThat(NOTE_RECORDS.count(reader, DSL.noCondition())).isZero();
            assertThat(FileStates.under(folder)).isEqualTo(files);
        }
        assertThat(FileStates.under(folder)).isEqualTo(files);
        try (Warehouse older = engine.open(settings, true, OLDER)) {
            assertThat(older.read(FixedTables.FORMAT)).containsExactly(row(1L));
        }
    }

    @Test
    void aWriterUpgradesAndKeepsEveryRowAndTheOlderReleaseThenRefuses() {
        WarehouseSettings settings = loadedInFormat1(engine.fresh(folder));
        try (Warehouse writer = engine.open(settings, true, NEWER)) {
            assertHolds(writer, 2);
            assertThat(rows(writer, ARCHIVE)).containsExactly(ARCHIVED);
            fillNewTables(writer);
        }
        for (boolean writable : List.of(true, false)) {
            assertThatThrownBy(() -> engine.open(settings, writable, OLDER).close())
                    .isInstanceOfSatisfying(
                            Failure.class, e -> assertThat(e.status()).isEqualTo(ExitStatus.BAD_INPUT))
                    .hasMessageContaining("has format 2, from a newer Hindsight; this one knows format 1.");
        }
        try (Warehouse reader = engine.open(settings, false, NEWER)) {
            assertThat(NOTE_RECORDS.read(reader, DSL.noCondition())).hasSize(1);
            assertThat(reader.read(LABELS)).hasSize(1);
        }
    }

    @Test
    void aNewWarehouseGetsEveryFormat() {
        try (Warehouse writer = engine.open(engine.fresh(folder), true, NEWER)) {
            assertThat(writer.read(FixedTables.FORMAT)).containsExactlyInAnyOrder(row(1L), row(2L));
            fillNewTables(writer);
        }
    }

    @Test
    void anUpgradeCutOffAtAnyStepLeavesOneFormatOrTheOtherAndTheNextRunFinishesIt() {
        List<Integer> formatsLeft = new ArrayList<>();
        while (true) {
            WarehouseSettings settings = loadedInFormat1(engine.freshToUpgrade(folder));
            if (!engine.upgradeDiesAt(formatsLeft.size(), settings, NEWER)) {
                break;
            }
            try (Warehouse reader = engine.open(settings, false, NEWER)) {
                int format = reader.has(NOTES) ? 2 : 1;
                assertHolds(reader, format);
                formatsLeft.add(format);
            }
            try (Warehouse next = engine.open(settings, true, NEWER)) {
                assertHolds(next, 2);
                fillNewTables(next);
            }
        }
        // The last steps come after the commit of the format: Liquibase's record of it, or the end of Spark's journal
        // entry.
        assertThat(formatsLeft).isSorted().startsWith(1, 1, 1).endsWith(2);
    }

    private WarehouseSettings loadedInFormat1(WarehouseSettings settings) {
        try (Warehouse writer = engine.open(settings, true, OLDER)) {
            commit(writer, () -> {
                writer.define(ARCHIVE);
                write(writer, ARCHIVE, ARCHIVED);
                writer.put(FixedTables.EXPORTS, List.<Object[]>of(EXPORT));
            });
        }
        return settings;
    }

    private static void assertHolds(Warehouse warehouse, int format) {
        assertThat(warehouse.read(FixedTables.FORMAT)).hasSize(format).contains(row((long) format));
        assertThat(warehouse.has(FixedTables.EXPORTS)).isTrue();
        assertThat(warehouse.read(FixedTables.EXPORTS)).containsExactly(EXPORT);
        for (TableDefinition added : List.of(NOTES, LABELS)) {
            assertThat(warehouse.has(added)).isEqualTo(format == 2);
            assertThat(warehouse.read(added)).isEmpty();
        }
    }

    private static void fillNewTables(Warehouse writer) {
        Object[] note = row(1L, Long.MAX_VALUE, "語");
        Object[] label = row("Größe", new byte[] {0, -1});
        commit(writer, () -> {
            writer.put(NOTES, List.of(row(1L, Long.MAX_VALUE, "replaced by its key"), note));
            writer.put(LABELS, List.<Object[]>of(label));
        });
        assertThat(writer.read(NOTES)).containsExactly(note);
        assertThat(writer.read(LABELS)).containsExactly(label);
    }
}
