package dev.hindsight.example;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.cli.Cli;
import dev.hindsight.warehouse.TestEngine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;

/**
 * Types a page's commands into {@code sh}, each of which must succeed. {@code hindsight} runs in this process, and
 * {@code psql -f} goes through JDBC, with their words as the shell would pass them.
 */
final class Terminal {
    /** A fenced block of a Markdown page. */
    record Block(String language, String text) {}

    private final Path folder;
    private final String database;
    private final StringBuilder variables = new StringBuilder();

    /** @param database the URL of the database that {@code createdb} would make */
    Terminal(Path folder, String database) {
        this.folder = folder;
        this.database = database;
    }

    static List<Block> blocks(Path page) throws IOException {
        return Pattern.compile("(?ms)^```(\\w+)\n(.*?)^```")
                .matcher(Files.readString(page))
                .results()
                .map(block -> new Block(block.group(1), block.group(2)))
                .toList();
    }

    void type(String script) throws IOException, InterruptedException {
        for (String line : script.replace("\\\n", "").lines().toList()) {
            if (line.matches("(export )?\\w+=.*")) {
                variables.append(line).append('\n');
            } else if (line.startsWith("hindsight ")) {
                new Cli(folder).run(arguments(line).toArray(String[]::new)).expect(0);
            } else if (line.startsWith("psql ")) {
                for (String word : arguments(line)) {
                    if (!word.equals("-f")) {
                        TestEngine.execute(database, Files.readString(folder.resolve(word)));
                    }
                }
            } else if (!line.startsWith("createdb ")) {
                shell(line);
            }
        }
    }

    private List<String> arguments(String line) throws IOException, InterruptedException {
        return shell("printf '%s\\n' " + line).lines().skip(1).toList();
    }

    private String shell(String line) throws IOException, InterruptedException {
        Process process = new ProcessBuilder("sh", "-c", variables + line)
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertThat(process.waitFor()).as("%s%n%s", line, output).isZero();
        return output;
    }
}
