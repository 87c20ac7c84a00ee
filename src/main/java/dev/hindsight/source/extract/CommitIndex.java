package dev.hindsight.source.extract;

import dev.hindsight.cdc.Commit;
import dev.hindsight.cdc.Lsn;
import dev.hindsight.encoding.ScratchFile;
import dev.hindsight.report.Failure;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** An export's commits in LSN order. There may be millions, so they are fixed-size records in a mapped temporary file. */
final class CommitIndex {
    static final int LONGEST_ID = 10;

    private static final int TIME = 10;
    private static final int BEGIN_TIME = 18;
    private static final int BEGIN_LSN = 26;
    private static final int ID = 37;
    private static final int RECORD = 48;
    private static final long NO_TIME = Long.MIN_VALUE;
    private static final int PER_SEGMENT = 1 << 24;

    private final List<ByteBuffer> segments = new ArrayList<>();
    private long size;

    /** Where the last search ended. Changes come in order, so the next one often ends just after it. */
    private volatile long lastFound;

    private CommitIndex() {}

    /** Collects the commits that {@code reader} gives, in any order. {@code place} is named if two of them disagree. */
    static CommitIndex collect(Path place, Consumer<Consumer<Commit>> reader) {
        try (ExternalSort sort = new ExternalSort(ExternalSort.USUAL_MEMORY);
                FileChannel file = ScratchFile.open(".commits")) {
            reader.accept(commit -> sort.add(encode(commit)));
            OutputStream out = new BufferedOutputStream(Channels.newOutputStream(file), 1 << 16);
            sort.drain(new Distinct(place, out));
            out.flush();
            CommitIndex commits = new CommitIndex();
            commits.size = file.size() / RECORD;
            for (long first = 0; first < commits.size; first += PER_SEGMENT) {
                long count = Math.min(PER_SEGMENT, commits.size - first);
                commits.segments.add(file.map(FileChannel.MapMode.READ_ONLY, first * RECORD, count * RECORD));
            }
            return commits;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static final class Distinct implements Consumer<byte[]> {
        private final Path place;
        private final OutputStream out;
        private byte @Nullable [] last;

        Distinct(Path place, OutputStream out) {
            this.place = place;
            this.out = out;
        }

        @Override
        public void accept(byte[] record) {
            if (last != null && Arrays.equals(last, 0, TIME, record, 0, TIME)) {
                if (!Arrays.equals(last, TIME, BEGIN_TIME, record, TIME, BEGIN_TIME)) {
                    throw Failure.badInput(place + ": LSN " + lsnAt(ByteBuffer.wrap(record), 0)
                            + " has two commit times. Export every file again, from one database.");
                }
                return;
            }
            last = record;
            try {
                out.write(record);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    Optional<Commit> last() {
        return size == 0 ? Optional.empty() : Optional.of(get(size - 1));
    }

    /** The first commit at or after an LSN. */
    Optional<Commit> from(Lsn lsn) {
        long low = 0;
        long high = size;
        long last = lastFound;
        long guess = last;
        while (low < high) {
            long middle = low <= guess && guess < high && guess <= last + 1 ? guess++ : (low + high) >>> 1;
            if (lsnAt(segment(middle), offset(middle)).isBefore(lsn)) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        lastFound = low;
        return low == size ? Optional.empty() : Optional.of(get(low));
    }

    void timed(LocalDateTime from, LocalDateTime to, Consumer<Commit> commits) {
        for (long i = 0; i < size; i++) {
            LocalDateTime time = timeOf(segment(i).getLong(offset(i) + TIME));
            if (!time.isBefore(from) && time.isBefore(to)) {
                commits.accept(get(i));
            }
        }
    }

    private ByteBuffer segment(long index) {
        return segments.get((int) (index / PER_SEGMENT));
    }

    private static int offset(long index) {
        return (int) (index % PER_SEGMENT) * RECORD;
    }

    private Commit get(long index) {
        return decode(segment(index), offset(index));
    }

    static byte[] encode(Commit commit) {
        ByteBuffer record =
                ByteBuffer.allocate(RECORD).put(commit.lsn().bytes()).putLong(millisOf(commit.time()));
        LocalDateTime beginTime = commit.beginTime();
        record.putLong(beginTime == null ? NO_TIME : millisOf(beginTime));
        Lsn beginLsn = commit.beginLsn();
        if (beginLsn != null) {
            record.put((byte) 1).put(beginLsn.bytes());
        }
        byte[] id = commit.transactionId();
        if (id != null) {
            record.position(ID).put((byte) (id.length + 1)).put(id);
        }
        return record.array();
    }

    static Commit decode(ByteBuffer bytes, int at) {
        long beginTime = bytes.getLong(at + BEGIN_TIME);
        byte[] id = bytes.get(at + ID) == 0 ? null : new byte[bytes.get(at + ID) - 1];
        if (id != null) {
            bytes.get(at + ID + 1, id);
        }
        return new Commit(
                lsnAt(bytes, at),
                timeOf(bytes.getLong(at + TIME)),
                beginTime == NO_TIME ? null : timeOf(beginTime),
                bytes.get(at + BEGIN_LSN) == 0 ? null : lsnAt(bytes, at + BEGIN_LSN + 1),
                id);
    }

    private static Lsn lsnAt(ByteBuffer bytes, int at) {
        return new Lsn(bytes.getChar(at), bytes.getLong(at + 2));
    }

    /** Commit times are {@code datetime}, which has no finer digits. */
    private static long millisOf(LocalDateTime time) {
        return time.toInstant(ZoneOffset.UTC).toEpochMilli();
    }

    private static LocalDateTime timeOf(long millis) {
        return LocalDateTime.ofEpochSecond(
                Math.floorDiv(millis, 1000), Math.floorMod(millis, 1000) * 1_000_000, ZoneOffset.UTC);
    }
}
