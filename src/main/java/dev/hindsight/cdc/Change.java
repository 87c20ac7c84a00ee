package dev.hindsight.cdc;

import org.jspecify.annotations.Nullable;

/**
 * One row of a change table, exactly as CDC wrote it.
 *
 * @param values one per column of the {@link TableShape}, of the classes that {@link SqlType.Family} names; the
 *     receiver owns the array
 */
@SuppressWarnings("ArrayRecordComponent")
public record Change(
        Commit commit,
        @Nullable Lsn seqval,
        @Nullable Integer commandId,
        Operation operation,
        @Nullable UpdateMask mask,
        @Nullable Object[] values) {}
