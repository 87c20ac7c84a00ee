package dev.hindsight.dimension;

import static java.util.Objects.requireNonNull;

import dev.hindsight.archive.Archive;
import dev.hindsight.archive.layout.AdoptedTable;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.config.Mapping;
import dev.hindsight.config.Places;
import dev.hindsight.query.Query;
import dev.hindsight.query.Scope;
import dev.hindsight.report.Failure;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Resolves mappings and stored definitions against an archive, and refuses a mapping that does not fit its dimension. */
final class Layouts {
    private final Archive archive;
    private @Nullable List<DroppedDimension> dropped;

    Layouts(Archive archive) {
        this.archive = archive;
    }

    List<DroppedDimension> dropped() {
        if (dropped == null) {
            dropped = DroppedDimension.TABLE.read(archive.warehouse());
        }
        return dropped;
    }

    Lineage lineageOf(Dimension dimension) {
        return Lineage.of(
                dropped(),
                dimension.name(),
                dimension.tableId(),
                dimension.definition().key());
    }

    private Lineage lineageOf(Mapping mapping, ArchivedTable source) {
        return Lineage.of(
                dropped(), requireNonNull(mapping.dimension()).name(), source.id(), TableRules.keyOf(mapping, source));
    }

    /** The rows that a name adopted last, without those that it left behind under another source or key. */
    private Optional<ArchivedTable> adopted(String name, Lineage lineage) {
        return archive.everAdopted(name)
                .flatMap(table -> archive.find(requireNonNull(table.adoption()).sourceTableId()).stream()
                        .map(source -> new AdoptedTable(table, source)))
                .filter(each -> Lineage.of(dropped(), name, each.source().id(), each.businessKey())
                        .filedAs()
                        .equals(lineage.filedAs()))
                .map(AdoptedTable::table)
                .findFirst();
    }

    /** By the readings that it was built with. */
    DimensionLayout of(Dimension dimension) {
        return of(dimension, dimension.definition());
    }

    /** The same, as it is once it has gained a key map. */
    DimensionLayout withKeyMap(Dimension dimension) {
        return of(dimension, dimension.definition().withKeyMap());
    }

    private DimensionLayout of(Dimension dimension, DimensionDefinition wanted) {
        DimensionDefinition definition = dimension.definition();
        Scope now = scopeOf(dimension);
        Scope asBuilt = new Scope(
                now.dialect(),
                now.settings(),
                now.tables(),
                column -> definition.isPlain()
                        ? column.readBy(definition.readings())
                        : Query.readBy(column, definition.readings()));
        AdoptedRows adopted = dimension.adopted() == null
                ? null
                : AdoptedRows.stored(now.dialect(), dimension.tableOf(dimension.adopted(), archive));
        return DimensionLayout.of(wanted, asBuilt, adopted, lineageOf(dimension), Places.within(definition.name()));
    }

    /**
     * For a rebuild.
     *
     * @param tables the source, then the table of each join
     * @param old the dimension of that name, if it has been built
     */
    DimensionLayout of(Mapping mapping, List<ArchivedTable> tables, @Nullable Dimension old) {
        return of(
                mapping,
                tables,
                old,
                adopted(requireNonNull(mapping.dimension()).name(), lineageOf(mapping, tables.get(0)))
                        .map(table -> AdoptedRows.stored(archive.warehouse().dialect(), table))
                        .orElse(null));
    }

    /** The same with other adopted rows, or none. */
    DimensionLayout of(
            Mapping mapping, List<ArchivedTable> tables, @Nullable Dimension old, @Nullable AdoptedRows adopted) {
        DimensionDefinition definition = DimensionDefinition.of(mapping, tables.get(0), old);
        Lineage lineage = lineageOf(mapping, tables.get(0));
        if (old == null
                && lineage.dropped() != null
                && lineage.dropped().definition().hasKeyMap()) {
            definition = definition.withKeyMap();
        }
        DimensionLayout layout =
                DimensionLayout.of(definition, scopeOf(mapping, tables), adopted, lineage, mapping.places());
        layout.query().requireConditionsRecorded(mapping.places());
        if (old == null) {
            Dimensions.namesTakenBy(definition.name()).stream()
                    .filter(archive.warehouse()::exists)
                    .findFirst()
                    .ifPresent(taken -> {
                        throw mapping.places()
                                .fault(
                                        "the warehouse already has a table or view named " + taken
                                                + ", which is not this dimension's. Choose another name, or rename that"
                                                + " one. If it has an older loader's history, adopt can then take that over.",
                                        "dimension");
                    });
        } else if (!old.isKeyedBy(layout.table().id(), definition.key())) {
            throw Failure.badInput(mapping.file() + ": " + old.name() + " was built from "
                    + archive.find(old.tableId()).orElseThrow().name() + " with the business key "
                    + old.definition().key()
                    + ". Another source or key needs a new dimension name: no rebuild could keep the surrogate keys."
                    + " To give them up and keep the name, first run drop " + old.name() + ".");
        } else if (!old.name().equals(definition.name())) {
            throw mapping.places()
                    .fault(
                            "the warehouse has this dimension as " + old.name()
                                    + ". Write it so, or choose a name that differs in more than letter case.",
                            "dimension");
        }
        return layout;
    }

    /** For a load, which changes no dimension's definition. */
    DimensionLayout unchanged(Mapping mapping, List<ArchivedTable> tables, @Nullable Dimension old) {
        DimensionLayout layout = of(mapping, tables, old);
        if (old == null || (old.hasTables(tables) && old.definition().equals(layout.definition()))) {
            return layout;
        }
        Scope scope = scopeOf(old);
        if (!old.hasTables(tables) || !old.definition().givesTheRowsOf(layout.definition(), scope)) {
            throw TableRules.changed(mapping);
        }
        return DimensionLayout.of(
                old.definition(), scope, layout.adopted(), layout.lineage(), Places.within(old.name()));
    }

    private Scope scopeOf(Mapping mapping, List<ArchivedTable> tables) {
        return new Scope(
                archive.warehouse().dialect(),
                requireNonNull(mapping.dimension()).query(),
                tables);
    }

    private Scope scopeOf(Dimension dimension) {
        return new Scope(
                archive.warehouse().dialect(), dimension.definition().settings().query(), dimension.inputs(archive));
    }
}
