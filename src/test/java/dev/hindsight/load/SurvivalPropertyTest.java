package dev.hindsight.load;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.archive.Archive;
import dev.hindsight.archive.catalog.Gap;
import dev.hindsight.archive.layout.ArchiveLayout;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.archive.layout.Origin;
import dev.hindsight.cdc.Lsn;
import dev.hindsight.cdc.Operation;
import dev.hindsight.cli.Cli;
import dev.hindsight.dimension.LiveProject;
import dev.hindsight.standin.StandIn;
import dev.hindsight.warehouse.TestEngine;
import dev.hindsight.warehouse.Warehouse;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Whatever the DBA, cleanup and outages do, history is kept, gaps are recorded, and the present comes out right. */
class SurvivalPropertyTest {
    private static final String TABLE = "dbo.item";
    private static final String ARCHIVED =
            "select concat_ws('|', _row, _operation, _origin, _lsn, _commit_time, _salt, id, city) from archive_dbo_item order by _row";
    private static final List<String> OPTIONAL_COLUMNS = List.of("red", "green", "blue");
    private static final int IDS = 6;

    @TempDir
    Path folder;

    private final StandIn server = StandIn.start();
    private final List<String> columns = new ArrayList<>(List.of("id", "city", "size", "red"));
    private final Deque<String> instances = new ArrayDeque<>(List.of("v0"));
    /** The commits that changed a captured column. */
    private final List<String> commits = new ArrayList<>();

    private final List<String> marks = new ArrayList<>();
    private final List<String> sizeTypes = new ArrayList<>(List.of("bigint", "varchar(30)", "nvarchar(40)"));
    private List<String> archived = List.of();
    private Random random;
    private LiveProject project;
    private boolean mayHaveLost;
    private int counter;

    /** More runs: {@code -Dhindsight.seeds=N}. */
    static Stream<Arguments> runs() {
        return IntStream.range(0, Integer.getInteger("hindsight.seeds", 2))
                .mapToObj(seed -> Arguments.of(seed, TestEngine.values()[seed % 2]));
    }

    @AfterEach
    void stop() {
        server.close();
    }

    @ParameterizedTest
    @MethodSource("runs")
    void historySurvives(int seed, TestEngine engine) {
        random = new Random(seed * 7919L);
        server.createTable(TABLE, "id int primary key, city nvarchar(10), size int, red int");
        IntStream.range(0, 4).forEach(unused -> write());
        commits.clear();
        marks.clear();
        marks.add(server.enable(TABLE, "v0"));
        project = new LiveProject(folder, server, engine);
        project.cli()
                .write("mappings/all.yaml", "source: dbo.item\ndimension: dim_all\n")
                .write(
                        "mappings/mixed.yaml",
                        """
                source: dbo.item
                dimension: dim_mixed
                columns:
                  city: 2
                  size: 1-current
                  red: 1
                  first_red: { from: red, scd: 0 }
                  previous_red: { from: red, scd: 3 }
                  red_then: { from: red, scd: 1-current }
                  previous_size: { from: size, scd: 3 }
                """);
        load();
        for (int i = 0; i < 60; i++) {
            switch (random.nextInt(24)) {
                case 0, 1, 2 -> load();
                case 3 -> cleanUp();
                case 4, 5 -> addOrDropColumn();
                case 6 -> retype();
                case 7, 8 -> nextInstance();
                default -> write();
            }
        }
        if (instances.size() == 2) {
            load();
            server.disable(instances.removeFirst());
        }
        nextInstance();
        load();

        List<Map<String, @Nullable String>> versions = project.export("dim_all");
        assertThat(versions.stream()
                        .filter(row -> "true".equals(row.get("is_current")))
                        .map(row -> columns.stream().map(row::get).toList()))
                .containsExactlyElementsOf(server.rows(TABLE).stream()
                        .map(row -> row.stream()
                                .map(value -> Objects.toString(value, null))
                                .toList())
                        .toList());
        assertEveryCommitIsArchivedOnceOrInAGap();
        for (String dimension : List.of("dim_all", "dim_mixed")) {
            List<Map<String, @Nullable String>> loaded = project.export(dimension);
            assertNoOverlap(loaded);
            project.cli().run("rebuild", dimension).expect(0);
            assertThat(project.export(dimension)).isEqualTo(loaded);
        }
    }

    private void load() {
        Cli.Result result = project.cli().run("load");
        if (result.status() == 3) {
            assertThat(mayHaveLost).as("a gap is possible: %s", result.err()).isTrue();
            assertThat(project.column(ARCHIVED)).startsWith(archived.toArray(String[]::new));
            result = project.cli().run("load", "--repair");
        }
        result.expect(0);
        mayHaveLost = false;
        List<String> now = project.column(ARCHIVED);
        assertThat(now.subList(0, archived.size())).isEqualTo(archived);
        archived = now;
    }

    private void write() {
        int id = 1 + random.nextInt(IDS);
        boolean exists = server.rows(TABLE).stream()
                .anyMatch(row -> row.get(0).toString().equals(String.valueOf(id)));
        String column = columns.get(1 + random.nextInt(columns.size() - 1));
        boolean deletes = exists && random.nextInt(5) == 0;
        String lsn = server.commit(tx -> {
            if (!exists) {
                tx.insert(
                        TABLE,
                        columns.stream()
                                .map(name -> name.equals("id") ? String.valueOf(id) : fresh())
                                .toArray());
            } else if (deletes) {
                tx.delete(TABLE, id);
            } else {
                tx.update(TABLE, id, column, fresh());
            }
        });
        if (!exists || deletes || !OPTIONAL_COLUMNS.contains(column)) {
            commits.add(lsn);
            marks.add(lsn);
        }
    }

    private String fresh() {
        return String.valueOf(++counter);
    }

    private void cleanUp() {
        marks.subList(0, random.nextInt(marks.size())).clear();
        server.cleanup(marks.get(0));
        mayHaveLost = true;
    }

    private void addOrDropColumn() {
        String column = OPTIONAL_COLUMNS.get(random.nextInt(OPTIONAL_COLUMNS.size()));
        if (columns.remove(column)) {
            server.dropColumn(TABLE, column);
        } else {
            columns.add(column);
            server.addColumn(TABLE, column + " int default " + fresh());
        }
    }

    private void retype() {
        if (!sizeTypes.isEmpty()) {
            server.alterColumn(TABLE, "size " + sizeTypes.remove(0));
        }
    }

    /** A careless DBA may drop the old instance before a load has left it. */
    private void nextInstance() {
        if (instances.size() == 2) {
            server.disable(instances.removeFirst());
            mayHaveLost = true;
        } else {
            instances.add("v" + fresh());
            marks.add(server.enable(TABLE, instances.getLast()));
        }
    }

    private void assertEveryCommitIsArchivedOnceOrInAGap() {
        try (Warehouse warehouse = project.openWarehouse()) {
            ArchivedTable table = Archive.open(warehouse).tables().get(0);
            List<Gap> gaps = table.gaps();
            List<String> kept = new ArrayList<>();
            table.layout().forEach(warehouse, row -> ArchiveLayout.isOf(row, Origin.CHANGE), row -> {
                if (row.image().operation() != Operation.BEFORE_UPDATE) {
                    kept.add(row.stamp().lsn().toString());
                }
            });
            assertThat(kept).doesNotHaveDuplicates().isSorted();
            assertThat(commits.stream().filter(lsn -> !kept.contains(lsn)).map(Lsn::parse))
                    .allMatch(lost -> gaps.stream()
                            .anyMatch(gap -> lost.isAfter(gap.afterLsn()) && lost.isBefore(gap.beforeLsn())));
        }
    }

    private static void assertNoOverlap(List<Map<String, @Nullable String>> versions) {
        for (int i = 0; i < versions.size(); i++) {
            Map<String, @Nullable String> version = versions.get(i);
            assertThat(Instant.parse(version.get("valid_from")))
                    .isBeforeOrEqualTo(Instant.parse(version.get("valid_to")));
            if (i > 0 && versions.get(i - 1).get("id").equals(version.get("id"))) {
                assertThat(Instant.parse(versions.get(i - 1).get("valid_to")))
                        .isBeforeOrEqualTo(Instant.parse(version.get("valid_from")));
            }
        }
    }
}
