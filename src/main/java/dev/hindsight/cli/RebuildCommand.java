package dev.hindsight.cli;

import dev.hindsight.archive.Archive;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.cdc.SqlType;
import dev.hindsight.config.Mapping;
import dev.hindsight.config.Mappings;
import dev.hindsight.dimension.Rebuild;
import dev.hindsight.dimension.RebuildCounts;
import dev.hindsight.dimension.TableRules;
import dev.hindsight.fact.DimensionRebuild;
import dev.hindsight.fact.FactCounts;
import dev.hindsight.fact.Star;
import dev.hindsight.operate.RunLog;
import dev.hindsight.output.Format;
import dev.hindsight.output.RowPrinter;
import dev.hindsight.output.Text;
import dev.hindsight.report.ExitStatus;
import dev.hindsight.report.Failure;
import dev.hindsight.report.Suggestions;
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.Sql;
import dev.hindsight.warehouse.Stages;
import dev.hindsight.warehouse.Warehouse;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import org.jooq.Select;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "rebuild",
        description = "Build a dimension or fact table anew from the archive, after its mapping has changed.",
        footer = {
            "%nIt needs no source. Surrogate keys stay, and facts get their new keys with it.",
            "%nExample:",
            "  hindsight rebuild dim_customer --dry-run",
            "  hindsight rebuild dim_customer --dry-run --moved-keys --format csv",
            "  hindsight rebuild dim_customer"
        })
final class RebuildCommand implements Subcommand {
    private static final List<String> FIELDS =
            List.of("dimension", "dry_run", "stayed", "split", "merged", "versions", "facts_rekeyed");
    private static final List<String> FACT_FIELDS = List.of("fact", "dry_run", "rows", "unknown_rows", "inferred_rows");
    private static final List<String> KEY_FIELDS = List.of(Rebuild.OLD_KEY, Rebuild.NEW_KEY);

    @Parameters(paramLabel = "NAME", description = "Of the dimension or fact table.")
    private String name;

    @Option(
            names = "--dry-run",
            description = "Say how many versions would stay, split or merge, how many facts would get new keys, and"
                    + " which foreign keys would stop it. Write nothing.")
    private boolean dryRun;

    @Option(
            names = "--moved-keys",
            description = "With --dry-run, print each surrogate key that would go, and the one to use in its place.")
    private boolean movedKeys;

    @Mixin
    private FormatOption format;

    @Override
    public ExitStatus run(Context context) {
        Mapping mapping = mapping(context, name);
        if (movedKeys && (!dryRun || mapping.fact() != null)) {
            throw Failure.badInput(
                    "--moved-keys is for a dry run of a dimension. Add --dry-run, or leave --moved-keys out.");
        }
        try (Warehouse warehouse = dryRun ? context.openWarehouseForReading() : context.openWarehouseForWriting()) {
            Archive archive = Archive.open(warehouse);
            Star star = new Star(archive);
            if (mapping.fact() == null) {
                rebuildDimension(context, archive, star, mapping);
            } else {
                rebuildFact(context, archive, star, mapping);
            }
        }
        return ExitStatus.DONE;
    }

    private <T> T onRecord(
            Context context, Archive archive, Mapping mapping, Supplier<T> work, ToLongFunction<T> versions) {
        T result = dryRun
                ? work.get()
                : new RunLog(archive.warehouse()).record("rebuild " + nameOf(mapping), work, versions::applyAsLong);
        TableRules.tablesOf(mapping, archive).stream()
                .map(ArchivedTable::id)
                .distinct()
                .flatMap(id -> archive.find(id).stream())
                .forEach(table -> ExportCommand.warnOfGaps(
                        nameOf(mapping), mapping.fact() != null, table, context.reporter()::warn));
        return result;
    }

    private void rebuildFact(Context context, Archive archive, Star star, Mapping mapping) {
        String fact = nameOf(mapping);
        FactCounts counts = onRecord(
                context, archive, mapping, () -> star.rebuildFact(mapping, dryRun, context.reporter()), any -> 0);
        if (format.get() == Format.TABLE) {
            String rows = Text.count(counts.rows(), "row");
            context.println(
                    dryRun
                            ? "Dry run, so nothing was written. " + fact + " would have " + rows + "."
                            : "Rebuilt " + fact + " with " + rows + ".");
        } else {
            context.printRows(format.get(), FACT_FIELDS, Collections.singletonList(new Object[] {
                fact, dryRun, counts.rows(), counts.unknown(), counts.inferred()
            }));
        }
    }

    private void rebuildDimension(Context context, Archive archive, Star star, Mapping mapping) {
        String dimension = nameOf(mapping);
        try (Stages stages = new Stages(archive.warehouse())) {
            DimensionRebuild done = onRecord(
                    context,
                    archive,
                    mapping,
                    () -> star.rebuildDimension(stages, mapping, dryRun, context.reporter()),
                    result -> result.rebuild().counts().versions());
            RebuildCounts counts = done.rebuild().counts();
            if (movedKeys) {
                printKeys(context, archive.warehouse(), done.rebuild().movedKeys());
                done.obstacles().forEach(context.reporter()::warn);
                return;
            }
            if (format.get() == Format.TABLE) {
                context.println(sentences(dimension, counts, done.rekeyed()));
            } else {
                long rekeyed = done.rekeyed().values().stream()
                        .mapToLong(Long::longValue)
                        .sum();
                context.printRows(format.get(), FIELDS, Collections.singletonList(new Object[] {
                    dimension, dryRun, counts.stayed(), counts.split(), counts.merged(), counts.versions(), rekeyed
                }));
            }
            if (!done.obstacles().isEmpty()) {
                throw Failure.badInput(String.join(" ", done.obstacles())
                        + " Add --moved-keys to print the old and new keys, so that such rows can be moved first.");
            }
        }
    }

    private void printKeys(Context context, Warehouse warehouse, @Nullable Select<?> moved) {
        try (RowPrinter printer = context.printer(format.get(), KEY_FIELDS)) {
            if (moved != null) {
                Alias m = Alias.of(moved, "m");
                Sql.forEach(
                        warehouse,
                        DSL.select(m.all(KEY_FIELDS)).from(m.table()).orderBy(m.get(Rebuild.OLD_KEY)),
                        List.of(SqlType.BIGINT, SqlType.BIGINT),
                        printer::print);
            }
        }
    }

    static Mapping mapping(Context context, String name) {
        Mappings mappings = context.config().mappings();
        List<Mapping> derived = mappings.usable().stream()
                .filter(mapping -> mapping.derived().isPresent())
                .toList();
        return new NamingMapping(mappings).of(name).orElseThrow(() -> {
            // One of the bad files may be the one that was meant.
            mappings.faults().forEach(context::report);
            return Failure.badInput("No " + (mappings.faults().isEmpty() ? "" : "sound ") + "mapping in "
                    + context.config().mappingsFolder()
                    + " has the dimension or fact " + name + "."
                    + (mappings.faults().isEmpty()
                            ? Suggestions.didYouMean(
                                            name,
                                            derived.stream()
                                                    .map(RebuildCommand::nameOf)
                                                    .toList())
                                    + " To retire one that was built and has no mapping, run drop " + name + "."
                            : " Fix the errors above."));
        });
    }

    private static String nameOf(Mapping mapping) {
        return mapping.derived().orElseThrow().name();
    }

    private String sentences(String dimension, RebuildCounts counts, Map<String, Long> rekeyed) {
        StringBuilder text = new StringBuilder(String.format(
                Locale.ROOT,
                dryRun
                        ? "Dry run, so nothing was written. %s would have %s.%nOf those it has now, %,d would stay, %,d would split and %,d would merge."
                        : "Rebuilt %s with %s.%nOf those it had, %,d stayed, %,d split and %,d merged.",
                dimension,
                Text.count(counts.versions(), "version"),
                counts.stayed(),
                counts.split(),
                counts.merged()));
        rekeyed.forEach((fact, rows) -> text.append(
                "\nIn " + fact + ", " + Text.count(rows, "fact") + (dryRun ? " would get" : " got") + " new keys."));
        if (counts.merged() > 0) {
            text.append("\nThe view " + dimension
                    + "_keys leads from each old surrogate key to the version that covers it, if one does.");
        }
        return text.toString();
    }
}
