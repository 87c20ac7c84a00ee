package dev.hindsight.web;

import dev.hindsight.audit.Moment;
import dev.hindsight.cdc.Lsn;
import dev.hindsight.cdc.TableName;
import dev.hindsight.output.Format;
import dev.hindsight.output.Text;
import dev.hindsight.report.Failure;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.eclipse.jetty.util.UrlEncoded;
import org.jspecify.annotations.Nullable;

/** A view's address, which holds all that the view depends on. Names and keys go in the query, where any text fits. */
record Address(String path, Map<String, List<String>> parameters) {
    static final String OVERVIEW = "/";
    static final String TABLE = "/table";
    static final String RECORD = "/record";
    static final String TRANSACTION = "/transaction";
    static final String AS_OF = "/as-of";
    static final String DIFF = "/diff";
    static final String SCHEMA = "/schema";
    static final String CHANGES = "/changes";
    static final String FIND = "/find";

    static final String ZONE = "time_zone";
    static final String PAGE = "page";

    /** Asks for one of a page's folded values, whole. */
    static final String VALUE = "value";

    static Address parse(String path, @Nullable String query) {
        Map<String, List<String>> parameters = new LinkedHashMap<>();
        if (query != null) {
            try {
                UrlEncoded.decodeTo(
                        PlusSigns.keptIn(path, query),
                        (name, value) -> parameters
                                .computeIfAbsent(name, unused -> new ArrayList<>())
                                .add(value),
                        StandardCharsets.UTF_8);
            } catch (IllegalArgumentException e) {
                throw Failure.badInput("The address is cut short or garbled. Copy it again, whole.");
            }
        }
        return new Address(path, parameters);
    }

    static Address of(String path) {
        return new Address(path, Map.of());
    }

    static Address of(String path, TableName table) {
        return of(path).with("table", table.toString());
    }

    static Address record(TableName table, Collection<@Nullable Object> key) {
        return of(RECORD, table)
                .with(
                        "key",
                        key.stream()
                                .map(value -> value == null ? "NULL" : Text.of(value))
                                .toList());
    }

    static Address transaction(Lsn lsn) {
        return of(TRANSACTION).with("lsn", lsn.toString());
    }

    /** @param firstRow of one repair; null for all */
    static Address repaired(TableName table, @Nullable Long firstRow) {
        Address all = of(CHANGES, table).with("kind", "repair");
        return firstRow == null ? all : all.with("repair", firstRow.toString());
    }

    Address with(String name, Moment moment, ZoneId zone) {
        return with(name, moment instanceof Moment.AtTime at ? Text.of(at.time(), zone) : moment.toString());
    }

    /** From the start of one day to the end of the day before another. */
    Address over(LocalDate first, LocalDate end, ZoneId zone) {
        return with("from", new Moment.AtTime(first.atStartOfDay(zone).toInstant()), zone)
                .with("to", Moment.AtTime.justBefore(end, zone), zone);
    }

    Address without(String... names) {
        Map<String, List<String>> rest = new LinkedHashMap<>(parameters);
        rest.keySet().removeAll(List.of(names));
        return new Address(path, rest);
    }

    Address with(String name, String value) {
        return with(name, List.of(value));
    }

    Address with(String name, List<String> values) {
        Map<String, List<String>> changed = new LinkedHashMap<>(parameters);
        changed.put(name, values);
        return new Address(path, changed);
    }

    /** The whole answer as a file. */
    Address download(Format format) {
        return new Address(path + "." + format, parameters).without(PAGE);
    }

    List<String> all(String name) {
        return parameters.getOrDefault(name, List.of());
    }

    /** The first value, or the empty string. */
    String get(String name) {
        return all(name).stream().findFirst().orElse("");
    }

    String query() {
        return parameters.entrySet().stream()
                .flatMap(
                        entry -> entry.getValue().stream().map(value -> encoded(entry.getKey()) + "=" + encoded(value)))
                .collect(Collectors.joining("&"));
    }

    @Override
    public String toString() {
        return query().isEmpty() ? path : path + "?" + query();
    }

    private static String encoded(String text) {
        return URLEncoder.encode(text, StandardCharsets.UTF_8)
                .replace("%3A", ":")
                .replace("+", "%20");
    }
}
