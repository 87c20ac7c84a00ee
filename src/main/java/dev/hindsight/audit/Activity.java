package dev.hindsight.audit;

import static java.util.Objects.requireNonNull;

import dev.hindsight.archive.catalog.Gap;
import dev.hindsight.archive.layout.ArchiveLayout;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.archive.layout.Origin;
import dev.hindsight.archive.layout.Stamp;
import dev.hindsight.cdc.Lsn;
import dev.hindsight.cdc.SqlType;
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.Dialect;
import dev.hindsight.warehouse.Sql;
import dev.hindsight.warehouse.Warehouse;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import org.jooq.CaseConditionStep;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.impl.DSL;

/** When a table or a record changed, without what changed. */
public record Activity(Warehouse warehouse, ArchivedTable table) {
    /** The differences that one comparison with the source appended. */
    record Repaired(Lsn lsn, Instant time, long firstRow) {}

    /** Those with some of the rows, oldest first. They are placed by their rows, since after a restore neither LSNs nor times are in order. */
    List<Repaired> repairs(Timeline.Span span, Function<Alias, Condition> rows) {
        Alias a = Alias.of(warehouse.dialect().table(table.registration().archiveTable()), "a");
        List<Field<?>> stamp = a.all(List.of(ArchiveLayout.LSN, ArchiveLayout.COMMIT_TIME, ArchiveLayout.TRANSACTION));
        List<Repaired> repairs = new ArrayList<>();
        Sql.summarise(
                warehouse,
                DSL.selectDistinct(stamp)
                        .from(a.table())
                        .where(span.includes(a), rows.apply(a), ArchiveLayout.isOf(a, Origin.REPAIR)),
                List.of(SqlType.LSN, SqlType.TIMESTAMP, SqlType.BIGINT),
                row -> repairs.add(new Repaired(
                        Lsn.of((byte[]) requireNonNull(row[0])),
                        ((LocalDateTime) requireNonNull(row[1])).toInstant(ZoneOffset.UTC),
                        (Long) requireNonNull(row[2]))));
        repairs.sort(Comparator.comparingLong(Repaired::firstRow));
        return repairs;
    }

    /** Inserts, updates and deletes by the day of their commit in a zone, over some days. Quiet days are left out. */
    public Map<LocalDate, Long> changesPerDay(LocalDate first, LocalDate last, ZoneId zone) {
        Dialect dialect = warehouse.dialect();
        Alias a = Alias.of(dialect.table(table.registration().archiveTable()), "a");
        Function<LocalDate, Condition> since = day -> a.get(ArchiveLayout.COMMIT_TIME)
                .ge(dialect.literal(
                        LocalDateTime.ofInstant(day.atStartOfDay(zone).toInstant(), ZoneOffset.UTC),
                        SqlType.TIMESTAMP));
        // Days are told apart by their first instants, so no engine needs to know the zone.
        CaseConditionStep<Long> dayNumber = DSL.when(since.apply(last), DSL.inline(last.toEpochDay()));
        for (LocalDate day = last.minusDays(1); !day.isBefore(first); day = day.minusDays(1)) {
            dayNumber = dayNumber.when(since.apply(day), DSL.inline(day.toEpochDay()));
        }
        Alias days = Alias.of(
                DSL.select(dayNumber.as("commit_day"))
                        .from(a.table())
                        .where(since.apply(first), since.apply(last.plusDays(1)).not())
                        .and(ArchiveLayout.isOf(a, Origin.CHANGE))
                        .and(Pairs.endsAChange(a)),
                "d");
        Field<Object> day = days.get("commit_day");
        Map<LocalDate, Long> counts = new TreeMap<>();
        Sql.summarise(
                warehouse,
                DSL.select(day, DSL.count().as("changes")).from(days.table()).groupBy(day),
                List.of(SqlType.BIGINT, SqlType.BIGINT),
                row -> counts.put(LocalDate.ofEpochDay((Long) requireNonNull(row[0])), (Long) requireNonNull(row[1])));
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
