package dev.hindsight.config;

import java.nio.charset.Charset;
import java.nio.file.Path;
import java.time.Duration;
import java.time.ZoneId;
import org.jspecify.annotations.Nullable;

/** The {@code source} section. */
public sealed interface SourceSettings {
    /** The zone of the server's clock, if it is configured. */
    @Nullable
    ZoneId timeZone();

    /** Whether {@code on_gap} is {@code repair}. */
    boolean repairGaps();

    /**
     * A live server.
     *
     * @param queryTimeout for one statement
     * @param captureTimeout how long a snapshot waits for capture to pass it
     * @param connections the most sessions that are open at once
     */
    record Server(
            String url,
            @Nullable String user,
            @Nullable String password,
            @Nullable ZoneId timeZone,
            boolean repairGaps,
            Duration queryTimeout,
            Duration captureTimeout,
            int connections)
            implements SourceSettings {
        @Override
        public String toString() {
            return "a SQL Server source";
        }
    }

    /** A folder of exports. {@code nullText} is null unless configured. */
    record Extracts(
            Path folder,
            Charset encoding,
            @Nullable String nullText,
            CsvSigns signs,
            @Nullable ZoneId timeZone,
            boolean repairGaps)
            implements SourceSettings {
        public Extracts(
                Path folder,
                Charset encoding,
                @Nullable String nullText,
                @Nullable ZoneId timeZone,
                boolean repairGaps) {
            this(folder, encoding, nullText, CsvSigns.UNSET, timeZone, repairGaps);
        }
    }
}
