package dev.hindsight.audit;

import java.util.Arrays;
import java.util.Locale;
import java.util.stream.Collectors;

/** The processing modes of SSIS's CDC source. */
public enum ChangeMode {
    ALL,
    ALL_WITH_OLD,
    NET,
    NET_WITH_MASK,
    NET_WITH_MERGE;

    /** Throws {@link IllegalArgumentException} with the choices. */
    public static ChangeMode parse(String text) {
        return Arrays.stream(values())
                .filter(mode -> mode.toString().equalsIgnoreCase(text.strip().replace('_', '-')))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("the modes are "
                        + Arrays.stream(values()).map(ChangeMode::toString).collect(Collectors.joining(", "))));
    }

    boolean isNet() {
        return this != ALL && this != ALL_WITH_OLD;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
