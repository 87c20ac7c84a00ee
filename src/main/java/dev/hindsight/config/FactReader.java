package dev.hindsight.config;

import dev.hindsight.config.LookupSettings.At;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Reads what a mapping says about its fact table. */
record FactReader(TableReader reader) {

    private static final String KEEP = "keep";
    private static final String INITIAL_AT = "initial_at";

    FactSettings read(List<String> key) {
        Setting section = reader.root().get("columns");
        List<MappedColumn> own = columns(section);
        // A type of history means nothing to a fact.
        List<MappedColumn> skipped = DimensionReader.columns(reader.defaults().get("columns"), true).stream()
                .filter(column -> column.scd() == null)
                .toList();
        return new FactSettings(
                reader.read("fact", key, own, skipped, otherColumns(section, own), FactSettings.HOUSEKEEPING),
                keepsDeleted(),
                lookups(reader.root().get("lookups")));
    }

    private static List<MappedColumn> columns(Setting section) {
        List<MappedColumn> columns = new ArrayList<>();
        if (section.isList()) {
            for (Setting item : section.items()) {
                if (item.isSection()) {
                    throw item.fault("give each column a line with a colon and no dash, as in quantity:");
                }
                columns.add(new MappedColumn(item.text(), new MappedColumn.From(item.text()), Scd.LATEST, false));
            }
            return columns;
        }
        section.entries().forEach((name, column) -> {
            if (column.isSection()) {
                MappedColumn.Formula formula =
                        TableReader.formula(name, column.allowing(List.of("from", "sql", "type")));
                columns.add(new MappedColumn(name, formula, Scd.LATEST, false));
            } else {
                columns.add(new MappedColumn(name, new MappedColumn.From(name), keptOrNot(column), false));
            }
        });
        return columns;
    }

    /** Null for {@code skip}. */
    private static @Nullable Scd keptOrNot(Setting column) {
        String word = column.isNull() ? KEEP : column.anyText().strip().toLowerCase(Locale.ROOT);
        return switch (word) {
            case KEEP -> Scd.LATEST;
            case TableReader.SKIP -> null;
            default ->
                throw column.fault("a fact keeps no history, so its columns have no type. Write nothing after the"
                        + " colon, or keep or skip. For another column's values, write { from: COLUMN }.");
        };
    }

    private @Nullable Scd otherColumns(Setting section, List<MappedColumn> own) {
        if (reader.root().get("other_columns").isWritten()) {
            return keptOrNot(reader.root().get("other_columns"));
        }
        boolean listsNone = own.isEmpty() ? section.isNull() : own.stream().allMatch(column -> column.scd() == null);
        return listsNone ? Scd.LATEST : null;
    }

    private boolean keepsDeleted() {
        Setting deletes = reader.setting("deletes");
        String word = deletes.isGiven() ? deletes.anyText().strip().toLowerCase(Locale.ROOT) : "";
        if (!word.equals(KEEP) && !word.equals("remove")) {
            throw (deletes.isWritten() ? deletes : reader.root().get("deletes"))
                    .fault("say what becomes of a row that the source deletes. Write deletes: remove to take it out,"
                            + " or deletes: keep to leave its last values and set deleted_at.");
        }
        return word.equals(KEEP);
    }

    private List<LookupSettings> lookups(Setting section) {
        if (section.isList()) {
            throw section.fault("give each lookup a line with its name and no dash, as in"
                    + " customer_key: { dimension: dim_customer, key: [customer_id] }.");
        }
        List<LookupSettings> lookups = new ArrayList<>();
        section.entries().forEach((name, lookup) -> lookups.add(lookup(name, lookup)));
        Setting initialAt = reader.root().get(INITIAL_AT);
        if (initialAt.isGiven() && lookups.stream().noneMatch(lookup -> lookup.at() == At.COMMIT)) {
            throw initialAt.fault("it dates rows for a lookup by commit, and there is none. Remove it.");
        }
        return lookups;
    }

    private LookupSettings lookup(String name, Setting lookup) {
        lookup.allowing(List.of("dimension", "key", "at", INITIAL_AT, "time_zone", "match", "missing"));
        String moment = lookup.get("at").ifGiven(text -> text).orElse("commit");
        At at = moment.equalsIgnoreCase("commit")
                ? At.COMMIT
                : moment.equalsIgnoreCase("current") ? At.CURRENT : At.TIME;
        Setting initialAt = lookup.get(INITIAL_AT);
        if (at != At.COMMIT && initialAt.isGiven()) {
            throw initialAt.fault("it goes only with at: commit. Remove one of the two.");
        }
        String time =
                switch (at) {
                    case COMMIT ->
                        (initialAt.isWritten() ? initialAt : reader.root().get(INITIAL_AT))
                                .ifGiven(text -> text)
                                .orElse(null);
                    case TIME -> moment;
                    case CURRENT -> null;
                };
        ZoneId zone = lookup.get("time_zone").ifGiven(SettingValues::zone).orElse(null);
        if (zone != null && time == null) {
            throw lookup.get("time_zone")
                    .fault("it is the zone of a column in at or initial_at. Add one, or remove it.");
        }
        return new LookupSettings(
                name,
                lookup.get("dimension").text().strip(),
                key(lookup.get("key")),
                at,
                time,
                zone,
                lookup.get("match").ifGiven(Match::parse).orElse(Match.LOOSE),
                lookup.get("missing").ifGiven(FactReader::infers).orElse(false));
    }

    private static List<String> key(Setting list) {
        if (list.items().isEmpty()) {
            throw list.fault("name the column that holds the dimension's business key, as in key: [customer_id].");
        }
        return list.items().stream().map(item -> item.text().strip()).toList();
    }

    private static boolean infers(String text) {
        return switch (text.toLowerCase(Locale.ROOT)) {
            case "infer" -> true;
            case "unknown" -> false;
            default -> throw new IllegalArgumentException("write infer or unknown");
        };
    }
}
