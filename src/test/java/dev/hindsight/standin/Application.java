package dev.hindsight.standin;

import dev.hindsight.standin.sql.Name;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * What an application, its DBA and the CDC jobs do to the {@link StandIn}'s database. Tables are
 * named as in T-SQL, and LSNs are {@code 0x} and upper-case hex. Any thread may call.
 */
public abstract sealed class Application permits StandIn {
    Database database = new Database(new Log());

    /**
     * Takes the inside of a CREATE TABLE. A computed column can only repeat another: {@code b AS a}.
     */
    public synchronized void createTable(String table, String columns) {
        database.createTable(Name.parse(table), columns);
    }

    /** Takes lists of columns as T-SQL has them. The key shows in the catalog, and is not enforced. */
    public synchronized void addForeignKey(String table, String columns, String referenced, String referencedColumns) {
        database.addForeignKey(database.table(table), columns, database.table(referenced), referencedColumns);
    }

    /** Gives an empty table the rows with keys 1 to count, unlogged and computed when read. */
    public synchronized void generateRows(String table, int count, IntFunction<@Nullable Object[]> row) {
        SourceTable shape = database.table(table).copy();
        List<SourceColumn> given = shape.writable();
        database.table(table).rows.generate(count, id -> shape.newRow(given, row.apply(id)));
    }

    /** The table's rows now, in key order. */
    public synchronized List<List<@Nullable Object>> rows(String table) {
        List<List<@Nullable Object>> rows = new ArrayList<>();
        database.table(table).relation(false).rows().forEachRemaining(r -> rows.add(Arrays.asList(r)));
        return rows;
    }

    /** Captures every column under the name {@code schema_table}, and returns the start LSN. */
    public synchronized String enable(String table) {
        Name name = Name.parse(table);
        return enable(table, name.schema() + "_" + name.object());
    }

    /** Captures the columns, or all if none is named, and returns the start LSN. */
    public synchronized String enable(String table, String instance, String... columns) {
        return Log.text(database.enable(database.table(table), instance, List.of(columns)).lowWatermark);
    }

    /** Makes the change table one of a server from before {@code __$command_id}. */
    public synchronized void dropCommandId(String instance) {
        database.instance(instance).hasCommandId = false;
    }

    /** Makes {@code __$command_id} NULL, as in rows from before the upgrade that added it. */
    public synchronized void forgetCommandIds(String instance) {
        database.instance(instance).knowsCommandIds = false;
    }

    /** Drops the instance with its changes and its DDL history. */
    public synchronized void disable(String instance) {
        database.instances.remove(database.instance(instance).name);
    }

    /** Commits on the clock's next whole second, unless told when, and returns the commit LSN. */
    public synchronized String commit(Consumer<Transaction> statements) {
        Transaction transaction = new Transaction(database);
        statements.accept(transaction);
        return Log.text(transaction.commit());
    }

    /** Adds a column such as {@code tier int default 1}; the default fills existing rows unlogged. */
    public synchronized String addColumn(String table, String definition) {
        return Log.text(database.addColumn(database.table(table), definition));
    }

    public synchronized String dropColumn(String table, String column) {
        return Log.text(database.dropColumn(database.table(table), column));
    }

    /** Chooses how CDC shows a column that was added as {@code not null default}: see {@link UnstoredDefaults}. */
    public synchronized void showDefaults(String table, UnstoredDefaults.InUpdate how) {
        database.table(table).defaults.inUpdate = how;
    }

    /** Has CDC's catalog give a column's type another name, as of an alias, a CLR type or a later version's type. */
    public synchronized void nameType(String table, String column, String typeName) {
        database.table(table).typeNames.put(database.table(table).column(column).id(), typeName);
    }

    /** Changes a type or nullability, as in {@code city nvarchar(200) not null}. */
    public synchronized String alterColumn(String table, String definition) {
        return Log.text(database.alterColumn(database.table(table), definition));
    }

    /** Lists the column in {@code sys.masked_columns}. Its values are still shown. */
    public synchronized void mask(String table, String column) {
        database.table(table).masked.add(database.table(table).column(column).id());
    }

    /** The new name has no schema. Capture instances keep their names. */
    public synchronized void renameTable(String table, String newName) {
        database.renameTable(database.table(table), newName);
    }

    public synchronized void dropTable(String table) {
        database.dropTable(database.table(table));
    }

    /** Sets the server's clock, which starts at {@code 2026-03-02T08:00}. */
    public synchronized void setClock(String localTime) {
        database.log.clock = LocalDateTime.parse(localTime);
    }

    /** Writes the mapping row that capture adds when it is idle, and returns its LSN. */
    public synchronized String heartbeat() {
        Log.Commit heartbeat = database.log.marker();
        database.log.append(heartbeat, () -> {});
        return Log.text(heartbeat.lsn());
    }

    /** Until it is resumed, commits show in their tables but not in CDC. */
    public synchronized void pauseCapture() {
        database.log.pause(true);
    }

    /** Lets a paused capture job read some more commits. */
    public synchronized void capture(int commits) {
        database.log.capture(commits);
    }

    public synchronized void resumeCapture() {
        database.log.pause(false);
    }

    /** While a {@link Hosting.Copy} lags, the capture job runs on, and its scans end empty before the new commits. */
    public synchronized void copyLags(boolean lags) {
        database.log.holdBack(lags);
    }

    public synchronized String maxLsn() {
        return Log.text(Objects.requireNonNull(database.log.maxLsn(), "Nothing has been captured"));
    }

    /** Makes the LSN every instance's low watermark, and deletes what is below it. */
    public synchronized void cleanup(String lsn) {
        database.cleanup(List.copyOf(database.instances.values()), Log.bytes(lsn));
    }

    public synchronized void cleanup(String instance, String lsn) {
        database.cleanup(List.of(database.instance(instance)), Log.bytes(lsn));
    }
}
