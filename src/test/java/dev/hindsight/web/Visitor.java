package dev.hindsight.web;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.report.Reporter;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import org.jsoup.Jsoup;
import org.jsoup.nodes.Document;

/** Fetches a site's pages without a browser. */
record Visitor(URI site) {
    static final Reporter SILENT = new Reporter() {
        @Override
        public void note(String message) {}

        @Override
        public void warn(String message) {
            System.err.println(message);
        }
    };

    private static final HttpClient CLIENT =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    HttpRequest.Builder request(String address) {
        return HttpRequest.newBuilder(site.resolve(address));
    }

    HttpResponse<String> send(HttpRequest.Builder request) {
        return CLIENT.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString())
                .join();
    }

    HttpResponse<String> get(String address) {
        return send(request(address));
    }

    Document page(String address) {
        return page(address, 200);
    }

    Document page(String address, int status) {
        HttpResponse<String> response = get(address);
        assertThat(response.statusCode()).as("%s%n%s", address, response.body()).isEqualTo(status);
        return Jsoup.parse(response.body());
    }

    /** Opens the first link that a CSS selector finds. */
    Document follow(Document from, String link) {
        return page(from.expectFirst(link).attr("href"));
    }
}
