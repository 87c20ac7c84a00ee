package dev.hindsight.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.warehouse.FixedTables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Holds the README and the docs to the product. */
class ManualTest {
    static List<Path> pages() throws IOException {
        try (Stream<Path> docs = Files.list(Path.of("docs"))) {
            return Stream.concat(Stream.of(Path.of("README.md")), docs)
                    .filter(file -> file.toString().endsWith(".md"))
                    .toList();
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
}
