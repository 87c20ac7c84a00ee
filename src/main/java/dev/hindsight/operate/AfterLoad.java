package dev.hindsight.operate;

import dev.hindsight.config.Config;
import dev.hindsight.output.Text;
import dev.hindsight.report.Failure;
import dev.hindsight.report.Reporter;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** Runs the user's command. Its arguments are the configuration's alone, and its output joins ours on standard error. */
record AfterLoad(List<String> command, Duration timeout, Path folder, Map<String, String> environment) {
    private static final Duration TO_END = Duration.ofSeconds(5);
    /** A process that the command left in the background may hold its output open for ever. */
    private static final Duration FOR_LAST_OUTPUT = Duration.ofSeconds(1);

    static Optional<AfterLoad> of(Config config, Map<String, String> environment) {
        List<String> command = config.afterLoad();
        return command.isEmpty()
                ? Optional.empty()
                : Optional.of(new AfterLoad(command, config.afterLoadTimeout(), config.folder(), environment));
    }

    /** Returns what went wrong, if anything. */
    Optional<Failure> run(String summary, Reporter reporter) {
        reporter.note("Running after_load.");
        ProcessBuilder builder =
                new ProcessBuilder(command).directory(folder.toFile()).redirectErrorStream(true);
        builder.environment().putAll(environment);
        Process process;
        try {
            process = builder.start();
        } catch (IOException e) {
            // The outer message names the program, which a variable may have filled in.
            Throwable reason = e.getCause() == null ? e : e.getCause();
            return failed("could not be started (" + reason.getMessage() + ")");
        }
        Thread endWithUs = new Thread(() -> end(process));
        Runtime.getRuntime().addShutdownHook(endWithUs);
        try {
            inBackground(() -> feed(process, summary));
            Thread relay = inBackground(() -> relay(process, reporter));
            if (!process.waitFor(timeout.toSeconds(), TimeUnit.SECONDS)) {
                end(process);
                return failed("was stopped after " + Text.of(timeout) + ", the after_load_timeout");
            }
            relay.join(FOR_LAST_OUTPUT.toMillis());
            return process.exitValue() == 0 ? Optional.empty() : failed("ended with status " + process.exitValue());
        } catch (InterruptedException e) {
            end(process);
            Thread.currentThread().interrupt();
            return failed("was interrupted");
        } finally {
            try {
                Runtime.getRuntime().removeShutdownHook(endWithUs);
            } catch (IllegalStateException shuttingDown) {
                // The hook is running, and ends the command.
            }
        }
    }

    private static Optional<Failure> failed(String how) {
        return Optional.of(Failure.tryAgain(
                "after_load " + how + ". The load stays committed, and the next one runs the command again.", null));
    }

    private static Thread inBackground(Runnable work) {
        Thread thread = new Thread(work, "after_load");
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    private static void feed(Process process, String summary) {
        try (OutputStream in = process.getOutputStream()) {
            in.write((summary + "\n").getBytes(StandardCharsets.UTF_8));
        } catch (IOException unread) {
            // A command need not read its input.
        }
    }

    private static void relay(Process process, Reporter reporter) {
        try (BufferedReader out =
                new BufferedReader(new InputStreamReader(process.getInputStream(), StandardCharsets.UTF_8))) {
            out.lines().forEach(line -> reporter.note("after_load: " + line));
        } catch (IOException | UncheckedIOException ended) {
            // Ending the command closes the stream under us.
        }
    }

    /** Ends the command and whatever it started: politely, and then not. */
    private static void end(Process process) {
        List<ProcessHandle> tree = Stream.concat(Stream.of(process.toHandle()), process.descendants())
                .toList();
        tree.forEach(ProcessHandle::destroy);
        CompletableFuture.allOf(tree.stream().map(ProcessHandle::onExit).toArray(CompletableFuture<?>[]::new))
                .completeOnTimeout(null, TO_END.toSeconds(), TimeUnit.SECONDS)
                .join();
        tree.forEach(ProcessHandle::destroyForcibly);
    }

    /** The arguments may hold secrets. */
    @Override
    public String toString() {
        return "after_load";
    }
}
