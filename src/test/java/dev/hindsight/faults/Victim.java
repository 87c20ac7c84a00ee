package dev.hindsight.faults;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.jdi.AbsentInformationException;
import com.sun.jdi.Bootstrap;
import com.sun.jdi.IncompatibleThreadStateException;
import com.sun.jdi.Location;
import com.sun.jdi.ReferenceType;
import com.sun.jdi.VirtualMachine;
import com.sun.jdi.connect.Connector;
import com.sun.jdi.connect.IllegalConnectorArgumentsException;
import com.sun.jdi.connect.ListeningConnector;
import com.sun.jdi.event.BreakpointEvent;
import com.sun.jdi.event.ClassPrepareEvent;
import com.sun.jdi.event.Event;
import com.sun.jdi.event.EventSet;
import com.sun.jdi.event.VMDisconnectEvent;
import com.sun.jdi.request.ClassPrepareRequest;
import dev.hindsight.cli.Cli;
import dev.hindsight.cli.OwnJvm;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The real command in a process of its own. A debugger holds it at a chosen place, so the product needs no hooks. */
final class Victim implements AutoCloseable {
    private static final int KILLED = 128 + 9;
    private static final int PATIENCE_MINUTES = 30;

    /**
     * The first or last line of a method.
     *
     * @param caller if not null, only the calls from within this {@code class.method} count
     */
    record Place(String type, String method, boolean atEnd, @Nullable String caller) {
        static final Place OPENING = new Place("dev.hindsight.warehouse.Warehouses", "openForWriting", false);
        static final Place CHANGELOG =
                new Place("liquibase.changelog.StandardChangeLogHistoryService", "setExecType", false);
        static final Place MID_BATCH = new Place("dev.hindsight.archive.SealedWriter", "finish", false);
        static final Place BEFORE_COMMIT = new Place("dev.hindsight.warehouse.jdbc.Session", "commitOrGiveUp", false);
        static final Place AFTER_COMMIT = new Place("dev.hindsight.warehouse.jdbc.Session", "commitOrGiveUp", true);

        Place(String type, String method, boolean atEnd) {
            this(type, method, atEnd, null);
        }

        Place within(String caller) {
            return new Place(type, method, atEnd, caller);
        }
    }

    private final Process process;
    private final VirtualMachine machine;
    private final Path output;
    private final Place place;
    private int seen;

    Victim(Path folder, Place place, String... args) throws IOException, IllegalConnectorArgumentsException {
        this(List.of(), folder, place, args);
    }

    Victim(List<String> properties, Path folder, Place place, String... args)
            throws IOException, IllegalConnectorArgumentsException {
        this.place = place;
        ListeningConnector debugger = Bootstrap.virtualMachineManager().listeningConnectors().stream()
                .filter(connector -> connector.transport().name().equals("dt_socket"))
                .findFirst()
                .orElseThrow();
        Map<String, Connector.Argument> arguments = debugger.defaultArguments();
        arguments.get("localAddress").setValue("127.0.0.1");
        arguments.get("timeout").setValue(String.valueOf(TimeUnit.MINUTES.toMillis(PATIENCE_MINUTES)));
        String address = debugger.startListening(arguments);
        output = folder.resolve("victim.log");
        // A killed process cannot delete the native library that DuckDB's driver unpacks.
        Path temporary = Files.createDirectories(folder.resolve("victim-tmp"));
        List<String> options = new ArrayList<>(OwnJvm.QUICK_START);
        options.addAll(properties);
        options.add("-agentlib:jdwp=transport=dt_socket,suspend=y,address=127.0.0.1"
                + address.substring(address.lastIndexOf(':')));
        options.add("-Djava.io.tmpdir=" + temporary);
        process = new ProcessBuilder(OwnJvm.command(options, args))
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start();
        machine = debugger.accept(arguments);
        debugger.stopListening(arguments);
        ClassPrepareRequest loading = machine.eventRequestManager().createClassPrepareRequest();
        loading.addClassFilter(place.type());
        loading.enable();
    }

    /** Runs until it is at the place for the nth time, and holds it there. False if it ended first. */
    boolean reach(int nth) throws InterruptedException, AbsentInformationException {
        for (seen = 0; ; ) {
            EventSet events = machine.eventQueue().remove();
            for (Event event : events) {
                if (event instanceof VMDisconnectEvent) {
                    return false;
                } else if (event instanceof ClassPrepareEvent loaded) {
                    watch(loaded.referenceType());
                } else if (event instanceof BreakpointEvent stop && counts(stop) && ++seen == nth) {
                    return true;
                }
            }
            try {
                events.resume();
            } catch (com.sun.jdi.VMDisconnectedException ended) {
                return false;
            }
        }
    }

    /** Runs to its end, and says how often it came to the place. */
    int count() throws InterruptedException, AbsentInformationException {
        reach(Integer.MAX_VALUE);
        return seen;
    }

    private boolean counts(BreakpointEvent stop) {
        try {
            return place.caller() == null
                    || stop.thread().frames().stream()
                            .map(frame -> frame.location().method())
                            .anyMatch(method ->
                                    (method.declaringType().name() + "." + method.name()).equals(place.caller()));
        } catch (IncompatibleThreadStateException e) {
            throw new IllegalStateException("A breakpoint holds its thread", e);
        }
    }

    private void watch(ReferenceType type) throws AbsentInformationException {
        assertThat(type.methodsByName(place.method()))
                .as("the method of %s", place)
                .isNotEmpty();
        for (com.sun.jdi.Method method : type.methodsByName(place.method())) {
            List<Location> lines = method.allLineLocations();
            machine.eventRequestManager()
                    .createBreakpointRequest(lines.get(place.atEnd() ? lines.size() - 1 : 0))
                    .enable();
        }
    }

    void release() {
        machine.dispose();
    }

    long pid() {
        return process.pid();
    }

    boolean endsWithin(Duration time) throws InterruptedException {
        return process.waitFor(time.toNanos(), TimeUnit.NANOSECONDS);
    }

    /** Whether it was SIGKILL that ended it. */
    boolean kill() throws InterruptedException {
        return process.destroyForcibly().waitFor() == KILLED;
    }

    Cli.Result result() throws InterruptedException, IOException {
        assertThat(endsWithin(Duration.ofMinutes(PATIENCE_MINUTES))).isTrue();
        return new Cli.Result(process.exitValue(), "", Files.readString(output));
    }

    @Override
    public void close() throws IOException {
        process.destroyForcibly().onExit().join();
        try (Stream<Path> left = Files.list(output.resolveSibling("victim-tmp"))) {
            left.forEach(file -> file.toFile().delete());
        }
    }
}
