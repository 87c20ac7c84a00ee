package dev.hindsight.source.sqlserver;

import static java.util.Objects.requireNonNull;

import dev.hindsight.cdc.Commit;
import dev.hindsight.cdc.Lsn;
import dev.hindsight.cdc.ValueText;
import dev.hindsight.report.Failure;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;

/** Reads {@code cdc.lsn_time_mapping}, which needs no grant. */
final class TimeMapping {
    /** What {@link #commit} reads, of the mapping under the alias {@code m}. */
    static final String DETAILS = "m.tran_end_time, m.tran_begin_time, m.tran_begin_lsn, m.tran_id";

    private static final String DOING = "read cdc.lsn_time_mapping";
    private static final String ROWS = " m.start_lsn, " + DETAILS + " FROM cdc.lsn_time_mapping m";
    private static final String FIRST_FROM = "SELECT TOP 1" + ROWS + " WHERE m.start_lsn >= ? ORDER BY m.start_lsn";
    private static final int INVALID_OBJECT = 208;

    private final Queries queries;

    TimeMapping(Queries queries) {
        this.queries = queries;
    }

    Optional<Commit> newest() {
        try {
            return first(queries.list(DOING, "SELECT TOP 1" + ROWS + " ORDER BY m.start_lsn DESC", this::row));
        } catch (ServerFailure failure) {
            if (failure.number() != INVALID_OBJECT) {
                throw failure;
            }
            throw Failure.badInput("CDC is not enabled in the database that source.url names on " + queries
                    + ". Check its databaseName, or run hindsight doctor for the statements that turn CDC on.");
        }
    }

    Optional<Commit> firstFrom(Lsn lsn) {
        return first(queries.list(DOING, FIRST_FROM, this::row, lsn));
    }

    /** After a transient error it resumes after the last row that it gave, so none is given twice. */
    void timed(LocalDateTime from, LocalDateTime to, Consumer<Commit> commits) {
        String sql = "SELECT" + ROWS + " WHERE m.tran_end_time >= CAST(? AS datetime2)"
                + " AND m.tran_end_time < CAST(? AS datetime2) AND m.start_lsn > ? ORDER BY m.start_lsn";
        AtomicReference<Lsn> last = new AtomicReference<>(Lsn.ZERO);
        Queries.ResultReader reader = rows -> {
            while (rows.next()) {
                Commit commit = row(rows);
                commits.accept(commit);
                last.set(commit.lsn());
            }
        };
        queries.retrying(() -> {
            // As text, because the driver may bind a time through the JVM's zone.
            queries.stream(
                    DOING, sql, reader, ValueText.format(from), ValueText.format(to), requireNonNull(last.get()));
            return last;
        });
    }

    /**
     * Has further connections turned down unless their database has got this commit. A replica that is further behind
     * would give fewer rows for a window without a word. Only the connection that a load cannot do without may have a
     * later commit in its place, as it has once cleanup has passed.
     */
    void requireOfConnections(Commit end) {
        queries.inspect(
                connection -> requireReached(connection, end, true),
                connection -> requireReached(connection, end, false));
    }

    private void requireReached(Connection connection, Commit end, boolean orLater) throws SQLException {
        Queries.ResultReader check = rows -> {
            Commit found = rows.next() ? row(rows) : null;
            if (found == null || !(found.lsn().equals(end.lsn()) ? found.time().equals(end.time()) : orLater)) {
                throw Failure.tryAgain(
                        "A new connection to " + queries + " reached a database without the commit at " + end.lsn()
                                + ", which the first one had. It is a replica that lags, or it was restored. Run again.",
                        null);
            }
        };
        Queries.execute(connection, FIRST_FROM, check, end.lsn());
    }

    /** The mapping row whose {@link #DETAILS} start at a column. */
    static Commit commit(Lsn lsn, ResultSet row, int column) throws SQLException {
        LocalDateTime time = row.getObject(column, LocalDateTime.class);
        if (time == null) {
            throw Failure.tryAgain(
                    "cdc.lsn_time_mapping has no commit time for " + lsn + ". CDC cleanup may be at work; run again.",
                    null);
        }
        LocalDateTime begun = row.getObject(column + 1, LocalDateTime.class);
        byte[] beginLsn = row.getBytes(column + 2);
        return new Commit(lsn, time, begun, beginLsn == null ? null : Lsn.of(beginLsn), row.getBytes(column + 3));
    }

    private Commit row(ResultSet row) throws SQLException {
        return commit(Lsn.of(row.getBytes(1)), row, 2);
    }

    private static Optional<Commit> first(List<Commit> commits) {
        return commits.stream().findFirst();
    }
}
