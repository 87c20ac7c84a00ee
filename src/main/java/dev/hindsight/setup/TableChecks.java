package dev.hindsight.setup;

import dev.hindsight.cdc.CaptureInstance;
import dev.hindsight.cdc.CaptureStatements;
import dev.hindsight.cdc.SourceColumn;
import dev.hindsight.config.DimensionSettings;
import dev.hindsight.config.MappedColumn;
import dev.hindsight.config.Mapping;
import dev.hindsight.load.CaptureAdvice;
import dev.hindsight.load.MappedTable;
import dev.hindsight.load.TableIdentity;
import dev.hindsight.operate.Status;
import dev.hindsight.report.Suggestions;
import dev.hindsight.setup.Finding.Check;
import dev.hindsight.source.Feed;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Whether a captured table has the key and the columns that its mappings need. {@code status} is null before the first load. */
record TableChecks(MappedTable table, boolean isJoined, KnownColumns known, @Nullable Status status) {
    /** What must come before a second instance: CDC shows NULL for a default that older rows do not hold yet. */
    record Rebuild(String advice, List<String> statements) {
        static final Rebuild NONE = new Rebuild("", List.of());
        static final Rebuild IF_NEEDED = new Rebuild(
                " If a column was added with a default, have the clustered index or heap rebuilt first, or CDC shows"
                        + " NULL in its place in older rows.",
                List.of());
    }

    static List<Finding> inExport(MappedTable table, boolean isJoined, Feed export, @Nullable Status status) {
        List<CaptureInstance> instances = export.instancesOf(table.name());
        if (instances.isEmpty()) {
            return List.of(Check.TABLE
                    .fault(new TableIdentity(null, instances)
                            .missing(table, export)
                            .getMessage())
                    .on(table.name()));
        }
        TableChecks checks = new TableChecks(table, isJoined, new KnownColumns(export, instances), status);
        List<Finding> findings = new ArrayList<>(List.of(
                instances.stream().anyMatch(export::holdsChangesOf)
                        ? Check.TABLE.ok("The newest export has its changes.")
                        : Check.TABLE.fault("The newest export has no file "
                                + instances.get(0).name() + "_CT.csv.")));
        if (checks.known.newest().startLsn() == null) {
            findings.add(
                    Check.TABLE.warning(
                            "The export gives no low watermark, so a gap between exports cannot be told. Add change_tables.csv to each."));
        }
        findings.addAll(checks.keysAndColumns(instance -> List.of(), missing -> Rebuild.IF_NEEDED));
        return findings.stream().map(finding -> finding.on(table.name())).toList();
    }

    /** {@code grants} gives the statements that let the login read a new instance, and {@code rebuild} what uncaptured columns need. */
    List<Finding> keysAndColumns(Function<String, List<String>> grants, Function<List<String>, Rebuild> rebuild) {
        List<Finding> findings = new ArrayList<>();
        table.mappings().forEach(mapping -> findings.add(key(mapping)));
        table.mappings().forEach(mapping -> findings.addAll(unknownNames(mapping)));
        findings.add(uncaptured(grants, rebuild));
        return findings.stream().distinct().toList();
    }

    private Finding key(Mapping mapping) {
        List<String> index = known.newest().key();
        List<String> key = mapping.key().isEmpty() ? index : mapping.key();
        String place = mapping.implied()
                ? mapping.places().of("source")
                : mapping.file().toString();
        if (key.isEmpty()
                && isJoined
                && table.mappings().stream().allMatch(other -> other.key().isEmpty())) {
            return Check.KEY.fault(place + ": a joined table needs a key, and the source names none for "
                    + table.name() + ". "
                    + (mapping.implied()
                            ? "Give it a mapping of its own, with source: " + table.name() + " and key: [id]."
                            : "Add one, as in key: [id]."));
        }
        if (key.isEmpty()) {
            return mapping.derived().isEmpty()
                    ? Check.KEY.warning(
                            "No key is known, so only its changes are archived: no first snapshot, and no repair after a gap. Name one under key in "
                                    + mapping.file() + ".")
                    : Check.KEY.fault(mapping.file()
                            + ": the %1$s needs a key, and the source names none. Add one, as in key: [id], or leave %1$s out."
                                    .formatted(mapping.fact() == null ? "dimension" : "fact"));
        }
        List<String> recorded = known.recorded().stream()
                .map(SourceColumn::name)
                .filter(name -> !table.choice(null).excludes(name))
                .toList();
        for (String column : key) {
            if (!has(recorded, column)) {
                return Check.KEY.fault(place + ": the key's column " + column
                        + " is not captured, or is computed, dropped or excluded."
                        + (has(known.captured(), column) ? "" : Suggestions.didYouMean(column, recorded)));
            }
        }
        String named = "The key is " + String.join(", ", key);
        return !index.isEmpty() && index.stream().allMatch(column -> has(key, column))
                ? Check.KEY.ok(named + ", which the server keeps unique.")
                : Check.KEY.unknown(named
                        + ", which is not CDC's index. If two rows share it after a commit, the dimension stops.");
    }

    private List<Finding> unknownNames(Mapping mapping) {
        DimensionSettings dimension = mapping.dimension();
        List<String> everNamed = known.everNamed();
        List<Finding> findings = new ArrayList<>();
        Stream.concat(
                        mapping.exclude().stream(),
                        mapping.types().keySet().stream().sorted())
                .filter(name -> !has(everNamed, name))
                .forEach(name -> findings.add(Check.COLUMNS.fault(mapping.file() + ": there is no column " + name + "."
                        + Suggestions.didYouMean(name, everNamed))));
        List<String> captured = known.captured();
        boolean archived = status != null
                && status.tables().stream().anyMatch(loaded -> loaded.name().matches(table.name()));
        if (dimension == null || QueryChecks.covers(mapping)) {
            return findings;
        }
        for (MappedColumn column : dimension.columns()) {
            String name = dimension
                    .query()
                    .columnName(((MappedColumn.From) column.formula()).column())
                    .column();
            if (!column.optional()
                    && (!has(captured, name) || table.choice(null).excludes(name))) {
                String message = mapping.places().of("columns", column.name()) + ": " + name
                        + " is not captured, or is excluded."
                        + (has(everNamed, name) ? "" : Suggestions.didYouMean(name, captured));
                findings.add(
                        archived
                                ? Check.COLUMNS.warning(
                                        message + " That is right only if the archive has it from before.")
                                : Check.COLUMNS.fault(message));
            }
        }
        return findings;
    }

    private Finding uncaptured(Function<String, List<String>> grants, Function<List<String>, Rebuild> rebuild) {
        CaptureInstance newest = known.newest();
        List<String> missing = known.uncaptured().stream()
                .filter(name -> !table.choice(null).excludes(name))
                .toList();
        if (missing.isEmpty()) {
            return known.feed().uncapturedColumns(newest).isPresent()
                    ? Check.COLUMNS.ok("Every column is captured, or excluded.")
                    : Check.COLUMNS.unknown("The table's own columns cannot be seen, so some may not be captured.");
        }
        String message = newest.name() + " does not capture " + String.join(", ", missing)
                + ", so no history of that is kept. List it " + CaptureAdvice.underExclude(table) + ", or have";
        if (known.instances().size() > 1) {
            return Check.COLUMNS.warning(
                    message + " the older instance dropped once a load has said that it may be, and run doctor again.");
        }
        String next = CaptureAdvice.nextName(newest.name());
        Rebuild first = rebuild.apply(missing);
        return Check.COLUMNS.warning(
                message + " a second instance added; loads move to it by themselves." + first.advice(),
                Stream.of(
                                first.statements(),
                                List.of(CaptureStatements.enable(newest.table(), next)),
                                grants.apply(next))
                        .flatMap(List::stream)
                        .toArray(String[]::new));
    }

    private static boolean has(List<String> names, String name) {
        return names.stream().anyMatch(name::equalsIgnoreCase);
    }
}
