package dev.hindsight.operate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.hindsight.cli.OwnJvm;
import dev.hindsight.config.Config;
import dev.hindsight.load.LoadOptions;
import dev.hindsight.report.ExitStatus;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

class FollowTest {
    @TempDir
    Path folder;

    @Test
    @DisabledOnOs(OS.WINDOWS)
    void pollsServesMetricsLetsOthersReadAndEndsCleanlyOnSigterm() throws Exception {
        int port;
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = free.getLocalPort();
        }
        Exports source =
                new Exports(folder).configure("metrics: { port: " + port + " }").add("Oslo");
        Path out = folder.resolve("out");
        Path err = folder.resolve("err");
        Process follower = new ProcessBuilder(
                        OwnJvm.command("load", "--follow", "--interval", "1s", "--format", "jsonl"))
                .directory(folder.toFile())
                .redirectOutput(out.toFile())
                .redirectError(err.toFile())
                .start();
        try {
            await(() -> Files.readString(out).contains("\"insert\":1"));
            await(() -> source.cli.run("export", "dim_customer").out().contains("Oslo"));
            source.add("Bergen");
            await(() ->
                    metrics(port).contains("operation=\"insert\",pipeline=\"hindsight\",table=\"dbo.customer\"} 2.0"));
            follower.destroy();
            assertThat(follower.waitFor(60, TimeUnit.SECONDS)).isTrue();
        } finally {
            follower.destroyForcibly();
        }
        assertThat(follower.exitValue()).isZero();
        assertThat(Files.readString(err)).contains("Stopping.").doesNotContain("middle of a poll");
        assertThat(source.cities()).containsExactly("Oslo", "Bergen");
        assertThat(source.runs()).allMatch(run -> run.get("finished_at").isTextual());
    }

    @Test
    void idlePollsShareOneRecord() {
        Exports source = new Exports(folder).add("Oslo");
        Config config = Config.read(folder.resolve("hindsight.yaml"), Map.of());
        LoadJob job = new LoadJob(config, Map.of(), LoadOptions.DEFAULT, true, Exports.SILENT);
        List<Long> ids = new ArrayList<>();
        for (int poll = 0; poll < 7; poll++) {
            if (poll == 3) {
                source.add("Bergen");
            } else if (poll == 5) {
                source.lose("Bodø").add("Moss");
            }
            ids.add(job.run().runId());
        }
        assertThat(ids).containsExactly(1L, 2L, 2L, 3L, 4L, 5L, 5L);
        assertThat(source.runs())
                .extracting(run -> run.get("exit_status").asInt(), run -> run.get("rows_archived")
                        .asInt())
                .containsExactly(tuple(3, 0), tuple(0, 0), tuple(0, 1), tuple(0, 0), tuple(0, 1));
    }

    @Test
    @Timeout(120)
    void aWrongSettingEndsItAtOnce() {
        assertThat(new Exports(folder).cli.run("load", "--follow").expect(2).err())
                .contains("extracts");
    }

    @Test
    void backsOffOnlyWhilePollsFail() {
        Follower follower = new Follower(Duration.ofSeconds(10));
        assertThat(follower.nextPause(Duration.ofSeconds(10), ExitStatus.FAILED))
                .hasSeconds(20);
        assertThat(follower.nextPause(Duration.ofMinutes(4), ExitStatus.FAILED)).hasMinutes(5);
        assertThat(follower.nextPause(Duration.ofMinutes(4), ExitStatus.HISTORY_AT_RISK))
                .hasSeconds(10);
        assertThat(new Follower(Duration.ofHours(1)).nextPause(Duration.ofHours(1), ExitStatus.FAILED))
                .hasHours(1);
    }

    private static String metrics(int port) throws IOException {
        try (InputStream in =
                URI.create("http://127.0.0.1:" + port + "/metrics").toURL().openStream()) {
            return new String(in.readAllBytes(), StandardCharsets.UTF_8);
        }
    }

    private static void await(Callable<Boolean> condition) throws Exception {
        Instant deadline = Instant.now().plusSeconds(120);
        while (!condition.call()) {
            assertThat(Instant.now()).isBefore(deadline);
            Thread.sleep(200);
        }
    }
}
