package dev.hindsight.cli;

import dev.hindsight.report.ExitStatus;
import dev.hindsight.web.Explorer;
import java.util.concurrent.CountDownLatch;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "serve",
        description = "Serve a read-only site over the archive, until stopped.",
        footer = {"%nExample:", "  hindsight serve --port 8080"})
final class ServeCommand implements Subcommand {
    @Option(names = "--port", paramLabel = "N", description = "8080 by default; 0 takes any free port.")
    private int port = 8080;

    @Option(
            names = "--address",
            paramLabel = "ADDRESS",
            description = "Where to listen; 127.0.0.1 by default. Any but loopback needs a token in "
                    + Explorer.TOKEN_VARIABLE + ".")
    private String address = "127.0.0.1";

    @Override
    public ExitStatus run(Context context) {
        String token = context.environment().get(Explorer.TOKEN_VARIABLE);
        CountDownLatch stopped = new CountDownLatch(1);
        try (StopSignals signals = new StopSignals(stopped::countDown, context.reporter());
                Explorer explorer = Explorer.start(context.config(), address, port, token, context.reporter())) {
            context.println("The explorer is at " + explorer.address() + " until you press Ctrl-C.");
            stopped.await();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        return ExitStatus.DONE;
    }
}
