package dev.hindsight.web;

import dev.hindsight.audit.Notice;
import dev.hindsight.output.Text;

/** A notice above an answer. Its label says what its colour does. */
record Banner(String style, String label, String text) {
    static Banner of(Notice notice) {
        String text = Text.neutralised(notice.text());
        return switch (notice.kind()) {
            case GAP -> new Banner("gap", "Gap", text);
            case REPAIR -> new Banner("repair", "Repair", text);
            case ERASURE -> new Banner("erasure", "Erasure", text);
            case NOT_FOUND -> new Banner("note", "Not found", text);
            case AMBIGUOUS_MOMENT, AMBIGUOUS_KEY -> new Banner("repair", "Ambiguous", text);
            case BEFORE_ARCHIVE, AFTER_ARCHIVE, NO_SNAPSHOT, COLUMNS -> new Banner("note", "Note", text);
        };
    }
}
