package dev.hindsight.audit;

import static java.util.Objects.requireNonNull;

import dev.hindsight.archive.catalog.Gap;
import dev.hindsight.archive.layout.ArchiveLayout;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.archive.layout.Origin;
import dev.hindsight.archive.layout.Stamp;
import dev.hindsight.cdc.Lsn;
import dev.hindsight.cdc.Operation;
import dev.hindsight.cdc.SqlType;
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.Dialect;
import dev.hindsight.warehouse.Sql;
import dev.hindsight.warehouse.Warehouse;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jooq.Field;
import org.jooq.impl.DSL;
import org.jooq.impl.SQLDataType;

/** When a table or a record changed, without what changed. */
public record Activity(Warehouse warehouse, ArchivedTable table) {
    /** The differences that one comparison with the source appended. */
    public record Repaired(Lsn lsn, Instant time) {
        public boolean isSeenAt(Moment moment) {
            return !moment.isBefore(lsn, time);
        }
    }

    /** Oldest first. */
    public List<Repaired> repairs() {
        Alias a = Alias.of(warehouse.dialect().table(table.registration().archiveTable()), "a");
        List<Field<?>> stamp = a.all(List.of(ArchiveLayout.LSN, ArchiveLayout.COMMIT_TIME, ArchiveLayout.TRANSACTION));
        List<Repaired> repairs = new ArrayList<>();
        Sql.forEach(
                warehouse,
                DSL.selectDistinct(stamp)
                        .from(a.table())
                        .where(ArchiveLayout.isOf(a, Origin.REPAIR))
                        .orderBy(a.get(ArchiveLayout.TRANSACTION)),
                List.of(SqlType.LSN, SqlType.TIMESTAMP, SqlType.BIGINT),
                row -> repairs.add(new Repaired(
                        Lsn.of((byte[]) requireNonNull(row[0])),
                        ((LocalDateTime) requireNonNull(row[1])).toInstant(ZoneOffset.UTC))));
        return repairs;
    }

    /** Inserts, updates and deletes by the UTC day of their commit, from a day on. Quiet days are left out. */
    public Map<LocalDate, Long> changesPerDay(LocalDate first) {
        Dialect dialect = warehouse.dialect();
        Alias a = Alias.of(dialect.table(table.registration().archiveTable()), "a");
        Field<Object> committed = a.get(ArchiveLayout.COMMIT_TIME);
        Alias days = Alias.of(
                DSL.select(committed.cast(SQLDataType.LOCALDATE).as("commit_day"))
                        .from(a.table())
                        .where(committed.ge(dialect.literal(first.atStartOfDay(), SqlType.TIMESTAMP)))
                        .and(ArchiveLayout.isOf(a, Origin.CHANGE))
                        .and(a.number(ArchiveLayout.OPERATION).ne(DSL.inline((long) Operation.BEFORE_UPDATE.code()))),
                "d");
        Field<Object> day = days.get("commit_day");
        Map<LocalDate, Long> counts = new TreeMap<>();
        Sql.forEach(
                warehouse,
                DSL.select(day, DSL.count().as("changes")).from(days.table()).groupBy(day),
                List.of(SqlType.parse("date"), SqlType.BIGINT),
                row -> counts.put((LocalDate) requireNonNull(row[0]), (Long) requireNonNull(row[1])));
        return counts;
    }

    /** For each gap, the key's first change on its far side, if any. After a restore neither LSNs nor times would tell. */
    public Map<Gap, Stamp> firstChangesAfterGaps(RecordKey key) {
        Map<Gap, Stamp> first = new HashMap<>();
        if (!table.gaps().isEmpty()) {
            long from = table.gaps().get(0).firstRow();
            table.layout()
                    .forEach(
                            warehouse,
                            row -> key.matches(warehouse.dialect(), row)
                                    .and(row.number(ArchiveLayout.ROW).ge(DSL.inline(from)))
                                    .andNot(ArchiveLayout.isOf(row, Origin.INITIAL)),
                            row -> table.gaps().stream()
                                    .filter(gap -> gap.firstRow() <= row.number())
                                    .forEach(gap -> first.putIfAbsent(gap, row.stamp())));
        }
        return first;
    }
}
