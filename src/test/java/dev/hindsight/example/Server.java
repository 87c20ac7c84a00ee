package dev.hindsight.example;

import static java.util.stream.Collectors.joining;

import dev.hindsight.example.Table.Column;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/** Applies statements to the shop's tables, noting both their T-SQL and what CDC would capture. */
final class Server {
    static final DateTimeFormatter TIME = DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSS", Locale.ROOT);

    record Change(Table table, String lsn, String seqval, int operation, int mask, List<Object> row, int commandId) {}

    record Commit(String lsn, LocalDateTime began, LocalDateTime ended, String id, String beginLsn) {}

    record Ddl(Table table, String command, Commit commit) {}

    final List<Table> tables;
    final List<Change> changes = new ArrayList<>();
    final List<Commit> commits = new ArrayList<>();
    final List<Ddl> ddl = new ArrayList<>();
    final List<String> script = new ArrayList<>();

    private static final int COMMIT_SLOT = 0x20;
    private int block = 0x100;
    private int command;

    Server(Table... tables) {
        this.tables = List.of(tables);
        for (Table table : tables) {
            String columns = table.columns().stream().map(Column::declaration).collect(joining(", "));
            script.add(
                    "CREATE TABLE dbo.%s (%s, CONSTRAINT PK_%1$s PRIMARY KEY (id));".formatted(table.name(), columns));
        }
        script.add("GO");
    }

    /** Rows inserted before this are in no change table, and reach the archive through a snapshot. */
    void enableCapture(LocalDateTime time) {
        changes.clear();
        script.add("EXEC sys.sp_cdc_enable_db;");
        for (Table table : tables) {
            script.add("EXEC sys.sp_cdc_enable_table @source_schema = N'dbo', @source_name = N'%s', @role_name = NULL;"
                    .formatted(table.name()));
        }
        script.add("GO");
        heartbeat(time);
    }

    void heartbeat(LocalDateTime time) {
        commits.add(new Commit(lsn(COMMIT_SLOT), time, time, "0x00", "0x" + "00".repeat(10)));
        nextBlock();
    }

    void transaction(LocalDateTime time, Runnable statements) {
        int first = script.size();
        statements.run();
        if (script.size() > first + 1) {
            script.add(first, "BEGIN TRANSACTION;");
            script.add("COMMIT;");
        }
        commits.add(
                new Commit(lsn(COMMIT_SLOT), time.minusNanos(20_000_000), time, "0x%012X".formatted(block), lsn(1)));
        nextBlock();
    }

    void insert(Table table, Object... values) {
        List<Object> row = Arrays.asList(values);
        table.rows().put((Integer) values[0], row);
        script.add("INSERT dbo.%s VALUES (%s);"
                .formatted(table.name(), row.stream().map(Server::literal).collect(joining(", "))));
        command++;
        capture(table, 2, everyColumn(table), row);
    }

    /** The value must differ from the present one: CDC does not capture an update that changes nothing. */
    void update(Table table, int id, String column, Object value) {
        int index = table.columnNames().indexOf(column);
        List<Object> after = new ArrayList<>(table.rows().get(id));
        if (value.equals(after.set(index, value))) {
            throw new IllegalArgumentException(table.name() + " " + id + " already has " + column + " " + value);
        }
        script.add(
                "UPDATE dbo." + table.name() + " SET " + column + " = " + literal(value) + " WHERE id = " + id + ";");
        command++;
        capture(table, 3, 1 << index, table.rows().put(id, after));
        capture(table, 4, 1 << index, after);
    }

    void delete(Table table, int id) {
        script.add("DELETE dbo." + table.name() + " WHERE id = " + id + ";");
        command++;
        capture(table, 1, everyColumn(table), table.rows().remove(id));
    }

    void alterColumn(LocalDateTime time, Table table, Column column) {
        String statement = "ALTER TABLE dbo." + table.name() + " ALTER COLUMN " + column.declaration();
        table.columns().set(table.columnNames().indexOf(column.name()), column);
        transaction(time, () -> script.add(statement + ";"));
        script.add("GO");
        ddl.add(new Ddl(table, statement, commits.get(commits.size() - 1)));
    }

    private void capture(Table table, int operation, int mask, List<Object> row) {
        changes.add(new Change(table, lsn(COMMIT_SLOT), lsn(1 + command), operation, mask, row, command));
    }

    private void nextBlock() {
        block += 8;
        command = 0;
    }

    private String lsn(int slot) {
        return "0x0000002A%08X%04X".formatted(block, slot);
    }

    private static int everyColumn(Table table) {
        return (1 << table.columns().size()) - 1;
    }

    private static String literal(Object value) {
        if (value instanceof LocalDateTime time) {
            return "'" + TIME.format(time) + "'";
        }
        if (value instanceof String text) {
            return "N'" + text.replace("'", "''") + "'";
        }
        return value == null ? "NULL" : value.toString();
    }
}
