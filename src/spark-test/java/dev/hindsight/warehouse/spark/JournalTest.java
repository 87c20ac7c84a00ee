package dev.hindsight.warehouse.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.hindsight.cdc.SqlType;
import dev.hindsight.report.Failure;
import dev.hindsight.warehouse.Column;
import dev.hindsight.warehouse.FileStates;
import dev.hindsight.warehouse.FixedTables;
import dev.hindsight.warehouse.Formats;
import dev.hindsight.warehouse.RowWriter;
import dev.hindsight.warehouse.Sql;
import dev.hindsight.warehouse.TableDefinition;
import dev.hindsight.warehouse.Warehouse;
import dev.hindsight.warehouse.WarehouseBusy;
import dev.hindsight.warehouse.spark.FaultyCatalog.Fault;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.jooq.impl.DSL;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A miniature loader, which appends the next number and notes it in two fixed tables, meets a fault at every commit. */
class JournalTest {
    private static final TableDefinition NUMBERS = new TableDefinition(
            "numbers",
            TableDefinition.Role.ARCHIVE,
            List.of(new Column("number", SqlType.BIGINT), new Column("writer", SqlType.TEXT)),
            List.of("number"),
            List.of());
    /** Before and after the commits of the journal, the rows and two fixed tables. */
    private static final int MOMENTS = 8;

    @TempDir
    Path folder;

    private Path lake;

    @BeforeEach
    void nameTheLake() {
        lake = folder.resolve("lake");
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2, 3, 4, 5, 6, 7})
    void aCrashLeavesAllOrNothing(int moment) {
        load("first");
        Fault fault = new Fault();
        try (Warehouse dying = open(fault)) {
            fault.dieAt(moment);
            assertThatThrownBy(() -> load(dying, "dying"))
                    .isInstanceOf(Failure.class)
                    .hasMessageContaining("Run again");
            assertThatThrownBy(() -> dying.read(FixedTables.EXPORTS)).isInstanceOf(Failure.class);
        }
        List<String> committed = moment < 3 ? List.of("first") : List.of("first", "dying");
        // A reader neither finishes the transaction nor takes a lock.
        Map<Path, String> files = FileStates.under(folder);
        assertHolds(committed);
        assertThat(FileStates.under(folder)).isEqualTo(files);

        load("next");
        assertHolds(Stream.concat(committed.stream(), Stream.of("next")).toList());
        assertThat(Lakes.column(lake, FixedTables.EXPORTS.name(), "export_name"))
                .hasSize(committed.size() + 1);
    }

    @Test
    void aCrashWhileRecoveringLosesNothing() {
        load("first");
        Fault fault = new Fault();
        try (Warehouse dying = open(fault)) {
            fault.dieAt(3);
            assertThatThrownBy(() -> load(dying, "dying")).isInstanceOf(Failure.class);
        }
        for (int moment : new int[] {0, 1, 0, 1}) {
            assertThatThrownBy(() -> open(new Fault().dieAt(moment))).isInstanceOf(Failure.class);
            assertHolds(List.of("first", "dying"));
        }
        load("next");
        assertHolds(List.of("first", "dying", "next"));
    }

    @Test
    void aCrashAnywhereInTheFirstLoadIsFixedByTheNext() {
        // The fixed tables are all made alike, so the first and the last of them stand for the rest.
        int lastFixed = 2 * (Bookkeeping.tablesOf(Formats.KNOWN).size() - 1);
        Fault fault;
        int moment = 0;
        do {
            lake = folder.resolve("lake" + moment);
            fault = new Fault().dieAt(moment);
            try (Warehouse dying = open(fault)) {
                load(dying, "any");
            } catch (Failure expected) {
                assertThat(fault.fired()).isTrue();
            }
            try (Warehouse next = Lakes.open(lake, true)) {
                assertThat(next.exists(NUMBERS.name()))
                        .isEqualTo(!next.read(FixedTables.EXPORTS).isEmpty());
                while (next.read(FixedTables.EXPORTS).size() < 2) {
                    load(next, "any");
                }
            }
            assertHolds(List.of("any", "any"));
            moment = moment == 1 ? lastFixed : moment + 1;
        } while (fault.fired());
        assertThat(moment).isGreaterThan(lastFixed + MOMENTS);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2, 3, 4, 5, 6, 7})
    void aLoadThatStartsDuringAnothersCommitNeverDoublesIt(int moment) {
        load("first");
        Fault fault = new Fault();
        Throwable outcome;
        try (Warehouse slow = open(fault)) {
            fault.at(moment, () -> load("rival"));
            outcome = catchThrowable(() -> load(slow, "slow"));
            assertThatThrownBy(() -> load(slow, "stale")).isInstanceOf(WarehouseBusy.class);
        }
        if (moment < 3) {
            assertThat(outcome).isInstanceOf(WarehouseBusy.class);
            assertHolds(List.of("first", "rival"));
        } else {
            assertThat(outcome).isNull();
            assertHolds(List.of("first", "slow", "rival"));
        }
        assertThat(Lakes.files(lake.resolve("hindsight/numbers/data"))).hasSize(moment < 3 ? 2 : 3);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2, 3, 4, 5, 6, 7})
    void ofTwoLoadsThatSawOneStateExactlyOneCommits(int moment) {
        load("first");
        Fault fault = new Fault();
        AtomicReference<Throwable> rivalsOutcome = new AtomicReference<>();
        Throwable outcome;
        try (Warehouse slow = open(fault);
                Warehouse rival = Lakes.open(lake, true)) {
            fault.at(moment, () -> rivalsOutcome.set(catchThrowable(() -> load(rival, "rival"))));
            outcome = catchThrowable(() -> load(slow, "slow"));
        }
        assertThat(Stream.of(outcome, rivalsOutcome.get()).filter(Objects::nonNull))
                .singleElement()
                .isInstanceOf(WarehouseBusy.class);
        assertHolds(List.of("first", outcome == null ? "slow" : "rival"));
    }

    @Test
    void aReaderKeepsTheMomentAtWhichItOpened() {
        load("first");
        try (Warehouse reader = Lakes.open(lake, false)) {
            load("second");
            load("third");
            assertThat(reader.read(FixedTables.EXPORTS)).hasSize(1);
            assertThat(Sql.numbers(
                            reader, DSL.selectCount().from(reader.dialect().table(NUMBERS.name()))))
                    .containsExactly(1);
        }
    }

    @Test
    void aLostJournalIsNamedAndNothingIsWritten() throws Exception {
        load("first");
        FileUtils.deleteDirectory(lake.resolve("hindsight/hindsight_journal").toFile());
        assertThatThrownBy(() -> load("second"))
                .isInstanceOf(Failure.class)
                .hasMessageContainingAll("hindsight_journal", "Restore");
        assertThat(Lakes.column(lake, NUMBERS.name(), "writer")).containsExactly("first");
    }

    private Warehouse open(Fault fault) {
        return Lakes.open(fault.url(lake), folder, true);
    }

    private void load(String writer) {
        try (Warehouse warehouse = Lakes.open(lake, true)) {
            load(warehouse, writer);
        }
    }

    private static void load(Warehouse warehouse, String writer) {
        long number = warehouse.read(FixedTables.EXPORTS).size() + 1;
        warehouse.transaction(() -> {
            warehouse.define(NUMBERS);
            try (RowWriter rows = warehouse.append(NUMBERS)) {
                rows.write(new Object[] {number, writer});
                rows.finish();
            }
            warehouse.put(FixedTables.EXPORTS, List.<Object[]>of(new Object[] {number, writer, null, null}));
            warehouse.put(FixedTables.HEADS, List.<Object[]>of(new Object[] {Long.toString(number), null, writer}));
            return true;
        });
    }

    /** The rows as any engine sees them, and the bookkeeping as a reader of ours does. */
    private void assertHolds(List<String> writers) {
        assertThat(Lakes.column(lake, NUMBERS.name(), "number"))
                .containsExactlyInAnyOrderElementsOf(
                        LongStream.rangeClosed(1, writers.size()).boxed().toList());
        assertThat(Lakes.column(lake, NUMBERS.name(), "writer")).containsExactlyInAnyOrderElementsOf(writers);
        try (Warehouse reader = Lakes.open(lake, false)) {
            assertThat(reader.read(FixedTables.EXPORTS))
                    .map(row -> row[1])
                    .containsExactlyInAnyOrderElementsOf(writers);
            assertThat(reader.read(FixedTables.HEADS)).map(row -> row[2]).containsExactlyInAnyOrderElementsOf(writers);
        }
    }
}
