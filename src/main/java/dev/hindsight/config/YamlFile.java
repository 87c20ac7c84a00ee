package dev.hindsight.config;

import dev.hindsight.report.Failure;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.composer.Composer;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.parser.ParserImpl;
import org.yaml.snakeyaml.reader.ReaderException;
import org.yaml.snakeyaml.reader.StreamReader;
import org.yaml.snakeyaml.reader.UnicodeReader;
import org.yaml.snakeyaml.resolver.Resolver;

/** Parses a YAML file within limits. The parser's own messages quote the file, and so perhaps a secret: none is shown. */
final class YamlFile {
    static final int MOST_BYTES = 1 << 20;
    static final int DEEPEST_NESTING = 20;
    static final int MOST_ALIASES = 2000;
    static final int MOST_ENTRIES = 4096;
    static final String NO_BREAK_SPACE = "\u00A0";
    static final String RETYPE =
            "there is a no-break space here, as in text copied from a web page. Retype the line's spaces.";

    private static final String QUOTING = "Put a value in 'single quotes' if it has \": \" or \" #\" in it, or starts"
            + " with one of [ ] { } * & ! | > % @ ` \" ,";

    private static final Pattern NO_BREAK_IN_SYNTAX = Pattern.compile("[^:#\\xA0]*+:?\\xA0");

    private YamlFile() {}

    static byte[] bytes(Path file) {
        try (InputStream in = Files.newInputStream(file)) {
            return in.readNBytes(MOST_BYTES + 1);
        } catch (IOException e) {
            throw Failure.badInput(file + " cannot be read: " + reason(e) + ".");
        }
    }

    static String reason(IOException e) {
        if (e instanceof NoSuchFileException) {
            return "it does not exist";
        }
        return e instanceof AccessDeniedException ? "permission is denied" : String.valueOf(e.getMessage());
    }

    static Setting parse(Path file, byte[] bytes) {
        if (bytes.length > MOST_BYTES) {
            throw Failure.badInput(file + " is over 1 MiB, the limit for a YAML file. Is it the right file?");
        }
        LoaderOptions limits = new LoaderOptions();
        limits.setNestingDepthLimit(DEEPEST_NESTING);
        limits.setMaxAliasesForCollections(MOST_ALIASES);
        Node root;
        try {
            StreamReader text = new StreamReader(new UnicodeReader(new ByteArrayInputStream(bytes)));
            root = new Composer(new ParserImpl(text, limits), new Resolver(), limits).getSingleNode();
        } catch (MarkedYAMLException e) {
            throw Failure.badInput(file + ", " + pasted(e, bytes).orElseGet(() -> explain(e)));
        } catch (YAMLException e) {
            throw Failure.badInput(file + ": " + explain(e));
        } catch (IllegalArgumentException e) {
            // An escape such as \U99999999, which the scanner does not check.
            throw Failure.badInput(file + ": a backslash in \"double quotes\" starts an escape. Use 'single quotes'.");
        }
        return Setting.root(file, root);
    }

    /** What copying from a page leaves behind. The parser may stumble over it only some lines later. */
    private static Optional<String> pasted(MarkedYAMLException e, byte[] bytes) {
        List<String> lines = new String(bytes, StandardCharsets.UTF_8)
                .lines()
                .limit(e.getProblemMark().getLine() + 1L)
                .toList();
        for (int at = 0; at < lines.size(); at++) {
            if (lines.get(at).startsWith("```")) {
                return Optional.of("line " + (at + 1) + ": this is a Markdown fence. Remove the ``` lines.");
            } else if (NO_BREAK_IN_SYNTAX.matcher(lines.get(at)).lookingAt()) {
                return Optional.of("line " + (at + 1) + ": " + RETYPE);
            }
        }
        return Optional.empty();
    }

    private static String explain(MarkedYAMLException e) {
        String said = e.getContext() + " " + e.getProblem();
        int line = e.getProblemMark().getLine() + 1;
        int start = e.getContextMark() == null ? line : e.getContextMark().getLine() + 1;
        if (said.contains("TAB")) {
            return "line " + line + ": YAML allows no tab here. Indent with spaces.";
        } else if (said.contains("single document")) {
            return "line " + line + ": a second document starts here. Remove the --- line, or move the rest to a file"
                    + " of its own.";
        } else if (said.contains("escape")) {
            return "line " + line + ": a backslash in \"double quotes\" starts an escape. Use 'single quotes'.";
        } else if (said.contains("quoted scalar")) {
            return "line " + start + ": a quote opens here and is never closed.";
        } else if (said.contains("flow")) {
            return "line " + start + ": a [ or { is not closed, or its items lack a comma. " + QUOTING;
        }
        return "line " + (said.contains("simple key") ? start : line) + ": this is not valid YAML. Write name: value,"
                + " with a space after the colon, and indent the settings of one section alike. " + QUOTING;
    }

    private static String explain(YAMLException e) {
        if (e.getCause() instanceof CharacterCodingException || e instanceof ReaderException) {
            return "it is not UTF-8 text, or holds a control character. Save it as UTF-8.";
        }
        return "it nests more than " + DEEPEST_NESTING + " levels deep or has more than " + MOST_ALIASES
                + " aliases, which are the limits. Write the settings out plainly.";
    }
}
