package dev.hindsight.released;

import dev.hindsight.auditor.Row;
import dev.hindsight.cli.Cli;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.FileUtils;

/**
 * A copy of a warehouse that a release wrote, in a folder with the {@code hindsight.yaml}, mappings and exports that
 * go with it. The README in its format's folder says what it holds.
 */
public abstract class Fixture {
    public static final Path FORMAT_1 = Path.of("src/test/resources/released/format-1-engines");
    public static final Path FORMAT_2 = FORMAT_1.resolveSibling("format-2-engines");
    static final String HELD_BACK = "6-next";

    private final Path format;
    private final Path stored;
    private final Path folder;

    protected Fixture(Path format, String engine, Path folder) throws IOException {
        this.format = format;
        this.folder = folder;
        stored = format.resolve(engine);
        FileUtils.copyDirectoryToDirectory(format.resolve("mappings").toFile(), folder.toFile());
        FileUtils.copyDirectory(
                format.resolve("exports").toFile(), folder.resolve("extracts").toFile(), file -> !file.getName()
                        .equals(HELD_BACK));
    }

    /** The value of {@code warehouse.url}. */
    public abstract String url();

    /** Every table, and every view if the engine has views, read without the product. */
    public abstract Map<String, List<Row>> tables() throws IOException, SQLException;

    /** Writes {@code hindsight.yaml}, and gives a command line in its folder. */
    public Cli cli() {
        return cli(url());
    }

    /** As {@link #cli()}, with the least right to write that the engine can give. */
    public Cli reader() {
        return cli();
    }

    protected final Cli cli(String url) {
        return cli(folder, url);
    }

    static Cli cli(Path folder, String url) {
        return new Cli(folder)
                .write(
                        "hindsight.yaml",
                        "source:\n  extracts: extracts\n  time_zone: Europe/Berlin\nwarehouse:\n  url: '%s'\n"
                                .formatted(url.replace("'", "''")));
    }

    /** Something that is equal before and after exactly if the warehouse has not changed. */
    public Map<String, ?> state() throws IOException, SQLException {
        return FileDigests.under(folder);
    }

    /** Puts the export that the release never saw where the next load finds it. */
    public void addNextExport() throws IOException {
        FileUtils.copyDirectoryToDirectory(
                format.resolve("exports").resolve(HELD_BACK).toFile(),
                folder.resolve("extracts").toFile());
    }

    /** The last head that the release printed. */
    public String head() throws IOException {
        return Files.readString(stored.resolve("head.txt")).strip();
    }

    public String headBeforeErasure() throws IOException {
        return Files.readString(stored.resolve("head-before-erasure.txt")).strip();
    }

    public List<Answer> answers() throws IOException {
        return Answer.read(stored.resolve("answers.txt"));
    }

    /** What the release answered once it had loaded the next export. */
    public List<Answer> answersAfterLoad() throws IOException {
        return Answer.read(stored.resolve("answers-after-load.txt"));
    }

    protected final InputStream open(String file) throws IOException {
        return Files.newInputStream(stored.resolve(file));
    }
}
