package dev.hindsight.source.extract;

import static java.util.Objects.requireNonNull;

import dev.hindsight.cdc.Change;
import dev.hindsight.cdc.Lsn;
import dev.hindsight.cdc.Operation;
import dev.hindsight.cdc.SqlType;
import dev.hindsight.cdc.TableShape;
import dev.hindsight.cdc.UpdateMask;
import dev.hindsight.encoding.ValueDecoder;
import dev.hindsight.encoding.ValueEncoder;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A change with the line that it stands on. */
record ChangeRow(Change change, long line) {
    /** Log order. Without a seqval the operation says nothing of order, and rows that tie keep the file's. */
    int compareInLog(ChangeRow other) {
        int order = lsn().compareTo(other.lsn());
        order = order != 0 ? order : nullFirst(change.commandId(), other.change.commandId());
        order = order != 0 ? order : nullFirst(change.seqval(), other.change.seqval());
        return order != 0 ? order : Integer.compare(rank(), other.rank());
    }

    private static <T extends Comparable<T>> int nullFirst(@Nullable T one, @Nullable T other) {
        return one == null || other == null ? Boolean.compare(one != null, other != null) : one.compareTo(other);
    }

    private int rank() {
        return change.seqval() == null ? 0 : change.operation().code();
    }

    Lsn lsn() {
        return change.commit().lsn();
    }

    /** Bytes that sort as {@link #compareInLog} does, and then by line. */
    byte[] encode(ValueEncoder encoder) {
        Integer commandId = change.commandId();
        Lsn seqval = change.seqval();
        UpdateMask mask = change.mask();
        encoder.reset()
                .write(lsn().bytes())
                .write(commandId == null ? null : (Object) ((long) commandId - Integer.MIN_VALUE))
                .write(seqval == null ? null : seqval.bytes())
                .write((long) rank())
                .write(line)
                .write((long) change.operation().code())
                .write(mask == null ? null : mask.bytes())
                .write(CommitIndex.encode(change.commit()));
        for (Object value : change.values()) {
            encoder.write(value);
        }
        return Arrays.copyOf(encoder.array(), encoder.length());
    }

    /** The row shares the commit of the one before it, if they are of one transaction. */
    static ChangeRow decode(byte[] encoded, TableShape shape, @Nullable ChangeRow previous) {
        ByteBuffer bytes = ByteBuffer.wrap(encoded);
        Lsn lsn = Lsn.of(requireNonNull(binary(bytes)));
        Long commandId = number(bytes);
        byte[] seqval = binary(bytes);
        number(bytes);
        long line = requireNonNull(number(bytes));
        Operation operation = Operation.of(requireNonNull(number(bytes)));
        byte[] mask = binary(bytes);
        ByteBuffer commit = ByteBuffer.wrap(requireNonNull(binary(bytes)));
        @Nullable Object[] values = new Object[shape.columns().size()];
        for (int i = 0; i < values.length; i++) {
            values[i] = ValueDecoder.read(bytes, shape.columns().get(i).type());
        }
        Change change = new Change(
                previous != null && previous.lsn().equals(lsn)
                        ? previous.change.commit()
                        : CommitIndex.decode(commit, 0),
                seqval == null ? null : Lsn.of(seqval),
                commandId == null ? null : Integer.valueOf((int) (commandId + Integer.MIN_VALUE)),
                operation,
                mask == null ? null : UpdateMask.of(mask),
                values);
        return new ChangeRow(change, line);
    }

    private static byte @Nullable [] binary(ByteBuffer bytes) {
        return (byte[]) ValueDecoder.read(bytes, SqlType.LSN);
    }

    private static @Nullable Long number(ByteBuffer bytes) {
        return (Long) ValueDecoder.read(bytes, SqlType.BIGINT);
    }
}
