package dev.hindsight.dimension;

import static dev.hindsight.dimension.ModelDimension.withoutSurrogateKeys;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hindsight.cli.Cli;
import dev.hindsight.config.Scd;
import dev.hindsight.dimension.ModelDimension.Column;
import dev.hindsight.dimension.ModelDimension.Version;
import dev.hindsight.dimension.ModelLookup.At;
import dev.hindsight.dimension.TownDimension.Kind;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Random mappings for three dimensions and two facts of the {@link RandomTowns}, and what they should hold after some steps. */
final class ModelStar {
    private static final String SALES =
            """
            source: dbo.line
            join:
              o: { table: dbo.orders, on: o.id = order_id }
            where: o.status IS NULL OR o.status <> 3
            columns:
              quantity:
              amount: { sql: quantity * price, type: int }
            """;

    private final Random random;
    private final Set<Rule> reached;
    private final Map<Kind, TownDimension> dimensions = new EnumMap<>(Kind.class);
    private final List<ModelFact> facts;
    private @Nullable OldTable old;

    /** A spelling that a lookup asked for. */
    private record Ask(ModelLookup lookup, String key) {}

    ModelStar(Random random, Set<Rule> reached) {
        this.random = random;
        this.reached = reached;
        Stream.of(Kind.values()).forEach(kind -> dimensions.put(kind, TownDimension.random(kind, random)));
        List<Kind> inferred =
                Stream.of(Kind.values()).filter(kind -> random.nextInt(3) > 0).toList();
        boolean infersExactly = random.nextInt(3) == 0;
        boolean salesKeep = random.nextBoolean();
        facts = List.of(
                new ModelFact(
                        "sales",
                        SALES,
                        Step::sales,
                        List.of("quantity", "amount"),
                        salesKeep,
                        lookups("o.", 5, inferred, infersExactly)),
                new ModelFact(
                        "bookings",
                        "source: dbo.orders\ncolumns:\n  status:\n",
                        step -> step.rows("dbo.orders"),
                        List.of("status"),
                        !salesKeep,
                        lookups("", 3, inferred, infersExactly)));
    }

    /** Each has another kind of moment, and the dimensions take turns. Those that infer into one dimension compare alike. */
    private List<ModelLookup> lookups(String orders, int count, List<Kind> inferred, boolean infersExactly) {
        List<At> moments = new ArrayList<>(List.of(At.values()));
        Collections.shuffle(moments, random);
        int turn = random.nextInt(3);
        List<ModelLookup> lookups = new ArrayList<>();
        for (At at : moments.subList(0, count)) {
            Kind kind = Kind.values()[turn++ % 3];
            String key = kind == Kind.JOINED
                    ? orders + "customer_id"
                    : kind == Kind.PLAIN && !orders.isEmpty() ? "tag" : orders + "code";
            boolean infers = inferred.contains(kind) && random.nextInt(3) > 0;
            boolean exact = kind == Kind.PLAIN && (infers ? infersExactly : random.nextInt(4) == 0);
            lookups.add(new ModelLookup(kind, key, orders, at, exact, infers));
        }
        return lookups;
    }

    List<ModelFact> facts() {
        return facts;
    }

    void writeMappings(Cli cli) {
        dimensions.forEach((kind, dimension) -> cli.write("mappings/" + kind.table() + ".yaml", dimension.mapping()));
        facts.forEach(fact -> cli.write("mappings/" + fact.name() + ".yaml", fact.mapping()));
    }

    OldTable adopt(Kind kind, List<Step> steps, Step cutover) {
        old = new OldTable(dimensions.get(kind), steps, cutover, random, reached);
        return old;
    }

    /** Gives it other columns, and perhaps a narrower filter. An adopted one only loses columns, as its old table is gone. */
    void remap(Kind kind) {
        List<Column> columns = TownDimension.random(kind, random).columns();
        if (oldTableOf(kind) != null) {
            List<Column> had = dimensions.get(kind).columns();
            Column kept = had.stream()
                    .filter(column -> column.scd() != Scd.PREVIOUS)
                    .findFirst()
                    .orElseThrow();
            columns = had.stream()
                    .filter(column -> column.equals(kept) || (column.scd() != Scd.PREVIOUS && random.nextBoolean()))
                    .toList();
        }
        dimensions.put(kind, new TownDimension(kind, columns, random.nextBoolean()));
    }

    private @Nullable OldTable oldTableOf(Kind kind) {
        return old != null && old.kind() == kind ? old : null;
    }

    void assertShown(ShownStar shown, List<Step> steps, String after) {
        Map<Kind, ModelDimension> models = new EnumMap<>(Kind.class);
        dimensions.forEach((kind, dimension) -> {
            ModelDimension model = dimension.model(steps, oldTableOf(kind));
            infer(kind, model, steps, shown);
            models.put(kind, model);
            model.lives().forEach(life -> life.forEach(this::noteCutover));
            assertThat(withoutSurrogateKeys(shown.versions(kind)))
                    .as(() -> kind + " after " + after + "\n" + dimension.mapping()
                            + Objects.toString(oldTableOf(kind), ""))
                    .containsExactlyInAnyOrderElementsOf(withoutSurrogateKeys(model.rows()));
        });
        for (ModelFact fact : facts) {
            assertThat(shown.rows(fact).values())
                    .as(() -> "after " + after + "\n" + fact.mapping())
                    .containsExactlyElementsOf(
                            fact.rows(steps, models, shown.rows(fact), reached).values());
        }
        if (old != null) {
            assertThat(shown.versions(old.kind()))
                    .filteredOn(row -> !"adopted".equals(row.get("opened_by")))
                    .allMatch(row -> Long.parseLong(row.get("surrogate_key")) > old.highestKey());
        }
    }

    /** Of two spellings that one step asks for first, the product may show either. */
    private void infer(Kind kind, ModelDimension model, List<Step> steps, ShownStar shown) {
        Set<String> chosen = shown.versions(kind).stream()
                .filter(row -> "inferred".equals(row.get("opened_by")))
                .map(row -> row.get(kind.key))
                .collect(Collectors.toSet());
        for (Step step : steps) {
            List<Ask> asks = facts.stream()
                    .flatMap(fact -> asks(fact, kind, step))
                    .sorted(Comparator.comparing(ask -> !chosen.contains(ask.key())))
                    .toList();
            for (Ask ask : asks) {
                if (ask.lookup().livesOf(ask.key(), model).isEmpty()) {
                    model.infer(ask.key());
                    reached.add(Rule.INFERRED_ROW);
                }
            }
        }
    }

    private static Stream<Ask> asks(ModelFact fact, Kind kind, Step step) {
        return fact.lookups().stream()
                .filter(lookup -> lookup.infers() && lookup.dimension() == kind)
                .flatMap(lookup -> fact.query().apply(step).stream()
                        .map(row -> row.get(lookup.key()))
                        .filter(Objects::nonNull)
                        .map(key -> new Ask(lookup, key)));
    }

    private void noteCutover(Version version) {
        if (version.opened.adopted()) {
            int cutover = version.opened.step();
            Rule.CUTOVER_LEAVES_A_VERSION.note(reached, version.closed == null || version.closed.step() > cutover);
            Rule.CUTOVER_CLOSES_A_VERSION.note(
                    reached, version.closed != null && !version.closed.adopted() && version.closed.step() == cutover);
        } else if (old != null && version.opened.event().equals("repair")) {
            Rule.CUTOVER_OPENS_A_VERSION.note(
                    reached, version.opened.step() == old.cutover().number());
        }
    }

    /** Whether a key's inferred row stands for all its spellings. */
    boolean infersLoosely(Kind kind) {
        return facts.stream()
                .flatMap(fact -> fact.lookups().stream())
                .noneMatch(lookup -> lookup.dimension() == kind && lookup.infers() && lookup.exact());
    }
}
