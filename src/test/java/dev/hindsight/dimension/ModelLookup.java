package dev.hindsight.dimension;

import static dev.hindsight.dimension.ModelDimension.folded;

import dev.hindsight.dimension.ModelDimension.Boundary;
import dev.hindsight.dimension.ModelDimension.Version;
import dev.hindsight.dimension.TownDimension.Kind;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A fact's lookup, as a line of its mapping and as a search through the model's versions.
 *
 * @param orders what the columns of {@code dbo.orders} start with in that mapping
 */
record ModelLookup(Kind dimension, String key, String orders, At at, boolean exact, boolean infers) {
    static final ZoneId ZONE = ZoneId.of("Europe/Berlin");
    static final String UNKNOWN = "unknown";

    private static final Comparator<Version> BY_CLOCK = Comparator.comparing(version -> version.opened.time());
    private static final Comparator<Version> BY_LOG = Comparator.<Version, Integer>comparing(
                    version -> version.opened.step())
            .thenComparing(version -> !version.opened.adopted())
            .thenComparing(version -> version.opened.adopted() ? version.opened.time() : Instant.EPOCH);

    enum At {
        COMMIT,
        COMMIT_OR_INITIAL,
        TIME,
        DATE,
        CURRENT
    }

    String name() {
        return (dimension + "_" + at).toLowerCase(Locale.ROOT);
    }

    String yaml() {
        String moment =
                switch (at) {
                    case COMMIT -> "";
                    case COMMIT_OR_INITIAL -> ", initial_at: " + timeColumn() + ", time_zone: " + ZONE;
                    case TIME, DATE -> ", at: " + timeColumn() + ", time_zone: " + ZONE;
                    case CURRENT -> ", at: current";
                };
        return "  %s: { dimension: %s, key: [%s]%s%s%s }\n"
                .formatted(
                        name(),
                        dimension.table(),
                        key,
                        moment,
                        exact ? ", match: exact" : "",
                        infers ? ", missing: infer" : "");
    }

    Stream<String> inputs() {
        return at == At.COMMIT || at == At.CURRENT ? Stream.of(key) : Stream.of(key, timeColumn());
    }

    private String timeColumn() {
        return orders + (at == At.DATE ? "due_on" : "placed_at");
    }

    /** How a version is named where surrogate keys cannot be compared. */
    static String nameOf(Kind dimension, Map<String, @Nullable String> version) {
        return "'" + version.get(dimension.key) + "' version " + version.get("version_number");
    }

    List<List<Version>> livesOf(String asked, ModelDimension model) {
        return model.lives().stream()
                .filter(life -> spelling(life.get(0)) != null)
                .filter(life -> exact
                        ? asked.equals(spelling(life.get(0)))
                        : folded(asked).equals(folded(spelling(life.get(0)))))
                .toList();
    }

    /**
     * The versions that are right: one, unless several spellings of the key tie.
     *
     * @param keyed where the row appeared or its key last changed
     */
    List<String> answers(Map<String, @Nullable String> row, Step keyed, ModelDimension model, Set<Rule> reached) {
        String asked = row.get(key);
        Predicate<Boundary> passed = moment(row, keyed, reached);
        if (asked == null || passed == null) {
            reached.add(Rule.NULL_KEY_OR_TIME);
            return List.of(UNKNOWN);
        }
        List<List<Version>> lives = livesOf(asked, model);
        if (lives.isEmpty()) {
            reached.add(Rule.KEY_WITHOUT_VERSIONS);
            return List.of(UNKNOWN);
        }
        List<Version> best = choose(asked, lives, passed, reached);
        for (Version version : best) {
            Rule.OTHER_SPELLING.note(reached, !asked.equals(spelling(version)));
            Rule.EARLIER_VERSION.note(reached, version.closed != null && !passed.test(version.closed));
            Rule.CLOSED_VERSION.note(reached, version.closed != null && passed.test(version.closed));
            Rule.INFERRED_ROW_FOUND_BY_ANOTHER_LOOKUP.note(
                    reached, !infers && version.opened.event().equals("inferred"));
            Rule.ADOPTED_VERSION_BY_COMMIT_TIME.note(
                    reached, byLog(keyed) && version.opened.adopted() && keyed.number() < version.opened.step());
        }
        return best.stream().map(version -> nameOf(dimension, version.row)).toList();
    }

    private List<Version> choose(
            String asked, List<List<Version>> lives, Predicate<Boundary> passed, Set<Rule> reached) {
        List<Version> opened = lives.stream()
                .flatMap(life ->
                        life.stream().filter(version -> passed.test(version.opened)).reduce((a, b) -> b).stream())
                .toList();
        if (opened.isEmpty()) {
            reached.add(Rule.FIRST_VERSION_CAME_LATER);
            List<Version> firsts = lives.stream().map(life -> life.get(0)).toList();
            return highest(firsts, BY_LOG.reversed(), BY_CLOCK.reversed());
        }
        List<Version> live = opened.stream()
                .filter(version -> version.closed == null || !passed.test(version.closed))
                .toList();
        Rule.TWO_SPELLINGS_LIVE.note(reached, live.size() > 1);
        List<Version> spelled =
                live.stream().filter(version -> asked.equals(spelling(version))).toList();
        return spelled.isEmpty() ? highest(live.isEmpty() ? opened : live, BY_LOG, BY_CLOCK) : spelled;
    }

    /** The two orders differ only where the clock has gone back, and then either will do. */
    private static List<Version> highest(List<Version> versions, Comparator<Version> one, Comparator<Version> other) {
        return versions.stream()
                .filter(version -> Stream.of(one, other)
                        .anyMatch(order -> versions.stream().allMatch(rival -> order.compare(version, rival) >= 0)))
                .toList();
    }

    /** Which boundaries lie at or before the moment; null if its time is NULL. */
    private @Nullable Predicate<Boundary> moment(Map<String, @Nullable String> row, Step keyed, Set<Rule> reached) {
        if (at == At.CURRENT) {
            return boundary -> true;
        }
        if (byLog(keyed)) {
            return boundary -> boundary.step() <= keyed.number()
                    || (boundary.adopted() && !boundary.time().isAfter(keyed.time()));
        }
        String text = row.get(timeColumn());
        if (text == null) {
            return null;
        }
        if (at == At.DATE) {
            Instant midnight =
                    LocalDate.parse(text).plusDays(1).atStartOfDay(ZONE).toInstant();
            return boundary -> boundary.time().isBefore(midnight);
        }
        LocalDateTime local = LocalDateTime.parse(text);
        Rule.DATED_BY_INITIAL_AT.note(reached, at == At.COMMIT_OR_INITIAL);
        Rule.LOCAL_TIME_SKIPPED_OR_REPEATED.note(reached, ZONE.getRules().getTransition(local) != null);
        // In both cases java.time takes the offset from before the transition.
        Instant time = local.atZone(ZONE).toInstant();
        return boundary -> !boundary.time().isAfter(time);
    }

    private boolean byLog(Step keyed) {
        return at == At.COMMIT || (at == At.COMMIT_OR_INITIAL && keyed.lsn() != null);
    }

    private @Nullable String spelling(Version version) {
        return version.row.get(dimension.key);
    }
}
