package dev.hindsight.output;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.jsoup.Jsoup;
import org.jsoup.nodes.Element;
import org.jsoup.nodes.Node;
import org.jsoup.nodes.TextNode;
import org.jsoup.parser.Parser;

/** An Excel file as LibreOffice shows it. Opening one takes seconds. Control characters do not survive the reading. */
public final class Spreadsheet {
    /**
     * @param type string, float, date, time, boolean or empty
     * @param text as shown
     */
    public record Cell(String type, String text, boolean formula) {}

    private static final Cell EMPTY = new Cell("empty", "", false);

    private final Map<String, List<List<Cell>>> sheets = new LinkedHashMap<>();

    private Spreadsheet(Element document) {
        for (Element table : document.getElementsByTag("table:table")) {
            sheets.put(table.attr("table:name"), rowsOf(table));
        }
    }

    /** Skips the calling test if LibreOffice is missing. */
    public static Spreadsheet open(Path xlsx) {
        assumeTrue(
                Stream.of(System.getenv("PATH").split(File.pathSeparator))
                        .anyMatch(folder -> new File(folder, "soffice").canExecute()),
                "needs LibreOffice's soffice on the PATH");
        try {
            Path folder = Files.createTempDirectory("spreadsheet");
            try {
                return new Spreadsheet(Jsoup.parse(flatOds(xlsx, folder), "", Parser.xmlParser()));
            } finally {
                FileUtils.deleteQuietly(folder.toFile());
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException(e);
        }
    }

    public List<String> sheetNames() {
        return List.copyOf(sheets.keySet());
    }

    /** From the first row to the last that has a value, each as long as the longest. */
    public List<List<Cell>> rows(String sheet) {
        assertThat(sheetNames()).contains(sheet);
        return sheets.get(sheet);
    }

    private static String flatOds(Path xlsx, Path folder) throws IOException, InterruptedException {
        Path log = folder.resolve("log");
        ProcessBuilder command = new ProcessBuilder(
                        "soffice",
                        // With a shared profile, it would hand the work to a LibreOffice that is already running.
                        "-env:UserInstallation=" + folder.resolve("profile").toUri(),
                        "--headless",
                        // Or it would open anything else as CSV.
                        "--infilter=Calc MS Excel 2007 XML",
                        "--convert-to",
                        "fods",
                        "--outdir",
                        folder.toString(),
                        Files.copy(xlsx, folder.resolve("book.xlsx")).toString())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile());
        // The locale chooses the decimal mark and the word for TRUE.
        command.environment().put("LC_ALL", "C.UTF-8");
        Process office = command.start();
        try {
            assertThat(office.waitFor(2, TimeUnit.MINUTES))
                    .as("LibreOffice ends")
                    .isTrue();
        } finally {
            office.descendants().forEach(ProcessHandle::destroyForcibly);
            office.destroyForcibly();
        }
        Path converted = folder.resolve("book.fods");
        assertThat(converted)
                .as("LibreOffice opens %s: %s", xlsx, Files.readString(log))
                .exists();
        return Files.readString(converted);
    }

    private static List<List<Cell>> rowsOf(Element table) {
        List<List<Cell>> rows = new ArrayList<>();
        int blanks = 0;
        for (Element row : table.getElementsByTag("table:table-row")) {
            List<Cell> cells = cellsOf(row);
            int times = count(row, "table:number-rows-repeated");
            if (cells.isEmpty()) {
                blanks += times;
            } else {
                rows.addAll(Collections.nCopies(blanks, List.of()));
                rows.addAll(Collections.nCopies(times, cells));
                blanks = 0;
            }
        }
        int width = rows.stream().mapToInt(List::size).max().orElse(0);
        return rows.stream()
                .map(row -> Stream.concat(row.stream(), Stream.generate(() -> EMPTY))
                        .limit(width)
                        .toList())
                .toList();
    }

    private static List<Cell> cellsOf(Element row) {
        List<Cell> cells = new ArrayList<>();
        int blanks = 0;
        for (Element element : row.children()) {
            Cell cell = cellOf(element);
            int times = count(element, "table:number-columns-repeated");
            if (cell.equals(EMPTY)) {
                blanks += times;
            } else {
                cells.addAll(Collections.nCopies(blanks, EMPTY));
                cells.addAll(Collections.nCopies(times, cell));
                blanks = 0;
            }
        }
        return cells;
    }

    private static Cell cellOf(Element cell) {
        String type = cell.hasAttr("office:value-type") ? cell.attr("office:value-type") : "empty";
        String text = cell.getElementsByTag("text:p").stream()
                .map(Spreadsheet::textOf)
                .collect(Collectors.joining("\n"));
        // LibreOffice makes these of a plain boolean, and may call the result a float.
        if (cell.attr("table:formula").matches("of:=(TRUE|FALSE)\\(\\)")) {
            return new Cell("boolean", text, false);
        }
        return new Cell(type, text, cell.hasAttr("table:formula"));
    }

    private static String textOf(Node node) {
        if (node instanceof TextNode text) {
            return text.getWholeText();
        }
        return switch (node.nodeName()) {
            case "text:s" -> " ".repeat(count(node, "text:c"));
            case "text:tab" -> "\t";
            case "text:line-break" -> "\n";
            default -> node.childNodes().stream().map(Spreadsheet::textOf).collect(Collectors.joining());
        };
    }

    private static int count(Node node, String attribute) {
        return node.hasAttr(attribute) ? Integer.parseInt(node.attr(attribute)) : 1;
    }
}
