package dev.hindsight.standin.tds;

import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Reads whole messages, and cuts what is written to it into packets. */
final class Packets extends OutputStream {
    static final int BATCH = 0x01;
    static final int RPC = 0x03;
    static final int REPLY = 0x04;
    static final int ATTENTION = 0x06;
    static final int PRELOGIN = 0x12;

    private static final int HEADER = 8;
    private static final int END_OF_MESSAGE = 1;

    record Message(int type, ByteBuffer body) {}

    private final DataInputStream in;
    private final OutputStream out;
    private final int type;
    private ByteBuffer packet = ByteBuffer.allocate(4096).position(HEADER);

    Packets(InputStream in, OutputStream out, int type) {
        this.in = new DataInputStream(in);
        this.out = out;
        this.type = type;
    }

    Message read() throws IOException {
        ByteArrayOutputStream body = new ByteArrayOutputStream();
        ByteBuffer header = ByteBuffer.allocate(HEADER);
        do {
            in.readFully(header.array());
            body.write(in.readNBytes(Short.toUnsignedInt(header.getShort(2)) - HEADER));
        } while ((header.get(1) & END_OF_MESSAGE) == 0);
        return new Message(header.get(0), ByteBuffer.wrap(body.toByteArray()).order(ByteOrder.LITTLE_ENDIAN));
    }

    boolean hasInput() throws IOException {
        return in.available() > 0;
    }

    /** Only between messages. */
    void resize(int bytes) {
        packet = ByteBuffer.allocate(bytes).position(HEADER);
    }

    @Override
    public void write(int value) throws IOException {
        write(new byte[] {(byte) value}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
        int done = 0;
        while (done < length) {
            if (!packet.hasRemaining()) {
                send(0);
            }
            int part = Math.min(length - done, packet.remaining());
            packet.put(bytes, offset + done, part);
            done += part;
        }
    }

    /** Sends what there is, though the message goes on. */
    @Override
    public void flush() throws IOException {
        if (packet.position() > HEADER) {
            send(0);
        }
    }

    void endMessage() throws IOException {
        send(END_OF_MESSAGE);
    }

    private void send(int status) throws IOException {
        packet.put(0, (byte) type).put(1, (byte) status).putShort(2, (short) packet.position());
        out.write(packet.array(), 0, packet.position());
        packet.position(HEADER);
    }
}
