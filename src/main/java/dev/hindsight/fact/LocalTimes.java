package dev.hindsight.fact;

import static java.util.Objects.requireNonNull;

import dev.hindsight.cdc.SqlType;
import dev.hindsight.config.LookupSettings.At;
import dev.hindsight.fact.FactLayout.Question;
import dev.hindsight.scalar.Operand;
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.Column;
import dev.hindsight.warehouse.Dialect;
import dev.hindsight.warehouse.LikePattern;
import dev.hindsight.warehouse.Scalars;
import dev.hindsight.warehouse.Sql;
import dev.hindsight.warehouse.Stages;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.Select;
import org.jooq.Table;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/**
 * Turns lookups' local times into UTC by Java's rules, so that every engine agrees. The offsets of the years that occur are
 * staged, and found by year. A time in a skipped or repeated hour has the offset from before the change.
 *
 * <pre>
 * year  from              until             seconds to add
 * 2026  2026-01-01 00:00  2026-03-29 03:00  -3600
 * 2026  2026-03-29 03:00  2026-10-25 03:00  -7200
 * 2026  2026-10-25 03:00  2027-01-01 00:00  -3600
 * </pre>
 */
final class LocalTimes {
    /** No version opens outside these, and every engine can add a day or an offset within them. */
    static final LocalDateTime EARLIEST = LocalDateTime.of(1801, 1, 1, 0, 0);

    private static final LocalDateTime LATEST = LocalDateTime.of(9998, 1, 1, 0, 0);

    private static final List<Column> OFFSETS = List.of(
            new Column("local_year", SqlType.INT),
            new Column("local_from", SqlType.TIMESTAMP),
            new Column("local_until", SqlType.TIMESTAMP),
            new Column("shift", SqlType.BIGINT));

    private LocalTimes() {}

    /** A column's time on its own clock. For a date, that is the start of the next day. */
    static Field<Object> moment(Dialect dialect, Field<?> value, SqlType type) {
        Field<?> written = type.family() == SqlType.Family.TEXT ? withTimeOfDay(dialect, value, type) : value;
        Field<Object> time = Sql.untyped(Operand.of(written, type).as(dialect, SqlType.TIMESTAMP));
        Field<Object> earliest = dialect.literal(EARLIEST, SqlType.TIMESTAMP);
        Field<Object> latest = dialect.literal(LATEST, SqlType.TIMESTAMP);
        Field<Object> bounded = DSL.when(time.lt(earliest), earliest)
                .when(time.gt(latest), latest)
                .otherwise(time);
        return type.family() == SqlType.Family.DATE
                ? Sql.untyped(dialect.scalars()
                        .plusSeconds(bounded, DSL.inline(Duration.ofDays(1).toSeconds())))
                : bounded;
    }

    /** A date in text gets its day's last moment. Text with an offset is on no local clock, so it is NULL rather than hours off. */
    private static Field<?> withTimeOfDay(Dialect dialect, Field<?> text, SqlType type) {
        Scalars scalars = dialect.scalars();
        return DSL.when(
                        scalars.like(text, LikePattern.of("____-__-__", null)),
                        Sql.untyped(scalars.concat(text, dialect.literal(" 23:59:59.999999", type))))
                .when(DSL.not(scalars.like(text, LikePattern.of("%:%[-+Z]%", null))), Sql.untyped(text));
    }

    /** @param columns those of the rows and of the result, with the lookups' hidden ones */
    static Table<?> inUtc(Stages stages, FactLayout layout, Table<?> rows, List<String> columns) {
        Scalars scalars = stages.dialect().scalars();
        Alias f = Alias.of(rows, "f");
        Map<String, Field<?>> fields = Sql.fields(f, columns);
        Table<?> from = f.table();
        boolean converts = false;
        for (Question question : layout.questions()) {
            ZoneId zone = question.zone();
            if (zone == null || zone.normalized().equals(ZoneOffset.UTC)) {
                continue;
            }
            Lookup lookup = question.lookup();
            Field<Object> time = f.get(lookup.time());
            Condition local = lookup.isAt(At.COMMIT) ? f.get(lookup.lsn()).isNull() : DSL.noCondition();
            Field<?> year = scalars.datePart("year", time);
            Alias o = Alias.of(
                    offsets(
                            stages,
                            zone.getRules(),
                            DSL.selectDistinct(year.as("local_year"))
                                    .from(f.table())
                                    .where(time.isNotNull(), local)),
                    "zone" + lookup.index());
            from = from.leftJoin(o.table())
                    .on(Sql.equal(year, o.get("local_year")), local)
                    .and(time.ge(o.get("local_from")))
                    .and(time.lt(o.get("local_until")));
            fields.put(lookup.time(), scalars.plusSeconds(time, DSL.coalesce(o.number("shift"), Sql.ZERO)));
            converts = true;
        }
        return converts ? stages.of(Sql.select(fields).from(from)).table() : rows;
    }

    private static Table<?> offsets(Stages stages, ZoneRules rules, Select<?> years) {
        List<@Nullable Object[]> rows = new ArrayList<>();
        Sql.forEach(stages.warehouse(), years, List.of(SqlType.INT), year -> {
            LocalDateTime from = LocalDate.of(Math.toIntExact((Long) requireNonNull(year[0])), 1, 1)
                    .atStartOfDay();
            LocalDateTime end = from.plusYears(1);
            ZoneOffsetTransition change = rules.nextTransition(from.minusDays(2).toInstant(ZoneOffset.UTC));
            while (from.isBefore(end)) {
                LocalDateTime until = change == null
                        ? end
                        : Collections.min(
                                List.of(end, change.isGap() ? change.getDateTimeAfter() : change.getDateTimeBefore()));
                if (until.isAfter(from)) {
                    long shift = -rules.getOffset(from).getTotalSeconds();
                    rows.add(new @Nullable Object[] {year[0], from, until, shift});
                    from = until;
                }
                change = change == null ? null : rules.nextTransition(change.getInstant());
            }
        });
        return stages.of(OFFSETS, rows::forEach).table();
    }
}
