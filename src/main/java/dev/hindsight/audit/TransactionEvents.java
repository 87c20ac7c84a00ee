package dev.hindsight.audit;

import static java.util.Objects.requireNonNull;

import dev.hindsight.archive.Archive;
import dev.hindsight.archive.catalog.Gap;
import dev.hindsight.archive.catalog.OpenGap;
import dev.hindsight.archive.layout.ArchiveLayout;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.archive.layout.Origin;
import dev.hindsight.cdc.Lsn;
import dev.hindsight.cdc.SqlType;
import dev.hindsight.output.Text;
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.Dialect;
import dev.hindsight.warehouse.Sql;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jooq.Select;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/** Everything that one source transaction changed, table by table. */
final class TransactionEvents {
    private final Archive archive;
    private final Lsn lsn;
    private final Notices notices;
    private final List<Part> parts;

    /** A run of one table's rows that has the LSN. */
    record Part(ArchivedTable table, Timeline.Span rows, Instant commitTime, boolean repair, long changes) {
        Eras eras() {
            return new Eras(table);
        }

        int era() {
            return eras().ofRow(rows.upTo());
        }

        int laterEras() {
            return eras().latest() - era();
        }
    }

    /** @param near where several transactions have the LSN, a time close to the commit of the one that is meant */
    TransactionEvents(Archive archive, Lsn lsn, @Nullable Instant near, Notices notices) {
        this.archive = archive;
        this.lsn = lsn;
        this.notices = notices;
        List<Part> found = new ArrayList<>();
        archive.tables().forEach(table -> find(table, found));
        List<Part> changes = found.stream().filter(part -> !part.repair()).toList();
        parts = changes.isEmpty() ? found : meant(changes, near);
        if (found.isEmpty()) {
            notices.give(Notice.Kind.NOT_FOUND, "No archived transaction committed at " + lsn + ".");
        } else if (changes.isEmpty()) {
            found.forEach(part -> notices.give(
                    Notice.Kind.REPAIR,
                    part.table(),
                    "this is a repair, and no transaction of the source's: a snapshot differed from the archive. When"
                            + " and how the rows changed is unknown."));
        } else {
            found.stream()
                    .filter(Part::repair)
                    .forEach(part -> notices.give(
                            Notice.Kind.REPAIR,
                            part.table(),
                            "a repair also has this LSN. It is no part of the transaction.",
                            new Notice.Lead.Repaired(
                                    part.table().name(), part.rows().after() + 1)));
        }
        archive.tables().forEach(this::noteIfUncovered);
    }

    private void find(ArchivedTable table, List<Part> found) {
        Dialect dialect = archive.warehouse().dialect();
        Alias a = Alias.of(dialect.table(table.registration().archiveTable()), "a");
        Select<?> query = DSL.select(
                        a.get(ArchiveLayout.TRANSACTION),
                        DSL.max(a.get(ArchiveLayout.ROW)).as("last_row"),
                        DSL.max(a.get(ArchiveLayout.COMMIT_TIME)).as("commit_time"),
                        DSL.max(Sql.flag(ArchiveLayout.isOf(a, Origin.REPAIR))).as("repair"),
                        DSL.sum(Sql.flag(Pairs.endsAChange(a))).as("changes"))
                .from(a.table())
                .where(a.get(ArchiveLayout.LSN).eq(dialect.literal(lsn.bytes(), SqlType.LSN)))
                .groupBy(a.get(ArchiveLayout.TRANSACTION))
                .orderBy(a.get(ArchiveLayout.TRANSACTION));
        Sql.forEach(
                archive.warehouse(),
                query,
                List.of(SqlType.BIGINT, SqlType.BIGINT, SqlType.TIMESTAMP, SqlType.BIGINT, SqlType.BIGINT),
                row -> found.add(new Part(
                        table,
                        new Timeline.Span((Long) requireNonNull(row[0]) - 1, (Long) requireNonNull(row[1]), false),
                        ((LocalDateTime) requireNonNull(row[2])).toInstant(ZoneOffset.UTC),
                        Long.valueOf(1).equals(row[3]),
                        (Long) requireNonNull(row[4]))));
    }

    /** The parts of the transaction nearest to a time, or else of the latest. */
    private List<Part> meant(List<Part> changes, @Nullable Instant near) {
        List<List<Part>> uses = uses(changes);
        List<Part> meant = near == null
                ? uses.get(0)
                : Collections.min(uses, Comparator.comparing(use -> apart(use.get(0), near)));
        Part first = meant.get(0);
        if (uses.size() > 1) {
            List<Notice.Lead.Namesake> others = uses.stream()
                    .filter(use -> !use.equals(meant))
                    .map(use -> new Notice.Lead.Namesake(lsn, use.get(0).commitTime()))
                    .toList();
            Part oldest = uses.get(uses.size() - 1).get(0);
            String since =
                    oldest.laterEras() > 0 ? oldest.eras().whatEnded(oldest.era()) : "the source's log started anew";
            notices.give(
                    Notice.Kind.AMBIGUOUS_MOMENT,
                    "Since " + since + ", several transactions have " + lsn + ". This is "
                            + (meant.equals(uses.get(0)) ? "the latest" : "an earlier one") + ". Another committed at "
                            + others.stream()
                                    .map(other -> Text.spoken(other.committed(), notices.zone()))
                                    .collect(Collectors.joining(", and another at "))
                            + ".",
                    others.toArray(Notice.Lead[]::new));
        }
        if (first.laterEras() > 0) {
            notices.give(
                    Notice.Kind.AMBIGUOUS_MOMENT,
                    "This transaction" + first.eras().isFromBeforeTheEndOf(first.era()));
        }
        return meant;
    }

    /** Latest first. Only a restore or a new database lets an LSN name two transactions, and commit times tell them apart. */
    private List<List<Part>> uses(List<Part> changes) {
        if (archive.tables().stream().allMatch(table -> new Eras(table).latest() == 0)) {
            return List.of(changes);
        }
        List<List<Part>> uses = new ArrayList<>();
        List<Part> left = new ArrayList<>(changes);
        while (!left.isEmpty()) {
            Part newest = Collections.max(
                    left,
                    Comparator.comparingLong((Part part) -> -part.laterEras()).thenComparing(Part::commitTime));
            Map<Integer, Part> byTable = new LinkedHashMap<>();
            left.stream()
                    .filter(part -> apart(part, newest.commitTime()).toSeconds() == 0)
                    .forEach(part -> byTable.put(part.table().id(), part));
            uses.add(List.copyOf(byTable.values()));
            left.removeAll(byTable.values());
        }
        return uses;
    }

    private static Duration apart(Part part, Instant time) {
        return Duration.between(part.commitTime(), time).abs();
    }

    /** The transaction may have changed a table whose archive does not cover it, or has it among rows in doubt. */
    private void noteIfUncovered(ArchivedTable table) {
        List<Part> own =
                parts.stream().filter(part -> part.table().id() == table.id()).toList();
        boolean changed = own.stream().anyMatch(part -> !part.repair());
        Eras eras = new Eras(table);
        if (!changed && eras.passing(lsn).isEmpty()) {
            if (lsn.isBefore(table.registration().startLsn())) {
                notices.beforeArchive(table);
            } else if (lsn.isAfter(table.position().lsn())) {
                notices.afterArchive(table);
            }
        }
        for (Gap gap : table.gaps()) {
            boolean within = lsn.isAfter(gap.afterLsn()) && lsn.isBefore(gap.beforeLsn());
            boolean inDoubt =
                    gap.cause() == Gap.Cause.DISAGREED && own.stream().anyMatch(part -> part.era() == eras.before(gap));
            // A repair just past the source's end takes the last commit's LSN.
            boolean itsRepair = !changed
                    && !own.isEmpty()
                    && (lsn.equals(gap.beforeLsn()) || lsn.next().equals(gap.beforeLsn()));
            if ((within && (!changed || inDoubt)) || itsRepair) {
                notices.gap(table, gap);
            }
        }
        OpenGap open = table.openGap();
        if (open != null && own.stream().allMatch(part -> part.laterEras() == 0)) {
            // Another log's transaction, which other tables may hold by now, can have any LSN.
            boolean ofAnotherLog = open.cause().restartsLog()
                    && (parts.isEmpty() || parts.stream().anyMatch(part -> part.era() > 0 && part.laterEras() == 0));
            notices.openGap(table, open, lsn.isAfter(open.afterLsn()) || (!changed && ofAnotherLog));
        }
    }

    List<Part> parts() {
        return parts;
    }

    /** One part's changes. Here a column counts as changed by its values, not by the mask. */
    Items<Event> events(Part part, Projection projection) {
        if (!projection.filters()) {
            LoggedChanges logged = new LoggedChanges(
                    archive.warehouse(), projection, part.rows(), part.repair() ? Event.Kind.REPAIR : null);
            return (slice, action) -> logged.read(slice, change -> action.accept(requireNonNull(change.event())));
        }
        return Items.streamed(action -> ImageReader.forEachChange(
                archive.warehouse(), part.table(), part.rows()::includes, (removed, added) -> {
                    Event event = projection.event(removed, added);
                    if (projection.concerns(event)) {
                        action.accept(event);
                    }
                }));
    }
}
