package dev.hindsight.benchmark;

import dev.hindsight.cli.Cli;
import dev.hindsight.dimension.LiveProject;
import dev.hindsight.standin.StandIn;
import dev.hindsight.warehouse.TestEngine;
import dev.hindsight.warehouse.Warehouse;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.apache.commons.io.file.PathUtils;
import org.jspecify.annotations.Nullable;

/** A folder with a configuration and a warehouse of its own, which both go when it closes. */
final class Site implements AutoCloseable {
    private static final AtomicInteger MADE = new AtomicInteger();

    private final Benchmark benchmark;
    private final Path folder;
    private final String name = "hindsight_benchmark_" + ProcessHandle.current().pid() + "_" + MADE.incrementAndGet();
    private final @Nullable String server;
    private final String url;

    /** With the URL of a PostgreSQL server, the warehouse is a new database there; otherwise a DuckDB file. */
    Site(Benchmark benchmark, @Nullable String server) throws IOException {
        this.benchmark = benchmark;
        this.server = server;
        folder = Files.createDirectories(benchmark.folder().resolve(name));
        if (server == null) {
            url = "jdbc:duckdb:" + folder.resolve("warehouse.duckdb");
        } else {
            TestEngine.execute(server, "create database " + name, "checkpoint");
            url = server.replaceFirst("(//[^/]*/)[^?]*", "$1" + name);
        }
    }

    Path folder() {
        return folder;
    }

    Site reading(Path exports) {
        return withSource("  extracts: " + exports + "\n  time_zone: UTC\n");
    }

    Site reading(StandIn standIn) {
        return reading(standIn, standIn.port());
    }

    /** Through a relay on another port. */
    Site reading(StandIn standIn, int port) {
        String source = standIn.url().replace(":" + standIn.port(), ":" + port);
        return withSource(
                "  url: " + source + "\n  user: " + StandIn.USER + "\n  password: " + StandIn.PASSWORD + "\n");
    }

    private Site withSource(String source) {
        new Cli(folder)
                .write(
                        "hindsight.yaml",
                        "source:\n" + source + "warehouse:\n  url: " + url + "\n"
                                + (server == null ? "  memory_limit: " + benchmark.memoryLimit() + "\n" : ""));
        return this;
    }

    Site mapping(String table, String text) {
        new Cli(folder).write("mappings/" + table + ".yaml", text);
        return this;
    }

    Usage hindsight(String... arguments) {
        return Usage.of(folder, command(arguments));
    }

    Process start(String... arguments) throws IOException {
        return new ProcessBuilder(command(arguments))
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .start();
    }

    private List<String> command(String... arguments) {
        return Stream.concat(Stream.of(benchmark.hindsight()), Stream.of(arguments))
                .toList();
    }

    Usage baseline(String which, Path export) {
        return baseline(which, url, export.toString());
    }

    Usage baseline(String... arguments) {
        return java(Baseline.class, arguments);
    }

    /** Runs a class as a process, with the warehouse's URL as its first argument. */
    Usage script(Class<?> main, String... arguments) {
        return java(main, Stream.concat(Stream.of(url), Stream.of(arguments)).toArray(String[]::new));
    }

    private Usage java(Class<?> main, String... arguments) {
        Stream<String> java = Stream.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-cp",
                System.getProperty("java.class.path"),
                main.getName());
        return Usage.of(folder, Stream.concat(java, Stream.of(arguments)).toList());
    }

    void execute(String... statements) {
        TestEngine.execute(url, statements);
    }

    String value(String query) {
        return TestEngine.column(url, query).get(0);
    }

    /** The number of versions, and a sum over a digest of each. */
    String checksum() {
        return checksum("dim_customer");
    }

    /** @param versions a table or subquery with the columns of {@link Workload} */
    String checksum(String versions) {
        String digest = "substr(md5(concat_ws('|', " + String.join(", ", Workload.NAMES)
                + ", valid_from, valid_to, is_current, version_number)), 1, 8)";
        String number = server == null
                ? "cast('0x' || " + digest + " as bigint)"
                : "cast(cast('x' || " + digest + " as bit(32)) as bigint)";
        return value("select count(*) || ' versions, checksum ' || sum(" + number + ") from " + versions);
    }

    Warehouse open() {
        return LiveProject.open(url);
    }

    @Override
    public void close() throws IOException {
        if (server != null) {
            TestEngine.execute(server, "drop database " + name + " with (force)");
        }
        PathUtils.deleteDirectory(folder);
    }
}
