package dev.hindsight.cli;

import static java.util.Objects.requireNonNull;

import dev.hindsight.archive.layout.Origin;
import dev.hindsight.archive.layout.Stamp;
import dev.hindsight.audit.Event;
import dev.hindsight.audit.Row;
import dev.hindsight.cdc.TableName;
import dev.hindsight.output.Text;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Events for a person: a heading each, then the old and new values of what changed. */
final class EventText implements AutoCloseable {
    private static final String INDENT = "    ";
    private static final int WIDEST = 120;

    private final Writer out;
    private final int width;
    private final ZoneId zone;
    private final Heading heading;
    private final Map<TableName, Long> tables;
    private boolean started;

    /** What tells one event of an answer from the next. */
    enum Heading {
        COMMIT,
        KEY,
        TRANSACTION
    }

    /** @param tables of a transaction, with its changes in each */
    EventText(OutputStream out, int width, ZoneId zone, Heading heading, Map<TableName, Long> tables) {
        this.zone = zone;
        this.tables = tables;
        this.out = new BufferedWriter(new OutputStreamWriter(out, StandardCharsets.UTF_8));
        this.width = Math.min(width, WIDEST);
        this.heading = heading;
    }

    void print(Event event) {
        if (heading == Heading.TRANSACTION && !started) {
            transaction(requireNonNull(event.stamp()));
        }
        started = true;
        line(heading(event).stripTrailing()
                + (event.changedBy() == null ? "" : "  by " + Text.readable(event.changedBy())));
        if (event.before() != null && event.after() != null) {
            changes(event.before(), event.after(), event.changed());
        } else {
            values(event);
        }
    }

    private void transaction(Stamp stamp) {
        line((stamp.origin() == Origin.REPAIR ? "Repair     " : "Committed  ") + time(stamp.commitTime()) + "  "
                + stamp.lsn());
        if (stamp.beginTime() != null) {
            line("Began      " + time(stamp.beginTime()) + (stamp.beginLsn() == null ? "" : "  " + stamp.beginLsn()));
        }
        if (stamp.transactionId() != null) {
            line("Id         " + Text.of(stamp.transactionId()));
        }
        if (tables.size() > 1) {
            tables.forEach((table, changes) ->
                    line("Table      " + Text.neutralised(table.toString()) + ", " + Text.count(changes, "change")));
        }
        line("");
    }

    private String time(@Nullable Instant time) {
        return time == null ? "NULL" : Text.of(time, zone);
    }

    private String heading(Event event) {
        String kind = event.kind().toString();
        if (event.kind() == Event.Kind.REPAIR && (event.before() == null || event.after() == null)) {
            kind += event.before() == null ? " (row found)" : " (row gone)";
        }
        Event.Adopted version = event.adopted();
        if (version != null) {
            return kind + "  " + time(version.validFrom())
                    + (version.validTo() == null ? " onwards" : " to " + time(version.validTo())) + "  "
                    + Text.neutralised(version.dimension()) + " key " + version.surrogateKey();
        }
        Stamp stamp = event.stamp();
        return switch (heading) {
            case COMMIT ->
                stamp == null || stamp.lsn() == null
                        ? kind + "  as the archive began"
                        : kind + "  " + time(stamp.commitTime()) + "  " + stamp.lsn();
            case KEY -> kind + "  " + Text.readable(event.key());
            case TRANSACTION ->
                kind + "  " + Text.neutralised(event.table().name().toString()) + "  " + Text.readable(event.key());
        };
    }

    private void changes(Row before, Row after, List<String> changed) {
        int names = changed.stream()
                .mapToInt(name -> Text.neutralised(name).length())
                .max()
                .orElse(0);
        for (String name : changed) {
            int column = after.columns().indexOf(name);
            String label = INDENT
                    + Text.neutralised(name)
                    + " ".repeat(names - Text.neutralised(name).length() + 2);
            String old = value(before, column);
            String now = value(after, column);
            boolean fits = label.length() + old.length() + now.length() + " -> ".length() <= width;
            line(label + old + (fits ? " -> " : "\n" + " ".repeat(label.length() - "-> ".length()) + "-> ") + now);
            if (before.values()[column] instanceof String was
                    && after.values()[column] instanceof String is
                    && Math.min(was.length(), is.length()) > width) {
                int same = was.codePointCount(0, Math.max(0, Arrays.mismatch(was.toCharArray(), is.toCharArray())));
                line(" ".repeat(label.length()) + "(they first differ after " + Text.count(same, "character") + ")");
            }
        }
        if (changed.isEmpty()) {
            line(INDENT + "(no value changed)");
        }
    }

    /** A whole row, as few lines as fit. NULLs are only counted, since a wide table is often mostly those. */
    private void values(Event event) {
        Row row = event.row();
        Set<String> inHeading =
                heading == Heading.COMMIT ? Set.of() : event.key().keySet();
        List<String> parts = new ArrayList<>();
        List<String> nulls = new ArrayList<>();
        for (int i = 0; i < row.columns().size(); i++) {
            String name = row.columns().get(i);
            if (row.blanks()[i] != Row.Blank.NOT_CAPTURED && !inHeading.contains(name)) {
                (row.shown(i) == null ? nulls : parts).add(Text.neutralised(name) + ": " + value(row, i));
            }
        }
        parts.addAll(nulls.size() > 2 ? List.of("(" + nulls.size() + " more are NULL)") : nulls);
        StringBuilder line = new StringBuilder();
        for (String part : parts) {
            if (!line.isEmpty() && line.length() + part.length() + 2 > width) {
                line(line.toString());
                line.setLength(0);
            }
            line.append(line.isEmpty() ? INDENT : "  ").append(part);
        }
        if (!line.isEmpty()) {
            line(line.toString());
        }
    }

    /** Text that could be taken for nothing, or for part of this layout, is in quotes. */
    private static String value(Row row, int column) {
        String shown = Text.readable(row.shown(column));
        boolean unclear = row.values()[column] instanceof String text
                && !shown.startsWith("\"")
                && (text.isEmpty() || text.startsWith("(") || text.contains("->") || text.contains("  "));
        return unclear ? Text.quoted(shown) : shown;
    }

    private void line(String text) {
        try {
            out.write(text);
            out.write('\n');
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        try {
            out.flush();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
