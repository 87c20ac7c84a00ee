package dev.hindsight.cli;

import dev.hindsight.output.Format;
import picocli.CommandLine.Option;

/** {@code --format}, for a command to mix in. */
final class FormatOption {
    @Option(names = "--format", paramLabel = "FORMAT", description = "table (the default), csv or jsonl.")
    private Format format = Format.TABLE;

    Format get() {
        return format;
    }
}
