package dev.hindsight.setup;

import static java.util.Objects.requireNonNull;

import dev.hindsight.archive.Archive;
import dev.hindsight.archive.Draft;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.cdc.CaptureInstance;
import dev.hindsight.cdc.Lsn;
import dev.hindsight.cdc.SqlType;
import dev.hindsight.cdc.TableName;
import dev.hindsight.config.MappedColumn;
import dev.hindsight.config.Mapping;
import dev.hindsight.config.QuerySettings;
import dev.hindsight.config.TableSettings;
import dev.hindsight.expression.Expression;
import dev.hindsight.fact.Star;
import dev.hindsight.load.MappedTable;
import dev.hindsight.query.Scope;
import dev.hindsight.report.Failure;
import dev.hindsight.report.Reporter;
import dev.hindsight.setup.Finding.Check;
import dev.hindsight.warehouse.Warehouses;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Checks the names and types in joins, filters and computed columns with a load's own resolver. It is given the tables as
 * a load would leave them, without rows, in a scratch warehouse.
 *
 * @param captured the mapped tables whose columns can be seen
 * @param archived what the real warehouse has, which may be columns that are no longer captured
 * @param lacksKey the tables whose keys have been reported as faults already
 */
record QueryChecks(
        Map<MappedTable, KnownColumns> captured,
        List<ArchivedTable> archived,
        Predicate<TableName> lacksKey,
        Reporter reporter) {
    /** Whether a mapping's columns are checked here, rather than by {@link TableChecks}. */
    static boolean covers(Mapping mapping) {
        return mapping.fact() != null
                || mapping.derived()
                        .filter(table -> !table.query().joins().isEmpty()
                                || table.query().where() != null
                                || table.columns().stream()
                                        .anyMatch(column -> column.formula() instanceof MappedColumn.Computed))
                        .isPresent();
    }

    List<Finding> of(List<Mapping> mappings) {
        List<Mapping> covered = mappings.stream().filter(QueryChecks::covers).toList();
        List<Finding> findings = new ArrayList<>();
        if (!covered.isEmpty()) {
            Warehouses.withScratch(reporter, scratch -> {
                Archive archive = Archive.open(scratch, true);
                covered.forEach(
                        mapping -> of(mapping, archive).forEach(finding -> findings.add(finding.on(mapping.source()))));
            });
        }
        return findings;
    }

    private List<Finding> of(Mapping mapping, Archive archive) {
        String name = mapping.derived().orElseThrow().name();
        List<ArchivedTable> tables = new ArrayList<>();
        for (TableName table : mapping.tables()) {
            Optional<MappedTable> mapped = captured.keySet().stream()
                    .filter(other -> other.name().matches(table))
                    .findFirst();
            if (mapped.isEmpty()) {
                return List.of(Check.COLUMNS.unknown(
                        "The names in " + name + " cannot be checked until the columns of " + table + " can be seen."));
            }
            tables.add(afterALoad(mapped.get(), archive));
        }
        // The resolver stops at its first fault, so each name and formula is tried by itself first.
        List<Finding> faults = faultsOfParts(mapping, archive, tables);
        if (!faults.isEmpty() || mapping.tables().stream().anyMatch(lacksKey)) {
            return faults;
        }
        return List.of(faultIn(() -> new Star(archive).check(mapping, tables, reporter))
                .orElse(Check.COLUMNS.ok("The names and types in " + name + " fit its tables.")));
    }

    private ArchivedTable afterALoad(MappedTable table, Archive archive) {
        KnownColumns known = requireNonNull(captured.get(table));
        ArchivedTable stored = archived.stream()
                .filter(other -> other.name().matches(table.name()))
                .findFirst()
                .orElse(null);
        Lsn end = known.feed().endLsn();
        Draft draft = stored == null ? archive.begin(table.name(), end, null) : new Draft(stored);
        // A first load may still find values of a column that has been dropped since.
        for (CaptureInstance instance : stored == null ? known.oldestFirst() : List.<CaptureInstance>of()) {
            draft.takeShape(
                    instance, known.feed().shape(instance, table.choice(null)), column -> false, end, Optional::empty);
        }
        CaptureInstance newest = known.newest();
        Set<String> dropped = known.dropped();
        draft.takeShape(
                newest, known.feed().shape(newest, table.choice(stored)), dropped::contains, end, Optional::empty);
        table.register(draft, newest, table.name());
        return stored == null ? archive.save(draft) : draft.table();
    }

    private static List<Finding> faultsOfParts(Mapping mapping, Archive archive, List<ArchivedTable> tables) {
        TableSettings table = mapping.derived().orElseThrow();
        Scope scope = new Scope(archive.warehouse().dialect(), table.query(), tables);
        List<Part> parts = new ArrayList<>();
        for (QuerySettings.JoinSettings join : table.query().joins()) {
            parts.addAll(unknownNames(scope, join.on(), "join", join.name(), "on"));
            parts.addAll(unknownNames(scope, join.prefer(), "join", join.name(), "prefer"));
        }
        parts.addAll(unknownNames(scope, table.query().where(), "where"));
        for (MappedColumn column : table.columns()) {
            if (!column.optional() || scope.has(column.formula())) {
                parts.add(new Part(
                        column.formula(),
                        column.formula() instanceof MappedColumn.Computed
                                ? List.of("columns", column.name(), "sql")
                                : List.of("columns", column.name())));
            }
        }
        return parts.stream()
                .flatMap(part -> faultIn(() -> mapping.places()
                                .checking(
                                        () -> scope.output(part.formula()),
                                        part.path().toArray(String[]::new)))
                        .stream())
                .distinct()
                .toList();
    }

    /** Something to resolve, and the setting that it stands in. */
    private record Part(MappedColumn.Formula formula, List<String> path) {}

    private static List<Part> unknownNames(Scope scope, @Nullable Expression sql, String... path) {
        return Stream.ofNullable(sql)
                .flatMap(given -> given.columns().stream())
                .map(name -> new MappedColumn.Computed(new Expression.Column(name), SqlType.TEXT))
                .filter(alone -> !scope.has(alone))
                .map(alone -> new Part(alone, List.of(path)))
                .toList();
    }

    private static Optional<Finding> faultIn(Runnable work) {
        try {
            work.run();
            return Optional.empty();
        } catch (Failure failure) {
            return Optional.of(Check.COLUMNS.fault(failure.getMessage()));
        }
    }
}
