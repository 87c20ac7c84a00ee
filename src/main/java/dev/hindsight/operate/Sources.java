package dev.hindsight.operate;

import dev.hindsight.config.SourceSettings;
import dev.hindsight.report.Reporter;
import dev.hindsight.source.Source;
import dev.hindsight.source.extract.ExtractSource;
import dev.hindsight.source.sqlserver.SqlServerSource;

/** The one place that knows every kind of source. */
public final class Sources {
    private Sources() {}

    public static Source open(SourceSettings settings, Reporter reporter) {
        if (settings instanceof SourceSettings.Server server) {
            return new SqlServerSource(server, reporter);
        }
        return new ExtractSource((SourceSettings.Extracts) settings, reporter);
    }
}
