package dev.hindsight.standin.tds;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.Socket;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.List;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;

/** TLS as TDS 7 does it: the handshake travels inside packets, and then packets inside TLS. */
public final class Tls {
    public static final String STORE_PASSWORD = "stand-in-store";

    private final SSLContext context;

    private Tls(SSLContext context) {
        this.context = context;
    }

    /** Makes a self-signed certificate for the host, in a file that also serves as a trust store. */
    public static Tls selfSigned(Path store, String host)
            throws IOException, GeneralSecurityException, InterruptedException {
        String keytool =
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString();
        List<String> command = new ArrayList<>(List.of(keytool, "-keystore", store.toString()));
        command.addAll(List.of("-genkeypair", "-keyalg", "EC", "-alias", "server", "-dname", "CN=" + host));
        command.addAll(List.of("-ext", "san=dns:" + host, "-storepass", STORE_PASSWORD));
        if (new ProcessBuilder(command).start().waitFor() != 0) {
            throw new IOException("keytool could not make " + store);
        }
        char[] password = STORE_PASSWORD.toCharArray();
        KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        keys.init(KeyStore.getInstance(store.toFile(), password), password);
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(keys.getKeyManagers(), null, null);
        return new Tls(context);
    }

    Socket handshake(Socket client) throws IOException {
        Tunnel tunnel = new Tunnel(client);
        SSLSocket secured = (SSLSocket) context.getSocketFactory().createSocket(tunnel, null, client.getPort(), false);
        secured.setUseClientMode(false);
        secured.setEnabledProtocols(new String[] {"TLSv1.2"});
        secured.startHandshake();
        tunnel.finishHandshake();
        return secured;
    }

    private static final class Tunnel extends Socket {
        private final Socket client;
        private final Packets packets;
        private InputStream received = InputStream.nullInputStream();
        private boolean handshaking = true;
        private boolean unsent;

        Tunnel(Socket client) throws IOException {
            this.client = client;
            packets = new Packets(client.getInputStream(), client.getOutputStream(), Packets.PRELOGIN);
        }

        void finishHandshake() throws IOException {
            endFlight();
            handshaking = false;
        }

        private void endFlight() throws IOException {
            if (unsent) {
                packets.endMessage();
                unsent = false;
            }
        }

        private InputStream source() throws IOException {
            if (!handshaking) {
                return client.getInputStream();
            }
            if (received.available() == 0) {
                endFlight();
                received = new ByteArrayInputStream(packets.read().body().array());
            }
            return received;
        }

        @Override
        public boolean isConnected() {
            return true;
        }

        @Override
        public InputStream getInputStream() {
            return new InputStream() {
                @Override
                public int read() throws IOException {
                    return source().read();
                }

                @Override
                public int read(byte[] bytes, int offset, int length) throws IOException {
                    return source().read(bytes, offset, length);
                }
            };
        }

        @Override
        public OutputStream getOutputStream() {
            return new OutputStream() {
                @Override
                public void write(int value) throws IOException {
                    write(new byte[] {(byte) value}, 0, 1);
                }

                @Override
                public void write(byte[] bytes, int offset, int length) throws IOException {
                    unsent = handshaking;
                    (handshaking ? packets : client.getOutputStream()).write(bytes, offset, length);
                }
            };
        }
    }
}
