package dev.hindsight.dimension;

import dev.hindsight.config.Scd;
import dev.hindsight.dimension.ModelDimension.Column;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A dimension of the {@link RandomTowns}, as a mapping and as a model.
 *
 * @param narrowed whether the filter also leaves out the source's row 2
 */
record TownDimension(Kind kind, List<Column> columns, boolean narrowed) {
    /** What a column can show, by the name that the model's rows have it under. The others are the source's own. */
    private static final Map<String, String> FORMULAS = Map.of(
            "band", "sql: \"CASE WHEN credit >= 2 THEN 'high' ELSE 'low' END\", type: varchar(4)",
            "city", "from: city.name",
            "note", "from: city.note",
            "country", "from: country.name",
            "boss", "from: boss.credit",
            "street", "from: home.street",
            "label", "sql: \"CONCAT(city.name, '/', credit)\", type: nvarchar(20)");

    enum Kind {
        JOINED(
                "dbo.customer",
                "id",
                """
                join:
                  city:    { table: dbo.city, on: city.id = city_id }
                  country: { table: dbo.country, on: country.code = city.country_code }
                  boss:    { table: dbo.customer, on: boss.id = boss_id }
                  home:    { table: dbo.address, on: "home.customer_id = id AND home.kind = 'main'", prefer: id }
                """,
                "is_deleted = 0 AND (country.name IS NULL OR country.name <> 'a')",
                Step::joined,
                "credit band city note country boss street label"),
        /** Deleted customers may share a code. */
        FILTERED(
                "dbo.customer", "code", "key: [code]\nmatch: loose\n", "is_deleted = 0", Step::filtered, "credit band"),
        PLAIN("dbo.address", "tag", "key: [tag]\n", "", step -> step.rows("dbo.address"), "customer_id kind");

        final String source;
        final String key;
        private final String settings;
        private final String filter;
        private final Function<Step, List<Map<String, @Nullable String>>> query;
        private final String formulas;

        Kind(
                String source,
                String key,
                String settings,
                String filter,
                Function<Step, List<Map<String, @Nullable String>>> query,
                String formulas) {
            this.source = source;
            this.key = key;
            this.settings = settings;
            this.filter = filter;
            this.query = query;
            this.formulas = formulas;
        }

        String table() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    static TownDimension random(Kind kind, Random random) {
        List<Column> columns = new ArrayList<>();
        for (Scd scd : Scd.values()) {
            for (String from : kind.formulas.split(" ")) {
                if (random.nextInt(kind == Kind.JOINED ? 3 : 2) == 0 || (scd == Scd.VERSIONED && columns.isEmpty())) {
                    columns.add(new Column(from + "_" + scd.name().toLowerCase(Locale.ROOT), from, scd));
                }
            }
        }
        return new TownDimension(kind, columns, false);
    }

    String mapping() {
        String filter = Stream.of(kind.filter, narrowed ? "id <> 2" : "")
                .filter(condition -> !condition.isEmpty())
                .collect(Collectors.joining(" AND "));
        return "source: %s\ndimension: %s\nunknown_member: true\n%s%scolumns:\n%s"
                .formatted(
                        kind.source,
                        kind.table(),
                        kind.settings,
                        filter.isEmpty() ? "" : "where: " + filter + "\n",
                        columns.stream().map(TownDimension::yaml).collect(Collectors.joining()));
    }

    private static String yaml(Column column) {
        return "  %s: { %s, scd: %s }\n"
                .formatted(
                        column.name(),
                        FORMULAS.getOrDefault(column.from(), "from: " + column.from()),
                        column.scd().label());
    }

    List<Map<String, @Nullable String>> query(Step step) {
        return kind.query.apply(step).stream()
                .filter(row -> !(narrowed && row.get("id").equals("2")))
                .toList();
    }

    /** Without inferred rows, which are the facts' doing. */
    ModelDimension model(List<Step> steps, @Nullable OldTable old) {
        ModelDimension model = new ModelDimension(kind.key, kind == Kind.FILTERED, columns);
        if (old != null) {
            Step cutover = old.cutover();
            model.adopt(old.tidied(columns), cutover.number(), query(cutover), cutover.lsn(), cutover.time());
        }
        for (Step step : steps.subList(old == null ? 0 : old.cutover().number() + 1, steps.size())) {
            if (step.repair()) {
                model.repair(query(step), step.lsn(), step.time());
            } else {
                model.commit(query(step), step.lsn(), step.time());
            }
        }
        return model;
    }
}
