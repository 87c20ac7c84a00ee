package dev.hindsight.erase;

import dev.hindsight.archive.catalog.Adoption;
import dev.hindsight.archive.layout.AdoptedTable;
import dev.hindsight.archive.layout.ArchiveLayout;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.archive.layout.HistoryColumn;
import dev.hindsight.archive.layout.Key;
import dev.hindsight.cdc.SqlType;
import dev.hindsight.cdc.TypeChanges;
import dev.hindsight.config.Places;
import dev.hindsight.config.QuerySettings;
import dev.hindsight.query.Query;
import dev.hindsight.query.Reach;
import dev.hindsight.query.Scope;
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.Dialect;
import dev.hindsight.warehouse.Sql;
import dev.hindsight.warehouse.Stage;
import dev.hindsight.warehouse.Stages;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.TableLike;
import org.jooq.impl.DSL;

/**
 * Finds what an erasure covers in a dimension's adopted rows. Those of the source's record are known by their key. But an old
 * row does not say which record of a joined table it showed, so there the value must tell.
 *
 * <pre>
 * city 1, Oslo, is erased. In the archive customer 7 has lived there, and customer 8 never.
 * customer 7   Oslo   erased
 * customer 7   Lima   stays
 * customer 8   Oslo   stays, and is counted: it may be another Oslo
 * </pre>
 */
final class AdoptedValues {
    private final Stages stages;
    private final Dialect dialect;
    private final AdoptedTable adopted;
    private final TableLike<?> rows;
    private final NavigableMap<Long, Set<String>> found = new TreeMap<>();
    private long equalElsewhere;

    /**
     * The dimension as it is today.
     *
     * @param tables the source, then the table of each join
     * @param columns which may read other columns than those of their names did at the adoption
     */
    record Today(QuerySettings settings, List<ArchivedTable> tables, List<Adoption.Column> columns) {}

    /** @param rows in the adopted table's layout */
    AdoptedValues(Stages stages, AdoptedTable adopted, TableLike<?> rows) {
        this.stages = stages;
        this.adopted = adopted;
        this.rows = rows;
        dialect = stages.dialect();
    }

    /** By row, the columns to erase. A row in which they are all NULL is left out. */
    NavigableMap<Long, Set<String>> found() {
        return found;
    }

    void spare(String column, long row) {
        found.computeIfPresent(row, (any, columns) -> columns.remove(column) && columns.isEmpty() ? null : columns);
    }

    /** How many values equal an erased one of a joined table, in rows that are not known to be of its record. */
    long equalElsewhere() {
        return equalElsewhere;
    }

    void add(ErasedRecords erased, Today today) {
        if (erased.table().id() == adopted.source().id()) {
            List<String> columns = reading(erased, today, false).stream()
                    .map(Adoption.Column::name)
                    .toList();
            add(adopted.sharingKeyWith(stages, erased.rows()), columns);
            adopted.having(stages, erased.keyColumns(), erased.keys()).ifPresent(among -> add(among, columns));
        }
        if (!reading(erased, today, true).isEmpty()) {
            addJoined(erased, today);
        }
    }

    /** The names of the adopted columns that read some of a table's, as the source or through a join. */
    List<String> reading(ArchivedTable table, Collection<String> columns, Today today) {
        return Stream.of(false, true)
                .flatMap(joined -> reading(table, columns, today, joined).stream())
                .map(Adoption.Column::name)
                .distinct()
                .toList();
    }

    private List<Adoption.Column> reading(ErasedRecords erased, Today today, boolean joined) {
        return reading(erased.table(), erased.columns(), today, joined);
    }

    private List<Adoption.Column> reading(
            ArchivedTable table, Collection<String> columns, Today today, boolean joined) {
        return Stream.concat(adopted.adoption().columns().stream(), today.columns().stream())
                .filter(column -> adopted.table().column(column.name()).isPresent())
                .distinct()
                .filter(column -> column.reads().stream()
                        .anyMatch(read -> read.joined() == joined
                                && read.tableId() == table.id()
                                && columns.stream().anyMatch(read.column()::equalsIgnoreCase)))
                .toList();
    }

    private Reach reach(Today today) {
        Scope scope = new Scope(dialect, today.settings(), today.tables());
        String name = adopted.adoption().dimension();
        List<String> key = adopted.businessKey();
        return new Reach(
                stages,
                new Query(
                        name,
                        scope,
                        adopted.inSource(key),
                        key.stream().map(scope::ofSource).toList(),
                        Places.within(name)),
                today.tables().stream().map(table -> table.position().lastRow()).toList());
    }

    private void addJoined(ErasedRecords erased, Today today) {
        Reach reach = reach(today);
        Optional<Stage> keys = reach.keysRestingOn(erased.table().id(), erased.rows());
        Function<Alias, Condition> resting = keys.map(stage ->
                        adopted.inAdopted(adopted.businessKey()).orElseThrow().among(dialect, stage))
                .orElse(row -> Sql.ONE.eq(Sql.ZERO));
        for (Adoption.Column column : reading(erased, today, true)) {
            List<String> name = List.of(column.name());
            if (column.computed()) {
                add(resting, name);
            } else if (!erased.done()) {
                Function<Alias, Condition> shows =
                        showsAValueOf(column, erased.table(), erased.table().rows(dialect, erased.rows()));
                add(row -> resting.apply(row).and(shows.apply(row)), name);
                equalElsewhere += count(row -> shows.apply(row).andNot(resting.apply(row)));
            } else if (keys.isPresent()) {
                // The value is gone, so all goes that another record of those keys does not account for.
                List<TableLike<?>> others = reach.of(keys.get()).rows();
                List<Function<Alias, Condition>> accountedFor = IntStream.range(1, others.size())
                        .filter(input -> reach.query().tables().get(input).id()
                                == erased.table().id())
                        .mapToObj(input -> showsAValueOf(column, erased.table(), others.get(input)))
                        .toList();
                add(
                        row -> accountedFor.stream()
                                .map(shows -> shows.apply(row))
                                .reduce(resting.apply(row), Condition::andNot),
                        name);
            }
        }
    }

    /** Letter case and trailing spaces do not count, since the old loader may have changed them. */
    private Function<Alias, Condition> showsAValueOf(
            Adoption.Column column, ArchivedTable joined, TableLike<?> records) {
        HistoryColumn ours = adopted.table().column(column.name()).orElseThrow();
        HistoryColumn theirs = joined.column(column.reads().get(0).column()).orElseThrow();
        SqlType common = TypeChanges.common(ours.type(), theirs.type());
        Alias r = Alias.of(records, "r");
        Stage values = stages.of(new Key(List.of(theirs.as(common)), true)
                .distinctIn(dialect, r, theirs.parts(dialect, r).get(0).isNotNull()));
        return new Key(List.of(ours.as(common)), true).among(dialect, values);
    }

    /** Adds columns of the rows that meet a condition. */
    void add(Function<Alias, Condition> among, List<String> columns) {
        Alias v = Alias.of(rows, "v");
        List<Condition> values = new ArrayList<>(List.of(Sql.ONE.eq(Sql.ZERO)));
        for (String column : columns) {
            Field<?> value = adopted.table()
                    .column(column)
                    .orElseThrow()
                    .parts(dialect, v)
                    .get(0);
            values.add(value.isNotNull());
        }
        Sql.forEach(
                stages.warehouse(),
                DSL.select(v.get(ArchiveLayout.ROW), Sql.flag(DSL.or(values)).as("has_value"))
                        .from(v.table())
                        .where(among.apply(v)),
                List.of(SqlType.BIGINT, SqlType.BIGINT),
                row -> {
                    if (row[0] instanceof Long number && Long.valueOf(1).equals(row[1])) {
                        found.computeIfAbsent(number, first -> new TreeSet<>()).addAll(columns);
                    }
                });
    }

    private long count(Function<Alias, Condition> among) {
        Alias v = Alias.of(rows, "v");
        return Sql.numbers(
                stages.warehouse(),
                DSL.select(DSL.count().as("found")).from(v.table()).where(among.apply(v)))[0];
    }
}
