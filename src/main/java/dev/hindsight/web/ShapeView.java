package dev.hindsight.web;

import static java.util.Objects.requireNonNull;

import dev.hindsight.archive.catalog.Shape;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.cdc.ColumnDdl;
import dev.hindsight.cdc.Lsn;
import dev.hindsight.output.Text;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A table's columns from some point on, marked where they differ from those before, and why a type comes before its DDL. */
record ShapeView(String kind, String remark, List<Line> columns, List<String> early) {
    /** A column, and its type as it was removed, as it was added, or as it stayed. */
    record Line(String column, @Nullable String removed, @Nullable String added, @Nullable String kept) {}

    static ShapeView of(ArchivedTable table, @Nullable Shape previous, Shape shape, Visit visit) {
        List<String> early = widenedEarly(table, previous, shape, visit);
        String instance = Text.neutralised(shape.instanceName());
        if (previous == null) {
            return new ShapeView(
                    "first shape",
                    "The archive began, from the capture instance " + instance + ".",
                    lines(table, shape, shape),
                    early);
        }
        List<Line> lines = lines(table, previous, shape);
        if (previous.instanceName().equalsIgnoreCase(shape.instanceName())
                && Objects.equals(previous.instanceObjectId(), shape.instanceObjectId())) {
            return new ShapeView("shape", "Archived rows have these columns from here on.", lines, early);
        }
        return table.gaps().stream().anyMatch(gap -> gap.beforeLsn().equals(shape.fromLsn()))
                ? new ShapeView(
                        "new instance",
                        "The archive resumed, from the capture instance " + instance + ".",
                        lines,
                        early)
                : new ShapeView(
                        "hand-over",
                        "From the capture instance " + Text.neutralised(previous.instanceName()) + " to " + instance
                                + ".",
                        lines,
                        early);
    }

    /** A sentence for each column that has a type here which only a later statement gives it. */
    private static List<String> widenedEarly(ArchivedTable table, @Nullable Shape previous, Shape shape, Visit visit) {
        Lsn from = requireNonNull(shape.fromLsn());
        List<String> remarks = new ArrayList<>();
        for (Shape.Slot slot : shape.columns()) {
            if (previous != null
                    && previous.column(slot.name())
                            .filter(old -> old.type().equals(slot.type()))
                            .isPresent()) {
                continue;
            }
            table.ddl().stream()
                    .filter(ddl -> previous == null || ddl.lsn().isAfter(requireNonNull(previous.fromLsn())))
                    .filter(ddl -> ColumnDdl.typesGiven(ddl.command(), table.name(), slot.name())
                            .contains(slot.type()))
                    .findFirst()
                    .filter(ddl -> ddl.lsn().isAfter(from))
                    .ifPresent(
                            ddl -> remarks.add(
                                    "The column " + Text.neutralised(slot.name()) + " only became " + slot.type()
                                            + " by its DDL of " + visit.time(ddl.commitTime())
                                            + ". SQL Server also widens the changes that CDC still holds, so earlier ones were archived in that type."));
        }
        return remarks;
    }

    /** A column is the same through changes of name and type, but not when its name is used again. */
    private static List<Line> lines(ArchivedTable table, Shape previous, Shape shape) {
        Map<Integer, Shape.Slot> before = new LinkedHashMap<>();
        previous.columns().stream()
                .filter(slot -> !slot.dropped())
                .forEach(slot -> before.put(table.root(slot.number()), slot));
        List<Line> lines = new ArrayList<>();
        shape.columns().stream().filter(slot -> !slot.dropped()).forEach(slot -> {
            Shape.Slot old = before.remove(table.root(slot.number()));
            String name = Text.neutralised(slot.name());
            if (old == null) {
                lines.add(new Line(name, null, type(slot), null));
            } else {
                String names =
                        old.name().equals(slot.name()) ? name : name + " (was " + Text.neutralised(old.name()) + ")";
                lines.add(
                        type(old).equals(type(slot))
                                ? new Line(names, null, null, type(slot))
                                : new Line(names, type(old), type(slot), null));
            }
        });
        before.values().forEach(gone -> lines.add(new Line(Text.neutralised(gone.name()), type(gone), null, null)));
        return lines;
    }

    private static String type(Shape.Slot slot) {
        return slot.type() + (slot.computed() ? ", computed" : "");
    }
}
