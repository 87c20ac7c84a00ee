package dev.hindsight.source.sqlserver;

import dev.hindsight.cdc.CaptureInstance;
import dev.hindsight.cdc.Change;
import dev.hindsight.cdc.Commit;
import dev.hindsight.cdc.Lsn;
import dev.hindsight.cdc.Operation;
import dev.hindsight.cdc.TableShape;
import dev.hindsight.cdc.UpdateMask;
import dev.hindsight.report.Failure;
import dev.hindsight.report.Reporter;
import dev.hindsight.source.ExpectedRead;
import dev.hindsight.source.sqlserver.ExpectedReads.Fetched;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Reads change rows by the best {@link AccessPath} that the server and the login's rights allow. */
final class ChangeReader {
    private static final String MAPPING = " LEFT JOIN cdc.lsn_time_mapping m ON m.start_lsn = " + AccessPath.LSN;
    private static final int COMMIT_AT = 2;
    private static final int SEQVAL_AT = 6;
    private static final int VALUES_AT = 10;

    private final Queries queries;
    private final Reporter reporter;
    private final int windowRows;
    private final Map<String, AccessPath> paths = new ConcurrentHashMap<>();
    private final AtomicBoolean saidFunction = new AtomicBoolean();

    ChangeReader(Queries queries, Reporter reporter, int windowRows) {
        this.queries = queries;
        this.reporter = reporter;
        this.windowRows = windowRows;
    }

    /** The LSN of the transaction in which the window's last row falls. */
    Lsn windowEnd(CaptureInstance instance, Lsn after, Lsn limit) {
        try {
            List<Lsn> last = byBestPath(
                    instance,
                    path -> queries.list(
                            doing(instance),
                            "SELECT " + AccessPath.LSN + path.from(instance, "") + " ORDER BY " + AccessPath.LSN
                                    + " OFFSET " + (windowRows - 1) + " ROWS FETCH NEXT 1 ROWS ONLY",
                            row -> Lsn.of(row.getBytes(1)),
                            after.next(),
                            limit));
            return last.isEmpty() ? limit : last.get(0);
        } catch (ServerFailure failure) {
            if (failure.number() == ServerFailure.OUTSIDE_RETAINED_RANGE) {
                return limit; // The read fails too, and its caller finds out why.
            }
            throw failure;
        }
    }

    boolean fitOneWindow(long rows) {
        return rows < windowRows;
    }

    /**
     * Reads a range into memory and then the instance's catalog entry, in one round trip, so that both come from one
     * replica. Empty if the server refuses either, as after a rename.
     */
    Optional<Fetched> fetch(Queries session, ExpectedRead read, Lsn upTo) {
        CaptureInstance instance = read.instance();
        ColumnReader[] readers = readers(read.shape());
        try {
            return byBestPath(instance, path -> {
                List<Change> changes = new ArrayList<>();
                List<CaptureInstance> listed = new ArrayList<>();
                Queries.ResultReader entries = rows -> {
                    while (rows.next()) {
                        listed.add(Catalog.instance(rows));
                    }
                };
                Iterator<Queries.ResultReader> results = List.<Queries.ResultReader>of(
                                rows -> decode(instance, readers, rows, changes::add), entries)
                        .iterator();
                session.stream(
                        doing(instance),
                        select(instance, read.shape(), readers, path) + ";\n" + Catalog.HELP_FOR_TABLE,
                        rows -> (results.hasNext() ? results.next() : entries).read(rows),
                        read.after().next(),
                        upTo,
                        instance.table().schema(),
                        instance.table().table());
                return listed.stream()
                        .filter(now -> now.name().equals(instance.name()))
                        .findAny()
                        .map(now -> new Fetched(changes, now));
            });
        } catch (ServerFailure failure) {
            if (failure.isRefusal()) {
                return Optional.empty();
            }
            throw failure;
        }
    }

    void read(CaptureInstance instance, TableShape shape, Lsn after, Lsn upTo, Consumer<Change> changes) {
        ColumnReader[] readers = readers(shape);
        try {
            byBestPath(instance, path -> {
                queries.stream(
                        doing(instance),
                        select(instance, shape, readers, path),
                        rows -> decode(instance, readers, rows, changes),
                        after.next(),
                        upTo);
                return path;
            });
        } catch (ServerFailure failure) {
            if (failure.number() != ServerFailure.OUTSIDE_RETAINED_RANGE) {
                throw failure;
            }
            // The server's text for a range outside the retained LSNs speaks of too few arguments, which misleads.
            throw Failure.tryAgain(
                    instance.name() + " does not hold the changes from " + after.next() + " to " + upTo
                            + " (error 313)."
                            + " It was enabled a moment ago, or CDC cleanup has just passed; run again.",
                    null);
        }
    }

    private static ColumnReader[] readers(TableShape shape) {
        return shape.columns().stream()
                .map(column -> new ColumnReader(column, column.type().size()))
                .toArray(ColumnReader[]::new);
    }

    private static String select(CaptureInstance instance, TableShape shape, ColumnReader[] readers, AccessPath path) {
        String values = IntStream.range(0, readers.length)
                .mapToObj(
                        i -> ", " + readers[i].selection(shape.columns().get(i).name()))
                .collect(Collectors.joining());
        return "SELECT " + AccessPath.LSN + ", " + TimeMapping.DETAILS + ", c.[__$seqval], " + path.commandId()
                + ", c.[__$operation], c.[__$update_mask]" + values + path.from(instance, MAPPING) + path.logOrder();
    }

    private static void decode(
            CaptureInstance instance, ColumnReader[] readers, ResultSet rows, Consumer<Change> changes)
            throws SQLException {
        for (int i = 0; i < readers.length; i++) {
            readers[i].checkType(rows.getMetaData(), VALUES_AT + i, instance.table());
        }
        Commit commit = null;
        byte[] commitLsn = {};
        boolean inUpdate = false;
        while (rows.next()) {
            byte[] lsn = rows.getBytes(1);
            if (commit == null || !Arrays.equals(lsn, commitLsn)) {
                if (commit != null && inUpdate) {
                    throw halfAnUpdate(instance, commit);
                }
                commit = TimeMapping.commit(Lsn.of(lsn), rows, COMMIT_AT);
                commitLsn = lsn;
            }
            byte[] seqval = rows.getBytes(SEQVAL_AT);
            Integer commandId = rows.getObject(SEQVAL_AT + 1, Integer.class);
            Operation operation = Operation.of(rows.getInt(SEQVAL_AT + 2));
            byte[] mask = rows.getBytes(SEQVAL_AT + 3);
            if (inUpdate != (operation == Operation.AFTER_UPDATE)) {
                throw halfAnUpdate(instance, commit);
            }
            inUpdate = operation == Operation.BEFORE_UPDATE;
            @Nullable Object[] values = new Object[readers.length];
            for (int i = 0; i < readers.length; i++) {
                values[i] = readers[i].read(rows, VALUES_AT + i);
            }
            changes.accept(new Change(
                    commit,
                    seqval == null ? null : Lsn.of(seqval),
                    commandId,
                    operation,
                    mask == null ? null : UpdateMask.of(mask),
                    values));
        }
        if (commit != null && inUpdate) {
            throw halfAnUpdate(instance, commit);
        }
    }

    private static Failure halfAnUpdate(CaptureInstance instance, Commit commit) {
        return Failure.tryAgain(
                instance.name() + " holds half an update at " + commit.lsn()
                        + ". CDC cleanup may be at work; run again.",
                null);
    }

    /** Falls back to the next path if the server refuses one. It refuses before it sends a row, so none is given twice. */
    private <T> T byBestPath(CaptureInstance instance, Function<AccessPath, T> query) {
        AccessPath path = path(instance);
        while (true) {
            try {
                T answer = query.apply(path);
                paths.put(identity(instance), path);
                if (path == AccessPath.FUNCTION && !saidFunction.getAndSet(true)) {
                    reporter.note("The login may not read cdc." + instance.name() + "_CT, so changes come through the"
                            + " all-changes function, which is slower and has no command ids.");
                }
                return answer;
            } catch (ServerFailure failure) {
                if (path != AccessPath.FUNCTION && failure.isDenied()) {
                    path = AccessPath.FUNCTION;
                } else if (path == AccessPath.TABLE && failure.number() == ServerFailure.INVALID_COLUMN) {
                    path = AccessPath.OLD_TABLE;
                } else {
                    throw failure;
                }
            }
        }
    }

    AccessPath path(CaptureInstance instance) {
        return paths.getOrDefault(identity(instance), AccessPath.TABLE);
    }

    private static String identity(CaptureInstance instance) {
        return instance.objectId() + " " + instance.name();
    }

    private static String doing(CaptureInstance instance) {
        return "read the changes of " + instance.table();
    }
}
