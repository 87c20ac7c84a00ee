package dev.hindsight.web;

import dev.hindsight.archive.catalog.Gap;
import dev.hindsight.archive.catalog.OpenGap;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.audit.Activity;
import dev.hindsight.output.Text;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Changes per day as bars. Places are percentages, so the drawing stretches to any width and its text does not. */
record Chart(String period, List<Bar> bars, boolean touchesGap) {
    private static final int DAYS = 30;
    private static final int MOST_LABELS = 5;
    private static final double BASELINE = 86;
    private static final double TALLEST = 74;
    private static final double WIDEST = 12;
    private static final DateTimeFormatter DAY = DateTimeFormatter.ofPattern("d MMM", Locale.ENGLISH);

    /** {@code slot} and {@code span} are the whole day's room, and {@code x} and {@code width} its bar's. */
    record Bar(
            String description,
            double slot,
            double span,
            double middle,
            double x,
            double width,
            double y,
            double height,
            @Nullable String count,
            @Nullable String day,
            boolean gap,
            @Nullable Address href) {}

    /** The last days that the tables' archives cover. A bar opens its day's changes. */
    static Chart of(Visit visit) {
        List<ArchivedTable> tables = visit.tables();
        ZoneId zone = visit.zone();
        LocalDate last = tables.stream()
                .map(table -> day(zone, table.position().commitTime(), LocalDate.MIN))
                .filter(day -> !day.equals(LocalDate.MIN))
                .max(Comparator.naturalOrder())
                .orElseGet(() -> LocalDate.now(zone));
        LocalDate earliest = last.minusDays(DAYS - 1);
        Map<LocalDate, Long> counts = new HashMap<>();
        tables.forEach(table -> new Activity(visit.archive().warehouse(), table)
                .changesPerDay(earliest, last, zone)
                .forEach((day, count) -> counts.merge(day, count, Long::sum)));
        LocalDate began = Stream.concat(
                        counts.keySet().stream(),
                        tables.stream()
                                .map(table -> day(zone, table.registration().startTime(), last)))
                .reduce(last, (one, other) -> one.isBefore(other) ? one : other);
        List<LocalDate> days = (began.isAfter(earliest) ? began : earliest)
                .datesUntil(last.plusDays(1))
                .toList();
        List<Bar> bars = bars(days, counts, visit);
        long total =
                days.stream().mapToLong(day -> counts.getOrDefault(day, 0L)).sum();
        return new Chart(
                Text.count(total, "change") + " from " + days.get(0) + " to " + last + ", by the day in "
                        + Text.nameOf(zone),
                bars,
                bars.stream().anyMatch(Bar::gap));
    }

    private static List<Bar> bars(List<LocalDate> days, Map<LocalDate, Long> counts, Visit visit) {
        ZoneId zone = visit.zone();
        Address changes =
                visit.asks("table") ? Address.of(Address.CHANGES, visit.table().name()) : Address.of(Address.CHANGES);
        long most = days.stream()
                .mapToLong(day -> counts.getOrDefault(day, 0L))
                .max()
                .orElse(0);
        LocalDate busiest = Collections.max(days, Comparator.comparing(day -> counts.getOrDefault(day, 0L)));
        double span = 100.0 / days.size();
        double width = Math.min(span * 0.7, WIDEST);
        int step = (days.size() + MOST_LABELS - 1) / MOST_LABELS;
        List<Bar> bars = new ArrayList<>();
        for (int i = 0; i < days.size(); i++) {
            LocalDate day = days.get(i);
            long count = counts.getOrDefault(day, 0L);
            // One change beside a million must still show.
            double height = count == 0 ? 0 : Math.max(1, TALLEST * count / most);
            double middle = span * (i + 0.5);
            boolean gap = visit.tables().stream().anyMatch(table -> hasAGapOn(table, day, zone));
            bars.add(new Bar(
                    day + ": " + Text.count(count, "change") + (gap ? ", and a gap" : ""),
                    span * i,
                    span,
                    middle,
                    middle - width / 2,
                    width,
                    BASELINE - height,
                    height,
                    step == 1 || day.equals(busiest) ? Words.number(count) : null,
                    i % step == step / 2 ? DAY.format(day) : null,
                    gap,
                    count == 0 ? null : changes.over(day, day.plusDays(1), zone)));
        }
        return bars;
    }

    private static boolean hasAGapOn(ArchivedTable table, LocalDate day, ZoneId zone) {
        OpenGap open = table.openGap();
        return (open != null && !day.isBefore(day(zone, open.afterTime(), LocalDate.MIN)))
                || table.gaps().stream().anyMatch(gap -> touches(gap, day, zone));
    }

    private static boolean touches(Gap gap, LocalDate day, ZoneId zone) {
        // With no time for its near side, a disagreement may reach back over any day that has changes.
        LocalDate one = day(
                zone,
                gap.afterTime(),
                gap.cause() == Gap.Cause.DISAGREED ? LocalDate.MIN : day(zone, gap.beforeTime(), LocalDate.MIN));
        LocalDate other = day(zone, gap.beforeTime(), one);
        // After a restore the far side may be the earlier.
        return !(day.isBefore(one) && day.isBefore(other)) && !(day.isAfter(one) && day.isAfter(other));
    }

    private static LocalDate day(ZoneId zone, @Nullable Instant time, LocalDate ifUnknown) {
        return time == null ? ifUnknown : LocalDate.ofInstant(time, zone);
    }
}
