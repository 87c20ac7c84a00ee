package dev.hindsight.cli;

import dev.hindsight.report.ExitStatus;
import dev.hindsight.report.Failure;

/** A command. Its class is annotated for picocli, has an example in its footer, and is listed in {@link Main}. */
interface Subcommand {
    /** Does the work. Expected trouble is thrown as a {@link Failure}. */
    ExitStatus run(Context context);
}
