package dev.hindsight.archive;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hindsight.archive.RowScreen.Verdict;
import dev.hindsight.archive.catalog.Shape;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.archive.layout.Image;
import dev.hindsight.archive.layout.Origin;
import dev.hindsight.archive.layout.Stamp;
import dev.hindsight.cdc.CaptureInstance;
import dev.hindsight.cdc.Lsn;
import dev.hindsight.cdc.Operation;
import dev.hindsight.cdc.SourceColumn;
import dev.hindsight.cdc.SqlType;
import dev.hindsight.cdc.TableName;
import dev.hindsight.cdc.TableShape;
import dev.hindsight.config.WarehouseSettings;
import dev.hindsight.states.Contradictions;
import dev.hindsight.states.Seam;
import dev.hindsight.states.States;
import dev.hindsight.states.Transitions;
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.Fixtures;
import dev.hindsight.warehouse.Stages;
import dev.hindsight.warehouse.Warehouse;
import dev.hindsight.warehouse.Warehouses;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.Collections;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import org.jooq.Select;
import org.jooq.impl.DSL;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The screen vouches only for rows in which the queries would find nothing. */
class RowScreenTest {
    private static final int TABLES = 90;
    private static final List<String> KEY = List.of("id");

    @TempDir
    Path folder;

    @Test
    void itsVerdictHoldsForRandomChangesAndFaults() {
        Map<Verdict, Integer> verdicts = new EnumMap<>(Verdict.class);
        try (Warehouse warehouse = open()) {
            Archive archive = Archive.open(warehouse);
            for (int seed = 0; seed < TABLES; seed++) {
                ArchivedTable draft = begin(archive, "t" + seed);
                Changes changes = new Changes(draft.shape(), new SplittableRandom(seed));
                ArchivedTable table = archive.append(archive.append(draft, changes::begin), changes::goOn);
                Verdict verdict = archive.screened(table, 0);
                verdicts.merge(verdict, 1, Integer::sum);
                if (verdict != Verdict.IN_DOUBT) {
                    confirm(warehouse, table, verdict, seed);
                }
                assertThat(asRestored(archive, table, 0)).as("seed %d", seed).isEqualTo(verdict);
                assertThat(asRestored(archive, table, 1)).as("seed %d", seed).isEqualTo(Verdict.IN_DOUBT);
            }
        }
        assertThat(verdicts).hasSize(Verdict.values().length).allSatisfy((verdict, count) -> assertThat(count)
                .isGreaterThan(5));
    }

    @Test
    void aBatchThatItVouchesForHasNoContradictionsIfItsSeamFits() {
        Map<String, Integer> outcomes = new HashMap<>();
        try (Warehouse warehouse = open()) {
            for (int seed = 0; seed < TABLES; seed++) {
                Archive earlier = Archive.open(warehouse);
                ArchivedTable draft = begin(earlier, "t" + seed);
                Changes changes = new Changes(draft.shape(), new SplittableRandom(seed));
                ArchivedTable before = earlier.append(earlier.append(draft, changes::begin), changes::goOn);
                long seam = before.position().lastRow();
                Archive archive = Archive.open(warehouse);
                ArchivedTable table = archive.append(before, changes::goOn);
                Verdict verdict = archive.screened(table, seam);
                if (verdict != Verdict.IN_DOUBT) {
                    outcomes.merge(confirmBatch(warehouse, table, seam, verdict, seed), 1, Integer::sum);
                }
            }
        }
        assertThat(outcomes.get("fits")).isGreaterThan(outcomes.getOrDefault("doubted", 0));
        assertThat(outcomes.get("contradicts")).isGreaterThan(5);
    }

    /** @param done the rows that a killed restore had written */
    private static Verdict asRestored(Archive archive, ArchivedTable table, int done) {
        Consumer<Object[]> screen = archive.screenRestored(table);
        Select<?> all =
                table.rows(archive.warehouse().dialect(), done, table.position().lastRow());
        Fixtures.rows(archive.warehouse(), all, table.layout().definition().types())
                .forEach(screen);
        return archive.screened(table, 0);
    }

    private static String confirmBatch(Warehouse warehouse, ArchivedTable table, long seam, Verdict verdict, int seed) {
        try (Stages stages = new Stages(warehouse)) {
            if (verdict == Verdict.SIMPLE) {
                confirmSimple(stages, table, seam, seed);
            }
            boolean sound =
                    Contradictions.since(stages, table, seam, true).tallies().isEmpty();
            boolean fits = new Seam(stages, table, seam).fits();
            assertThat(sound || !fits).as("seed %d", seed).isTrue();
            return fits ? "fits" : sound ? "doubted" : "contradicts";
        }
    }

    private static void confirm(Warehouse warehouse, ArchivedTable table, Verdict verdict, int seed) {
        try (Stages stages = new Stages(warehouse)) {
            Contradictions found = Contradictions.all(stages, table);
            assertThat(found.tallies()).as("seed %d", seed).isEmpty();
            assertThat(found.hasNullKeys()).as("seed %d", seed).isFalse();
            if (verdict == Verdict.SIMPLE) {
                confirmSimple(stages, table, 0, seed);
            }
        }
    }

    private static void confirmSimple(Stages stages, ArchivedTable table, long afterRow, int seed) {
        Select<?> rows = table.rows(stages.dialect(), afterRow, table.position().lastRow());
        assertThat(steps(stages.warehouse(), Transitions.simple(stages, rows, table.key(), afterRow > 0)))
                .as("seed %d", seed)
                .isEqualTo(steps(stages.warehouse(), Transitions.stage(stages, table, rows, table.key())));
    }

    private static List<List<Object>> steps(Warehouse warehouse, Transitions transitions) {
        Alias s = Alias.of(new States(transitions, List.of()).all(), "s");
        List<String> names = List.of(States.STEP, States.BEFORE, States.LIVE);
        return Fixtures.rows(
                        warehouse,
                        DSL.select(s.all(names)).from(s.table()).orderBy(s.get(States.STEP)),
                        Collections.nCopies(names.size(), SqlType.BIGINT))
                .stream()
                .map(Arrays::asList)
                .toList();
    }

    @Test
    void itDoesNotVouchForRowsThatWereRolledBackOrThatItDidNotSee() {
        try (Warehouse warehouse = open()) {
            Archive archive = Archive.open(warehouse);
            ArchivedTable draft = begin(archive, "one");
            ArchivedTable one = archive.append(draft, sink -> insert(sink, draft.shape(), 1));
            assertThat(archive.screened(one, 0)).isEqualTo(Verdict.SIMPLE);

            assertThatThrownBy(() -> archive.append(one, sink -> {
                        insert(sink, one.shape(), 2);
                        throw new IllegalStateException("cut");
                    }))
                    .hasMessage("cut");
            assertThat(archive.screened(archive.append(one, sink -> insert(sink, one.shape(), 3)), 0))
                    .isEqualTo(Verdict.IN_DOUBT);

            Archive later = Archive.open(warehouse);
            ArchivedTable grown = later.append(later.tables().get(0), sink -> insert(sink, one.shape(), 4));
            assertThat(later.screened(grown, 0)).isEqualTo(Verdict.IN_DOUBT);
        }
    }

    private static void insert(RowSink sink, Shape shape, long id) {
        sink.begin(Stamp.INITIAL);
        sink.add(Image.of(Operation.INSERT, shape, new Object[] {id, 0L}, List.of()));
    }

    /** A few transactions on three keys. Now and then one changes a key, or is false. */
    private static final class Changes {
        private final Shape shape;
        private final SplittableRandom random;
        private final Map<Long, Long> rows = new HashMap<>();
        private int commits;

        Changes(Shape shape, SplittableRandom random) {
            this.shape = shape;
            this.random = random;
        }

        void begin(RowSink sink) {
            sink.begin(Stamp.INITIAL);
            for (long id = random.nextInt(4); id < 3; id++) {
                rows.put(id, 0L);
                if (random.nextInt(6) > 0) {
                    add(sink, Operation.INSERT, id, 0L);
                }
            }
        }

        void goOn(RowSink sink) {
            for (int transaction = 0; transaction < 4; transaction++) {
                LocalDateTime time = LocalDateTime.of(2026, 3, 2, 8, ++commits);
                sink.begin(new Stamp(
                        Origin.CHANGE, new Lsn(0, commits), time.toInstant(ZoneOffset.UTC), time, null, null, null));
                do {
                    change(sink, random.nextLong(3));
                } while (random.nextInt(5) == 0);
            }
        }

        private void change(RowSink sink, long id) {
            Long before = random.nextInt(20) == 0 ? (random.nextBoolean() ? null : (Long) 1L) : rows.get(id);
            long value = random.nextLong(2);
            rows.remove(id);
            if (before != null && random.nextInt(3) == 0) {
                add(sink, Operation.DELETE, id, before);
                return;
            }
            if (before != null) {
                add(sink, Operation.BEFORE_UPDATE, id, before);
            }
            long next = random.nextInt(10) == 0 ? id + 3 : id;
            add(
                    sink,
                    before == null ? Operation.INSERT : Operation.AFTER_UPDATE,
                    random.nextInt(60) == 0 ? null : next,
                    value);
            rows.put(next, value);
        }

        private void add(RowSink sink, Operation operation, Long id, Long value) {
            sink.add(Image.of(operation, shape, new Object[] {id, value}, List.of()));
        }
    }

    private static ArchivedTable begin(Archive archive, String table) {
        TableName name = new TableName("dbo", table);
        List<SourceColumn> columns = List.of(
                new SourceColumn("id", 1, 1, SqlType.INT, false), new SourceColumn("amount", 2, 2, SqlType.INT, false));
        return archive.begin(name, Lsn.ZERO, null)
                .register(name, KEY, true)
                .takeShape(
                        new CaptureInstance(table, name, null, null, null, null, KEY),
                        new TableShape(columns, List.of()),
                        column -> false,
                        Lsn.ZERO,
                        Optional::empty)
                .table();
    }

    private Warehouse open() {
        return Warehouses.openForWriting(WarehouseSettings.of("jdbc:duckdb:w.duckdb", folder), Fixtures.SILENT);
    }
}
