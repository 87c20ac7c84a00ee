package dev.hindsight.source.extract;

import static java.util.Objects.requireNonNull;

import dev.hindsight.report.Failure;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.input.BOMInputStream;
import org.apache.commons.io.input.BoundedReader;
import org.jspecify.annotations.Nullable;

/**
 * A file's line of column names, and what it shows of the tool that saved the file.
 *
 * @param lines how many lines come before the first row
 * @param sqlcmd whether dashes stand under the names; that tool quotes nothing
 */
record Header(Charset encoding, String separator, List<String> names, int lines, boolean sqlcmd) {
    /** SQL Server's own limit for a result is 4,096, and for a table 1,024. */
    static final int MOST_COLUMNS = 4096;

    private static final int MOST_LINES_ABOVE = 20;
    private static final int MOST_CHARACTERS = 2_000_000;
    private static final List<String> USUAL_SEPARATORS = List.of(",", ";", "\t", "|");
    private static final int MOST_SEPARATORS_TRIED = 12;
    private static final Pattern PUNCTUATION = Pattern.compile("[\\x01-\\x7E&&[^\\w \"$]]{1,4}");
    private static final Pattern UNDERLINE = Pattern.compile("-++[^\\w\"]*+");

    static BOMInputStream open(Path file) throws IOException {
        return BOMInputStream.builder()
                .setPath(file)
                .setByteOrderMarks(ByteOrderMark.UTF_8, ByteOrderMark.UTF_16LE, ByteOrderMark.UTF_16BE)
                .get();
    }

    /**
     * The first line that holds one of the expected names. Tools and people put titles and notices above it.
     *
     * @return empty if the file holds nothing at all
     */
    static Optional<Header> find(Path file, Charset configured, List<String> expected) throws IOException {
        Set<String> wanted = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        expected.forEach(name -> wanted.add(name.strip()));
        try (BOMInputStream bytes = open(file)) {
            Charset encoding = bytes.hasBOM() ? Charset.forName(bytes.getBOMCharsetName()) : configured;
            BufferedReader text =
                    new BufferedReader(new BoundedReader(new InputStreamReader(bytes, encoding), MOST_CHARACTERS));
            boolean blank = true;
            String line = text.readLine();
            for (int number = 1; line != null && number <= MOST_LINES_ABOVE + 1; number++) {
                String next = text.readLine();
                boolean underlined = next != null && UNDERLINE.matcher(next).matches();
                Optional<String> separator = separatorOf(line, wanted);
                if (separator.isPresent()) {
                    return Optional.of(
                            checked(file, encoding, separator.get(), line, number, underlined ? next : null));
                }
                if (underlined && line.contains(" ") && requireNonNull(next).contains("- -")) {
                    throw padded(file);
                }
                blank &= line.isBlank();
                line = next;
            }
            if (blank && line == null) {
                return Optional.empty();
            }
            throw Failure.badInput(
                    file + ": there is no header with the column " + expected.get(0) + " in its first lines, read as "
                            + encoding + ". Save the result with its column names, or set source.encoding.");
        }
    }

    /** The separator under which the line shows the most expected names, and then the most columns. */
    private static Optional<String> separatorOf(String line, Set<String> wanted) {
        Set<String> candidates = new LinkedHashSet<>(USUAL_SEPARATORS);
        Matcher others = PUNCTUATION.matcher(line);
        while (candidates.size() < MOST_SEPARATORS_TRIED && others.find()) {
            candidates.add(others.group());
        }
        String best = null;
        long bestScore = 0;
        for (String candidate : candidates) {
            if (best == null || line.contains(candidate)) {
                List<String> names = CsvParser.splitLine(line, candidate);
                long known = names.stream()
                        .map(String::strip)
                        .filter(wanted::contains)
                        .distinct()
                        .count();
                long score = known * MOST_CHARACTERS
                        + names.stream().filter(name -> !name.isEmpty()).count() * candidate.length();
                if (known > 0 && score > bestScore) {
                    best = candidate;
                    bestScore = score;
                }
            }
        }
        return Optional.ofNullable(best);
    }

    private static Header checked(
            Path file, Charset encoding, String separator, String line, int number, @Nullable String dashes) {
        List<String> written = CsvParser.splitLine(line, separator);
        String place = file + ", line " + number + ": ";
        if (written.size() > MOST_COLUMNS) {
            throw Failure.badInput(place + "the header has more than " + MOST_COLUMNS
                    + " columns, which is the limit. Save one query's result to each file.");
        }
        if (line.indexOf('\uFFFD') >= 0) {
            throw CsvFile.undecodable(place, encoding);
        }
        List<String> names = written.stream().map(String::strip).toList();
        String underline = names.stream().map(name -> "-".repeat(name.length())).collect(Collectors.joining(separator));
        boolean sqlcmd = dashes != null && dashes.length() >= underline.length();
        long padded = written.stream().filter(name -> name.endsWith(" ")).count();
        if (padded * 2 > names.size() || (sqlcmd && padded > 0)) {
            throw padded(file);
        }
        Set<String> seen = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        for (String name : names) {
            if (!name.isEmpty() && !seen.add(name)) {
                throw Failure.badInput(
                        place + "the header has two columns named " + name + ". Select each column once.");
            }
        }
        boolean spaced = names.size() > 1 && written.stream().skip(1).allMatch(name -> name.startsWith(" "));
        return new Header(encoding, spaced ? separator + " " : separator, names, sqlcmd ? number + 1 : number, sqlcmd);
    }

    private static Failure padded(Path file) {
        return Failure.badInput(
                file + ": the columns are padded or separated with spaces, so a value's own spaces cannot be told"
                        + " from padding. Export it again; for sqlcmd, add -W -s \"|\".");
    }
}
