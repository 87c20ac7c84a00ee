package dev.hindsight.source;

import dev.hindsight.cdc.CaptureInstance;
import dev.hindsight.cdc.Change;
import dev.hindsight.cdc.Commit;
import dev.hindsight.cdc.DdlStatement;
import dev.hindsight.cdc.Lsn;
import dev.hindsight.cdc.TableName;
import dev.hindsight.cdc.TableShape;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * A database's CDC up to one upper LSN, the same for all tables: a live server now, or one export. Callers need not
 * know which. Where the two differ, {@link #coverage}, {@link #snapshots} and {@link #wording} answer for them.
 *
 * <p>A load of a hundred quiet tables asks these questions of each, so catalog answers are fetched once and kept. No
 * method is called from inside another's consumer, except {@link #commitsTimed}, from inside {@link #read}.
 */
public interface Feed {
    /** What tells it from the source's other feeds: an export's folder name, or the server's. */
    String name();

    Coverage coverage();

    SnapshotSource snapshots();

    Wording wording();

    /**
     * A digest of all that the feed holds about these instances, so that a load can skip what it has read before. Cheap
     * beside reading it. Empty if the feed must be read every time, as a server must.
     */
    Optional<String> fingerprint(List<CaptureInstance> instances);

    /**
     * As {@link #fingerprint}, but files that hold rows count by when they were last written, since a checksum of
     * their content would confirm a guess at an erased value.
     */
    Optional<String> fingerprintWithoutValues(List<CaptureInstance> instances);

    DatabaseFacts database();

    /**
     * The highest mapping row; for an export with no mapping file, its last change in any table. Empty if capture has
     * not run. Fixed until {@link SnapshotSource#awaitCapture}.
     */
    Optional<Commit> end();

    /** The LSN of {@link #end}; zero if there is none. */
    default Lsn endLsn() {
        return end().map(Commit::lsn).orElse(Lsn.ZERO);
    }

    /** Every instance in the catalog. An export with no catalog lists its change files, split at the first "_". */
    List<CaptureInstance> instances();

    /** The instances of the table that has this name now. With no catalog, {@code <schema>_<table>} if it has a file. */
    default List<CaptureInstance> instancesOf(TableName table) {
        return instances().stream()
                .filter(instance -> instance.table().matches(table))
                .toList();
    }

    /** Whether there are change rows to ask for. An export may list an instance and lack its file. */
    default boolean holdsChangesOf(CaptureInstance instance) {
        return true;
    }

    TableShape shape(CaptureInstance instance, ColumnChoice choice);

    /** The source table's columns that the instance does not capture. Empty where the source cannot see the table. */
    Optional<List<String>> uncapturedColumns(CaptureInstance instance);

    /** The instance's DDL history up to {@link #end}, in LSN order. */
    List<DdlStatement> ddl(CaptureInstance instance);

    /**
     * The instance as the catalog has it at this moment, never from a cache, to check the low watermark after
     * reading. Empty if no instance has that name any more.
     */
    Optional<CaptureInstance> recheck(CaptureInstance instance);

    /** The first mapping row at or after an LSN, up to {@link #end}. */
    Optional<Commit> commitFrom(Lsn lsn);

    /** The mapping rows whose local commit time is from {@code from} and before {@code to}, in LSN order. */
    void commitsTimed(LocalDateTime from, LocalDateTime to, Consumer<Commit> commits);

    /**
     * Says which reads will probably follow, in order, so that a server can be asked for several at once. It changes no
     * answer and never fails. A feed that has no use for them does not evaluate the stream.
     */
    default void expect(Stream<ExpectedRead> reads) {}

    /**
     * Where a window that starts after {@code after} should stop: a mapping row's LSN that bounds its size, or {@code
     * limit}. An export answers {@code limit}, so that a bad file is refused whole.
     */
    Lsn windowEnd(CaptureInstance instance, Lsn after, Lsn limit);

    /**
     * Streams the changes whose LSN is above {@code after} and at most {@code upTo}, in log order. Each before image is
     * directly followed by its after image, and rows of one transaction share one {@link Commit}. If cleanup has taken
     * part of the range this may give fewer rows or fail; the caller checks with {@link #recheck} either way.
     */
    void read(CaptureInstance instance, TableShape shape, Lsn after, Lsn upTo, Consumer<Change> changes);

    /**
     * Runs work that calls {@link #read} or {@link SnapshotSource#scan}, and runs it again from its start if the source says that
     * would help: after a transient server error, or once a file has turned out to need sorting. The work must undo
     * itself when it throws.
     */
    <T> T retrying(Supplier<T> work);
}
