package dev.hindsight.web;

import dev.hindsight.audit.Totals;
import dev.hindsight.output.Text;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Changes counted by one thing. Each line narrows the page to its changes.
 *
 * @param rest says how many smaller ones are left out
 */
record TotalsView(String title, List<Line> lines, @Nullable String rest) {
    private static final int MOST = 200;

    record Line(String name, @Nullable Address href, String changes) {}

    static List<TotalsView> allOf(Totals totals, Visit visit) {
        return Stream.of(Totals.By.values())
                .filter(by -> by != Totals.By.TABLE || !visit.asks("table"))
                .map(by -> of(by, totals.by(by), visit.address().without(Address.PAGE)))
                .filter(view -> !view.lines().isEmpty())
                .toList();
    }

    private static TotalsView of(Totals.By by, List<Totals.Total> totals, Address asked) {
        return new TotalsView(
                by == Totals.By.COLUMN ? "Updates by column" : "By " + by.name().toLowerCase(Locale.ROOT),
                totals.stream().limit(MOST).map(total -> line(total, asked)).toList(),
                totals.size() > MOST
                        ? "And " + Words.number(totals.size() - MOST) + " more with fewer changes."
                        : null);
    }

    private static Line line(Totals.Total total, Address asked) {
        String name = total.name();
        if (name == null || name.isEmpty()) {
            return new Line(name == null ? "unknown" : "(empty)", null, Words.number(total.changes()));
        }
        Address narrowed =
                switch (total.by()) {
                    case TABLE -> asked.with("table", name);
                    case KIND -> asked.with("kind", name);
                    case COLUMN ->
                        asked.with("columns", name)
                                .with("kind", asked.get("kind").equals("repair") ? "repair" : "update");
                    case PERSON -> asked.with("by", name);
                };
        return new Line(Text.readable(name), narrowed, Words.number(total.changes()));
    }
}
