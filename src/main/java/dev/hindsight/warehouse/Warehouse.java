package dev.hindsight.warehouse;

import dev.hindsight.cdc.SqlType;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jooq.Field;
import org.jooq.Select;
import org.jspecify.annotations.Nullable;

/**
 * An open warehouse. One opened for writing holds the lock that keeps every other writer out until it is closed.
 *
 * <p>Values have the classes that {@link SqlType.Family} names and come back exactly as written, any text included.
 * The exception: an engine may cut times to the microsecond (it never rounds) and give an offset time back in UTC.
 *
 * <p>Queries are built with jOOQ's static DSL, and the engine renders them with their values inline. Their only
 * literals are whole numbers, plain ASCII words and those from {@link Dialect#literal}. Trouble is thrown as a {@link
 * Failure}. A warehouse is used by one thread at a time.
 *
 * <p>A table or view is named as a {@link QualifiedName} is written. {@link #define}, {@link #replace} and {@link #view} create
 * a schema that is missing, and refuse a name that breaks a {@link NameLimit} before they write anything.
 */
public interface Warehouse extends AutoCloseable {
    /** The bigint column by which a stage tells {@link #upsertAndRemove} that a row is to go. */
    String GONE = "_gone";

    Dialect dialect();

    /**
     * Runs work that takes effect whole or not at all. Every write below is made inside one; they do not nest.
     *
     * <p>So that an engine with no transaction across tables can keep that promise, the work is any number of {@link
     * #put}s and views, any changes of columns, and at most one write of rows to a table that is not fixed. It does
     * not read what it wrote. If a commit's outcome is unknown this fails, and so does every later call.
     */
    <T> T transaction(Supplier<T> work);

    /**
     * Runs work whose {@link #transaction}s take effect together or not at all, if the engine has transactions across
     * tables. Otherwise each commits by itself. Between them the work may do all that is done outside a transaction, except
     * {@link #purge}, and it reads what they wrote. Each must leave users' constraints satisfied, deferred ones too.
     *
     * <p>If one fails, so does the whole, even if the work catches the failure. A call inside such work just joins it.
     */
    void atomically(Runnable work);

    /**
     * Whether this warehouse's format has a fixed table. It is false only for a reader of an older format, since a writer
     * upgrades. Ask before naming in a query a table that came after format 1, and take a missing one as empty.
     */
    boolean has(TableDefinition fixed);

    /** Every row of a fixed table, in any order. There are none if the warehouse's format lacks the table. */
    List<@Nullable Object[]> read(TableDefinition fixed);

    /** Adds rows to a fixed table, each replacing the row that has its key. */
    void put(TableDefinition fixed, List<@Nullable Object[]> rows);

    /** Removes the row, if there is one, from a fixed table whose key is one column of text. It counts as a {@link #put}. */
    void delete(TableDefinition fixed, String key);

    /**
     * Whether a table or view has this name, whoever made it. Letter case counts if it does to the engine, so a name that
     * is free here never leads to another table.
     */
    boolean exists(String name);

    boolean isView(String name);

    /** Whether a load may look for its keys in the whole archive: by an index, or in a column on a local disk. */
    default boolean findsOldRowsCheaply() {
        return true;
    }

    /**
     * Says, outside a transaction, that loads will find a table's rows by {@link Dialect#sameInJoin} on these values, which name
     * its columns without an alias. An engine that gains from an index makes one, of all rows, unless one serves
     * already. A change of the table's columns may drop it, so this is said before each search.
     */
    default void expectSearches(TableDefinition table, List<Field<?>> values) {}

    /** Says, outside a transaction, that ranges of rows will be read by their keys. An engine that put off an index builds it now. */
    default void expectReadsByKey() {}

    /** What has become of a table's columns. No row is read. */
    Alterations alterations(TableDefinition table);

    /**
     * Runs a check of what others may have done to a table. An engine that knows that nobody else has written since the table
     * last passed may leave it out.
     */
    default boolean isSound(String table, BooleanSupplier check) {
        return check.getAsBoolean();
    }

    /**
     * A mark that moves, perhaps some seconds late, when rows are removed from a table, and that appends and upserts
     * should leave where it is. It comes from the engine's own bookkeeping, not from the rows. It is empty if that shows
     * the table to have just so many rows.
     */
    String removalMark(String table, long rows);

    /** The {@link #removalMark} of an engine that keeps count. */
    static String countMark(long counted, long rows) {
        return counted == rows ? "" : Long.toString(counted - rows);
    }

    /**
     * Creates a table, or brings it to this definition by adding columns and widening types. It keeps every row, every
     * other column and users' views. Doing it twice does no harm. Columns are always matched by name, not position.
     */
    void define(TableDefinition table);

    /**
     * Streams rows whose keys are new. For a fixed table it is the way to add more than fit in memory. It then counts as a
     * {@link #put}, and must be the transaction's only one to that table.
     */
    RowWriter append(TableDefinition table);

    /** Adds the staged rows, each replacing the row that has its key. The stage has the table's columns. */
    void upsert(TableDefinition table, Stage rows);

    /**
     * As {@link #upsert}, in one write, from a stage that also has {@link #GONE}. Where that is 1 and not 0, the stored row
     * with the key is deleted, and the other columns are ignored. No key is staged twice.
     */
    void upsertAndRemove(TableDefinition table, Stage rows);

    /**
     * Makes the table, which need not exist, have exactly these columns and the query's rows. The query does not read
     * the table. Users' views and grants survive; a view that needs a column that would go is named in a failure.
     */
    void replace(TableDefinition table, Select<?> rows);

    /** Creates or redefines one of our views. Users' views and grants on it survive as in {@link #replace}. */
    void view(String name, Select<?> query);

    /** The users' views that need one of these columns of the table, directly or through our views of it. */
    List<String> viewsNeeding(String table, List<String> ourViews, Set<String> columns);

    /** The other views that need one of these tables or views at all. Each of those exists, and a table comes first. */
    List<String> viewsOn(List<String> relations);

    /**
     * Drops those of some tables and views that exist, the last first, with the files that a later {@link #purge} would not
     * reach. It is called outside a {@link #transaction}. If it is cut off, each table is whole, empty or gone, and another
     * call finishes it.
     */
    void drop(List<String> relations);

    /** The users' foreign keys that point at a table, without those that are disabled. */
    List<Reference> referencesTo(String table);

    /** A sentence for each way in which a user's foreign key would stop {@link #replace}, apart from rows that go. */
    List<String> obstaclesToReplacing(TableDefinition table);

    /**
     * Any table or view in the warehouse's database, with its stored name and the way to read its columns. If none has
     * exactly this name, one that differs only in letter case is meant. Rows may be read to find a number's digits.
     * Spark refuses a view.
     */
    Optional<ForeignTable> columnsOf(String name);

    /**
     * Drops what the engine still keeps of rows that were replaced, as far as it can. It is called outside a transaction,
     * and may take effect, or fail, as late as {@link #close}.
     */
    void purge(TableDefinition table);

    /** Stores a query's rows. Each of its columns has a name. */
    Stage stage(Select<?> query);

    /** As {@link #stage}, for a query that groups a whole table into far fewer rows, which an engine may plan otherwise
     * and run in parallel. It is called outside a transaction. */
    default Stage summary(Select<?> query) {
        return stage(query);
    }

    /** Stores the rows that {@code filler} writes. */
    Stage stage(List<Column> columns, Consumer<Consumer<@Nullable Object[]>> filler);

    /** Streams a query's rows as values of these types. A count or sum may be read as any integer type. */
    Rows query(Select<?> query, List<SqlType> types);

    /** As {@link #query}, for many rows that are read to their end: to close early may take as long. */
    default Cursor scan(Select<?> query, List<SqlType> types) {
        return Cursor.over(query(query, types));
    }

    /** Only an engine that runs inside this process has it. */
    default Optional<DirectParquet> directParquet() {
        return Optional.empty();
    }

    /** The first row of a query that has few. */
    default Optional<@Nullable Object[]> first(Select<?> query, List<SqlType> types) {
        try (Rows rows = query(query, types)) {
            return Optional.ofNullable(rows.next());
        }
    }

    @Override
    void close();
}
