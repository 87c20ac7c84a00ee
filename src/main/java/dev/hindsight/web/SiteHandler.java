package dev.hindsight.web;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;

/** Stands between HTTP and the site: admits a request, and sends its reply with the headers that every reply has. */
final class SiteHandler extends Handler.Abstract {
    private static final Map<String, String> HEADERS = Map.of(
            "Content-Security-Policy",
            "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
            "X-Content-Type-Options",
            "nosniff",
            "Referrer-Policy",
            "no-referrer",
            "Cross-Origin-Resource-Policy",
            "same-origin",
            // An erased value must not live on in a browser's cache.
            "Cache-Control",
            "no-store");

    private final Admission admission;
    private final Site site;

    SiteHandler(Admission admission, Site site) {
        this.admission = admission;
        this.site = site;
    }

    @Override
    public boolean handle(Request request, Response response, Callback callback) throws IOException {
        Reply reply = reply(request);
        response.setStatus(reply.status());
        HEADERS.forEach(response.getHeaders()::put);
        reply.headers().forEach(response.getHeaders()::put);
        response.getHeaders()
                .put(
                        HttpHeader.CONTENT_TYPE,
                        reply.type() + (reply.type().startsWith("application/") ? "" : "; charset=utf-8"));
        response.getHeaders().put(HttpHeader.CONTENT_LENGTH, reply.length());
        try (InputStream body = reply.body();
                OutputStream out = Content.Sink.asOutputStream(response)) {
            body.transferTo(out);
        }
        callback.succeeded();
        return true;
    }

    private Reply reply(Request request) {
        return switch (admission.judge(
                Request.getServerName(request), request.getHeaders().get(HttpHeader.AUTHORIZATION))) {
            case FOREIGN_HOST ->
                refusal(
                        HttpStatus.FORBIDDEN_403,
                        "The explorer answers only as localhost or 127.0.0.1. To serve it under another name, set "
                                + Explorer.TOKEN_VARIABLE + ".");
            case TOKEN_NEEDED ->
                refusal(HttpStatus.UNAUTHORIZED_401, "Give the explorer's token as the password, with any user name.")
                        .with("WWW-Authenticate", "Basic realm=\"Hindsight\", charset=\"UTF-8\"");
            case ADMITTED ->
                List.of("GET", "HEAD").contains(request.getMethod())
                        ? site.reply(
                                request.getHttpURI().getPath(),
                                request.getHttpURI().getQuery())
                        : refusal(HttpStatus.METHOD_NOT_ALLOWED_405, "The explorer only reads.")
                                .with("Allow", "GET, HEAD");
        };
    }

    private static Reply refusal(int status, String text) {
        return Reply.of(status, "text/plain", text + "\n");
    }
}
