package dev.hindsight.released;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.cli.Invocation;
import dev.hindsight.cli.Main;
import java.io.BufferedReader;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.PipedInputStream;
import java.io.PipedOutputStream;
import java.net.URI;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.FutureTask;

/** Runs {@code serve} for as long as it takes to fetch one page. */
final class ServedPage {
    private ServedPage() {}

    static String fetch(Path folder, String page) throws Exception {
        PipedOutputStream out = new PipedOutputStream();
        BufferedReader printed = new BufferedReader(new InputStreamReader(new PipedInputStream(out), UTF_8));
        Invocation invocation = new Invocation(out, OutputStream.nullOutputStream(), Map.of(), folder, false);
        FutureTask<Integer> serve = new FutureTask<>(() -> {
            try (out) {
                return Main.run(invocation, "serve", "--port", "0");
            }
        });
        Thread command = new Thread(serve);
        command.start();
        String html;
        try {
            String greeting = printed.readLine();
            assertThat(greeting).contains("http://127.0.0.1:");
            URI site = URI.create(greeting.replaceFirst(".*(http://127.0.0.1:\\d+/).*", "$1"));
            try (InputStream body = site.resolve(page).toURL().openStream()) {
                html = new String(body.readAllBytes(), UTF_8);
            }
        } finally {
            command.interrupt();
        }
        assertThat(serve.get()).isZero();
        return html;
    }
}
