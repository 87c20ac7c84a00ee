package dev.hindsight.warehouse;

import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;

/** A column of a user's table: its type and one value in the engine's SQL, and what that value is read as. */
public record UsersColumn(String type, String literal, Object read) {
    /** The types that DuckDB and PostgreSQL share, and these. */
    public static List<UsersColumn> standardAnd(UsersColumn... own) {
        return Stream.concat(
                        Stream.of(
                                new UsersColumn("boolean", "true", true),
                                new UsersColumn(
                                        "timestamp", "'infinity'", LocalDateTime.parse("9999-12-31T23:59:59.999999")),
                                new UsersColumn("date", "'-infinity'", LocalDate.of(1, 1, 1)),
                                new UsersColumn(
                                        "timestamptz",
                                        "'2020-01-01 02:00:00+02'",
                                        OffsetDateTime.parse("2020-01-01T00:00Z")),
                                new UsersColumn(
                                        "timestamptz", "'-infinity'", OffsetDateTime.parse("0001-01-01T00:00Z")),
                                new UsersColumn(
                                        "timestamp(3)",
                                        "'2020-01-01 02:00:00.123'",
                                        LocalDateTime.parse("2020-01-01T02:00:00.123")),
                                new UsersColumn("timestamp(0)", "null", null),
                                new UsersColumn("uuid", "'00000000-0000-0001-0000-000000000002'", new UUID(1, 2)),
                                new UsersColumn("bytea", "'a'", new byte[] {97}),
                                new UsersColumn("text", "chr(65535) || '0041'", "\uFFFF0041"),
                                new UsersColumn("interval", "'1 day'", "1 day")),
                        Stream.of(own))
                .toList();
    }
}
