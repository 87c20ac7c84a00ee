package dev.hindsight;

import static java.nio.file.StandardCopyOption.COPY_ATTRIBUTES;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Runs the real script in a scratch clone, with shell scripts standing in for Maven and Java. */
@DisabledOnOs(OS.WINDOWS)
class LauncherTest {
    private static final String MAVEN =
            """
            echo built >>builds
            echo "from maven"
            sleep "${BUILD_SECONDS:-0}"
            case $* in *-Pspark*) cd target/quick-spark && exec touch hindsight.jar spark.options ;; esac
            [ ! -e src/main/broken ] && touch target/quick/hindsight.jar
            """;
    private static final String JAVA =
            """
            case $1 in -XX:ArchiveClassesAtExit=*) echo $$ >"${1#*=}"; echo noise; echo noise >&2; exit ;; esac
            case ${3:-} in *.StartJar) echo $$ >start.jar; touch libduckdb_java.so; exit "${START_JAR_EXIT:-1}" ;; esac
            printf '%s\\n' "pid $$" "in $(pwd -P)" "$@"
            exit "${JAVA_EXIT:-0}"
            """;

    @TempDir
    Path folder;

    private Path clone;
    private Path launcher;
    private final Map<String, String> environment = new HashMap<>();

    private record Run(Process process, Path outFile, Path errFile) {
        int exit() throws InterruptedException {
            if (!process.waitFor(60, TimeUnit.SECONDS)) {
                process.destroyForcibly();
                throw new AssertionError("The launcher did not end");
            }
            return process.exitValue();
        }

        List<String> out() throws Exception {
            exit();
            return Files.readAllLines(outFile);
        }

        String err() throws Exception {
            exit();
            return Files.readString(errFile);
        }
    }

    @BeforeEach
    void makeClone() throws IOException {
        clone = folder.resolve("a clone");
        write(clone.resolve("pom.xml"), "");
        write(clone.resolve("src/main/A.java"), "");
        launcher = Files.copy(Path.of("hindsight"), clone.resolve("hindsight"), COPY_ATTRIBUTES);
        write(folder.resolve("bin/mvn"), "#!/bin/sh\n" + MAVEN);
        write(folder.resolve("bin/java"), "#!/bin/sh\n" + JAVA);
        environment.put("PATH", folder.resolve("bin") + ":" + System.getenv("PATH"));
    }

    @Test
    void buildsOnlyWhenSourcesHaveChanged() throws Exception {
        Run first = start();
        assertThat(first.err()).contains("from maven").doesNotContain("noise");
        assertThat(first.out()).doesNotContain("from maven", "noise");
        assertThat(start().err()).isEmpty();

        write(clone.resolve("src/main/A.java"), "edited");
        assertThat(start().err()).contains("from maven");
        Files.delete(clone.resolve("src/main/A.java"));
        assertThat(start().err()).contains("from maven");
    }

    @Test
    void neverRunsTheOldJarAfterAFailedBuild() throws Exception {
        assertThat(start().exit()).isZero();
        write(clone.resolve("src/main/broken"), "");
        Run run = start();
        assertThat(run.exit()).isEqualTo(1);
        assertThat(run.err()).contains("the build failed");
        assertThat(run.out()).isEmpty();
    }

    @Test
    void twoAtOnceBuildOnce() throws Exception {
        environment.put("BUILD_SECONDS", "1");
        Run one = start();
        Run other = start();
        assertThat(List.of(one.exit(), other.exit())).containsOnly(0);
        assertThat(clone.resolve("builds")).hasContent("built");
    }

    @Test
    void takesOverTheLockOfADeadBuild() throws Exception {
        Process dead = new ProcessBuilder("true").start();
        dead.waitFor();
        Path home = Files.createDirectories(clone.resolve("target/quick"));
        Files.createSymbolicLink(home.resolve("build.lock"), Path.of(Long.toString(dead.pid())));
        assertThat(start().exit()).isZero();
    }

    @Test
    void becomesTheJvmWithArgumentsFolderAndExitStatusIntact() throws Exception {
        launcher = Files.createSymbolicLink(folder.resolve("bin/link"), Path.of("../a clone/hindsight"));
        environment.put("JAVA_EXIT", "3");
        Run run = start("two words", "*", "", "$HOME");
        assertThat(run.exit()).isEqualTo(3);
        assertThat(run.out())
                .startsWith("pid " + run.process().pid(), "in " + folder.toRealPath())
                .endsWith("dev.hindsight.cli.Main", "two words", "*", "", "$HOME")
                .anyMatch(option -> option.startsWith("-XX:SharedArchiveFile="));
    }

    @Test
    void theUsersOptionsComeAfterTheDefaults() throws Exception {
        environment.put("HINDSIGHT_OPTS", "-Xmx2g -Da=b");
        assertThat(start().out()).containsSubsequence("-Xmx512m", "-Xmx2g", "-Da=b");
    }

    @Test
    void aReleaseNeverBuilds() throws Exception {
        Path release = folder.toRealPath().resolve("release");
        write(release.resolve("hindsight.jar"), "");
        launcher = Files.move(
                launcher, Files.createDirectory(release.resolve("bin")).resolve("hindsight"));
        Run plain = start();
        assertThat(plain.err()).isEmpty();
        assertThat(plain.out()).containsSequence("-cp", release + "/hindsight.jar");
    }

    @Test
    void buildsWithSparkOnlyWhenAskedAndApart() throws Exception {
        assertThat(start().out()).noneMatch(option -> option.contains("spark"));

        environment.put("HINDSIGHT_SPARK", "1");
        environment.put("HINDSIGHT_OPTS", "-Xmx8g");
        Path home = clone.toRealPath().resolve("target/quick-spark");
        assertThat(start().out())
                .containsSubsequence("-Xmx512m", "@" + home + "/spark.options", "-Xmx8g", home + "/hindsight.jar");
        write(clone.resolve("src/spark/B.java"), "");
        assertThat(start().err()).contains("from maven");
    }

    @Test
    void addsTheUsersJarsAfterItsOwn() throws Exception {
        environment.put("HINDSIGHT_JARS", folder.toString());
        assertThat(start().out()).anyMatch(word -> word.endsWith("/hindsight.jar:" + folder + "/*"));

        environment.put("HINDSIGHT_JARS", folder + "/none");
        assertThat(start().err()).contains("HINDSIGHT_JARS", "not a folder");
    }

    @Test
    void recordsClassesOnceForEachJarWhateverItsDate() throws Exception {
        String first = recordedClasses();
        Path jar = clone.resolve("target/quick/hindsight.jar");
        Files.setLastModifiedTime(jar, FileTime.from(Instant.now().plus(Duration.ofHours(9))));

        String second = recordedClasses();

        assertThat(second).isNotEqualTo(first).isEqualTo(recordedClasses());
    }

    @Test
    void runsAStartJarThatIsMadeAgainWhenADriverChanges() throws Exception {
        environment.put("START_JAR_EXIT", "0");
        Path home = clone.toRealPath().resolve("target/quick");
        Path startJar = home.resolve("start.jar");
        write(home.resolve("lib/duckdb_jdbc-1.9.jar"), "");
        assertThat(start().out()).containsSequence("-cp", startJar.toString());
        assertThat(home.resolve("libduckdb_java.so")).exists();
        String first = Files.readString(startJar);
        assertThat(start().exit()).isZero();
        assertThat(startJar).hasContent(first);

        write(home.resolve("lib/duckdb_jdbc-1.9.jar"), "patched");
        assertThat(start().out()).containsSequence("-cp", startJar.toString());
        assertThat(startJar).content().isNotEqualTo(first);

        Files.delete(home.resolve("libduckdb_java.so"));
        assertThat(start().out()).containsSequence("-cp", home + "/hindsight.jar");
    }

    @Test
    void leavesTheUsersFolderAloneIfItCannotMakeItsOwn() throws Exception {
        write(folder.resolve("bin/mktemp"), "#!/bin/sh\nexit 1\n");
        write(folder.resolve("hindsight.yaml"), "mine");

        assertThat(start().exit()).isZero();

        assertThat(folder.resolve("hindsight.yaml")).hasContent("mine");
        assertThat(folder.resolve("start.jar")).doesNotExist();
    }

    @Test
    void neverRunsAStartJarThatIsHalfMadeOrOutOfDate() throws Exception {
        environment.put("START_JAR_EXIT", "0");
        assertThat(start().exit()).isZero();

        environment.put("START_JAR_EXIT", "1");
        write(clone.resolve("src/main/A.java"), "edited");
        assertThat(start().out()).containsSequence("-cp", clone.toRealPath() + "/target/quick/hindsight.jar");
    }

    private String recordedClasses() throws Exception {
        String option = "-XX:SharedArchiveFile=";
        String given = start().out().stream()
                .filter(word -> word.startsWith(option))
                .findFirst()
                .orElseThrow();
        return Files.readString(Path.of(given.substring(option.length())));
    }

    @Test
    void namesAWrongJavaHome() throws Exception {
        environment.put("JAVA_HOME", clone.toString());
        Run run = start();
        assertThat(run.exit()).isEqualTo(2);
        assertThat(run.err()).contains(clone + "/bin/java", "JAVA_HOME");
    }

    private Run start(String... arguments) throws IOException {
        List<String> command = new ArrayList<>(List.of(arguments));
        command.add(0, launcher.toString());
        Path out = Files.createTempFile(folder, "out", null);
        Path err = Files.createTempFile(folder, "err", null);
        ProcessBuilder builder = new ProcessBuilder(command)
                .directory(folder.toFile())
                .redirectOutput(out.toFile())
                .redirectError(err.toFile());
        builder.environment().clear();
        builder.environment().putAll(environment);
        return new Run(builder.start(), out, err);
    }

    private static void write(Path file, String text) throws IOException {
        Files.createDirectories(file.getParent());
        Files.writeString(file, text);
        Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rwx------"));
    }
}
