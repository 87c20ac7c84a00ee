package dev.hindsight.dimension;

import dev.hindsight.cdc.SqlType;
import dev.hindsight.cdc.ValueText;
import dev.hindsight.config.DimensionSettings;
import dev.hindsight.config.DimensionSettings.UnknownMemberSettings;
import dev.hindsight.config.Places;
import dev.hindsight.report.Suggestions;
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.Column;
import dev.hindsight.warehouse.Dialect;
import dev.hindsight.warehouse.Sql;
import dev.hindsight.warehouse.Stages;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.Select;
import org.jooq.impl.DSL;

/** The row that stands for a fact's missing or unknown key. */
final class UnknownMember {
    private UnknownMember() {}

    /** The values that a mapping gives it, by column. Fails, naming the place, over a wrong name or value. */
    static Map<String, Object> values(
            Dialect dialect, DimensionSettings settings, List<Attribute> attributes, Places places) {
        Map<String, Object> values = new HashMap<>();
        UnknownMemberSettings member = settings.unknownMember();
        if (member == null) {
            return values;
        }
        new TreeMap<>(member.values()).forEach((name, text) -> {
            String[] path = {"unknown_member", "values", name};
            Optional<Attribute> attribute = attributes.stream()
                    .filter(each ->
                            each.name().equalsIgnoreCase(settings.spelling().column(name)))
                    .findFirst();
            if (attribute.isPresent()) {
                SqlType type = attribute.get().type();
                values.put(attribute.get().name(), places.checking(() -> parsed(dialect, text, type), path));
            } else if (!member.optional()) {
                throw places.fault(
                        settings.name() + " has no such column."
                                + Suggestions.didYouMean(
                                        name,
                                        attributes.stream().map(Attribute::name).toList()),
                        path);
            }
        });
        return values;
    }

    private static Object parsed(Dialect dialect, String text, SqlType type) {
        if (type.family() == SqlType.Family.TEXT && !dialect.holds(type, text)) {
            throw new IllegalArgumentException("it is too long for the column, which is " + type);
        }
        return ValueText.parse(text, type);
    }

    /** A dimension's rows, given its versions. An adopted row that has its key is the unknown member. */
    static Select<org.jooq.Record> addedTo(Select<org.jooq.Record> versions, Stages stages, DimensionLayout layout) {
        AdoptedRows adopted = layout.adopted();
        Select<org.jooq.Record> rows = adopted == null ? versions : versions.unionAll(adopted.special(layout));
        UnknownMemberSettings member = layout.settings().unknownMember();
        if (member == null) {
            return rows;
        }
        Condition isFree = DSL.noCondition();
        if (adopted != null) {
            Alias old = Alias.of(adopted.rows(), "old");
            isFree = DSL.notExists(DSL.selectOne()
                    .from(old.table())
                    .where(adopted.surrogateKey(old).eq(DSL.inline(member.key()))));
        }
        // The values come from a stage, since not every engine selects from nothing alike.

        Map<String, Object> values = new HashMap<>(layout.unknownValues());
        values.put(layout.surrogateKey(), member.key());
        List<Column> given = layout.columns().stream()
                .filter(column -> values.containsKey(column.name()))
                .toList();
        List<String> names = Sql.names(given);
        Alias u = Alias.of(
                stages.of(
                                given,
                                row -> row.accept(
                                        names.stream().map(values::get).toArray()))
                        .table(),
                "u");
        Map<String, Field<?>> fields = layout.loneRow(u.get(layout.surrogateKey()), "initial");
        fields.putAll(Sql.fields(u, names));
        return rows.unionAll(Sql.select(fields).from(u.table()).where(isFree));
    }
}
