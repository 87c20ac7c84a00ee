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
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One look at a database's CDC, up to one upper LSN for all tables: a live server now, or one export.
 *
 * <p>A load of a hundred quiet tables asks these questions of each, so catalog answers are fetched once and kept. No
 * method is called from inside another's consumer, except {@link #commitsTimed}, from inside {@link #read}.
 */
public interface Feed {
    /** The export's folder name; empty for a live server. */
    Optional<String> exportName();

    /**
     * A digest of the export's files that bear on these instances, which changes when their content does. Cheap
     * beside reading them. Only asked of an export.
     */
    String fingerprint(List<CaptureInstance> instances);

    /**
     * As {@link #fingerprint}, but files that hold rows count by when they were last written, since a checksum of
     * their content would confirm a guess at an erased value.
     */
    default String fingerprintWithoutValues(List<CaptureInstance> instances) {
        throw new UnsupportedOperationException("Only an export has a fingerprint");
    }

    DatabaseFacts database();

    /**
     * The highest mapping row; for an export with no mapping file, its last change in any table. Empty if capture has
     * not run. Fixed until {@link #awaitCapture}.
     */
    Optional<Commit> end();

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

    /** Whether {@link #commitFrom} knows every mapping row, and not only those of the changes in an export. */
    default boolean listsEveryCommit() {
        return true;
    }

    /** The first mapping row at or after an LSN, up to {@link #end}. */
    Optional<Commit> commitFrom(Lsn lsn);

    /** The mapping rows whose local commit time is from {@code from} and before {@code to}, in LSN order. */
    void commitsTimed(LocalDateTime from, LocalDateTime to, Consumer<Commit> commits);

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
     * Runs work that calls {@link #read} or {@link #scan}, and runs it again from its start if the source says that
     * would help: after a transient server error, or once a file has turned out to need sorting. The work must undo
     * itself when it throws.
     */
    <T> T retrying(Supplier<T> work);

    /** Whether {@link #scan} has rows to give: always on a server, and in an export that has the table's file. */
    boolean hasSnapshot(CaptureInstance instance);

    /**
     * Streams the source table's rows, without a table lock, one value per column of the shape. Computed columns,
     * columns that the table no longer has, and those named in {@code dropped} are null.
     */
    void scan(CaptureInstance instance, TableShape shape, Set<String> dropped, Consumer<@Nullable Object[]> rows);

    /**
     * Waits until capture has passed every scan made so far, saying so, and then looks afresh: {@link #end} and the
     * catalog move on. Fails at the timeout. An export has nothing to wait for.
     */
    void awaitCapture();
}
