package dev.hindsight.web;

import dev.hindsight.config.Config;
import dev.hindsight.report.Failure;
import dev.hindsight.report.Reporter;
import java.io.IOException;
import java.net.InetAddress;
import java.net.URI;
import java.net.UnknownHostException;
import java.util.Objects;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.util.HostPort;
import org.eclipse.jetty.util.component.LifeCycle;
import org.jspecify.annotations.Nullable;

/** The running web server. */
public final class Explorer implements AutoCloseable {
    public static final String TOKEN_VARIABLE = "HINDSIGHT_SERVE_TOKEN";

    private static final int HIGHEST_PORT = 65_535;

    /** Room for an address with SQL Server's longest key, percent-encoded. */
    private static final int LONGEST_REQUEST = 32 * 1024;

    private final Server server;
    private final URI address;

    private Explorer(Server server, URI address) {
        this.server = server;
        this.address = address;
    }

    /** Listens on a port, or on any free one if that is 0. With a token, every request must bring it. */
    public static Explorer start(Config config, String host, int port, @Nullable String token, Reporter reporter) {
        if (port < 0 || port > HIGHEST_PORT) {
            throw Failure.badInput("--port takes a number from 0 to " + HIGHEST_PORT + ".");
        }
        InetAddress local = resolve(host);
        Admission admission = Admission.on(local, token);
        Site site = new Site(config, new WarehouseReaders(config.warehouse(), reporter), reporter);
        site.rehearse();

        HttpConfiguration http = new HttpConfiguration();
        http.setSendServerVersion(false);
        http.setRequestHeaderSize(LONGEST_REQUEST);
        Server server = new Server();
        ServerConnector connector = new ServerConnector(server, new HttpConnectionFactory(http));
        connector.setHost(local.getHostAddress());
        connector.setPort(port);
        server.addConnector(connector);
        server.setHandler(new SiteHandler(admission, site));
        try {
            connector.open();
        } catch (IOException e) {
            String cause = Objects.requireNonNullElse(e.getCause(), e).getMessage();
            throw Failure.tryAgain(
                    "Cannot listen on port " + port + " of " + host + ": " + cause
                            + ". Choose another --port or --address.",
                    e);
        }
        LifeCycle.start(server);
        return new Explorer(
                server,
                URI.create("http://" + HostPort.normalizeHost(local.getHostAddress()) + ":" + connector.getLocalPort()
                        + "/"));
    }

    private static InetAddress resolve(String host) {
        try {
            return InetAddress.getByName(host);
        } catch (UnknownHostException e) {
            throw Failure.badInput(
                    "--address " + host + " is no address of this machine. Give one without a port, as in 0.0.0.0.");
        }
    }

    public URI address() {
        return address;
    }

    @Override
    public void close() {
        LifeCycle.stop(server);
    }
}
