package dev.hindsight.operate;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MetricsTest {
    @TempDir
    Path folder;

    @Test
    void theTextfileHasEveryMetricThatTheAlertsUse() throws IOException {
        Exports source = new Exports(folder).configure("  retention: 3d\nmetrics: { textfile: shop.prom, job: shop }");
        source.add("Oslo").add("Bergen").load(0);
        String text = Files.readString(folder.resolve("shop.prom"));
        assertThat(text)
                .contains(
                        "hindsight_rows_total{operation=\"insert\",pipeline=\"shop\",table=\"dbo.customer\"} 2.0",
                        "hindsight_retention_seconds{pipeline=\"shop\"} 259200.0",
                        "hindsight_step_seconds_count{name=\"dim_customer\",pipeline=\"shop\",step=\"dimension\"} 1");
        List<String> used = Pattern.compile("hindsight_\\w+")
                .matcher(Files.readString(Path.of("example/operations/alerts.yml")))
                .results()
                .map(name -> "\n" + name.group() + "{")
                .toList();
        assertThat(text).contains(used);

        source.lose("Bodø").add("Moss").load(3);
        assertThat(Files.readString(folder.resolve("shop.prom")))
                .contains(
                        "hindsight_table_exit_status{pipeline=\"shop\",table=\"dbo.customer\"} 3.0",
                        "hindsight_last_success_timestamp_seconds{");
    }

    @Test
    void pushesWithTheLoginAndOnlyWarnsIfAnOutletFails() throws IOException {
        List<String> requests = new CopyOnWriteArrayList<>();
        HttpServer gateway = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
        gateway.createContext("/", exchange -> {
            requests.add(exchange.getRequestMethod() + " " + exchange.getRequestURI() + " "
                    + exchange.getRequestHeaders().getFirst("Authorization") + "\n"
                    + new String(exchange.getRequestBody().readAllBytes(), StandardCharsets.UTF_8));
            exchange.sendResponseHeaders(requests.size() == 1 ? 200 : 503, -1);
            exchange.close();
        });
        gateway.start();
        try {
            String address =
                    "http://me:opensesame@127.0.0.1:" + gateway.getAddress().getPort() + "/push/";
            Exports source = new Exports(folder)
                    .add("Oslo")
                    .configure("metrics: { pushgateway: '" + address + "', job: a/b, textfile: absent/a.prom }");
            assertThat(source.cli.run("load").expect(0).err())
                    .contains("warning: metrics.textfile")
                    .doesNotContain("pushgateway");
            assertThat(requests.get(0))
                    .startsWith("POST /push/metrics/job@base64/YS9i Basic bWU6b3BlbnNlc2FtZQ==")
                    .contains("hindsight_exit_status{pipeline=\"a/b\"} 0.0");
            assertThat(source.cli.run("load").expect(0).err())
                    .contains("metrics.pushgateway", "503")
                    .doesNotContain("opensesame");
        } finally {
            gateway.stop(0);
        }
    }
}
