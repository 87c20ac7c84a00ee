package dev.hindsight.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.output.Text;
import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import picocli.CommandLine;

class MainTest {
    private static final Pattern SHELL_WORD = Pattern.compile("'[^']*'|\"[^\"]*\"|\\S+");

    @TempDir
    Path folder;

    static Set<String> commands() {
        return new CommandLine(new Main()).getSubcommands().keySet();
    }

    @ParameterizedTest
    @MethodSource("commands")
    void everyCommandsHelpEndsWithExamplesThatCanBePasted(String command) {
        String help = new Cli(folder).run(command, "--help").expect(0).out();
        assertThat(help.substring(help.indexOf("Example:"))
                        .replace("\\\n", "")
                        .lines()
                        .skip(1))
                .isNotEmpty()
                .allSatisfy(example -> {
                    assertThat(example).as("a whole line, not wrapped").startsWith("  hindsight " + command);
                    String[] args = SHELL_WORD
                            .matcher(example.replaceFirst(">.*", ""))
                            .results()
                            .skip(1)
                            .map(word -> word.group().replaceAll("['\"]", ""))
                            .toArray(String[]::new);
                    assertThat(Main.parser(new Main()).parseArgs(args).hasSubcommand())
                            .isTrue();
                });
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "lod | Did you mean load?",
                "load --dryrun | Did you mean --dry-run?",
                "load --start-at 0x12 | not an LSN",
                "load --start-at TFEND/TS/2026/ | holds no position",
                "load --follow --dry-run | Leave one of them out",
                "load --follow --repair | on_gap",
                "load --interval 5s | Add --follow",
                "load --follow --interval 5 | its unit",
                "status --runs 0 | from 1 to",
                "export | NAME",
                "export dim --format json | error: --format: the formats are table, csv, jsonl, parquet and xlsx",
                "status --format parquet | error: --format: the formats are table, csv and jsonl. Only export, as-of and",
                "as-of customer yesterday | error: MOMENT: not a moment",
                "serve --port eighty | error: --port: 'eighty' is not",
                "load | hindsight init"
            })
    void wrongArgumentsAreExplained(String args, String says) {
        Cli.Result result = new Cli(folder).run(args.split(" ")).expect(2);
        assertThat(result.err()).contains(says);
        assertThat(result.out()).isEmpty();
    }

    @Test
    void progressIsALineEveryTenSecondsInALog() {
        ByteArrayOutputStream err = new ByteArrayOutputStream();
        AtomicLong nanos = new AtomicLong();
        ConsoleReporter reporter = new ConsoleReporter(err, false, nanos::get);
        for (int second = 1; second <= 25; second++) {
            nanos.set(TimeUnit.SECONDS.toNanos(second));
            reporter.progress("dbo.customer", second * 1000L);
        }
        assertThat(err.toString(StandardCharsets.UTF_8).lines())
                .containsExactly("dbo.customer: 10,000 rows so far", "dbo.customer: 20,000 rows so far");
    }

    @Test
    void progressIsABarOnATerminalAndGivesWayToMessages() throws InterruptedException {
        ByteArrayOutputStream err = new ByteArrayOutputStream();
        ConsoleReporter reporter = new ConsoleReporter(err, true, () -> 0);

        reporter.progress("dbo.customer", 5000);
        for (int wait = 0; wait < 600 && !err.toString(StandardCharsets.UTF_8).contains("5000"); wait++) {
            Thread.sleep(50);
        }
        reporter.warn("look here");

        assertThat(err.toString(StandardCharsets.UTF_8))
                .containsPattern("\rdbo.customer.*5000")
                .containsPattern("[\r\n]warning: look here\\R$");
    }

    @Test
    void followingRepeatsAMessageOnceAnHour() {
        ByteArrayOutputStream err = new ByteArrayOutputStream();
        AtomicReference<Instant> now = new AtomicReference<>(Instant.EPOCH);
        Unrepeated reporter = new Unrepeated(new ConsoleReporter(err, false, () -> 0), now::get);
        for (int minute = 0; minute <= 61; minute++) {
            now.set(Instant.EPOCH.plus(Duration.ofMinutes(minute)));
            reporter.warn("Only " + Text.of(Duration.ofMinutes(600 - minute)) + " is left");
        }
        assertThat(err.toString(StandardCharsets.UTF_8).lines())
                .containsExactly("warning: Only 10h 0m is left", "warning: Only 9h 0m is left");
    }
}
