package dev.hindsight.warehouse.jdbc;

import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;

/** Times as counts of microseconds, cut and never rounded, on the calendar that SQL Server uses. */
public final class Epoch {
    private static final long MICROS_A_SECOND = 1_000_000;
    private static final int NANOS_A_MICRO = 1000;

    private Epoch() {}

    public static long micros(LocalDateTime time) {
        return time.toEpochSecond(ZoneOffset.UTC) * MICROS_A_SECOND + time.getNano() / NANOS_A_MICRO;
    }

    public static long micros(OffsetDateTime time) {
        return time.toEpochSecond() * MICROS_A_SECOND + time.getNano() / NANOS_A_MICRO;
    }

    /** Since midnight. */
    public static long micros(LocalTime time) {
        return time.toNanoOfDay() / NANOS_A_MICRO;
    }

    public static LocalDateTime timestamp(long micros) {
        return LocalDateTime.ofEpochSecond(second(micros), nanoOfSecond(micros), ZoneOffset.UTC);
    }

    static long second(long micros) {
        return Math.floorDiv(micros, MICROS_A_SECOND);
    }

    static int nanoOfSecond(long micros) {
        return (int) Math.floorMod(micros, MICROS_A_SECOND) * NANOS_A_MICRO;
    }
}
