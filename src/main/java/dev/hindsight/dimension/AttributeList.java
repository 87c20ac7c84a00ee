package dev.hindsight.dimension;

import dev.hindsight.archive.layout.HistoryColumn;
import dev.hindsight.archive.layout.Key;
import dev.hindsight.config.FactSettings;
import dev.hindsight.config.MappedColumn;
import dev.hindsight.config.Match;
import dev.hindsight.config.Places;
import dev.hindsight.config.Scd;
import dev.hindsight.config.TableSettings;
import dev.hindsight.naming.Spelling;
import dev.hindsight.naming.WarehouseNames;
import dev.hindsight.query.Output;
import dev.hindsight.query.Read;
import dev.hindsight.query.Scope;
import dev.hindsight.report.Failure;
import dev.hindsight.report.Suggestions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Works out a dimension's or fact table's attributes: the key's columns, those that the mapping lists, then the source's others. */
public final class AttributeList {
    private final TableSettings settings;
    private final List<String> housekeeping;
    private final Scope scope;
    private final Places places;
    private final Key key;
    private final List<Attribute> attributes = new ArrayList<>();

    /** By the names that are taken, what a message calls the holder. */
    private final Map<String, String> holders = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

    /**
     * Fails, naming the place, over a wrong name or type, or two columns of one name.
     *
     * @param housekeeping the usual names of the table's own columns
     */
    public AttributeList(TableSettings settings, List<String> housekeeping, Scope scope, Places places) {
        this.housekeeping = housekeeping;
        this.settings = settings;
        this.scope = scope;
        this.places = places;
        for (String usual : housekeeping) {
            String other = holders.put(settings.housekeeping(usual), usual);
            if (other != null) {
                throw places.fault(
                        other + " and " + usual + " would both be named " + settings.housekeeping(usual) + ".",
                        "rename");
            }
        }
        key = new Key(
                settings.key().stream().map(this::keyColumn).toList(),
                settings.query().match() == Match.LOOSE);
        for (int i = 0; i < key.columns().size(); i++) {
            addKey(key.columns().get(i), key.folds(i));
        }
        addOthers(addListed());
    }

    public Key key() {
        return key;
    }

    public List<Attribute> attributes() {
        return List.copyOf(attributes);
    }

    private HistoryColumn keyColumn(String name) {
        var table = scope.tables().get(0);
        HistoryColumn column = scope.reading()
                .apply(table.column(name)
                        .orElseThrow(() -> places.fault(
                                table.name() + " has no captured column " + name + "."
                                        + Suggestions.didYouMean(name, table.columnNames()),
                                "key"))
                        .asKey());
        if (column.recordedShapes().isEmpty()) {
            throw places.fault("CDC records no values for " + name + ", as it is computed. Choose another key.", "key");
        }
        return column;
    }

    /** @param respelled whether the column may change its spelling, so that each version shows its last */
    private void addKey(HistoryColumn column, boolean respelled) {
        // Unless the mapping names it, a column of the key gives way by itself.
        String usual = settings.spelling().column(column.name());
        boolean taken = housekeeping.stream().map(settings::housekeeping).anyMatch(usual::equalsIgnoreCase);
        add(
                settings.keyName(column.name())
                        .orElse(
                                taken
                                        ? WarehouseNames.besideOwn(column.name())
                                        : Spelling.isUsable(usual) ? usual : WarehouseNames.column(usual)),
                new Output.Shown(column.name(), new Read(0, column)),
                respelled ? Scd.CURRENT : null,
                "key");
    }

    /** Returns the source's columns that the entries name. */
    private Set<String> addListed() {
        Set<String> named = new TreeSet<>();
        for (MappedColumn column : settings.columns()) {
            if (column.optional() && !scope.has(column.formula())) {
                continue;
            }
            boolean computed = column.formula() instanceof MappedColumn.Computed;
            String[] path =
                    computed ? new String[] {"columns", column.name(), "sql"} : new String[] {"columns", column.name()};
            Output output = places.checking(() -> scope.output(column.formula()), path);
            scope.tables().get(0).column(column.name()).ifPresent(own -> named.add(own.name()));
            // A previous value stands beside its column, and any other entry in its place.
            if (output instanceof Output.Shown shown && shown.read().input() == 0 && column.scd() != Scd.PREVIOUS) {
                named.add(shown.read().column().name());
            }
            if (column.scd() != null) {
                addMapped(settings.spelling().column(column.name()), output, column.scd(), "columns", column.name());
            }
        }
        return named;
    }

    private void addOthers(Set<String> named) {
        Scd scd = settings.otherColumns();
        for (String name : scope.tables().get(0).columnNames()) {
            Output output = scope.ofSource(name);
            if (scd != null && !named.contains(output.reads().get(0).column().name())) {
                addMapped(settings.spelling().column(name), output, scd, "source");
            }
        }
    }

    private void addMapped(String name, Output output, Scd scd, String... path) {
        boolean repeatsTheKey = output instanceof Output.Shown shown
                && shown.read().input() == 0
                && key.sourceNames().contains(shown.read().column().name())
                && settings.spelling().column(shown.read().column().name()).equalsIgnoreCase(name);
        if (!repeatsTheKey) {
            add(name, output, scd, path);
        }
    }

    private void add(String name, Output source, @Nullable Scd scd, String... path) {
        try {
            Spelling.requireUsable(name);
        } catch (IllegalArgumentException e) {
            throw places.fault(e.getMessage() + "." + renaming(source, name), path);
        }
        String holder = holders.put(name, source.label());
        if (holder != null) {
            throw collision(name, source, holder, path);
        }
        attributes.add(new Attribute(attributes.size(), name, source, scd, false));
    }

    private Failure collision(String name, Output source, String holder, String... path) {
        boolean own =
                housekeeping.contains(holder) && settings.housekeeping(holder).equalsIgnoreCase(name);
        return places.fault(
                own
                        ? "the source's " + source.label() + " and the " + (isFact() ? "fact" : "dimension") + "'s own "
                                + holder
                                + " would both be named "
                                + name + "." + renaming(source, WarehouseNames.besideOwn(name))
                                + " Or, if no query relies on " + name + ", use rename: { " + holder + ": NAME }."
                        : holder + " and " + source.label() + " would both be named " + name + "."
                                + renaming(source, name),
                path);
    }

    private String renaming(Output source, String wanted) {
        if (source instanceof Output.Computed) {
            return " Give the column another name.";
        }
        List<String> others = scope.tables().get(0).columnNames().stream()
                .map(WarehouseNames::column)
                .toList();
        return " Rename " + source.label() + " under columns, as in "
                + WarehouseNames.freeColumn(wanted, name -> holders.containsKey(name) || others.contains(name))
                + ": { from: " + source.label() + (isFact() ? " }" : ", scd: 2 }")
                + (settings.columns().isEmpty()
                        ? ", and add other_columns: " + (isFact() ? "keep" : "2") + " to keep the rest."
                        : ".");
    }

    private boolean isFact() {
        return housekeeping.contains(FactSettings.INSERTED_AT);
    }
}
