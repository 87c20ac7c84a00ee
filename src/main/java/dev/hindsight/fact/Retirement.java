package dev.hindsight.fact;

import dev.hindsight.archive.Archive;
import dev.hindsight.config.LookupSettings;
import dev.hindsight.dimension.DerivedTable;
import dev.hindsight.dimension.Dimension;
import dev.hindsight.dimension.Dimensions;
import dev.hindsight.dimension.DroppedDimension;
import dev.hindsight.warehouse.Alterations;
import dev.hindsight.warehouse.FixedTables;
import dev.hindsight.warehouse.Reference;
import dev.hindsight.warehouse.TableDefinition;
import dev.hindsight.warehouse.Warehouse;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * What dropping a dimension or fact table takes away, and what stands in its way. Nothing is derived, so the table may be damaged
 * or gone.
 *
 * @param relations its table and views, as far as they exist
 * @param strangers tables and views that have one of its names and are not Hindsight's. They stay
 * @param usersColumns those that a user has added to its table, which go with it
 * @param facts those that look it up
 * @param views the users' own that need it
 */
public record Retirement(
        DerivedTable table,
        List<String> relations,
        List<String> strangers,
        List<String> usersColumns,
        List<String> facts,
        List<String> views,
        List<Reference> foreignKeys) {

    public static Retirement of(Warehouse warehouse, Star star, DerivedTable table) {
        String name = table.name();
        Alterations columns = warehouse.alterations(
                new TableDefinition(name, TableDefinition.Role.DIMENSION, table.columns(), List.of(), List.of()));
        boolean hasTable = !columns.dropped()
                && !warehouse.isView(name)
                && !columns.missing().containsAll(hallmarks(table));
        List<String> relations = new ArrayList<>(hasTable ? List.of(name) : List.of());
        table.views().stream().filter(warehouse::isView).forEach(relations::add);
        return new Retirement(
                table,
                List.copyOf(relations),
                Stream.concat(Stream.of(name), table.views().stream())
                        .filter(each -> !relations.contains(each) && warehouse.exists(each))
                        .toList(),
                hasTable ? columns.added() : List.of(),
                star.facts().stream()
                        .filter(fact -> !fact.lookupsInto(name).isEmpty())
                        .map(Fact::name)
                        .toList(),
                warehouse.viewsOn(relations),
                hasTable ? warehouse.referencesTo(name) : List.of());
    }

    /** A table that has none of these columns is one that a user has put in its place. */
    private static List<String> hallmarks(DerivedTable table) {
        return table instanceof Fact
                ? List.of(Fact.ROW, table.housekeeping("changed_at"))
                : List.of(table.housekeeping("opened_by"), table.housekeeping("opened_lsn"));
    }

    /** The columns whose values a fact may have left in key maps, as the keys of inferred members. */
    public List<String> inferredFrom() {
        return table instanceof Fact fact
                ? fact.settings().lookups().stream()
                        .filter(LookupSettings::infers)
                        .flatMap(lookup -> lookup.key().stream())
                        .distinct()
                        .toList()
                : List.of();
    }

    public boolean isNeeded() {
        return !facts.isEmpty() || !views.isEmpty() || !foreignKeys.isEmpty();
    }

    /** Its record goes last, so that where the two cannot commit together, a second run still finds what is left. */
    public void carryOut(Archive archive) {
        Warehouse warehouse = archive.warehouse();
        List<DroppedDimension> kept = table instanceof Dimension dimension
                ? List.of(Dimensions.open(archive).asDropped(dimension))
                : List.of();
        warehouse.atomically(() -> {
            warehouse.drop(relations);
            warehouse.transaction(() -> {
                DroppedDimension.TABLE.put(warehouse, kept);
                warehouse.delete(table instanceof Fact ? FixedTables.FACTS : FixedTables.DIMENSIONS, table.name());
                warehouse.delete(FixedTables.TALLIES, table.name());
                return table;
            });
        });
    }
}
