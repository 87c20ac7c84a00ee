package dev.hindsight.web;

import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Map;

/** A finished response. Sending it needs no warehouse, so a slow browser holds up no load. */
record Reply(int status, String type, Map<String, String> headers, long length, InputStream body) {
    static Reply of(int status, String type, String text) {
        byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
        return new Reply(status, type, Map.of(), bytes.length, new ByteArrayInputStream(bytes));
    }

    Reply with(String header, String value) {
        Map<String, String> all = new HashMap<>(headers);
        all.put(header, value);
        return new Reply(status, type, all, length, body);
    }
}
