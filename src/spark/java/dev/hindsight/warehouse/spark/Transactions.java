package dev.hindsight.warehouse.spark;

import dev.hindsight.report.Failure;
import dev.hindsight.warehouse.TableDefinition;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.jspecify.annotations.Nullable;

/** A transaction changes {@link BufferedTable}s, which the {@link Journal} then commits as one. */
final class Transactions {
    private final Lake lake;
    private final Journal journal;
    private final Bookkeeping bookkeeping;
    private final Queries queries;
    private final Views views;
    private final ErrorTranslator errors;
    private @Nullable Work work;
    private @Nullable Failure broken;

    /** What the open transaction has done besides changing tables. */
    static final class Work {
        final Map<String, String> views = new LinkedHashMap<>();

        @Nullable
        String writtenTable;

        @Nullable
        ParquetRows writer;

        boolean mustFence;
    }

    Transactions(
            Lake lake, Journal journal, Bookkeeping bookkeeping, Queries queries, Views views, ErrorTranslator errors) {
        this.lake = lake;
        this.journal = journal;
        this.bookkeeping = bookkeeping;
        this.queries = queries;
        this.views = views;
        this.errors = errors;
    }

    /** Finishes the last writer's transaction if it was decided, and otherwise makes sure that it never can be. */
    void recover() {
        journal.recover();
        complete();
    }

    <T> T run(Supplier<T> steps) {
        return run(new Work(), steps);
    }

    /** Commits work that changes no row. It takes a journal entry in any case, which stops every other writer. */
    void maintain(Runnable step) {
        Work fencing = new Work();
        fencing.mustFence = true;
        run(fencing, () -> {
            errors.run(step);
            return true;
        });
    }

    private <T> T run(Work begun, Supplier<T> steps) {
        if (work != null) {
            throw new IllegalStateException("Transactions do not nest");
        }
        requireUsable();
        work = begun;
        T result;
        Map<String, List<Journal.StagedFile>> contents;
        boolean staged = false;
        try {
            result = steps.get();
            if (begun.writer != null && !begun.writer.isFinished()) {
                throw new IllegalStateException("A write was not finished");
            }
            contents = call(() -> {
                begun.views.forEach(views::define);
                return bookkeeping.stage();
            });
            staged = true;
        } finally {
            work = null;
            if (begun.writer != null) {
                begun.writer.close();
            }
            if (!staged) {
                discard();
            }
        }
        if (begun.mustFence || !contents.isEmpty() || !lake.changed().isEmpty()) {
            commit(begun.writtenTable, contents);
        }
        return result;
    }

    private void commit(@Nullable String writtenTable, Map<String, List<Journal.StagedFile>> contents) {
        List<BufferedTable> changed = lake.changed();
        BufferedTable deciding = changed.stream()
                .max(Comparator.comparing(table -> table.name().equals(writtenTable)))
                .orElse(null);
        try {
            journal.announce(deciding, contents);
            // These only gain columns or widen them, which does no harm should the transaction go no further.
            changed.stream().filter(table -> table != deciding).forEach(BufferedTable::publish);
            if (deciding != null) {
                journal.decide(deciding);
            }
        } catch (CommitFailedException refused) {
            broken = errors.explain(refused);
            // With a cause, it is the storage that failed, and the commit may yet have happened.
            if (refused.getCause() == null) {
                discard();
            }
            throw broken;
        } catch (RuntimeException unknown) {
            broken = Failure.tryAgain(
                    "The warehouse did not say whether it committed: " + errors.describe(unknown)
                            + ". Run again; the next run finds out, and goes on from there.",
                    unknown);
            throw broken;
        }
        bookkeeping.commit();
        try {
            complete();
            lake.expireSnapshotsIfDue();
            if (writtenTable != null) {
                Compaction compaction = new Compaction(lake.get(writtenTable), queries);
                if (compaction.isDue()) {
                    maintain(compaction::run);
                }
            }
        } catch (RuntimeException e) {
            broken = Failure.tryAgain(
                    "The warehouse committed, and then failed: " + errors.describe(e)
                            + ". Nothing is lost. Run again, which finishes the bookkeeping.",
                    e);
            throw broken;
        }
    }

    private void complete() {
        if (journal.unpublished(ManagedObject.TABLE.name()).isPresent()) {
            views.publish();
        }
        journal.complete();
    }

    private void discard() {
        try {
            bookkeeping.discard();
            lake.changed().forEach(BufferedTable::discard);
        } catch (RuntimeException e) {
            // The reason for undoing the work is the one to report first.
            broken = Objects.requireNonNullElseGet(broken, () -> errors.explain(e));
        }
    }

    void requireUsable() {
        if (broken != null) {
            throw broken;
        }
    }

    <T extends @Nullable Object> T call(Supplier<T> step) {
        requireUsable();
        return errors.call(step);
    }

    Work work() {
        requireUsable();
        if (work == null) {
            throw new IllegalStateException("A write needs a transaction");
        }
        return work;
    }

    Work workWritingTo(TableDefinition table) {
        Work open = work();
        if (open.writtenTable != null && !open.writtenTable.equals(table.name())) {
            throw new IllegalStateException("A transaction writes rows to one table");
        }
        open.writtenTable = table.name();
        return open;
    }
}
