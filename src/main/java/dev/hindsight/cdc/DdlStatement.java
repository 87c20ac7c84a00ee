package dev.hindsight.cdc;

import java.time.LocalDateTime;
import org.jspecify.annotations.Nullable;

/** A row of CDC's DDL history. Its own time may be exact only to the minute. */
public record DdlStatement(Lsn lsn, @Nullable LocalDateTime time, String command) {}
