package dev.hindsight.cli;

import static java.util.Objects.requireNonNull;

import dev.hindsight.config.Config;
import dev.hindsight.operate.Sources;
import dev.hindsight.output.Format;
import dev.hindsight.output.ResultType;
import dev.hindsight.output.RowPrinter;
import dev.hindsight.output.Text;
import dev.hindsight.report.Failure;
import dev.hindsight.report.Reporter;
import dev.hindsight.source.Source;
import dev.hindsight.warehouse.Warehouse;
import dev.hindsight.warehouse.Warehouses;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.UsageMessageSpec;

/** What commands share. Nothing is read or opened until it is asked for, and whoever opens something closes it. */
final class Context {
    /** Off a terminal, as in {@code less -S} or a file, a table may be this wide. */
    private static final int WIDTH_OF_A_FILE = 300;

    /** A terminal that has not been told its size, as under {@code docker run -t}, reports none. */
    private static final int LEAST_WIDTH = 80;

    private final Invocation invocation;
    private final Path configFile;
    private final ConsoleReporter reporter;
    private final OutputStream out;
    private final @Nullable OutputFile file;
    private @Nullable Config config;

    Context(Invocation invocation, Path configFile, ConsoleReporter reporter) {
        this.invocation = invocation;
        this.configFile = invocation.folder().resolve(configFile);
        this.reporter = reporter;
        out = new StandardOutput(invocation.out());
        file = null;
    }

    private Context(Context other, OutputFile file) {
        invocation = other.invocation;
        configFile = other.configFile;
        reporter = other.reporter;
        out = other.out;
        config = other.config;
        this.file = file;
    }

    /** The same, with a file in the place of standard output. */
    Context printingTo(OutputFile output) {
        return new Context(this, output);
    }

    /** A path from the command line. */
    Path resolve(Path given) {
        return invocation.folder().resolve(given);
    }

    Map<String, String> environment() {
        return invocation.environment();
    }

    /** The file that {@code -c} names, or the default. It need not exist. */
    Path configFile() {
        return configFile;
    }

    Config config() {
        if (config == null) {
            config = Config.read(configFile, invocation.environment());
        }
        return config;
    }

    /** Whether standard output goes to a pipe or a redirection, as in a script. */
    boolean isPiped() {
        return !invocation.terminal() && file == null;
    }

    Reporter reporter() {
        return reporter;
    }

    /** Reports a failure that does not end the command. */
    void report(Failure failure) {
        reporter.error(failure.getMessage());
    }

    Warehouse openWarehouseForReading() {
        return Warehouses.openForReading(config().warehouse(), reporter);
    }

    Warehouse openWarehouseForWriting() {
        return Warehouses.openForWriting(config().warehouse(), reporter);
    }

    Source openSource() {
        return Sources.open(config().source(), reporter);
    }

    /** Streams rows to standard output. If the reader leaves, printing ends the command, with status 0. */
    RowPrinter printer(Format format, List<String> columns) {
        return format.printer(out(), columns, format == Format.TABLE ? width() : 0);
    }

    /** The same in any format, given what each column holds. */
    RowPrinter printer(Format format, List<String> columns, List<ResultType> types) {
        return format.isText()
                ? printer(format, columns)
                : new ParquetPrinter(requireNonNull(file).draft(), columns, types, reporter);
    }

    /** Prints a few rows. The command goes on, and keeps its exit status, even if the reader has left. */
    void printRows(Format format, List<String> columns, List<@Nullable Object[]> rows) {
        evenIfUnread(() -> {
            try (RowPrinter printer = printer(format, columns)) {
                rows.forEach(printer::print);
            }
        });
    }

    /** Prints text to standard output, with its control characters neutralised. As in {@link #printRows}, the command goes on. */
    void println(String text) {
        printLine(text.lines().map(Text::neutralised).collect(Collectors.joining("\n")));
    }

    /** As {@link #println}, for text that its format has already made safe. */
    void printLine(String text) {
        OutputStream to = out();
        evenIfUnread(() -> {
            try {
                to.write((text + "\n").getBytes(StandardCharsets.UTF_8));
                to.flush();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        });
    }

    /** Standard output, unbuffered, for a layout of a command's own. If the reader leaves, a write ends the command. */
    OutputStream out() {
        reporter.endProgress();
        return file == null ? out : file.stream();
    }

    /** The characters that fit on a line of standard output. */
    int width() {
        String columns = invocation.environment().getOrDefault("COLUMNS", "");
        if (columns.matches("[1-9]\\d{1,5}")) {
            return Integer.parseInt(columns);
        }
        return invocation.terminal() && file == null
                ? Math.max(LEAST_WIDTH, new UsageMessageSpec().autoWidth(true).width())
                : WIDTH_OF_A_FILE;
    }

    private static void evenIfUnread(Runnable printing) {
        try {
            printing.run();
        } catch (StandardOutput.ClosedPipe readerLeft) {
            // What was done and its exit status matter more than the report of it.
        }
    }
}
