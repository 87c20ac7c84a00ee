package dev.hindsight.cli;

import dev.hindsight.archive.Archive;
import dev.hindsight.audit.Answer;
import dev.hindsight.audit.AnswerFile;
import dev.hindsight.audit.Event;
import dev.hindsight.audit.Fields;
import dev.hindsight.audit.Notice;
import dev.hindsight.audit.Period;
import dev.hindsight.cdc.TableName;
import dev.hindsight.output.Format;
import dev.hindsight.output.RowPrinter;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Prints an audit answer in the chosen format, and its notices to standard error. */
final class AuditPrinter {
    private final Context context;
    private final Format format;
    private final Archive archive;
    private final ZoneId zone;
    private final List<String> notices = new ArrayList<>();

    AuditPrinter(Context context, Format format, Archive archive, ZoneId zone) {
        this.context = context;
        this.format = format;
        this.archive = archive;
        this.zone = zone;
    }

    void notice(Notice notice) {
        notices.add(notice.text());
        String text = notice.text()
                + notice.leads().stream().limit(1).map(AuditPrinter::next).collect(Collectors.joining());
        if (notice.kind() == Notice.Kind.AFTER_REPAIR) {
            remark(text);
        } else {
            context.reporter().warn(text);
        }
    }

    /** For a person. Beside CSV or JSON Lines, a script may take any line on standard error for a warning. */
    private void remark(String text) {
        if (format == Format.TABLE || !context.isPiped() || !zone.equals(ZoneOffset.UTC)) {
            context.reporter().note(text);
        }
    }

    /** A notice's own text says enough of the other leads. */
    private static String next(Notice.Lead lead) {
        if (lead instanceof Notice.Lead.Repaired) {
            return " changes --kind repair lists the repaired rows.";
        }
        return lead instanceof Notice.Lead.Namesake ? " Give its time as --at to see it." : "";
    }

    /** Says how the moments that were typed have been read. */
    void range(Answer<?> answer) {
        remark(answer.asked().range());
    }

    void range(Answer<?> answer, Period period) {
        if (!period.equals(Period.ALL)) {
            range(answer);
        }
    }

    /** @param tables of a transaction, with its changes in each */
    void events(Answer<Event> events, EventText.Heading heading, Map<TableName, Long> tables) {
        if (format == Format.TABLE) {
            try (EventText text = new EventText(context.out(), context.width(), zone, heading, tables)) {
                events.forEach(text::print);
            }
        } else {
            rows(events);
        }
    }

    <T> void rows(Answer<T> answer) {
        if (format == Format.XLSX) {
            new AnswerFile(archive, zone).write(answer, () -> notices, context.out(), () -> {});
            return;
        }
        Fields<T> fields = answer.fields(format);
        try (RowPrinter printer = context.printer(format, fields.names(), fields.types())) {
            answer.forEach(item -> printer.print(fields.of(item)));
        }
    }
}
