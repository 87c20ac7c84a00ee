package dev.hindsight.cli;

import dev.hindsight.report.Failure;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import java.util.Locale;

/** Standard output that tells a reader who has left from a disk that is full. PrintStream would hide both. */
final class StandardOutput extends OutputStream {
    private final OutputStream out;
    private boolean readerLeft;

    /** Ends a command early and quietly, as after {@code | head}. */
    static final class ClosedPipe extends RuntimeException {
        private static final long serialVersionUID = 1;
    }

    private interface Write {
        void run() throws IOException;
    }

    StandardOutput(OutputStream out) {
        this.out = out;
    }

    @Override
    public void write(int b) {
        attempt(() -> out.write(b));
    }

    @Override
    public void write(byte[] bytes, int offset, int length) {
        attempt(() -> out.write(bytes, offset, length));
    }

    @Override
    public void flush() {
        attempt(out::flush);
    }

    private void attempt(Write write) {
        try {
            if (!readerLeft) {
                write.run();
                return;
            }
        } catch (IOException e) {
            String reason = String.valueOf(e.getMessage());
            readerLeft = reason.toLowerCase(Locale.ROOT).contains("pipe") || reason.equals(brokenPipeMessage());
            if (!readerLeft) {
                throw Failure.tryAgain("The output is incomplete, as it could not be written: " + reason + ".", e);
            }
        }
        throw new ClosedPipe();
    }

    /** Java gives only the system's message, in the user's language, so break a pipe to learn it. */
    private static String brokenPipeMessage() {
        try {
            Pipe pipe = Pipe.open();
            pipe.source().close();
            try (Pipe.SinkChannel sink = pipe.sink()) {
                sink.write(ByteBuffer.allocate(1));
            }
            return "";
        } catch (IOException e) {
            return String.valueOf(e.getMessage());
        }
    }
}
