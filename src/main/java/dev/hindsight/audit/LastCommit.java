package dev.hindsight.audit;

import dev.hindsight.archive.Archive;
import dev.hindsight.archive.catalog.Gap;
import dev.hindsight.archive.layout.ArchiveLayout;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.cdc.Lsn;
import dev.hindsight.cdc.SqlType;
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.Dialect;
import dev.hindsight.warehouse.Sql;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/** Finds the last commit up to a moment among all that the archives know, since it may have touched any table. */
public final class LastCommit {
    private final Archive archive;
    private final Moment moment;
    private final Eras eras;
    private final int era;
    private final List<Found> known = new ArrayList<>();

    /** @param restores how often the table's log had started anew by then */
    public record Found(Lsn lsn, Instant time, int restores) {}

    private LastCommit(Archive archive, Eras eras, int era, Moment moment) {
        this.archive = archive;
        this.eras = eras;
        this.era = era;
        this.moment = moment;
    }

    /**
     * @param table whose restores tell which use of an LSN is meant
     * @param latestLog whether the moment is known to lie after all of those
     */
    public static Optional<Found> upTo(Archive archive, ArchivedTable table, Moment moment, boolean latestLog) {
        Eras eras = new Eras(table);
        int era = latestLog ? eras.latest() : cut(archive, table, moment).era();
        Gap restore = era == 0 ? null : eras.endOf(era - 1);
        return restore != null && !latestLog && moment.isBefore(restore.beforeLsn(), restore.beforeTime())
                ? new LastCommit(archive, eras, era - 1, new Moment.AtLsn(restore.afterLsn())).find()
                : new LastCommit(archive, eras, era, moment).find();
    }

    private static Timeline.Cut cut(Archive archive, ArchivedTable table, Moment moment) {
        return new Timeline(archive, table, new Notices(ZoneOffset.UTC, unused -> {})).at(moment);
    }

    /** The LSNs of a table that has been through other restores cannot be compared. */
    private Optional<Found> find() {
        archive.tables().stream()
                .filter(table -> new Eras(table).latest() == eras.latest())
                .forEach(this::search);
        return known.stream().max(Comparator.comparing(Found::lsn));
    }

    private void search(ArchivedTable table) {
        Eras its = new Eras(table);
        if (era == its.latest()) {
            consider(table.position().commitLsn(), table.position().commitTime());
        }
        if (its.latest() == 0) {
            table.ddl().forEach(statement -> consider(statement.lsn(), statement.commitTime()));
        }
        table.gaps().stream()
                .filter(gap -> its.before(gap) == era)
                .forEach(gap -> consider(gap.afterLsn(), gap.afterTime()));
        table.gaps().stream()
                .filter(gap -> its.after(gap) == era)
                .forEach(gap -> consider(gap.beforeLsn(), gap.beforeTime()));
        searchRows(table, its);
        if (era == 0) {
            consider(table.registration().startLsn(), table.registration().startTime());
        }
    }

    private void searchRows(ArchivedTable table, Eras its) {
        Dialect dialect = archive.warehouse().dialect();
        long upTo = moment instanceof Moment.AtTime
                ? Math.min(its.lastRow(era), cut(archive, table, moment).row())
                : its.lastRow(era);
        Lsn highest = moment instanceof Moment.AtLsn at ? at.lsn() : Lsn.HIGHEST;
        Alias a = Alias.of(table.rows(dialect, its.firstRow(era) - 1, upTo), "a");
        long last = Sql.numbers(
                archive.warehouse(),
                DSL.select(DSL.max(a.number(ArchiveLayout.ROW)).as("last_row"))
                        .from(a.table())
                        .where(a.get(ArchiveLayout.LSN).le(dialect.literal(highest.bytes(), SqlType.LSN))))[0];
        table.layout()
                .forEach(
                        archive.warehouse(),
                        row -> row.number(ArchiveLayout.ROW).eq(DSL.inline(last)),
                        row -> consider(row.stamp().lsn(), row.stamp().commitTime()));
    }

    private void consider(@Nullable Lsn lsn, @Nullable Instant time) {
        if (lsn != null && time != null && !moment.isBefore(lsn, time)) {
            known.add(new Found(lsn, time, era));
        }
    }
}
