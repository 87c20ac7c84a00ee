package dev.hindsight.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.warehouse.FixedTables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Holds the README and the docs to the product, and to each other. */
class ManualTest {
    private static final Pattern LOCAL_LINK = Pattern.compile("]\\((?!\\w+:)([^)#\\s]*)(?:#([^)]+))?\\)");

    static List<Path> pages() throws IOException {
        try (Stream<Path> docs = Files.list(Path.of("docs"))) {
            return Stream.concat(
                            Stream.of(Path.of("README.md"), Path.of("example/wide-world-importers/README.md")), docs)
                    .filter(file -> file.toString().endsWith(".md"))
                    .toList();
        }
    }

    @ParameterizedTest
    @MethodSource("pages")
    void linksLeadSomewhere(Path page) throws IOException {
        for (MatchResult link :
                LOCAL_LINK.matcher(Files.readString(page)).results().toList()) {
            Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
            assertThat(target).as(page + " " + link.group()).exists();
            if (link.group(2) != null) {
                assertThat(anchors(target)).as(page + " " + link.group()).contains(link.group(2));
            }
        }
    }

    @Test
    void everyOptionIsInTheManual() throws IOException {
        StringBuilder manual = new StringBuilder();
        for (Path page : pages()) {
            manual.append(Files.readString(page));
        }
        assertThat(Main.parser(new Main()).getSubcommands().values().stream()
                        .flatMap(command -> command.getCommandSpec().options().stream())
                        .map(option -> option.longestName()))
                .isNotEmpty()
                .allMatch(option -> manual.indexOf(option) >= 0);
    }

    @Test
    void everyFixedTableIsDescribed() throws IOException {
        String page = Files.readString(Path.of("docs/tables.md"));
        assertThat(FixedTables.ALL.stream().map(table -> table.name()))
                .allMatch(name -> page.contains("| `" + name + "` |"));
    }

    private static List<String> anchors(Path page) throws IOException {
        return Files.readAllLines(page).stream()
                .filter(line -> line.matches("#+ .*"))
                .map(heading -> heading.replaceFirst("#+ ", "")
                        .toLowerCase(Locale.ROOT)
                        .replaceAll("[^\\w -]", "")
                        .replace(' ', '-'))
                .toList();
    }
}
