package dev.hindsight.report;

import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import org.apache.commons.text.similarity.LevenshteinDistance;

/** Helps with a mistyped name. */
public final class Suggestions {
    private Suggestions() {}

    /** A sentence, with a leading space, that offers the nearest of the known names; empty if there are none. */
    public static String didYouMean(String typed, Collection<String> known) {
        String wanted = typed.toLowerCase(Locale.ROOT);
        LevenshteinDistance distance = LevenshteinDistance.getDefaultInstance();
        return known.stream()
                .min(Comparator.comparing(name -> distance.apply(wanted, name.toLowerCase(Locale.ROOT))))
                .map(name -> " Did you mean " + name + "?")
                .orElse("");
    }
}
