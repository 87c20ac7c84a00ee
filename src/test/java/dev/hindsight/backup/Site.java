package dev.hindsight.backup;

import com.fasterxml.jackson.databind.JsonNode;
import dev.hindsight.cli.Cli;
import dev.hindsight.example.Shop;
import dev.hindsight.warehouse.TestEngine;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;

/** A warehouse in a project folder of its own, with the shop's mappings. */
public record Site(Path folder, String url) {
    /** @param engine gives the URL of a new warehouse in a folder */
    public static Site in(Path folder, Function<Path, String> engine) throws IOException {
        FileUtils.copyDirectoryToDirectory(Path.of("mappings").toFile(), folder.toFile());
        Site site = new Site(folder, engine.apply(folder));
        site.cli()
                .write(
                        "hindsight.yaml",
                        "source: { extracts: extracts, time_zone: Europe/Berlin }\nwarehouse: { url: '%s' }\n"
                                .formatted(site.url));
        return site;
    }

    public Cli cli() {
        return new Cli(folder);
    }

    /** Words are split at spaces, and a path may follow them. */
    public Cli.Result attempt(String command, Path... path) {
        return cli().run(Stream.concat(
                        Stream.of(command.split(" ")), Stream.of(path).map(Path::toString))
                .toArray(String[]::new));
    }

    /** The first row of a command that succeeds. */
    public JsonNode run(String command, Path... path) {
        return attempt(command + " --format jsonl", path).expect(0).rows().get(0);
    }

    /** Loads the shop's exports up to a day, and returns the head. The second has a gap. */
    public String loadDays(int days) throws IOException {
        Shop.writeWithGap(folder, days);
        return run(days == 2 ? "load --repair" : "load").get("head").asText();
    }

    /** What each question prints, with its warnings. */
    public List<String> answers(List<String> questions) {
        return questions.stream()
                .map(question -> attempt(question + " --format jsonl").expect(0))
                .map(answer -> answer.out().replaceAll("\"lag_seconds\":\\d+", "") + answer.err())
                .toList();
    }

    public void execute(String... statements) {
        TestEngine.execute(url, statements);
    }
}
