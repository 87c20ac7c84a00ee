package dev.hindsight.load;

import dev.hindsight.archive.Archive;
import dev.hindsight.archive.catalog.Gap;
import dev.hindsight.config.SourceSettings;
import dev.hindsight.report.Reporter;

/** What every table of one load shares. */
record LoadContext(Archive archive, SourceSettings settings, LoadOptions options, Reporter reporter) {
    boolean mayRepair(Gap.Cause cause) {
        return options.repair() || (settings.repairGaps() && cause != Gap.Cause.RESTORED);
    }
}
