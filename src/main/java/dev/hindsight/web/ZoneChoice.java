package dev.hindsight.web;

import dev.hindsight.config.SettingValues;
import java.time.ZoneId;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The time zone that an address names, the form that changes it, and the way to hand it on.
 *
 * @param zone null for UTC
 * @param here the page to come back to
 */
record ZoneChoice(@Nullable String zone, Address here) {
    private static final List<String> CITIES = ZoneId.getAvailableZoneIds().stream()
            .filter(name ->
                    name.matches("(Africa|America|Antarctica|Asia|Atlantic|Australia|Europe|Indian|Pacific)/.*"))
            .sorted()
            .toList();

    record Kept(String name, String value) {}

    /** A name that is no zone is not handed on. Its own page has said so. */
    static ZoneChoice of(Address address) {
        Address here = address.without(Address.ZONE, Address.VALUE);
        try {
            return new ZoneChoice(
                    SettingValues.zone(address.get(Address.ZONE).strip()).getId(), here);
        } catch (IllegalArgumentException none) {
            return new ZoneChoice(null, here);
        }
    }

    List<Form.Choice> zones() {
        String chosen = Objects.requireNonNullElse(zone, "UTC");
        return Stream.concat(Stream.of(chosen, "UTC"), CITIES.stream())
                .distinct()
                .map(name -> new Form.Choice(name, name.replace('_', ' '), name.equals(chosen)))
                .toList();
    }

    List<Kept> keptInTheAddress() {
        return here.parameters().entrySet().stream()
                .flatMap(parameter -> parameter.getValue().stream().map(value -> new Kept(parameter.getKey(), value)))
                .toList();
    }

    /** Every link in a template goes through this, already escaped. */
    Function<String, String> link() {
        return href -> zone == null || href.matches("(?s).*(\\?|&amp;)" + Address.ZONE + "(=|&#61;).*")
                ? href
                : href
                        + (href.contains("?") ? "&amp;" : "?")
                        + Address.of("").with(Address.ZONE, zone).query();
    }
}
