package dev.hindsight.faults;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;

/** Passes connections on to a port of this machine, perhaps as a distant network would, until it is told to cut them. */
public final class Relay implements AutoCloseable {
    /** A piece of a reply, and when it is due by {@link System#nanoTime}. An empty one ends the connection. */
    private record Piece(byte[] bytes, long due) {}

    private final Duration delay;
    private final AtomicInteger roundTrips = new AtomicInteger();
    private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    private final List<Socket> sockets = new CopyOnWriteArrayList<>();
    private volatile boolean dropNextReply;
    private volatile String droppedReply = "";

    Relay(int port) throws IOException {
        this(port, Duration.ZERO);
    }

    /** @param delay added to each round trip, TCP's handshake included. It does not limit the bandwidth */
    public Relay(int port, Duration delay) throws IOException {
        this.delay = delay;
        inBackground(() -> {
            while (true) {
                Socket client = listener.accept();
                Socket server = new Socket(InetAddress.getLoopbackAddress(), port);
                client.setTcpNoDelay(true);
                server.setTcpNoDelay(true);
                sockets.addAll(List.of(client, server));
                AtomicBoolean asked = new AtomicBoolean();
                BlockingQueue<Piece> underWay = new LinkedBlockingQueue<>();
                inBackground(() -> passRequests(client, server, asked));
                inBackground(() -> takeReplies(server, underWay, asked));
                inBackground(() -> deliver(underWay, client));
            }
        });
    }

    /** How many there have been, on all connections, since this was last asked. */
    public int takeRoundTrips() {
        return roundTrips.getAndSet(0);
    }

    public int port() {
        return listener.getLocalPort();
    }

    /** The server gets the next request, and the client never learns what came of it. */
    void dropNextReply() {
        dropNextReply = true;
    }

    String droppedReply() {
        return droppedReply;
    }

    void cut() throws IOException {
        for (Socket socket : sockets) {
            socket.close();
        }
        sockets.clear();
    }

    private void passRequests(Socket client, Socket server, AtomicBoolean asked)
            throws IOException, InterruptedException {
        try (client;
                server) {
            roundTrips.incrementAndGet();
            TimeUnit.NANOSECONDS.sleep(delay.toNanos());
            byte[] buffer = new byte[1 << 16];
            for (int length; (length = client.getInputStream().read(buffer)) > 0; ) {
                asked.set(true);
                server.getOutputStream().write(buffer, 0, length);
            }
        }
    }

    private void takeReplies(Socket server, BlockingQueue<Piece> underWay, AtomicBoolean asked) throws IOException {
        try (server) {
            byte[] buffer = new byte[1 << 16];
            for (int length; (length = server.getInputStream().read(buffer)) > 0; ) {
                if (dropNextReply) {
                    dropNextReply = false;
                    droppedReply = new String(buffer, 0, length, StandardCharsets.ISO_8859_1);
                    return;
                }
                if (asked.getAndSet(false)) {
                    roundTrips.incrementAndGet();
                }
                underWay.add(new Piece(Arrays.copyOf(buffer, length), System.nanoTime() + delay.toNanos()));
            }
        } finally {
            underWay.add(new Piece(new byte[0], 0));
        }
    }

    private static void deliver(BlockingQueue<Piece> underWay, Socket client) throws IOException, InterruptedException {
        try (client) {
            for (Piece piece = underWay.take(); piece.bytes().length > 0; piece = underWay.take()) {
                TimeUnit.NANOSECONDS.sleep(piece.due() - System.nanoTime());
                client.getOutputStream().write(piece.bytes());
            }
        }
    }

    private interface Work {
        void run() throws IOException, InterruptedException;
    }

    private static void inBackground(Work work) {
        Thread thread = new Thread(() -> {
            try {
                work.run();
            } catch (IOException | InterruptedException closed) {
                // Closing a socket is how each of these threads is ended.
            }
        });
        thread.setDaemon(true);
        thread.start();
    }

    @Override
    public void close() throws IOException {
        listener.close();
        cut();
    }
}
