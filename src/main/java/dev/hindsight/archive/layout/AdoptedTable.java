package dev.hindsight.archive.layout;

import static java.util.Objects.requireNonNull;

import dev.hindsight.archive.catalog.Adoption;
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.Dialect;
import dev.hindsight.warehouse.Stages;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jooq.Condition;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/** Leads from the records of a source table to the rows that one of its dimensions adopted. */
public record AdoptedTable(ArchivedTable table, ArchivedTable source) {
    public Adoption adoption() {
        return requireNonNull(table.adoption());
    }

    /** By the source's names. */
    public List<String> businessKey() {
        return adoption().columns().stream()
                .limit(table.registration().key().size())
                .map(column -> column.reads().get(0).column())
                .toList();
    }

    /** The column that shows one of the source's just as it is. */
    public Optional<Adoption.Column> showing(String sourceColumn) {
        return adoption().columns().stream()
                .filter(column -> column.shows(sourceColumn))
                .findFirst();
    }

    /** A key over the source's columns, which is loose if it is a loose business key. */
    public Key inSource(List<String> columns) {
        boolean loose = adoption().looseKey()
                && columns.stream().allMatch(name -> businessKey().stream().anyMatch(name::equalsIgnoreCase));
        return new Key(source.key(columns).columns(), loose);
    }

    /** The same key in the adopted rows, if they show all of its columns. */
    public Optional<Key> inAdopted(List<String> columns) {
        Key theirs = inSource(columns);
        List<HistoryColumn> ours = theirs.columns().stream()
                .flatMap(column -> showing(column.name()).map(shown -> readLike(shown.name(), column)).stream())
                .toList();
        return ours.size() == columns.size() ? Optional.of(new Key(ours, theirs.loose())) : Optional.empty();
    }

    /** An adopted column in the type and spelling that the column which it shows has by now. */
    private HistoryColumn readLike(String name, HistoryColumn shown) {
        return new HistoryColumn(
                name,
                shown.type(),
                table.column(name).orElseThrow().archiveColumns(),
                table,
                shown.followed(),
                Set.of());
    }

    /** Whether an adopted row has the business key of one of some archived rows of the source. */
    public Function<Alias, Condition> sharingKeyWith(Stages stages, Function<Alias, Condition> sourceRows) {
        Dialect dialect = stages.dialect();
        Alias a = Alias.of(source.rows(dialect, sourceRows), "a");
        return inAdopted(businessKey())
                .orElseThrow()
                .among(dialect, stages.of(inSource(businessKey()).distinctIn(dialect, a, DSL.noCondition())));
    }

    /** Whether an adopted row has one of some keys of the source, if the adopted rows show that key. */
    public Optional<Function<Alias, Condition>> having(
            Stages stages, List<String> columns, List<List<@Nullable Object>> keys) {
        return inAdopted(columns).map(key -> key.among(stages, keys));
    }
}
