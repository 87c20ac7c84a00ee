package dev.hindsight.config;

import java.util.Locale;

/** How text is compared in a join or a business key. */
public enum Match {
    EXACT,
    /** Letter case and trailing spaces are ignored, as by SQL Server's usual collations. */
    LOOSE;

    public static Match parse(String text) {
        return switch (text.toLowerCase(Locale.ROOT)) {
            case "exact" -> EXACT;
            case "loose" -> LOOSE;
            default -> throw new IllegalArgumentException("write exact or loose");
        };
    }

    /** How a mapping writes it. */
    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }
}
