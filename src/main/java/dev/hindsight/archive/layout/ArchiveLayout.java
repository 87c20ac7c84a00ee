package dev.hindsight.archive.layout;

import static java.util.Objects.requireNonNull;

import dev.hindsight.archive.catalog.ArchiveColumn;
import dev.hindsight.archive.catalog.Shape;
import dev.hindsight.cdc.Lsn;
import dev.hindsight.cdc.Operation;
import dev.hindsight.cdc.SqlType;
import dev.hindsight.cdc.UpdateMask;
import dev.hindsight.encoding.ValueEncoder;
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.Column;
import dev.hindsight.warehouse.Sql;
import dev.hindsight.warehouse.TableDefinition;
import dev.hindsight.warehouse.Warehouse;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.Select;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/** An archive table's columns, and how an {@link ArchiveRow} lies in them. No source column's name starts with "_". */
public final class ArchiveLayout {
    public static final String ROW = "_row";
    public static final String TRANSACTION = "_transaction";
    public static final String OPERATION = "_operation";
    public static final String ORIGIN = "_origin";
    public static final String LSN = "_lsn";
    public static final String MASK = "_mask";
    public static final String COMMIT_TIME = "_commit_time";
    public static final String LOCAL_COMMIT_TIME = "_local_commit_time";
    public static final String SHAPE = "_shape";
    public static final String UNRECORDED = "_unrecorded";
    public static final String ERASED_CHANGES = "_erased_changes";

    /** Column numbers as in {@code ,7,9,}, which LIKE can search. */
    public static final SqlType NUMBER_LIST = SqlType.parse("varchar(8000)");

    public static final SqlType MASK_TYPE = SqlType.parse("varbinary(128)");
    public static final int SALT_BYTES = 16;

    private static final List<Column> OWN = List.of(
            new Column(ROW, SqlType.BIGINT),
            new Column(TRANSACTION, SqlType.BIGINT),
            new Column(OPERATION, SqlType.SMALLINT),
            new Column(ORIGIN, SqlType.parse("varchar(7)")),
            new Column(LSN, SqlType.LSN),
            new Column("_seqval", SqlType.LSN),
            new Column("_command_id", SqlType.INT),
            new Column(MASK, MASK_TYPE),
            new Column(COMMIT_TIME, SqlType.TIMESTAMP),
            new Column(LOCAL_COMMIT_TIME, SqlType.TIMESTAMP),
            new Column("_begin_time", SqlType.TIMESTAMP),
            new Column("_begin_lsn", SqlType.LSN),
            new Column("_transaction_id", SqlType.parse("varbinary(10)")),
            new Column(SHAPE, SqlType.INT),
            new Column(UNRECORDED, NUMBER_LIST),
            new Column(ERASED_CHANGES, NUMBER_LIST),
            new Column("_salt", SqlType.of("binary", SALT_BYTES, 0)));

    private final ArchivedTable table;
    private final TableDefinition definition;

    /** By column number. */
    private final int[] places;

    private final ExactParts[] parts;

    ArchiveLayout(ArchivedTable table) {
        this.table = table;
        places = new int[table.columns().size() + 1];
        parts = new ExactParts[places.length];
        List<Column> columns = new ArrayList<>(OWN);
        for (ArchiveColumn column : table.columns()) {
            places[column.number()] = columns.size();
            parts[column.number()] = new ExactParts(column.type());
            columns.addAll(parts[column.number()].columns(column.name()));
        }
        List<String> lookup = table.registration().key().stream()
                .flatMap(name -> table.shape().column(name).stream())
                .map(slot -> table.archiveColumn(slot.number()).name())
                .toList();
        definition = new TableDefinition(
                table.registration().archiveTable(), TableDefinition.Role.ARCHIVE, columns, List.of(ROW), lookup);
    }

    public TableDefinition definition() {
        return definition;
    }

    /** Every column of a table in this layout, in the order that {@link #read} takes them. */
    public List<Field<?>> fields(Alias rows) {
        return rows.all(Sql.names(definition.columns()));
    }

    /**
     * The columns that tell what a row shows, without its place in the source's log. A column store pays for each column that a
     * search fetches across the whole archive.
     */
    public List<String> imageColumns() {
        List<String> all = Sql.names(definition.columns());
        return Stream.concat(
                        Stream.of(ROW, TRANSACTION, OPERATION, ORIGIN, SHAPE, UNRECORDED, ERASED_CHANGES),
                        all.stream().skip(OWN.size()))
                .toList();
    }

    /** Streams the archived rows that meet a condition, in the order of their numbers. */
    public void forEach(Warehouse warehouse, Function<Alias, Condition> filter, Consumer<ArchiveRow> action) {
        Alias rows = Alias.of(warehouse.dialect().table(definition.name()), "a");
        Select<?> query = DSL.select(fields(rows))
                .from(rows.table())
                .where(filter.apply(rows))
                .orderBy(rows.get(ROW));
        Sql.forEach(warehouse, query, definition.types(), stored -> action.accept(read(stored)));
    }

    public @Nullable Object[] stored(ArchiveRow row) {
        return stored(row, stamped(row.stamp()));
    }

    /** What all rows of a transaction have in common, each in its place. */
    public @Nullable Object[] stamped(Stamp stamp) {
        @Nullable Object[] stored = new Object[definition.columns().size()];
        stored[3] = stamp.origin().label();
        stored[4] = map(stamp.lsn(), Lsn::bytes);
        stored[8] = map(stamp.commitTime(), ArchiveLayout::inUtc);
        stored[9] = stamp.localCommitTime();
        stored[10] = map(stamp.beginTime(), ArchiveLayout::inUtc);
        stored[11] = map(stamp.beginLsn(), Lsn::bytes);
        stored[12] = stamp.transactionId();
        return stored;
    }

    /** @param stamped as {@link #stamped} gives it for the row's stamp */
    public @Nullable Object[] stored(ArchiveRow row, @Nullable Object[] stamped) {
        Image image = row.image();
        @Nullable Object[] stored = new Object[stamped.length];
        System.arraycopy(stamped, 0, stored, 0, OWN.size());
        stored[0] = row.number();
        stored[1] = row.transaction();
        stored[2] = (long) image.operation().code();
        stored[5] = map(image.seqval(), Lsn::bytes);
        stored[6] = map(image.commandId(), Integer::longValue);
        stored[7] = map(image.mask(), UpdateMask::bytes);
        stored[13] = (long) image.shape().id();
        stored[14] = listText(image.unrecorded());
        stored[15] = listText(row.erasedChanges());
        stored[16] = row.salt();
        List<Shape.Slot> slots = image.shape().columns();
        for (int i = 0; i < slots.size(); i++) {
            int number = slots.get(i).number();
            parts[number].split(image.values()[i], stored, places[number]);
        }
        return stored;
    }

    /** Gives the times in a stored row their seventh digits and offsets back, for an engine that keeps those in the value too. */
    public void rejoinParts(@Nullable Object[] stored) {
        for (int number = 1; number < parts.length; number++) {
            stored[places[number]] = parts[number].join(stored, places[number]);
        }
    }

    /** Throws a {@link RuntimeException} on a row that {@link #stored} cannot have made. */
    public ArchiveRow read(@Nullable Object[] stored) {
        Shape shape = table.shape(Math.toIntExact(number(stored[13])));
        @Nullable Object[] values = new Object[shape.columns().size()];
        for (int i = 0; i < values.length; i++) {
            int number = shape.columns().get(i).number();
            values[i] = parts[number].join(stored, places[number]);
        }
        Stamp stamp = new Stamp(
                Origin.labelled(String.valueOf(stored[3])),
                map((byte[]) stored[4], Lsn::of),
                map((LocalDateTime) stored[8], time -> time.toInstant(ZoneOffset.UTC)),
                (LocalDateTime) stored[9],
                map((LocalDateTime) stored[10], time -> time.toInstant(ZoneOffset.UTC)),
                map((byte[]) stored[11], Lsn::of),
                (byte[]) stored[12]);
        Image image = new Image(
                Operation.of(number(stored[2])),
                map((byte[]) stored[5], Lsn::of),
                map((Long) stored[6], Long::intValue),
                map((byte[]) stored[7], UpdateMask::of),
                shape,
                values,
                numbers((String) stored[14]));
        return new ArchiveRow(number(stored[0]), number(stored[1]), stamp, image, numbers((String) stored[15]), (byte[])
                requireNonNull(stored[16]));
    }

    /**
     * Encodes what a row's digest covers: the archive's own columns, the salt among them, then its shape's values.
     *
     * @return the place in the encoder at which those values start
     */
    public int encode(ArchiveRow row, @Nullable Object[] stored, ValueEncoder encoder) {
        for (int i = 0; i < OWN.size(); i++) {
            encoder.write(stored[i]);
        }
        int start = encoder.length();
        for (Object value : row.image().values()) {
            encoder.write(value);
        }
        return start;
    }

    /** Whether a row's image enters its table. */
    public static Condition adds(Alias row) {
        return row.number(OPERATION)
                .in(DSL.inline((long) Operation.INSERT.code()), DSL.inline((long) Operation.AFTER_UPDATE.code()));
    }

    public static Condition isOf(Alias row, Origin origin) {
        return row.text(ORIGIN).eq(DSL.inline(origin.label()));
    }

    /** Reads a {@link #NUMBER_LIST}. */
    public static List<Integer> numbers(@Nullable String list) {
        return list == null
                ? List.of()
                : Arrays.stream(list.substring(1).split(","))
                        .map(Integer::valueOf)
                        .toList();
    }

    public static @Nullable String listText(List<Integer> numbers) {
        return numbers.isEmpty()
                ? null
                : numbers.stream().map(String::valueOf).collect(Collectors.joining(",", ",", ","));
    }

    private static long number(@Nullable Object value) {
        return (Long) requireNonNull(value);
    }

    private static LocalDateTime inUtc(Instant time) {
        return LocalDateTime.ofEpochSecond(time.getEpochSecond(), time.getNano(), ZoneOffset.UTC);
    }

    private static <A, B> @Nullable B map(@Nullable A value, Function<A, B> conversion) {
        return value == null ? null : conversion.apply(value);
    }
}
