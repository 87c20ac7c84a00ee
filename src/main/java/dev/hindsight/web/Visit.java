package dev.hindsight.web;

import dev.hindsight.archive.Archive;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.audit.Activity;
import dev.hindsight.audit.Audit;
import dev.hindsight.audit.Moment;
import dev.hindsight.audit.Notice;
import dev.hindsight.cdc.TableName;
import dev.hindsight.config.Config;
import dev.hindsight.output.Text;
import dev.hindsight.report.Failure;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;

/** One request: what it asks, the archive that is open for it, and the notices that its answers have given so far. */
record Visit(Config config, Archive archive, Address address, List<Notice> notices) {
    Audit audit() {
        return new Audit(archive, notices::add);
    }

    boolean noticed(Notice.Kind kind) {
        return notices.stream().anyMatch(notice -> notice.kind() == kind);
    }

    /** A table's states do not show which rows came from a repair, so a notice names the repairs that bear on them. */
    void noteRepairs(Predicate<Activity.Repaired> touches, String consequence) {
        List<Activity.Repaired> repairs = new Activity(archive.warehouse(), table())
                .repairs().stream().filter(touches).toList();
        if (!repairs.isEmpty()) {
            Activity.Repaired last = repairs.get(repairs.size() - 1);
            String which =
                    repairs.size() == 1 ? "A repair at " : Text.count(repairs.size(), "repair") + ", the last at ";
            notices.add(new Notice(
                    Notice.Kind.REPAIR,
                    which + last.lsn() + " (" + Words.time(last.time()) + ")" + (repairs.size() == 1 ? "" : ",")
                            + " took values from a snapshot of the source. " + consequence));
        }
    }

    boolean asks(String parameter) {
        return !address.get(parameter).isBlank();
    }

    ArchivedTable table() {
        return archive.table(parsed("table", TableName::parse));
    }

    Moment moment(String parameter) {
        return parsed(parameter, Moment::parse);
    }

    /** The key's first values. A form sends its empty fields too. */
    List<String> leadingKey() {
        List<String> values = new ArrayList<>(address.all("key"));
        while (!values.isEmpty() && values.get(values.size() - 1).isEmpty()) {
            values.remove(values.size() - 1);
        }
        return values;
    }

    <T> T parsed(String parameter, Function<String, T> parser) {
        try {
            return parser.apply(address.get(parameter).strip());
        } catch (IllegalArgumentException e) {
            throw Failure.badInput("Check “" + parameter + "”: " + e.getMessage() + ".");
        }
    }
}
