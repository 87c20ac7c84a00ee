package dev.hindsight.faults;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.hindsight.backup.MoveContract;
import dev.hindsight.backup.Site;
import dev.hindsight.example.Shop;
import dev.hindsight.faults.Victim.Place;
import dev.hindsight.released.FileDigests;
import dev.hindsight.warehouse.TestEngine;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Backups and restores that are killed, or that meet a load. */
@DisabledOnOs(value = OS.WINDOWS, disabledReason = "It sends SIGKILL")
class BackupFaultTest {
    private static final String UPDATE = "dev.hindsight.backup.FolderUpdate";
    private static final Place ADDING_A_FILE = new Place(UPDATE, "add", false);
    private static final List<String> QUESTIONS = MoveContract.SHOP_QUESTIONS;

    @TempDir
    Path root;

    private int sites;

    private Site site(TestEngine engine) throws IOException {
        return Site.in(root.resolve("site" + ++sites), engine::urlFromTemplate);
    }

    private Site restored(Path backup) throws IOException {
        Site site = site(TestEngine.DUCKDB);
        String head = site.run("restore", backup).get("head").asText();
        site.attempt("verify --head " + head).expect(0);
        return site;
    }

    private static void kill(Site site, Place place, int nth, String command, Path backup) throws Exception {
        try (Victim victim = new Victim(site.folder(), place, command, backup.toString())) {
            assertThat(victim.reach(nth))
                    .as("%s reaches %s %d times", command, place, nth)
                    .isTrue();
            assertThat(victim.kill()).isTrue();
        }
    }

    @Test
    void aKilledBackupLeavesTheLastOneWholeAndTheNextClearsUp() throws Exception {
        Path backup = root.resolve("backup");
        Site site = site(TestEngine.DUCKDB);
        site.loadDays(1);
        kill(site, ADDING_A_FILE, 3, "backup", backup);
        site(TestEngine.DUCKDB).attempt("restore", backup).expect(2);
        site.run("backup", backup);
        List<String> before = site.answers(QUESTIONS);
        site.loadDays(2);
        site.run("erase dbo.customer 1 --columns email --reason asked --yes");

        kill(site, ADDING_A_FILE, 12, "backup", backup);
        assertThat(restored(backup).answers(QUESTIONS)).isEqualTo(before);
        kill(site, new Place(UPDATE, "commit", false), 1, "backup", backup);
        assertThat(restored(backup).answers(QUESTIONS)).isEqualTo(before);
        // The new manifest is in place, and the file with the erased values is still there.
        kill(site, new Place(UPDATE, "isSpare", false), 1, "backup", backup);
        assertThat(restored(backup).answers(QUESTIONS)).isEqualTo(site.answers(QUESTIONS));

        JsonNode last = site.run("backup", backup);
        assertThat(last.get("files_written").asInt()).isZero();
        assertThat(last.get("files_removed").asInt()).isPositive();
        assertThat(FileDigests.under(backup).keySet())
                .filteredOn(path -> path.endsWith(".parquet"))
                .hasSize(last.get("files").asInt());
    }

    @ParameterizedTest
    @EnumSource(TestEngine.class)
    void aKilledRestoreLetsNoLoadStartAndCanBeRunAgain(TestEngine engine) throws Exception {
        Path backup = root.resolve("backup");
        Site origin = site(TestEngine.DUCKDB);
        origin.loadDays(1);
        Path older = root.resolve("older");
        origin.run("backup", older);
        String head = origin.loadDays(2);
        origin.run("backup", backup);

        Random random = new Random(Long.getLong("hindsight.seed", 17) + engine.ordinal());
        Map<String, Integer> kills = new TreeMap<>(Map.of(
                "backup.Restore.begin",
                2,
                "backup.BackupRows.append",
                1 + random.nextInt(5),
                "backup.Restore.derive",
                1 + random.nextInt(10),
                "backup.RestoreMark.commit",
                2));
        for (Map.Entry<String, Integer> commit : kills.entrySet()) {
            Site site = site(engine);
            Shop.writeWithGap(site.folder(), 2);
            kill(
                    site,
                    Place.BEFORE_COMMIT.within("dev.hindsight." + commit.getKey()),
                    commit.getValue(),
                    "restore",
                    backup);
            for (String command : List.of("load", "export dim_customer", "verify", "backup elsewhere")) {
                assertThat(site.attempt(command).expect(2).err())
                        .contains("A restore into this warehouse has not finished");
            }
            if (!commit.getKey().endsWith("begin")) {
                assertThat(site.attempt("restore", older).expect(2).err())
                        .contains("holds half of the backup taken at");
            }

            site.run("restore", backup);
            assertThat(site.attempt("verify --head " + head).expect(0).out()).contains("Head: " + head);
            assertThat(site.answers(QUESTIONS)).as("killed at %s", commit).isEqualTo(origin.answers(QUESTIONS));
            assertThat(site.run("load").get("changed").asBoolean()).isFalse();
        }
    }

    @Test
    void aBackupIsOneStateThoughALoadCommitsMeanwhile() throws Exception {
        Path backup = root.resolve("backup");
        Site site = site(TestEngine.POSTGRESQL);
        site.loadDays(1);
        List<String> before = site.answers(QUESTIONS);
        try (Victim victim = new Victim(site.folder(), ADDING_A_FILE, "backup", backup.toString())) {
            assertThat(victim.reach(1)).isTrue();
            Shop.writeWithGap(site.folder(), 2);
            site.run("load --repair dbo.customer dbo.orders dbo.city");
            victim.release();
            victim.result().expect(0);
        }
        assertThat(restored(backup).answers(QUESTIONS)).isEqualTo(before);
    }

    @Test
    void aBackupFromTheMiddleOfALoadLoadsOnToTheSameRows() throws Exception {
        Path backup = root.resolve("backup");
        Site site = site(TestEngine.POSTGRESQL);
        site.loadDays(1);
        site.loadDays(2);
        Shop.writeWithGap(site.folder(), 3);
        try (Victim load = new Victim(site.folder(), Place.MID_BATCH, "load")) {
            assertThat(load.reach(3)).isTrue();
            assertThat(site.attempt("backup", backup).expect(0).err()).contains("A load is at work");
            load.release();
            load.result().expect(0);
        }
        Site restored = restored(backup);
        assertThat(restored.answers(QUESTIONS)).isNotEqualTo(site.answers(QUESTIONS));
        restored.loadDays(3);
        assertThat(restored.answers(QUESTIONS)).isEqualTo(site.answers(QUESTIONS));
    }
}
