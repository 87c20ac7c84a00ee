package dev.hindsight.config;

import dev.hindsight.report.Suggestions;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.charset.Charset;
import java.time.Duration;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the kinds of value that settings have. A refusal is an {@link IllegalArgumentException} with the remedy. */
public final class SettingValues {
    private static final Pattern DURATION = Pattern.compile("(\\d{1,8}) ?([a-z]+)");
    private static final Pattern SIZE = Pattern.compile("(?i)\\d{1,9}(\\.\\d{1,3})? ?[KMGT]i?B");
    private static final int HIGHEST_PORT = 65535;
    private static final int MOST_CONNECTIONS = 16;

    private SettingValues() {}

    /** Reads a whole number and a unit, as in {@code 30s}, {@code 5 minutes} or {@code 3d}. */
    public static Duration duration(String text) {
        Matcher parts = DURATION.matcher(text.toLowerCase(Locale.ROOT));
        long count = parts.matches() ? Long.parseLong(parts.group(1)) : 0;
        return switch (count > 0 ? parts.group(2) : "") {
            case "s", "sec", "second", "seconds" -> Duration.ofSeconds(count);
            case "m", "min", "minute", "minutes" -> Duration.ofMinutes(count);
            case "h", "hour", "hours" -> Duration.ofHours(count);
            case "d", "day", "days" -> Duration.ofDays(count);
            default ->
                throw new IllegalArgumentException(
                        "write a whole number above zero and its unit, as in 30s, 5m, 12h or 3d");
        };
    }

    static boolean flag(String text) {
        return switch (text.toLowerCase(Locale.ROOT)) {
            case "true", "yes", "on" -> true;
            case "false", "no", "off" -> false;
            default -> throw new IllegalArgumentException("write true or false");
        };
    }

    /** Reads an IANA name, in any letter case, or a fixed offset such as {@code +02:00}. */
    public static ZoneId zone(String text) {
        if (text.matches("[+-]\\d\\d:\\d\\d") && text.substring(1).compareTo("18:00") < 0 && text.charAt(4) < '6') {
            return ZoneOffset.of(text);
        }
        Set<String> known = new TreeSet<>(ZoneId.getAvailableZoneIds());
        Optional<String> named = known.stream().filter(text::equalsIgnoreCase).findFirst();
        if (named.isPresent()) {
            return ZoneId.of(named.get());
        }
        if (text.endsWith(" Time") || text.startsWith("(UTC")) {
            throw new IllegalArgumentException(
                    text + " is a Windows name. Write the IANA name, of a city that keeps the"
                            + " server's time: Europe/Berlin for W. Europe Standard Time, Europe/London for GMT Standard Time,"
                            + " America/New_York for Eastern Standard Time, America/Chicago for Central Standard Time");
        }
        String city = "/" + text.replace(' ', '_').toLowerCase(Locale.ROOT);
        List<String> ofCity = known.stream()
                .filter(name -> name.toLowerCase(Locale.ROOT).endsWith(city))
                .toList();
        String suggestion = ofCity.isEmpty() && !text.contains("/")
                ? ""
                : Suggestions.didYouMean(text, ofCity.isEmpty() ? known : ofCity);
        throw new IllegalArgumentException(
                text + " is not a time zone." + suggestion + " Write an IANA name, such as Europe/Berlin or UTC");
    }

    static Charset charset(String text) {
        try {
            return Charset.forName(text);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(
                    text + " is not an encoding. Write a name such as UTF-8, UTF-16LE or windows-1252", e);
        }
    }

    static String size(String text) {
        if (!SIZE.matcher(text).matches()) {
            throw new IllegalArgumentException("write a number and its unit, as in 512MB or 2GB");
        }
        return text;
    }

    static int port(String text) {
        int port = text.matches("\\d{1,5}") ? Integer.parseInt(text) : 0;
        if (port < 1 || port > HIGHEST_PORT) {
            throw new IllegalArgumentException("write a port from 1 to 65535; the address is always 127.0.0.1");
        }
        return port;
    }

    static int connections(String text) {
        int connections = text.matches("\\d{1,2}") ? Integer.parseInt(text) : 0;
        if (connections < 1 || connections > MOST_CONNECTIONS) {
            throw new IllegalArgumentException("write a whole number from 1 to " + MOST_CONNECTIONS);
        }
        return connections;
    }

    static URI webAddress(String text) {
        String remedy = "write an address such as http://pushgateway:9091";
        try {
            URI address = new URI(text);
            if (address.getHost() == null || !List.of("http", "https").contains(String.valueOf(address.getScheme()))) {
                throw new IllegalArgumentException(remedy);
            }
            return address;
        } catch (URISyntaxException quotesTheAddress) {
            throw new IllegalArgumentException(remedy);
        }
    }
}
