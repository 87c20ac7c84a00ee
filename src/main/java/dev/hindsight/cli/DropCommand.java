package dev.hindsight.cli;

import dev.hindsight.archive.Archive;
import dev.hindsight.config.Mapping;
import dev.hindsight.fact.Fact;
import dev.hindsight.fact.Retirement;
import dev.hindsight.fact.Star;
import dev.hindsight.operate.RunLog;
import dev.hindsight.output.Format;
import dev.hindsight.report.ExitStatus;
import dev.hindsight.report.Failure;
import dev.hindsight.report.Reporter;
import dev.hindsight.warehouse.Warehouse;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "drop",
        description = "Retire a dimension or fact table, with its views. The archive and the key map stay.",
        footer = {
            "%nWithout --yes it only says what it would do. If it is cut off, run it again.",
            "%nExample:",
            "  hindsight drop dim_customer",
            "  hindsight drop dim_customer --yes"
        })
final class DropCommand implements Subcommand {
    private static final List<String> FIELDS =
            List.of("name", "kind", "dropped", "objects", "facts", "views", "foreign_keys", "mapping");

    @Parameters(paramLabel = "NAME", description = "Of the dimension or fact table.")
    private String name;

    @Option(names = "--yes", description = "Drop it.")
    private boolean yes;

    @Mixin
    private FormatOption format;

    @Override
    public ExitStatus run(Context context) {
        Retirement retirement;
        try (Warehouse warehouse = yes ? context.openWarehouseForWriting() : context.openWarehouseForReading()) {
            Archive archive = Archive.open(warehouse);
            Star star = new Star(archive);
            RunLog runs = new RunLog(warehouse);
            if (star.find(name).isEmpty() && wasCutOff(runs)) {
                context.reporter().note(name + " is dropped already: the last drop was cut off after its work.");
                return ExitStatus.DONE;
            }
            retirement = Retirement.of(warehouse, star, star.named(name));
            if (yes) {
                carryOut(retirement, archive, runs);
            }
        }
        Optional<Mapping> mapping = NamingMapping.in(context).of(name);
        if (format.get() == Format.TABLE) {
            context.println(sentences(retirement));
        } else {
            context.printRows(format.get(), FIELDS, Collections.singletonList(new @Nullable Object[] {
                retirement.table().name(),
                kind(retirement),
                yes,
                retirement.relations(),
                retirement.facts(),
                retirement.views(),
                foreignKeys(retirement),
                mapping.map(each -> each.file().toString()).orElse(null)
            }));
        }
        warn(retirement, context.reporter());
        mapping.ifPresent(each -> context.reporter().warn(stillMapped(each)));
        return ExitStatus.DONE;
    }

    private boolean wasCutOff(RunLog runs) {
        return runs.latest(1).stream()
                .anyMatch(run -> run.command().equalsIgnoreCase("drop " + name)
                        && !Integer.valueOf(0).equals(run.exitStatus()));
    }

    private static void carryOut(Retirement retirement, Archive archive, RunLog runs) {
        String table = retirement.table().name();
        if (retirement.isNeeded()) {
            throw Failure.badInput(
                    table + " is not dropped, as these still need it. " + String.join(" ", needs(retirement)));
        }
        runs.record(
                "drop " + table,
                () -> {
                    retirement.carryOut(archive);
                    return retirement;
                },
                done -> 0);
    }

    private static String kind(Retirement retirement) {
        return retirement.table() instanceof Fact ? "fact" : "dimension";
    }

    private static List<String> foreignKeys(Retirement retirement) {
        return retirement.foreignKeys().stream()
                .map(key -> key.name() + " of " + key.table())
                .toList();
    }

    private static List<String> needs(Retirement retirement) {
        List<String> needs = new ArrayList<>();
        retirement
                .facts()
                .forEach(fact -> needs.add("The fact " + fact + " looks it up: run drop " + fact
                        + ", or take the lookup out of its mapping and run rebuild " + fact + "."));
        retirement.views().forEach(view -> needs.add("The view " + view + " reads it: change or remove that in SQL."));
        foreignKeys(retirement)
                .forEach(key -> needs.add("The foreign key " + key + " points at it: remove that in SQL."));
        return needs;
    }

    private String sentences(Retirement retirement) {
        String table = retirement.table().name();
        List<String> views = retirement.relations().stream()
                .filter(relation -> !relation.equals(table))
                .toList();
        List<String> lines = new ArrayList<>();
        lines.add((yes ? "Dropped the " : "This would drop the ") + kind(retirement) + " " + table
                + ", with its bookkeeping"
                + (views.isEmpty()
                        ? ""
                        : (views.size() == 1 ? " and its view " : " and its views ") + String.join(" and ", views))
                + "." + (retirement.relations().contains(table) ? "" : " Its table was gone already."));
        lines.add(
                retirement.table() instanceof Fact
                        ? "The archive stays, so a mapping can build it again."
                        : "The archive, the key map and any adopted rows stay, so a mapping can build it again with the same"
                                + " surrogate keys.");
        if (retirement.isNeeded()) {
            lines.add("\nIt cannot be dropped while these need it:");
            needs(retirement).forEach(need -> lines.add("- " + need));
        }
        if (!yes) {
            lines.add("\nNothing was changed. " + (retirement.isNeeded() ? "After that, add" : "Add")
                    + " --yes to drop it.");
        }
        return String.join("\n", lines);
    }

    private void warn(Retirement retirement, Reporter reporter) {
        retirement
                .strangers()
                .forEach(stranger -> reporter.warn(stranger
                        + " is not what Hindsight made under that name, so it stays, and erase does not reach it."));
        if (!retirement.inferredFrom().isEmpty()) {
            reporter.warn("Members that it has inferred stay in their dimensions and key maps, with their values of "
                    + String.join(", ", retirement.inferredFrom()) + ". No erasure reaches them there.");
        }
        if (!retirement.usersColumns().isEmpty()) {
            reporter.warn("Columns that are not Hindsight's " + (yes ? "went" : "would go") + " with the table: "
                    + String.join(", ", retirement.usersColumns()) + ".");
        }
    }

    private static String stillMapped(Mapping mapping) {
        return mapping.file() + " still names "
                + mapping.derived().orElseThrow().name()
                + ", so the next load would build it again. To prevent that and go on archiving " + mapping.source()
                + ", leave only source in that file, with any key, exclude and types. A table that no mapping names or joins"
                + " is no longer archived, and CDC cleanup takes its changes for good.";
    }
}
