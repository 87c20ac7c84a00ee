package dev.hindsight.cli;

import dev.hindsight.report.ExitStatus;
import dev.hindsight.web.Explorer;
import java.util.concurrent.CountDownLatch;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "serve",
        description = "Serve a read-only site over the archive, until stopped.",
        footer = {"%nExample:", "  hindsight serve", "  hindsight serve --port 9000"})
final class ServeCommand implements Subcommand {
    private static final String CUT_SHORT = "Stopped without waiting for open requests.";

    @Option(names = "--port", paramLabel = "N", description = "The port; by default 8080. 0 takes any free one.")
    private int port = 8080;

    @Option(
            names = "--address",
            paramLabel = "ADDRESS",
            description = "Where to listen; by default 127.0.0.1. Any but loopback needs a token in "
                    + Explorer.TOKEN_VARIABLE + ".")
    private String address = "127.0.0.1";

    @Override
    public ExitStatus run(Context context) {
        String token = context.environment().get(Explorer.TOKEN_VARIABLE);
        CountDownLatch stopped = new CountDownLatch(1);
        try (StopSignals signals = new StopSignals(stopped::countDown, context.reporter(), CUT_SHORT);
                Explorer explorer = Explorer.start(context.config(), address, port, token, context.reporter())) {
            context.println("The explorer is at " + explorer.address() + " until you press Ctrl-C.");
            stopped.await();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        return ExitStatus.DONE;
    }
}
