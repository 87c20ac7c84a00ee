package dev.hindsight.standin.tds;

import dev.hindsight.standin.sql.Column;
import dev.hindsight.standin.sql.ServerError;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The answer to one request: any number of result sets, perhaps ended by an error. */
public final class Reply {
    static final int DONE = 0xFD;
    static final int DONE_PROCEDURE = 0xFE;
    static final int FAILED = 0x02;
    static final int CANCELLED = 0x20;

    private static final int DONE_IN_PROCEDURE = 0xFF;
    private static final int MORE_WITH_COUNT = 0x11;
    private static final int SELECT = 0xC1;
    private static final int ROWVERSION = 80;

    private final Packets packets;
    private final boolean inProcedure;
    private final Bytes buffer = new Bytes();
    private OutputStream out;
    private List<WireType> types = List.of();
    private long rows;
    private boolean cancelled;

    Reply(Packets packets, boolean inProcedure) {
        this.packets = packets;
        this.out = packets;
        this.inProcedure = inProcedure;
    }

    public void beginResult(List<Column> columns) throws IOException {
        types = columns.stream().map(column -> WireType.of(column.type())).toList();
        rows = 0;
        buffer.u8(0x81).u16(columns.size());
        for (int i = 0; i < columns.size(); i++) {
            boolean rowversion = columns.get(i).type().name().equals("timestamp");
            types.get(i).describe(buffer.number(rowversion ? ROWVERSION : 0, 4).u16(1));
            buffer.shortText(columns.get(i).name());
        }
        buffer.drainTo(out);
    }

    /** Sends a row, and says whether the client still wants more. */
    public boolean row(@Nullable Object[] values) throws IOException {
        buffer.u8(0xD1);
        for (int i = 0; i < values.length; i++) {
            types.get(i).write(buffer, values[i]);
        }
        buffer.drainTo(out);
        return ++rows % 256 != 0 || !packets.hasInput();
    }

    public void endResult() throws IOException {
        buffer.u8(inProcedure ? DONE_IN_PROCEDURE : DONE).u16(MORE_WITH_COUNT).u16(SELECT);
        buffer.number(rows, 8).drainTo(out);
    }

    /** Encodes a result into the file instead of sending it. */
    public void record(Path file, List<Column> columns, Iterator<@Nullable Object[]> result) throws IOException {
        try (OutputStream recording = new BufferedOutputStream(Files.newOutputStream(file))) {
            out = recording;
            beginResult(columns);
            while (result.hasNext()) {
                row(result.next());
            }
        } finally {
            out = packets;
        }
    }

    public void replay(Path file) throws IOException {
        try (InputStream recording = Files.newInputStream(file)) {
            recording.transferTo(packets);
        }
        endResult();
    }

    /** Lets the client have what has been written so far. */
    public void flush() throws IOException {
        packets.flush();
    }

    /** Stays silent until the client cancels or hangs up. */
    public void stall() throws IOException {
        packets.read();
        cancelled = true;
    }

    boolean wasCancelled() {
        return cancelled;
    }

    void error(ServerError error) throws IOException {
        String message = String.valueOf(error.getMessage());
        message = message.substring(0, Math.min(message.length(), 2000));
        Bytes body = new Bytes().number(error.number(), 4).u8(1).u8(16);
        body.u16(message.length())
                .utf16(message)
                .shortText("standin")
                .shortText("")
                .number(1, 4);
        new Bytes().token(0xAA, body).drainTo(packets);
    }

    void end(int token, int status) throws IOException {
        new Bytes().u8(token).u16(status).u16(0).number(0, 8).drainTo(packets);
        packets.endMessage();
    }
}
