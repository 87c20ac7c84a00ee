package dev.hindsight.fact;

import dev.hindsight.archive.Archive;
import dev.hindsight.archive.catalog.Provenance;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.cdc.SqlType;
import dev.hindsight.config.FactSettings;
import dev.hindsight.config.LookupSettings;
import dev.hindsight.config.LookupSettings.At;
import dev.hindsight.config.MappedColumn;
import dev.hindsight.config.Places;
import dev.hindsight.dimension.Attribute;
import dev.hindsight.dimension.AttributeList;
import dev.hindsight.dimension.DerivedTable;
import dev.hindsight.dimension.TableRules;
import dev.hindsight.naming.Spelling;
import dev.hindsight.query.Output;
import dev.hindsight.query.Query;
import dev.hindsight.query.Scope;
import dev.hindsight.warehouse.Column;
import dev.hindsight.warehouse.Dialect;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A fact's settings, resolved against the columns that its archives have now. */
final class FactLayout {

    /**
     * Where a lookup finds its question among the query's outputs.
     *
     * @param zone of the time; null if it has none, or carries its offset
     */
    record Question(Lookup lookup, List<Integer> key, @Nullable Integer time, @Nullable ZoneId zone) {}

    private final FactSettings settings;
    private final Scope scope;
    private final Places places;
    private final List<Attribute> attributes;
    private final List<Output> outputs = new ArrayList<>();
    private final List<Question> questions = new ArrayList<>();
    private final Query query;

    /** Fails, naming the place, over a wrong name or type, or two columns of one name. */
    FactLayout(FactSettings settings, Dialect dialect, List<ArchivedTable> tables, Places places) {
        this.settings = settings;
        this.places = places;
        scope = new Scope(dialect, settings.table().query(), tables);
        AttributeList list = new AttributeList(settings.table(), settings.housekeeping(), scope, places);
        attributes = list.attributes();
        attributes.forEach(attribute -> outputs.add(attribute.source()));
        settings.lookups().forEach(lookup -> questions.add(question(lookup)));
        query = new Query(settings.name(), scope, list.key(), outputs, places);
    }

    static FactLayout of(Fact fact, Archive archive) {
        return new FactLayout(
                fact.settings(), archive.warehouse().dialect(), fact.inputs(archive), Places.within(fact.name()));
    }

    private Question question(LookupSettings lookup) {
        List<Integer> key = lookup.key().stream()
                .map(column -> output(lookup, "key", () -> scope.asKey(new MappedColumn.From(column))))
                .toList();
        String timeColumn = lookup.time();
        Integer time = timeColumn == null
                ? null
                : output(
                        lookup,
                        timeSetting(lookup),
                        () -> requireTime(scope.output(new MappedColumn.From(timeColumn))));
        return new Question(
                new Lookup(
                        questions.size(),
                        freeName(lookup),
                        lookup,
                        key.stream().map(index -> outputs.get(index).type()).toList(),
                        time != null && outputs.get(time).type().family() == SqlType.Family.DATE),
                key,
                time,
                time == null ? null : zoneOf(lookup, outputs.get(time)));
    }

    private static String timeSetting(LookupSettings lookup) {
        return lookup.at() == At.TIME ? "at" : "initial_at";
    }

    /** Lookups share the columns that they read. */
    private int output(LookupSettings lookup, String setting, Supplier<Output> column) {
        Output output = places.checking(column::get, "lookups", lookup.name(), setting);
        if (!outputs.contains(output)) {
            outputs.add(output);
        }
        return outputs.indexOf(output);
    }

    private static Output requireTime(Output column) {
        return switch (column.type().family()) {
            case DATE, TIMESTAMP, OFFSET_TIMESTAMP -> column;
            default -> {
                if (!column.reads().get(0).isConvertible()) {
                    throw new IllegalArgumentException(column.label() + " is of type " + column.type()
                            + ", and a lookup needs a date, or a date and time");
                }
                yield column;
            }
        };
    }

    private @Nullable ZoneId zoneOf(LookupSettings lookup, Output time) {
        if (time.type().family() == SqlType.Family.OFFSET_TIMESTAMP) {
            return null;
        }
        Provenance source = scope.tables().get(time.reads().get(0).input()).provenance();
        return lookup.zone() != null || source == null ? lookup.zone() : ZoneId.of(source.timeZone());
    }

    private String freeName(LookupSettings lookup) {
        String name = places.checking(
                () -> Spelling.requireUsable(settings.table().spelling().column(lookup.name())),
                "lookups",
                lookup.name());
        if (Stream.of(
                        attributes.stream().map(Attribute::name),
                        settings.housekeeping().stream().map(settings.table()::housekeeping),
                        lookups().stream().map(Lookup::column))
                .flatMap(names -> names)
                .anyMatch(name::equalsIgnoreCase)) {
            throw places.fault(
                    settings.name() + " has another column named " + name
                            + ". Give the lookup another name, or skip that column.",
                    "lookups",
                    lookup.name());
        }
        return name;
    }

    /** Fails if a column that places the rows has been dropped, or a time's zone is not known. */
    void requireDerivable() {
        query.requireConditionsRecorded(places);
        for (Question question : questions) {
            LookupSettings lookup = question.lookup().settings();
            question.key().forEach(index -> requireRecorded(index, lookup, "key"));
            Integer time = question.time();
            if (time != null) {
                requireRecorded(time, lookup, timeSetting(lookup));
                if (question.zone() == null && outputs.get(time).type().family() != SqlType.Family.OFFSET_TIMESTAMP) {
                    throw places.fault(
                            "the warehouse does not know the source's time zone yet. Run load first, or add time_zone.",
                            "lookups",
                            lookup.name());
                }
            }
        }
    }

    private void requireRecorded(int output, LookupSettings lookup, String setting) {
        query.requireRecorded(outputs.get(output).reads(), places, List.of("lookups", lookup.name(), setting));
    }

    /** Whether another mapping gives the same rows from these tables. */
    boolean givesTheRowsOf(FactSettings other) {
        return new TableRules(settings.table()).areThoseOf(other.table(), settings.housekeeping(), scope)
                && settings.keepsDeleted() == other.keepsDeleted()
                && lookupRules(settings).equals(lookupRules(other));
    }

    private static Set<List<?>> lookupRules(FactSettings fact) {
        return fact.lookups().stream()
                .map(lookup -> List.of(
                        fact.table().spelling().column(lookup.name()),
                        lookup.dimension(),
                        lookup.inputs().stream()
                                .map(column -> fact.table()
                                        .query()
                                        .columnName(column)
                                        .toString()
                                        .toLowerCase(Locale.ROOT))
                                .toList(),
                        lookup.at(),
                        String.valueOf(lookup.zone()),
                        lookup.match(),
                        lookup.infers()))
                .collect(Collectors.toSet());
    }

    FactSettings settings() {
        return settings;
    }

    Places places() {
        return places;
    }

    Query query() {
        return query;
    }

    List<ArchivedTable> tables() {
        return query.tables();
    }

    /** The columns of the key, then the mapped ones. Each shows the query's output of its index. */
    List<Attribute> attributes() {
        return attributes;
    }

    List<Question> questions() {
        return questions;
    }

    List<Lookup> lookups() {
        return questions.stream().map(Question::lookup).toList();
    }

    String housekeeping(String usualName) {
        return settings.table().housekeeping(usualName);
    }

    List<Column> columns() {
        List<Column> columns = new ArrayList<>(List.of(new Column(Fact.ROW, SqlType.BIGINT)));
        attributes.forEach(attribute -> columns.add(new Column(attribute.name(), attribute.type())));
        lookups().forEach(lookup -> columns.add(new Column(lookup.column(), SqlType.BIGINT)));
        settings.housekeeping().forEach(usual -> columns.add(new Column(housekeeping(usual), SqlType.TIMESTAMP)));
        lookups().forEach(lookup -> columns.addAll(lookup.hiddenColumns()));
        return columns;
    }

    private List<String> readings() {
        return Stream.concat(
                        query.basis().stream(),
                        questions.stream()
                                .filter(question -> question.zone() != null)
                                .map(question -> "lookup " + question.lookup().index() + " in " + question.zone()))
                .toList();
    }

    /** Whether a stored table's rows would be derived otherwise now, as after a change of type or an erasure. */
    boolean outdates(Fact built, Archive archive) {
        return !built.columns().equals(columns())
                || !built.readings().equals(readings())
                || built.lacksAnErasure(archive);
    }

    /** The table at some marks, with no keys taken or rows counted yet. */
    Fact at(List<Long> marks) {
        return new Fact(
                settings,
                readings(),
                DerivedTable.Mark.of(tables(), marks),
                columns(),
                lookups(),
                Map.of(),
                false,
                FactCounts.NONE);
    }
}
