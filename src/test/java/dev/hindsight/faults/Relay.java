package dev.hindsight.faults;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** Passes connections on to a port of this machine, until it is told to cut them. */
final class Relay implements AutoCloseable {
    private final ServerSocket listener = new ServerSocket(0, 5, InetAddress.getLoopbackAddress());
    private final List<Socket> sockets = new CopyOnWriteArrayList<>();
    private volatile boolean dropNextReply;
    private volatile String droppedReply = "";

    Relay(int port) throws IOException {
        inBackground(() -> {
            while (true) {
                Socket client = listener.accept();
                Socket server = new Socket(InetAddress.getLoopbackAddress(), port);
                sockets.addAll(List.of(client, server));
                inBackground(() -> pump(client, server, false));
                inBackground(() -> pump(server, client, true));
            }
        });
    }

    int port() {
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

    private void pump(Socket from, Socket to, boolean replies) throws IOException {
        try (from;
                to) {
            to.setTcpNoDelay(true);
            byte[] buffer = new byte[1 << 16];
            for (int length; (length = from.getInputStream().read(buffer)) > 0; ) {
                if (replies && dropNextReply) {
                    dropNextReply = false;
                    droppedReply = new String(buffer, 0, length, StandardCharsets.ISO_8859_1);
                    return;
                }
                to.getOutputStream().write(buffer, 0, length);
            }
        }
    }

    private interface Work {
        void run() throws IOException;
    }

    private static void inBackground(Work work) {
        Thread thread = new Thread(() -> {
            try {
                work.run();
            } catch (IOException closed) {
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
