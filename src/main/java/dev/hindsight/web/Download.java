package dev.hindsight.web;

import static java.util.Objects.requireNonNull;

import dev.hindsight.audit.Answer;
import dev.hindsight.audit.AnswerFile;
import dev.hindsight.audit.Fields;
import dev.hindsight.audit.Moment;
import dev.hindsight.audit.Notice;
import dev.hindsight.encoding.ScratchFile;
import dev.hindsight.output.Format;
import dev.hindsight.output.RowPrinter;
import dev.hindsight.output.Text;
import dev.hindsight.report.Failure;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.time.Duration;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.temporal.ChronoField;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.eclipse.jetty.http.HttpStatus;
import org.jspecify.annotations.Nullable;

/**
 * A whole answer as the file that its command writes. It goes to a temporary file before any of it is sent, so a failure
 * cannot pass for a short answer.
 */
final class Download {
    static final Map<Format, String> TYPES = Map.of(
            Format.CSV, "text/csv", Format.XLSX, "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet");

    private static final int LONGEST_SUBJECT = 80;
    private static final DateTimeFormatter IN_A_NAME = new DateTimeFormatterBuilder()
            .appendPattern("uuuu-MM-dd'T'HHmmss")
            .appendFraction(ChronoField.NANO_OF_SECOND, 0, 9, true)
            .appendPattern("XX")
            .toFormatter(Locale.ROOT);

    private final Visit visit;
    private final Format format;
    private final @Nullable Duration limit;
    private final long started = System.nanoTime();

    /** @param limit how long it may take, if loads are kept waiting meanwhile */
    Download(Visit visit, Format format, @Nullable Duration limit) {
        this.visit = visit;
        this.format = format;
        this.limit = limit;
    }

    static List<Link> links(Answer<?> answer, Address address) {
        Link workbook = new Link("Download Excel", address.download(Format.XLSX));
        return fitsCsv(answer) ? List.of(workbook, new Link("CSV", address.download(Format.CSV))) : List.of(workbook);
    }

    private static boolean fitsCsv(Answer<?> answer) {
        return !answer.fields(Format.CSV).names().isEmpty();
    }

    Reply of(Answer<?> answer) {
        if (format == Format.CSV && !fitsCsv(answer)) {
            throw Failure.badInput("A CSV file holds one table. Choose a table, or download the Excel file.");
        }
        try {
            FileChannel file = ScratchFile.open("." + format);
            try {
                write(answer, Channels.newOutputStream(file));
                Map<String, String> headers = Map.of("Content-Disposition", "attachment; filename=\"" + name() + "\"");
                return new Reply(
                        HttpStatus.OK_200,
                        requireNonNull(TYPES.get(format)),
                        headers,
                        file.size(),
                        Channels.newInputStream(file.position(0)));
            } catch (IOException | RuntimeException | Error e) {
                file.close();
                throw e;
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private <T> void write(Answer<T> answer, OutputStream out) {
        if (format == Format.XLSX) {
            new AnswerFile(visit.archive(), visit.zone())
                    .write(
                            answer,
                            () -> visit.notices().stream().map(Notice::text).toList(),
                            out,
                            this::requireTime);
            return;
        }
        Fields<T> fields = answer.fields(format);
        try (RowPrinter printer = format.printer(out, fields.names(), 0)) {
            answer.forEach(item -> {
                requireTime();
                printer.print(fields.of(item));
            });
        }
    }

    private void requireTime() {
        if (limit != null && System.nanoTime() - started >= limit.toNanos()) {
            throw Failure.badInput("This download would keep loads out of the warehouse for over " + Text.of(limit)
                    + ". Narrow the question, or have it run as a command, with --format " + format + ".");
        }
    }

    /** A CSV file has no room for the question or its notices, so the name carries them. */
    private String name() {
        Address address = visit.address();
        String subject = Stream.of(
                        address.all("table"),
                        List.of(address.path().substring(1, address.path().lastIndexOf('.'))),
                        Stream.of("key", "lsn", "q", "columns", "kind", "by")
                                .flatMap(name -> address.all(name).stream())
                                .toList())
                .flatMap(List::stream)
                .filter(value -> !value.isBlank())
                .map(value -> value.replaceAll("[^\\w.-]+", "-"))
                .collect(Collectors.joining("_"));
        Stream<String> moments =
                Stream.of("at", "from", "to").filter(visit::asks).map(name -> name + "-" + inAName(visit.moment(name)));
        Stream<String> notices = visit.notices().stream()
                .map(Notice::kind)
                .sorted()
                .map(Banner::inAName)
                .distinct();
        return Stream.of(Stream.of(subject.substring(0, Math.min(subject.length(), LONGEST_SUBJECT))), moments, notices)
                .flatMap(Function.identity())
                .collect(Collectors.joining("_", "", "." + format));
    }

    private String inAName(Moment moment) {
        return moment instanceof Moment.AtTime at
                ? IN_A_NAME.format(at.time().atZone(visit.zone()))
                : moment.toString();
    }
}
