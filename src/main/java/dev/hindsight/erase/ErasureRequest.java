package dev.hindsight.erase;

import dev.hindsight.archive.Archive;
import dev.hindsight.archive.ArchiveDamage;
import dev.hindsight.archive.catalog.Adoption;
import dev.hindsight.archive.layout.AdoptedTable;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.archive.layout.HistoryColumn;
import dev.hindsight.cdc.TableName;
import dev.hindsight.dimension.DerivedTable;
import dev.hindsight.dimension.Dimension;
import dev.hindsight.dimension.Dimensions;
import dev.hindsight.fact.Fact;
import dev.hindsight.fact.Star;
import dev.hindsight.report.Failure;
import dev.hindsight.report.Suggestions;
import dev.hindsight.warehouse.Sql;
import java.util.List;

/**
 * What is to be erased, checked against the archive.
 *
 * @param table a source table, or the rows that a dimension adopted
 * @param derived the dimensions and facts that rest on it
 */
public record ErasureRequest(
        ArchivedTable table,
        List<DerivedTable> derived,
        Subjects subjects,
        List<HistoryColumn> columns,
        String reason) {
    /** From what a person typed. */
    public static ErasureRequest of(
            Archive archive, TableName source, Subjects subjects, List<String> columns, String reason) {
        ArchivedTable table = archive.find(source)
                .or(() -> archive.adopted(source.table())
                        .filter(adopted -> adopted.name().matches(source)))
                .orElseGet(() -> archive.table(source));
        ArchiveDamage.requireColumns(archive.warehouse(), table);
        List<DerivedTable> derived = new Star(archive)
                .all().stream().filter(each -> each.restsOn(table)).toList();
        if (reason.isBlank()) {
            throw Failure.badInput(
                    "--reason is empty. Say why, as with the number of the request: it is recorded for good.");
        }
        List<HistoryColumn> erased = columns.stream()
                .map(String::strip)
                .filter(name -> !name.isEmpty())
                .map(name -> column(table, name).name())
                .distinct()
                .map(name -> column(table, name))
                .toList();
        if (erased.isEmpty()) {
            throw Failure.badInput("--columns names no column. Give them as in --columns name,email.");
        }
        for (HistoryColumn column : erased) {
            for (String twin : table.columnNames()) {
                if (twin.equalsIgnoreCase(column.name())
                        && erased.stream().noneMatch(other -> other.name().equals(twin))
                        && table.twinNames().contains(twin)) {
                    throw Failure.badInput("--columns: " + column.name() + " and " + twin
                            + " differ only in letter case, and an erasure takes both. Name both.");
                }
            }
            refuseKey(column, table.registration().key(), "the key of " + table.name());
            for (DerivedTable each : derived) {
                if (each.tableId() == table.id()) {
                    refuseKey(
                            column,
                            each.table().key(),
                            (each instanceof Dimension ? "the business key of " : "the key of ") + each.name());
                }
                refuseCondition(column, each.conditionsReading(table, column.name()), each);
            }
            archive.adoptedFor(table)
                    .forEach(adopted -> refuseKey(
                            column,
                            new AdoptedTable(adopted, table).businessKey(),
                            "the business key of " + adopted.name()));
            table.erasures()
                    .forEach(earlier ->
                            refuseKey(column, earlier.keyColumns(), "the key of erasure " + earlier.number()));
        }
        return new ErasureRequest(table, derived, subjects, erased, reason);
    }

    private static HistoryColumn column(ArchivedTable table, String name) {
        return table.column(name)
                .filter(column ->
                        table.adoption() == null || !Sql.names(Adoption.OWN).contains(column.name()))
                .orElseThrow(() -> Failure.badInput("--columns: the archive of " + table.name() + " has no column "
                        + name + "." + Suggestions.didYouMean(name, table.columnNames())));
    }

    private static void refuseKey(HistoryColumn column, List<String> key, String whose) {
        if (key.stream().anyMatch(column.name()::equalsIgnoreCase)) {
            throw Failure.badInput("--columns: " + column.name() + " is part of " + whose
                    + ". History is filed under a key column, so it cannot be erased. Leave it out.");
        }
    }

    private static void refuseCondition(HistoryColumn column, List<String> settings, DerivedTable table) {
        if (!settings.isEmpty()) {
            throw Failure.badInput("--columns: " + column.name() + " is used in " + String.join(" and ", settings)
                    + " of " + table.name() + ". Like a key, it decides which "
                    + (table instanceof Dimension ? "versions" : "rows and keys")
                    + " there are, so it cannot be erased."
                    + " Leave it out, or first change that mapping and run rebuild " + table.name() + "."
                    + table.orDrop());
        }
    }

    public boolean isOfAllKeys() {
        return subjects instanceof Subjects.All;
    }

    public List<Dimension> dimensions() {
        return derived.stream()
                .filter(Dimension.class::isInstance)
                .map(Dimension.class::cast)
                .toList();
    }

    /** Also the dropped ones, whose adopted rows and surrogate keys are kept. */
    List<Dimension> dimensionsWithDropped(Archive archive) {
        return Dimensions.open(archive).withDropped().stream()
                .filter(dimension -> dimension.restsOn(table))
                .toList();
    }

    /** That is refused, unless it is a dimension that was dropped. */
    boolean takesTheKeyOf(DerivedTable other) {
        return other.tableId() == table.id()
                && other.table().key().stream()
                        .anyMatch(key -> columnNames().stream().anyMatch(key::equalsIgnoreCase));
    }

    public List<String> factNames() {
        return derived.stream()
                .filter(Fact.class::isInstance)
                .map(DerivedTable::name)
                .toList();
    }

    public List<String> columnNames() {
        return columns.stream().map(HistoryColumn::name).toList();
    }
}
