package dev.hindsight.standin.tds;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** Listens on loopback, with a thread for each client. */
public final class TdsServer implements AutoCloseable {
    private final ServerSocket listener;
    private final Backend backend;
    private final Set<Socket> clients = ConcurrentHashMap.newKeySet();
    private final AtomicInteger mostAtOnce = new AtomicInteger();
    private volatile @Nullable Tls tls;
    private CompletableFuture<Void> accepting = CompletableFuture.completedFuture(null);

    /** Port 0 takes any free one. */
    public TdsServer(int port, Backend backend) {
        this.backend = backend;
        try {
            listener = new ServerSocket(port, 50, InetAddress.getLoopbackAddress());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public void start() {
        accepting = inBackground(() -> {
            while (true) {
                Socket client = listener.accept();
                clients.add(client);
                mostAtOnce.accumulateAndGet(clients.size(), Math::max);
                inBackground(() -> serve(client));
            }
        });
    }

    public int port() {
        return listener.getLocalPort();
    }

    public void offer(Tls offered) {
        tls = offered;
    }

    public int openConnections() {
        return clients.size();
    }

    public int takeMostConnections() {
        return mostAtOnce.getAndSet(clients.size());
    }

    public void disconnectAll() {
        clients.forEach(client -> untilHungUp(client::close));
    }

    private void serve(Socket client) throws IOException {
        try (client) {
            client.setTcpNoDelay(true);
            new TdsSession(client, backend, tls).run();
        } finally {
            clients.remove(client);
        }
    }

    private interface SocketWork {
        void run() throws IOException;
    }

    private static CompletableFuture<Void> inBackground(SocketWork work) {
        CompletableFuture<Void> ended = new CompletableFuture<>();
        Thread thread = new Thread(
                () -> {
                    try {
                        untilHungUp(work);
                    } finally {
                        ended.complete(null);
                    }
                },
                "stand-in");
        thread.setDaemon(true);
        thread.start();
        return ended;
    }

    private static void untilHungUp(SocketWork work) {
        try {
            work.run();
        } catch (IOException expected) {
            // A closed socket is how every conversation ends.
        }
    }

    @Override
    public void close() {
        untilHungUp(listener::close);
        // The port takes connections until the thread has left accept().
        accepting.join();
        disconnectAll();
    }
}
