package dev.hindsight.web;

import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.audit.Moment;
import dev.hindsight.cdc.TableName;
import dev.hindsight.output.Text;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * A page's heading, tabs and forms.
 *
 * @param title for the browser's tab and history
 * @param flags what a reader of any of the table's pages should know
 */
record Frame(String title, String heading, List<Flag> flags, List<Tab> tabs, List<Form> forms) {
    record Flag(String style, String label, Address href) {}

    record Tab(String label, Address href, boolean current) {}

    static Frame titled(String title) {
        return new Frame(title, title, List.of(), List.of(), List.of());
    }

    /** The tabs name fixed moments, so that what they open can be pasted into a ticket. */
    static Frame of(Visit visit, String current, String subject) {
        ArchivedTable table = visit.table();
        ZoneId zone = visit.zone();
        TableName name = table.name();
        boolean keyed = !table.registration().key().isEmpty();
        Instant end = table.position().commitTime();
        Moment latest = end == null ? new Moment.AtLsn(table.position().lsn()) : new Moment.AtTime(end);
        Map<String, Address> links = new LinkedHashMap<>();
        links.put(keyed ? "Records" : "Activity", Address.of(Address.TABLE, name));
        links.put("Changes", Address.of(Address.CHANGES, name));
        if (keyed) {
            links.put("As of", Address.of(Address.AS_OF, name).with("at", latest, zone));
            links.put(
                    "Difference",
                    Address.of(Address.DIFF, name)
                            .with("from", dayBeforeTheEnd(table), zone)
                            .with("to", latest, zone));
        }
        links.put("Schema", Address.of(Address.SCHEMA, name));
        List<Tab> tabs = links.entrySet().stream()
                .map(link -> new Tab(
                        link.getKey(), link.getValue(), link.getValue().path().equals(current)))
                .toList();
        return new Frame(subject + " · " + Words.name(table), Words.name(table), flags(table), tabs, List.of());
    }

    private static Moment dayBeforeTheEnd(ArchivedTable table) {
        Instant start = table.registration().startTime();
        Instant end = table.position().commitTime();
        Instant day = end == null ? null : end.minus(Duration.ofDays(1));
        return day == null || start == null || day.isBefore(start)
                ? new Moment.AtLsn(table.registration().startLsn())
                : new Moment.AtTime(day);
    }

    static List<Flag> flags(ArchivedTable table) {
        Address details = Address.of(Address.TABLE, table.name());
        List<Flag> flags = new ArrayList<>();
        if (table.openGap() != null) {
            flags.add(new Flag("gap", "open gap", details));
        }
        if (table.hasUnfinishedSnapshot()) {
            flags.add(new Flag("gap", "unfinished snapshot", details));
        }
        if (!table.gaps().isEmpty()) {
            flags.add(new Flag("gap", Text.count(table.gaps().size(), "gap"), details));
        }
        if (!table.erasures().isEmpty()) {
            flags.add(new Flag("erasure", Text.count(table.erasures().size(), "erasure"), details));
        }
        return flags;
    }

    Frame headed(String other) {
        return new Frame(title.replace(heading, other), other, flags, tabs, forms);
    }

    Frame with(Form... asked) {
        return new Frame(title, heading, flags, tabs, List.of(asked));
    }

    boolean tabbed() {
        return !tabs.isEmpty();
    }
}
