package dev.hindsight.standin;

import dev.hindsight.standin.Faults.Fault;
import dev.hindsight.standin.sql.Evaluator;
import dev.hindsight.standin.sql.Name;
import dev.hindsight.standin.sql.Namespace;
import dev.hindsight.standin.sql.Relation;
import dev.hindsight.standin.sql.ServerError;
import dev.hindsight.standin.sql.Token;
import dev.hindsight.standin.tds.Backend.Conversation;
import dev.hindsight.standin.tds.Reply;
import java.io.IOException;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.params.provider.Arguments;

/** One logged-in connection: resolves its names, checks its permissions and sends its results. */
public final class Session implements Conversation, Namespace {
    private static final String CHANGE_TABLE = "_CT";
    private static final String ALL_CHANGES = "fn_cdc_get_all_changes_";

    private final StandIn server;
    private final Login login;
    private final Evaluator evaluator = new Evaluator(this);
    private final Set<Name> used = new HashSet<>();
    private boolean snapshotIsolation;
    private boolean readsData;

    Session(StandIn server, Login login) {
        this.server = server;
        this.login = login;
    }

    public StandIn server() {
        return server;
    }

    public Login login() {
        return login;
    }

    Database database() {
        return server.served();
    }

    Stream<CaptureInstance> visibleInstances() {
        return database().instances.values().stream()
                .filter(instance -> login.mayUse(database().sourceOf(instance).name));
    }

    @Override
    public void execute(String batch, Map<String, @Nullable Object> variables, Reply reply) throws IOException {
        server.received(batch);
        for (List<Token> statement : Token.split(Token.parse(batch), ";")) {
            if (statement.stream().limit(2).anyMatch(token -> token.is("sp_unprepare"))) {
                continue;
            }
            if (beginsWith(statement, "SELECT", "EXEC", "EXECUTE")) {
                query(statement, variables, reply);
            } else if (statement.size() > 6 && statement.get(1).is("FMTONLY")) {
                // FreeTDS learns a query's columns from SET FMTONLY ON <query> SET FMTONLY OFF.
                reply.beginResult(evaluator
                        .evaluate(statement.subList(3, statement.size() - 3), variables)
                        .columns());
                reply.endResult();
            } else if (beginsWith(statement, "SET", "IF", "BEGIN", "COMMIT", "ROLLBACK")) {
                // Every statement is a transaction of its own here, so only the isolation level matters.
                if (statement.stream().anyMatch(token -> token.is("ISOLATION"))) {
                    snapshotIsolation = statement.stream().anyMatch(token -> token.is("SNAPSHOT"));
                }
            } else {
                throw new ServerError(229, "The " + statement.get(0).text() + " permission was denied.");
            }
        }
    }

    private static boolean beginsWith(List<Token> statement, String... keywords) {
        return Stream.of(keywords).anyMatch(statement.get(0)::is);
    }

    private void query(List<Token> statement, Map<String, @Nullable Object> variables, Reply reply) throws IOException {
        Recordings recordings = server.recordings();
        if (recordings != null && recordings.resend(statement.toString(), variables, reply)) {
            return;
        }
        used.clear();
        readsData = false;
        Relation result = evaluator.evaluate(statement, variables);
        List<Fault> faults = server.faults().watching(used);
        for (Fault fault : faults) {
            fault.passed(0, reply);
        }
        if (recordings != null && readsData && faults.isEmpty()) {
            recordings.send(statement.toString(), variables, result, reply);
            return;
        }
        reply.beginResult(result.columns());
        Iterator<@Nullable Object[]> rows = result.rows();
        while (rows.hasNext() && reply.row(rows.next())) {
            for (Fault fault : faults) {
                fault.passed(1, reply);
            }
        }
        reply.endResult();
    }

    @Override
    public Relation table(Name name) {
        synchronized (server) {
            use(name);
            String object = name.object();
            if (name.schema().equals("cdc") && object.endsWith(CHANGE_TABLE)) {
                return instance(name, object.substring(0, object.length() - CHANGE_TABLE.length()))
                        .changeTable();
            }
            SourceTable table = database().tables.get(name);
            if (table == null) {
                return found(server.catalog().views.get(name), name).apply(this);
            }
            if (snapshotIsolation && !server.allowsSnapshotIsolation()) {
                throw new ServerError(3952, "Snapshot isolation is not allowed in this database.");
            }
            readsData = true;
            return table.relation(snapshotIsolation);
        }
    }

    @Override
    public Relation tableFunction(Name name, Arguments arguments) {
        synchronized (server) {
            use(name);
            if (!name.schema().equals("cdc") || !name.object().startsWith(ALL_CHANGES)) {
                return found(server.catalog().procedures.get(name), name).apply(this, arguments);
            }
            byte[] max = Objects.requireNonNullElse(database().log.maxLsn(), Log.NO_LSN);
            return instance(name, name.object().substring(ALL_CHANGES.length()))
                    .allChanges(arguments.get(0), arguments.get(1), arguments.get(2), max);
        }
    }

    @Override
    public Relation procedure(Name name, Arguments arguments) {
        synchronized (server) {
            use(name);
            if (!server.catalog().procedures.containsKey(name)) {
                throw new ServerError(2812, "Could not find stored procedure '" + name + "'.");
            }
            return found(server.catalog().procedures.get(name), name).apply(this, arguments);
        }
    }

    @Override
    public Optional<Scalar> function(String name) {
        return Optional.ofNullable(server.catalog().functions.get(name))
                .map(function -> new Scalar(function.type(), arguments -> {
                    synchronized (server) {
                        return function.body().apply(this, arguments);
                    }
                }));
    }

    private CaptureInstance instance(Name object, String name) {
        readsData = true;
        return found(database().instances.get(name), object);
    }

    private void use(Name name) {
        used.add(name);
        if (!login.mayUse(name)) {
            // The management views refuse with a number of their own.
            throw new ServerError(
                    name.object().startsWith("dm_") ? 297 : 229,
                    "The SELECT permission was denied on the object '" + name + "'.");
        }
    }

    private static <T> T found(@Nullable T object, Name name) {
        if (object == null) {
            throw new ServerError(208, "Invalid object name '" + name + "'.");
        }
        return object;
    }

    @Override
    public void close() {
        evaluator.close();
    }
}
