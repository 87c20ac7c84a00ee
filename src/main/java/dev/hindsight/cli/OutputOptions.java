package dev.hindsight.cli;

import dev.hindsight.output.Format;
import dev.hindsight.report.Failure;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;

/** {@code --format} and {@code --output}, for a command that can write a file to mix in. */
final class OutputOptions {
    @Option(
            names = "--format",
            paramLabel = "FORMAT",
            converter = AnyFormat.class,
            description =
                    "table (the default), csv or jsonl. With --output also xlsx, or parquet for export, as-of and changes.")
    private Format format = Format.TABLE;

    @Option(names = "--output", paramLabel = "FILE", description = "Write to this file, whole or not at all.")
    private @Nullable Path output;

    static final class AnyFormat implements ITypeConverter<Format> {
        @Override
        public Format convert(String text) {
            return Main.converted(text, name -> Format.parse(name, List.of(Format.values())));
        }
    }

    Format format() {
        return format;
    }

    /** Runs a command in a context that prints where these options say. */
    void deliver(Context context, Consumer<Context> command) {
        Path file = output;
        if (file == null) {
            if (!format.isText()) {
                throw Failure.badInput(
                        "--format " + format + " writes a file. Name it, as in --output rows." + format + ".");
            }
            command.accept(context);
            return;
        }
        if (format == Format.TABLE) {
            Stream.of(Format.values())
                    .filter(other -> other != Format.TABLE && file.toString().endsWith("." + other))
                    .forEach(meant -> context.reporter()
                            .warn(file + " gets a table for people. For " + meant + ", add --format " + meant + "."));
        }
        try (OutputFile draft = OutputFile.begin(context.resolve(file), context)) {
            command.accept(context.printingTo(draft));
            draft.moveIn();
        }
    }
}
