package dev.hindsight.standin;

import dev.hindsight.standin.sql.DataType;
import dev.hindsight.standin.sql.ServerError;
import dev.hindsight.standin.tds.TdsServer;
import dev.hindsight.standin.tds.Tls;
import dev.hindsight.standin.tds.WireType;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A server with one database under CDC, which the real driver connects to from any process on this
 * machine. Tests change it through these methods and {@link Application}'s; clients can only read.
 *
 * <pre>{@code
 * try (StandIn server = StandIn.start()) {
 *   server.createTable("dbo.customer", "id int primary key, city nvarchar(50)");
 *   server.enable("dbo.customer");
 *   String lsn = server.commit(tx -> tx.insert("dbo.customer", 1, "Oslo"));
 *   ... server.url(), StandIn.USER, StandIn.PASSWORD
 * }
 * }</pre>
 */
public final class StandIn extends Application implements AutoCloseable {
    public static final String DATABASE = "Shop";
    public static final String USER = "hindsight";
    public static final String PASSWORD = "stand-in-Secret-1";

    /** The database as it was at one moment. */
    public static final class Backup {
        private final Database content;

        private Backup(Database content) {
            this.content = content;
        }
    }

    private final Catalog catalog = new Catalog();
    private final Faults faults = new Faults();
    private final Hosting hosting = new Hosting(this);
    private final Map<String, Login> logins = new HashMap<>();
    private final List<String> statements = new ArrayList<>();
    private final TdsServer listener;
    private @Nullable Database secondary;
    private @Nullable StandIn elsewhere;
    private @Nullable Recordings recordings;
    private @Nullable String timeZone = "UTC";
    private boolean snapshotIsolation;

    private StandIn(int port) {
        SystemObjects.addTo(catalog);
        CdcObjects.addTo(catalog);
        logins.put(USER, new Login(USER, PASSWORD));
        listener = new TdsServer(port, this::admit);
    }

    public static StandIn start() {
        return start(0);
    }

    public static StandIn start(int port) {
        StandIn server = new StandIn(port);
        server.listener.start();
        return server;
    }

    /** A value for a {@code sql_variant} column. */
    public static Object variant(String baseType, Object value) {
        return WireType.variant(DataType.parse(baseType), value);
    }

    public int port() {
        return listener.port();
    }

    /** Without a login, and with encryption turned off. */
    public String url() {
        return "jdbc:sqlserver://localhost:" + port() + ";databaseName=" + DATABASE + ";encrypt=false";
    }

    public Connection connect() throws SQLException {
        return DriverManager.getConnection(url(), USER, PASSWORD);
    }

    /** Adds a login, or replaces one, which then has every right to read. */
    public synchronized Login login(String name, String password) {
        Login login = new Login(name, password);
        logins.put(name, login);
        return login;
    }

    /** Sessions that it has open go on. */
    public synchronized void dropLogin(String name) {
        logins.remove(name);
    }

    synchronized boolean hasLogin(String name) {
        return logins.containsKey(name);
    }

    public void offerTls(Tls tls) {
        listener.offer(tls);
    }

    public Catalog catalog() {
        return catalog;
    }

    public Hosting hosting() {
        return hosting;
    }

    public Faults faults() {
        return faults;
    }

    /** The text of every batch received so far. */
    public synchronized List<String> statements() {
        return List.copyOf(statements);
    }

    public int openConnections() {
        return listener.openConnections();
    }

    /** The most that were open at once since this was last asked. */
    public int takeMostConnections() {
        return listener.takeMostConnections();
    }

    public void disconnectAll() {
        listener.disconnectAll();
    }

    /** A Windows name, at first {@code UTC}; null for a server too old to say. */
    public synchronized void timeZone(@Nullable String windowsName) {
        timeZone = windowsName;
    }

    synchronized @Nullable String timeZone() {
        return timeZone;
    }

    public synchronized void allowSnapshotIsolation() {
        snapshotIsolation = true;
    }

    synchronized boolean allowsSnapshotIsolation() {
        return snapshotIsolation;
    }

    public synchronized Backup backup() {
        return new Backup(database.copy());
    }

    /** Goes back to the backup on a new recovery fork. LSNs are used again, and the clock runs on. */
    public synchronized void restore(Backup backup) {
        restoreOnSameFork(backup);
        database.recoveryFork = UUID.randomUUID();
    }

    /** Starts a new recovery fork that has lost nothing, not even what capture has yet to read. */
    public synchronized void failOver() {
        database.recoveryFork = UUID.randomUUID();
    }

    /** Goes back with no change of identity, as when a virtual machine is rolled back. */
    public synchronized void restoreOnSameFork(Backup backup) {
        Database restored = backup.content.copy();
        restored.log.clock = database.log.clock.plusMinutes(1);
        database = restored;
    }

    /** Answers as a readable secondary that has got as far as the backup. The primary lives on. */
    public synchronized void serveSecondary(Backup reached) {
        secondary = reached.content.copy();
    }

    /** As a listener does. Sessions that are open stay here. */
    public synchronized void sendNewConnectionsTo(StandIn other) {
        elsewhere = other;
    }

    public synchronized void servePrimary() {
        secondary = null;
    }

    public synchronized boolean isSecondary() {
        return secondary != null;
    }

    /**
     * From now on evaluates each distinct read of changes once, and answers its repeats with the
     * bytes encoded then. After one warm-up run the client sets the pace. Changes made later are not
     * seen by reads already recorded until this is called again.
     */
    public synchronized void replay() {
        discardRecordings();
        recordings = new Recordings();
    }

    synchronized @Nullable Recordings recordings() {
        return recordings;
    }

    synchronized Database served() {
        return secondary == null ? database : secondary;
    }

    synchronized void received(String batch) {
        statements.add(batch);
    }

    private synchronized Session admit(String user, String password, String databaseName) {
        if (elsewhere != null) {
            return elsewhere.admit(user, password, databaseName);
        }
        Login login = logins.get(user);
        if (login == null || !login.password().equals(password)) {
            throw new ServerError(18456, "Login failed for user '" + user + "'.");
        }
        if (!databaseName.equalsIgnoreCase(DATABASE)) {
            throw new ServerError(
                    4060, "Cannot open database \"" + databaseName + "\" requested by the login. The login failed.");
        }
        return new Session(this, login);
    }

    private synchronized void discardRecordings() {
        if (recordings != null) {
            recordings.discard();
        }
    }

    @Override
    public void close() {
        listener.close();
        discardRecordings();
    }
}
