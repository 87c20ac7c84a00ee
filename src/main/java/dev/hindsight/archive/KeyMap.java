package dev.hindsight.archive;

import dev.hindsight.archive.catalog.Adoption;
import dev.hindsight.archive.seal.Seal;
import dev.hindsight.cdc.SqlType;
import dev.hindsight.output.Text;
import dev.hindsight.report.ExitStatus;
import dev.hindsight.report.Failure;
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.Column;
import dev.hindsight.warehouse.Dialect;
import dev.hindsight.warehouse.FixedTables;
import dev.hindsight.warehouse.Sql;
import dev.hindsight.warehouse.Stage;
import dev.hindsight.warehouse.Stages;
import dev.hindsight.warehouse.TableDefinition;
import dev.hindsight.warehouse.Warehouse;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.Select;
import org.jooq.TableLike;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/**
 * What the dimensions of one source table cannot derive from the archives: their surrogate keys, their inferred members, and
 * the boundaries that an erasure hides. Entries are only appended, and are sealed in that table's chain. docs/format.md defines them.
 *
 * <p>An entry names its business key by an archive row that has it. So it holds no value of the source, and follows the key
 * through changes of type. Only an inferred member, which has no such row, is named by its values.
 */
public record KeyMap(Archive archive, int tableId) {
    public static final String ENTRY = "entry_number";
    public static final String DIMENSION = "dimension";
    public static final String KIND = "kind";
    public static final String SURROGATE_KEY = "surrogate_key";
    public static final String SOURCE_ROW = "archive_row";
    public static final String ERA = "restore_count";
    public static final String LSN = "lsn";
    public static final String PHASE = "phase";

    /** Tells apart a key's versions at one LSN, which a restore that only a joined table saw can repeat. */
    public static final String OCCURRENCE = "occurrence";

    /** What the column shows whose change is hidden, or a value of an inferred key. */
    public static final String READING = "reading";

    /** The first entry of those that one seal covers. */
    private static final String BLOCK = "block_start";

    private static final SqlType NAME = SqlType.parse("nvarchar(128)");
    private static final List<Column> COLUMNS = List.of(
            new Column(BLOCK, SqlType.BIGINT),
            new Column(ENTRY, SqlType.BIGINT),
            new Column(DIMENSION, NAME),
            new Column(KIND, SqlType.parse("varchar(9)")),
            new Column(SURROGATE_KEY, SqlType.BIGINT),
            new Column(SOURCE_ROW, SqlType.BIGINT),
            new Column(ERA, SqlType.INT),
            new Column(LSN, SqlType.LSN),
            new Column(PHASE, SqlType.INT),
            new Column(OCCURRENCE, SqlType.INT),
            new Column(READING, SqlType.TEXT));

    /** What an entry says. */
    public enum Kind {
        /** The dimension has gained the map. Its keys up to this number are archive rows' numbers, and stay so. */
        INHERITED("inherited"),
        /** The version of a business key that opens at a point has this number. */
        KEY("key"),
        /** A value changed at a point, though an erasure has left it NULL on both sides. */
        BOUNDARY("boundary"),

        /** A lookup has asked for a business key that had no version. There is an entry for each column of the key. */
        INFERRED("inferred"),

        /** The same, from a lookup that ignores letter case and trailing spaces. */
        INFERRED_LOOSELY("loose");

        private final String label;

        Kind(String label) {
            this.label = label;
        }

        public Condition isOf(Alias entry) {
            return entry.text(KIND).eq(DSL.inline(label));
        }
    }

    public TableDefinition definition() {
        return new TableDefinition(
                "hindsight_keys_" + tableId,
                TableDefinition.Role.ARCHIVE,
                COLUMNS,
                List.of(ENTRY),
                List.of(SOURCE_ROW));
    }

    public boolean exists() {
        return warehouse().exists(definition().name());
    }

    /**
     * One dimension's entries, as a subquery. The table must exist.
     *
     * @param adoption the dimension's, which has made its earlier numbers void
     */
    public Select<?> entriesOf(String dimension, @Nullable Adoption adoption) {
        Alias m = Alias.of(dialect().table(definition().name()), "map");
        return DSL.select(m.all(Sql.names(COLUMNS)))
                .from(m.table())
                .where(m.get(DIMENSION).eq(dialect().literal(dimension, NAME)))
                .and(
                        adoption == null
                                ? DSL.noCondition()
                                : m.number(ENTRY)
                                        .gt(DSL.inline(adoption.keyMapEntries()))
                                        .or(Kind.BOUNDARY.isOf(m)));
    }

    /** How many entries the seals cover. */
    public long length() {
        Alias s = Alias.of(dialect().table(FixedTables.SEALS.name()), "s");
        return Sql.numbers(
                warehouse(),
                DSL.select(DSL.max(s.number("last_item")).as("entries"))
                        .from(s.table())
                        .where(s.number("table_id").eq(DSL.inline((long) tableId)))
                        .and(s.text("kind").eq(DSL.inline(Seal.Kind.KEYS.label()))))[0];
    }

    /** A sentence on why the table lacks columns or sealed entries, or has others, if it does. */
    public Optional<String> damage(Tallies tallies) {
        long length = length();
        if (length == 0 && !exists()) {
            return Optional.empty();
        }
        String name = definition().name();
        Tally tally = new Tally(name, length, length, tallies.of(name).removalMark(), null);
        return warehouse()
                .alterations(definition())
                .fault()
                .or(() -> tallies.holds(tally, () -> count() == length)
                        ? Optional.empty()
                        : Optional.of("The table " + name + " has " + Text.count(count(), "row")
                                + ", and its seals cover " + length + "."));
    }

    /** Fails on {@link #damage}, since a version whose entry is lost would get a second key. */
    public void requireWhole(Tallies tallies) {
        damage(tallies).ifPresent(damage -> {
            throw new Failure(
                    ExitStatus.FAULT_FOUND,
                    damage + " It is a key map, which cannot be derived, so its dimensions are left as they are."
                            + " Restore the table from a backup.",
                    null);
        });
    }

    private long count() {
        return Sql.count(warehouse(), Alias.of(dialect().table(definition().name()), "m"));
    }

    /**
     * Appends and seals entries, in one commit.
     *
     * @param entries have {@link #ENTRY} from 1 with no hole, and whichever other columns their kind needs
     */
    public void append(Stages stages, String dimension, Kind kind, TableLike<?> entries, List<String> columns) {
        Alias e = Alias.of(entries, "e");
        long length = length();
        Field<Long> before = e.number(ENTRY).minus(Sql.ONE);
        Map<String, Field<?>> fields = new LinkedHashMap<>();
        COLUMNS.forEach(column -> fields.put(
                column.name(),
                columns.contains(column.name())
                        ? e.get(column.name())
                        : dialect().literal(null, column.type())));
        Field<Long> first = dialect().literal(length + 1, SqlType.BIGINT).coerce(Long.class);
        fields.put(BLOCK, first.plus(before).minus(Sql.remainder(before, DSL.inline((long) Chain.BLOCK_ROWS))));
        fields.put(ENTRY, first.plus(before));
        fields.put(DIMENSION, dialect().literal(dimension, NAME));
        fields.put(KIND, DSL.inline(kind.label));
        Stage added = stages.of(Sql.select(fields).from(e.table()));
        if (added.size() == 0) {
            return;
        }
        NavigableMap<Long, byte[]> blocks = digests(Alias.of(added.table(), "m"), DSL.noCondition());
        long last = length + added.size();
        archive.seal(tableId, chain -> {
            warehouse().define(definition());
            warehouse().upsert(definition(), added);
            blocks.forEach(
                    (start, digest) -> chain.addKeys(start, Math.min(last, start + Chain.BLOCK_ROWS - 1), digest));
        });
        archive.recordHead();
    }

    /** The digests of the blocks that the stored entries in a range claim to be of, by each block's first entry. */
    public NavigableMap<Long, byte[]> digests(long firstEntry, long lastEntry) {
        Alias m = Alias.of(dialect().table(definition().name()), "m");
        return digests(m, m.number(ENTRY).between(DSL.inline(firstEntry), DSL.inline(lastEntry)));
    }

    private NavigableMap<Long, byte[]> digests(Alias entries, Condition among) {
        return BlockDigests.of(
                warehouse(),
                DSL.select(entries.all(Sql.names(COLUMNS)))
                        .from(entries.table())
                        .where(among),
                definition().types());
    }

    private Warehouse warehouse() {
        return archive.warehouse();
    }

    private Dialect dialect() {
        return warehouse().dialect();
    }
}
