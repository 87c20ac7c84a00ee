package dev.hindsight.fact;

import dev.hindsight.cdc.SqlType;
import dev.hindsight.config.Match;
import dev.hindsight.config.Places;
import dev.hindsight.dimension.Members;
import dev.hindsight.scalar.Evaluator;
import dev.hindsight.scalar.Operand;
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.Column;
import dev.hindsight.warehouse.Dialect;
import dev.hindsight.warehouse.Sql;
import dev.hindsight.warehouse.Warehouse;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jooq.Field;
import org.jooq.Select;
import org.jooq.impl.DSL;

/** How a lookup's key is compared with its dimension's business key. */
record Link(Dialect dialect, Lookup lookup, Members members, boolean loose) {

    Link(Dialect dialect, Lookup lookup, Members members) {
        this(dialect, lookup, members, lookup.loose());
    }

    List<Column> theirKey() {
        return members.dimension().keyColumns();
    }

    /** Whether the dimension itself takes several spellings for one key. */
    boolean theirsIsLoose() {
        return members.dimension().table().query().match() == Match.LOOSE;
    }

    /** Fails, naming the place, if the dimension cannot answer the lookup. */
    void requireFit(Places places) {
        String name = members.dimension().name();
        String setting = lookup.settings().name();
        if (members.unknownKey().isEmpty()) {
            throw places.fault(
                    name + " has no unknown member, which a lookup gives where it finds no version. Add"
                            + " unknown_member: true to its mapping, and run rebuild " + name + ".",
                    "lookups",
                    setting,
                    "dimension");
        }
        if (theirKey().size() != lookup.keyTypes().size()) {
            throw places.fault(
                    "the business key of " + name + " is " + String.join(", ", Sql.names(theirKey()))
                            + ". Name one column for each, in that order.",
                    "lookups",
                    setting,
                    "key");
        }
        try {
            names();
            if (lookup.settings().infers()) {
                asTheirs(this::none);
            }
        } catch (IllegalArgumentException e) {
            throw places.fault(
                    "it is of type " + types(lookup.key()) + ", and the business key of " + name + " of type "
                            + types(theirKey()) + ", which do not go together. Name other columns.",
                    "lookups",
                    setting,
                    "key");
        }
    }

    private static String types(List<Column> columns) {
        return columns.stream().map(column -> column.type().toString()).collect(Collectors.joining(", "));
    }

    /** What is compared of a fact's row. Plain equality with {@link #ofMember} holds for its versions. */
    List<Field<?>> ofFact(Alias row) {
        return side(column -> row.get(column.name()), this::none, Evaluator.Sides::left);
    }

    List<Field<?>> ofMember(Alias row) {
        return side(this::none, column -> row.get(column.name()), Evaluator.Sides::right);
    }

    /** What those are called in a stage. */
    List<String> names() {
        return IntStream.range(
                        0, side(this::none, this::none, Evaluator.Sides::left).size())
                .mapToObj(i -> "link" + i)
                .toList();
    }

    /** Each value that some facts ask for by any of some links that {@link #readsLike} this, once, unless it has a NULL. */
    Select<?> askedFor(List<Link> links, Alias facts) {
        Alias l = Alias.of(
                links.stream()
                        .map(link -> link.ofFact(facts))
                        .distinct()
                        .<Select<org.jooq.Record>>map(values -> {
                            Map<String, Field<?>> fields = new LinkedHashMap<>();
                            Sql.putAll(fields, names(), values);
                            return Sql.select(fields).from(facts.table());
                        })
                        .reduce(Select::unionAll)
                        .orElseThrow(),
                "l");
        return DSL.selectDistinct(l.all(names()))
                .from(l.table())
                .where(l.all(names()).stream().map(Field::isNotNull).toList());
    }

    /** Whether another searches the same dimension by keys of the same types, and compares them in the same way. */
    boolean readsLike(Link other) {
        return lookup.dimension().equals(other.lookup.dimension())
                && lookup.keyTypes().equals(other.lookup.keyTypes())
                && loose == other.loose;
    }

    /** A fact's key in the types of the dimension's. */
    List<Field<?>> asTheirs(Function<Column, Field<?>> own) {
        return IntStream.range(0, theirKey().size())
                .<Field<?>>mapToObj(i -> {
                    Column column = lookup.key().get(i);
                    SqlType type = theirKey().get(i).type();
                    return column.type().equals(type)
                            ? own.apply(column)
                            : Operand.of(own.apply(column), column.type()).as(dialect, type);
                })
                .toList();
    }

    /** Whether no two of the dimension's keys can equal the same one of a fact. */
    boolean findsOneKey() {
        return isOfOneFamily()
                && theirKey().stream()
                        .map(column -> column.type().family())
                        .allMatch(family -> family == SqlType.Family.INTEGER || family == SqlType.Family.GUID);
    }

    private boolean isOfOneFamily() {
        return IntStream.range(0, theirKey().size())
                .allMatch(i -> theirKey().get(i).type().family()
                        == lookup.keyTypes().get(i).family());
    }

    /** Tells the warehouse that a batch of facts searches the dimension. */
    void expectSearchesOfMembers(Warehouse warehouse) {
        if (isOfOneFamily()) {
            warehouse.expectSearches(members.tableDefinition(), side(this::none, Link::bare, Evaluator.Sides::right));
        }
    }

    /** Tells it that a batch of versions searches the facts. */
    void expectSearchesOf(Fact fact, Warehouse warehouse) {
        if (isOfOneFamily()) {
            warehouse.expectSearches(fact.tableDefinition(), side(Link::bare, this::none, Evaluator.Sides::left));
        }
    }

    private List<Field<?>> side(
            Function<Column, Field<?>> own,
            Function<Column, Field<?>> theirs,
            Function<Evaluator.Sides, List<Field<?>>> side) {
        List<Field<?>> fields = new ArrayList<>();
        for (int i = 0; i < theirKey().size(); i++) {
            Column left = lookup.key().get(i);
            Column right = theirKey().get(i);
            fields.addAll(side.apply(Operand.of(own.apply(left), left.type())
                    .equalTo(dialect, Operand.of(theirs.apply(right), right.type()), loose)));
        }
        return fields;
    }

    private Field<?> none(Column column) {
        return dialect.literal(null, column.type());
    }

    private static Field<?> bare(Column column) {
        return DSL.field(DSL.name(column.name()));
    }
}
