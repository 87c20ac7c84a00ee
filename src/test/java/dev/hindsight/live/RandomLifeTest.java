package dev.hindsight.live;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.hindsight.cli.Cli;
import dev.hindsight.standin.Faults.Fault;
import dev.hindsight.standin.StandIn;
import dev.hindsight.standin.UnstoredDefaults.InUpdate;
import dev.hindsight.warehouse.TestEngine;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Loads a table throughout a random life, disturbing the reads. {@code -Dhindsight.seeds=200} lives more lives. */
class RandomLifeTest extends LiveLoads {
    private static final int LOADS = 5;

    /** Exports without database.csv show a restore only as a gap, if cleanup has passed the position since. */
    private int gapsBeforeRestore = Integer.MAX_VALUE;

    static IntStream seeds() {
        int first = Integer.getInteger("hindsight.seed", 1);
        return IntStream.range(first, first + Integer.getInteger("hindsight.seeds", 1));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void theWarehouseFollowsTheSource(int seed) {
        Random random = new Random(new SplittableRandom(seed).nextLong());
        windowsOf(1 + random.nextInt(20));
        rangesOf(1 + seed % 3);
        if (random.nextInt(4) == 0) {
            server.login(StandIn.USER, StandIn.PASSWORD).denyChangeTables();
        }
        RandomLife life = new RandomLife(server, random);
        life.constraint = seed % 3 == 0 ? "" : " not null";
        server.showDefaults(CUSTOMER, seed % 2 == 0 ? InUpdate.CHANGED : InUpdate.UNCHANGED);
        telling(seed, life, () -> live(life, random));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void theWarehouseFollowsItsExports(int seed, @TempDir Path folder) {
        Random random = new Random(new SplittableRandom(seed).nextLong());
        loader = Loader.ofExtracts(folder, TestEngine.DUCKDB);
        loader.sourceSettings("time_zone: UTC");
        RandomLife life = new RandomLife(server, random);
        telling(seed, life, () -> export(life, random, folder.resolve("extracts")));
    }

    private void export(RandomLife life, Random random, Path extracts) {
        for (int export = 1; export <= LOADS; export++) {
            RandomLife.Moment earlier = life.now();
            IntStream.range(0, random.nextInt(7)).forEach(step -> life.step());
            life.story.add("export " + export);
            SavedExport.save(server, CUSTOMER, extracts.resolve(String.valueOf(export)), life::write);
            if (random.nextInt(3) == 0) {
                loadHalfCopied(life, random, extracts.resolve(String.valueOf(export)));
            }
            if (export == LOADS || random.nextInt(3) > 0) {
                catchUp(life);
                life.risky = false;
                checkDimension(life);
                checkTransactions(life);
            }
            if (export < LOADS && random.nextInt(6) == 0) {
                life.restore(earlier);
                gapsBeforeRestore =
                        loader.query("select gap_number from hindsight_gaps").size();
            }
        }
        loader.cli.run("verify").expect(0);
        List<JsonNode> loaded = loader.dimension();
        loader.cli.run("rebuild", "dim_customer").expect(0);
        assertThat(loader.dimension()).as("rebuilt").isEqualTo(loaded);

        // With the record of what was loaded gone, as after an erasure, every export is read again.
        TestEngine.execute(loader.warehouse, "update hindsight_exports set fingerprint = 'other'");
        List<String> archived = loader.archiveAndPosition();
        load(life, false).expect(0);
        assertThat(loader.archiveAndPosition()).as("read again").isEqualTo(archived);
    }

    /** Loads an export while one of its files is cut at a line's end, and then makes the file whole. */
    private void loadHalfCopied(RandomLife life, Random random, Path export) {
        try (Stream<Path> files = Files.list(export)) {
            List<Path> candidates = files.filter(file -> file.toString().matches(".*(_CT|customer|_mapping)\\.csv"))
                    .sorted()
                    .toList();
            Path file = candidates.get(random.nextInt(candidates.size()));
            String whole = Files.readString(file);
            List<String> lines = whole.lines().toList();
            List<String> kept = lines.subList(0, 1 + random.nextInt(lines.size()));
            life.story.add(file.getFileName() + " is cut to " + kept.size() + " of " + lines.size() + " lines");
            life.risky = true;
            Files.write(file, kept);
            assertThat(load(life, false).status()).isIn(0, 2, 3);
            Files.writeString(file, whole);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Neither another database with the same table, nor a new name for the table, changes what is archived. */
    private void loadUnderAnotherIdentity(RandomLife life, Random random) {
        List<String> archived = loader.archive("cast(a as varchar)");
        if (random.nextBoolean()) {
            life.story.add("renamed, and renamed back");
            server.renameTable(CUSTOMER, "client");
            load(life, false).expect(0);
            loader.cli.run("ddl", "dbo.client").expect(0);
            server.renameTable("dbo.client", "customer");
        } else {
            life.story.add("another database");
            try (StandIn other = StandIn.start()) {
                other.createTable(CUSTOMER, "id int primary key, city nvarchar(20)");
                new RandomLife(other, random).write();
                loader.readFrom(other);
                assertThat(loader.load("--repair").expect(3).err()).contains("another database");
                loader.readFrom(server);
            }
        }
        assertThat(loader.archive("cast(a as varchar)")).isEqualTo(archived);
    }

    private static void telling(int seed, RandomLife life, Runnable test) {
        try {
            test.run();
        } catch (AssertionError e) {
            throw new AssertionError("Seed " + seed + ":\n" + String.join("\n", life.story) + "\n" + e.getMessage(), e);
        }
    }

    private void live(RandomLife life, Random random) {
        List<String> archived = List.of();
        for (int load = 0; load < LOADS; load++) {
            RandomLife.Moment earlier = life.now();
            boolean lagging = random.nextInt(3) == 0;
            if (lagging) {
                life.story.add("capture lags");
                server.pauseCapture();
                server.faults().atStatement(2, SCANS).run(server::resumeCapture);
            }
            IntStream.range(0, random.nextInt(7)).forEach(step -> life.step());
            Fault fault = disturb(life, random);
            int status = load(life, random.nextBoolean()).status();
            server.faults().clear();
            server.resumeCapture();
            boolean disturbed = lagging || fault.fired() > 0;
            assertThat(status).isIn(disturbed ? List.of(0, 1, 3) : List.of(0, 3));
            if (disturbed || status != 0) {
                catchUp(life);
            }
            life.risky = false;
            List<String> now =
                    loader.archive("concat(_row, _origin, _operation, ' ', _lsn, _salt, ' ', id, ' ', city)");
            assertThat(now.stream().limit(archived.size()))
                    .as("what was archived")
                    .isEqualTo(archived);
            archived = now;
            checkDimension(life);
            checkTransactions(life);
            if (random.nextInt(3) == 0) {
                loadUnderAnotherIdentity(life, random);
            }
            if (random.nextInt(8) == 0) {
                life.restore(earlier);
            }
        }
        catchUp(life);
        List<JsonNode> loaded = loader.dimension();
        loader.cli.run("rebuild", "dim_customer").expect(0);
        assertThat(loader.dimension()).as("rebuilt").isEqualTo(loaded);
    }

    private Fault disturb(RandomLife life, Random random) {
        Fault moment = random.nextBoolean()
                ? server.faults().afterRows(1, CUSTOMER)
                : server.faults().atStatement(1 + random.nextInt(60));
        return switch (random.nextInt(4)) {
            case 0 -> moment.cutConnection();
            case 1 -> moment.run(life::cleanup);
            case 2 -> moment.run(life::step);
            default -> moment.run(life::write);
        };
    }

    private void catchUp(RandomLife life) {
        Cli.Result result = load(life, false);
        (result.status() == 3 ? load(life, true) : result).expect(0);
    }

    private Cli.Result load(RandomLife life, boolean repair) {
        life.story.add(repair ? "load --repair" : "load");
        Cli.Result result = repair ? loader.load("--repair") : loader.load();
        life.story.add("  exit " + result.status() + " "
                + result.err().lines().filter(line -> line.startsWith("error")).toList());
        assertThat(result.err()).doesNotContain("Exception");
        assertThat(loader.query("select 1 from hindsight_open_gaps where closed_at is null")
                                .isEmpty()
                        && result.status() == 3
                        && !result.err().contains("it lacks"))
                .as("an alarm is not stored")
                .isFalse();
        assertThat(life.risky || result.status() != 3)
                .as("there was cause for alarm")
                .isTrue();
        return result;
    }

    private void checkDimension(RandomLife life) {
        List<JsonNode> versions = loader.dimension();
        assertThat(versions.stream()
                        .filter(version -> version.required("is_current").asBoolean())
                        .map(version -> life.captured().stream()
                                .map(column -> version.required(column).asText())
                                .toList()))
                .as("current rows in %s", life.captured())
                .isEqualTo(life.rows());
        for (int i = 0; i < versions.size(); i++) {
            JsonNode version = versions.get(i);
            assertThat(time(version, "valid_from")).isBeforeOrEqualTo(time(version, "valid_to"));
            if (i > 0 && versions.get(i - 1).required("id").equals(version.required("id"))) {
                assertThat(time(versions.get(i - 1), "valid_to")).isBeforeOrEqualTo(time(version, "valid_from"));
            }
        }
    }

    /** Since the last restore each transaction is archived once, or precedes the archive, or lies in a recorded gap. */
    private void checkTransactions(RandomLife life) {
        String since = "(select coalesce(max(first_row), 0) from hindsight_gaps where cause = 'restored')";
        List<String> archived = loader.query("select '0x' || hex(_lsn) from " + loader.archiveTable()
                + " where _origin = 'change' and _row = _transaction and _row >= " + since);
        List<String> excused =
                loader.query("select '0x' || hex(after_lsn) || ' 0x' || hex(before_lsn) from hindsight_gaps"
                        + " union all select '0x 0x' || hex(start_lsn) from hindsight_tables"
                        + " union all select '0x 0x' || hex(before_lsn) from hindsight_gaps where cause = 'restored'"
                        + " or gap_number > " + gapsBeforeRestore);
        assertThat(archived).doesNotHaveDuplicates();
        assertThat(loader.query("select description from hindsight_open_gaps where closed_at is null"))
                .isEmpty();
        assertThat(life.commits)
                .filteredOn(lsn -> !archived.contains(lsn))
                .as("missing, beside the gaps %s", excused)
                .allMatch(lsn -> excused.stream()
                        .map(gap -> gap.split(" "))
                        .anyMatch(gap -> gap[0].compareTo(lsn) < 0 && lsn.compareTo(gap[1]) < 0));
    }

    private static Instant time(JsonNode version, String column) {
        return Instant.parse(version.required(column).asText());
    }
}
