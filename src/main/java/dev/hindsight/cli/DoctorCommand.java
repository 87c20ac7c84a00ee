package dev.hindsight.cli;

import dev.hindsight.cdc.TableName;
import dev.hindsight.output.Format;
import dev.hindsight.output.Text;
import dev.hindsight.report.ExitStatus;
import dev.hindsight.report.Failure;
import dev.hindsight.setup.Doctor;
import dev.hindsight.setup.Finding;
import dev.hindsight.setup.Finding.Verdict;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import org.apache.commons.text.WordUtils;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "doctor",
        description = "Check every prerequisite, and print the T-SQL that a DBA needs to meet them.",
        footer = {
            "%nIt changes nothing, and exits 4 if it finds a fault. What the login may not see is reported as unknown.",
            "%nExample:",
            "  hindsight doctor",
            "  hindsight doctor --interval 12h --sql > for-the-dba.sql"
        })
final class DoctorCommand implements Subcommand {
    private static final List<String> FIELDS = List.of("table", "check", "result", "message", "statements");
    private static final int INDENT = 25;
    private static final int NARROWEST_MESSAGE = 40;

    @Option(
            names = "--interval",
            paramLabel = "TIME",
            description =
                    "The planned time between loads, as in 12h. By default the recorded runs say, or it is a day.")
    private @Nullable Duration interval;

    @Option(names = "--sql", description = "Print only the T-SQL.")
    private boolean sqlOnly;

    @Mixin
    private FormatOption format;

    @Override
    public ExitStatus run(Context context) {
        if (sqlOnly && format.get() != Format.TABLE) {
            throw Failure.badInput("--sql prints a script, and takes no --format.");
        }
        Doctor.Report report = new Doctor(context.config(), interval, context.reporter()).examine();
        if (sqlOnly) {
            printScript(context, report);
            report.findings().stream()
                    .filter(finding -> finding.verdict() == Verdict.FAULT)
                    .forEach(fault -> context.reporter().warn(sentence(fault)));
        } else if (format.get() == Format.TABLE) {
            printForPeople(context, report);
        } else {
            context.printRows(
                    format.get(),
                    FIELDS,
                    report.findings().stream().map(DoctorCommand::row).toList());
        }
        return report.count(Verdict.FAULT) > 0 ? ExitStatus.FAULT_FOUND : ExitStatus.DONE;
    }

    private static void printForPeople(Context context, Doctor.Report report) {
        int width = Math.max(NARROWEST_MESSAGE, context.width() - INDENT);
        for (Finding finding : report.findings()) {
            String verdict = finding.verdict() == Verdict.FAULT ? "FAULT" : word(finding.verdict());
            context.println(String.format(Locale.ROOT, "%-9s%-16s", verdict, word(finding.check()))
                    + WordUtils.wrap(sentence(finding), width, "\n" + " ".repeat(INDENT), false));
        }
        context.println("\nFaults: " + report.count(Verdict.FAULT) + ". Warnings: " + report.count(Verdict.WARNING)
                + ". Unknown: " + report.count(Verdict.UNKNOWN) + ".");
        if (!report.script().isEmpty()) {
            context.println("\nFor the DBA to review and run (doctor --sql prints only this):\n\n");
            printScript(context, report);
        }
    }

    /** A line break in a name could end a comment, or put GO on a line of its own, so it appears as an escape. */
    private static void printScript(Context context, Doctor.Report report) {
        report.script().forEach(statement -> context.println(Text.neutralised(statement)));
    }

    private static String sentence(Finding finding) {
        return Text.neutralised((finding.table() == null ? "" : finding.table() + ": ") + finding.message());
    }

    private static String word(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT);
    }

    private static @Nullable Object[] row(Finding finding) {
        TableName table = finding.table();
        return new @Nullable Object[] {
            table == null ? null : table.toString(),
            word(finding.check()),
            word(finding.verdict()),
            finding.message(),
            finding.statements()
        };
    }
}
