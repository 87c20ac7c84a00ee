package dev.hindsight.web;

import dev.hindsight.audit.Notice;
import dev.hindsight.output.Text;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A notice above an answer. Its label says what its colour does. */
record Banner(String style, String label, String text, List<Link> links) {
    private static final int UNFOLDED = 3;

    /** @param inAName the notice in a download's name */
    private record Look(String style, String label, String inAName) {}

    /** Notices of one kind. A page of a hundred tables may have one for each, so all but a few are folded, unless they are grave. */
    record Group(List<Banner> shown, List<Banner> folded) {
        @Nullable
        String more() {
            return folded.isEmpty() ? null : Text.count(folded.size(), "more such notice");
        }
    }

    static Stream<Group> allOf(Visit visit) {
        return Stream.of(Notice.Kind.values()).map(kind -> {
            List<Banner> all = visit.notices().stream()
                    .filter(notice -> notice.kind() == kind)
                    .map(notice -> of(notice, visit))
                    .toList();
            int shown = lookOf(kind).style().equals("gap") ? all.size() : Math.min(all.size(), UNFOLDED);
            return new Group(all.subList(0, shown), all.subList(shown, all.size()));
        });
    }

    private static Banner of(Notice notice, Visit visit) {
        Look look = lookOf(notice.kind());
        return new Banner(
                look.style(),
                look.label(),
                Text.neutralised(notice.text()),
                notice.leads().stream()
                        .map(lead -> link(lead, visit))
                        .filter(link -> !link.href().equals(visit.address().without(Address.PAGE, Address.ZONE)))
                        .toList());
    }

    static String inAName(Notice.Kind kind) {
        return lookOf(kind).inAName();
    }

    private static Look lookOf(Notice.Kind kind) {
        return switch (kind) {
            case DAMAGE -> new Look("gap", "Damage", "archive-damaged");
            case GAP -> new Look("gap", "Gap", "touches-a-gap");
            case ERASURE -> new Look("erasure", "Erasure", "with-erasures");
            case RESTORE -> new Look("gap", "Restore", "perhaps-undone");
            case BACKWARDS -> new Look("doubt", "Backwards", "backwards");
            case NOT_FOUND -> new Look("note", "Not found", "not-found");
            case BEFORE_ARCHIVE -> new Look("note", "Note", "before-the-archive");
            case AFTER_ARCHIVE -> new Look("note", "Note", "beyond-the-archive");
            case NO_SNAPSHOT -> new Look("note", "Note", "rows-missing");
            case AMBIGUOUS_MOMENT -> new Look("doubt", "Ambiguous", "ambiguous-moment");
            case AMBIGUOUS_KEY -> new Look("doubt", "Ambiguous", "ambiguous-key");
            case DAY_ALONE -> new Look("doubt", "Start of the day", "without-that-day");
            case COLUMNS -> new Look("note", "Note", "columns-not-captured");
            case REPAIR, AFTER_REPAIR -> new Look("repair", "Repair", "touches-a-repair");
            case NOT_SEARCHED -> new Look("note", "Not searched", "not-all-searched");
            case EDITOR -> new Look("note", "Who", "editors-unchecked");
        };
    }

    private static Link link(Notice.Lead lead, Visit visit) {
        Address asked = visit.address().without(Address.PAGE);
        if (lead instanceof Notice.Lead.Repaired repair) {
            return new Link("Repaired records", Address.repaired(repair.table(), repair.firstRow()));
        } else if (lead instanceof Notice.Lead.WholeDay day) {
            return new Link("Include that day", asked.with(visit.asks("to") ? "to" : "at", day.end(), visit.zone()));
        } else if (lead instanceof Notice.Lead.Namesake other) {
            return new Link(
                    "Open the one of " + visit.time(other.committed()),
                    visit.transaction(other.lsn(), other.committed()));
        }
        return new Link("Swap them", asked.with("from", asked.get("to")).with("to", asked.get("from")));
    }
}
