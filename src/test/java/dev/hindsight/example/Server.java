package dev.hindsight.example;

import static java.util.stream.Collectors.joining;

import dev.hindsight.example.Table.Column;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.StringJoiner;

/** Applies statements to an example's tables, noting both their T-SQL and what CDC would capture. */
final class Server {
    static final DateTimeFormatter TIME = DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSS", Locale.ROOT);

    record Change(Table table, String lsn, String seqval, int operation, long mask, List<Object> row, int commandId) {}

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
    private Commit first;

    Server(Table... tables) {
        this.tables = List.of(tables);
        for (Table table : tables) {
            String columns = table.columns().stream().map(Column::declaration).collect(joining(", "));
            script.add("CREATE TABLE %s (%s, CONSTRAINT PK_%s PRIMARY KEY (%s));"
                    .formatted(table.fullName(), columns, table.name(), table.key()));
        }
        script.add("GO");
    }

    /** Rows inserted before this are in no change table, and reach the archive through a snapshot. */
    void enableCapture(LocalDateTime time) {
        changes.clear();
        script.add("EXEC sys.sp_cdc_enable_db;");
        for (Table table : tables) {
            script.add("EXEC sys.sp_cdc_enable_table @source_schema = N'%s', @source_name = N'%s', @role_name = NULL;"
                    .formatted(table.schema(), table.name()));
        }
        script.add("GO");
        heartbeat(time);
    }

    /** Takes all but the last commit. */
    void cleanup() {
        first = firstCommit();
        commits.subList(0, commits.size() - 1).clear();
        changes.removeIf(change -> !change.lsn().equals(lastCommit().lsn()));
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
        script.add("INSERT %s VALUES (%s);"
                .formatted(table.fullName(), row.stream().map(Server::literal).collect(joining(", "))));
        command++;
        capture(table, 2, everyColumn(table), row);
    }

    /** Each value must differ from the present one: CDC does not capture an update that changes nothing. */
    void update(Table table, int id, Object... columnsAndValues) {
        List<Object> after = new ArrayList<>(table.rows().get(id));
        StringJoiner assignments = new StringJoiner(", ");
        long mask = 0;
        for (int i = 0; i < columnsAndValues.length; i += 2) {
            int index = table.columnNames().indexOf((String) columnsAndValues[i]);
            Object value = columnsAndValues[i + 1];
            String assignment = columnsAndValues[i] + " = " + literal(value);
            if (Objects.equals(value, after.set(index, value))) {
                throw new IllegalArgumentException(table.name() + " " + id + " already has " + assignment);
            }
            assignments.add(assignment);
            mask |= 1L << index;
        }
        script.add("UPDATE " + table.fullName() + " SET " + assignments + " WHERE " + table.key() + " = " + id + ";");
        command++;
        capture(table, 3, mask, table.rows().put(id, after));
        capture(table, 4, mask, after);
    }

    void delete(Table table, int id) {
        script.add("DELETE " + table.fullName() + " WHERE " + table.key() + " = " + id + ";");
        command++;
        capture(table, 1, everyColumn(table), table.rows().remove(id));
    }

    void alterColumn(LocalDateTime time, Table table, Column column) {
        String statement = "ALTER TABLE " + table.fullName() + " ALTER COLUMN " + column.declaration();
        table.columns().set(table.columnNames().indexOf(column.name()), column);
        transaction(time, () -> script.add(statement + ";"));
        script.add("GO");
        ddl.add(new Ddl(table, statement, lastCommit()));
    }

    Commit firstCommit() {
        return first == null ? commits.get(0) : first;
    }

    Commit lastCommit() {
        return commits.get(commits.size() - 1);
    }

    private void capture(Table table, int operation, long mask, List<Object> row) {
        List<Object> recorded = new ArrayList<>(row);
        for (int i = 0; i < row.size(); i++) {
            Column column = table.columns().get(i);
            boolean unchanged = (mask & 1L << i) == 0;
            if (column.isComputed() || (operation == 3 && unchanged && column.isLargeObject())) {
                recorded.set(i, null);
            }
        }
        changes.add(new Change(table, lsn(COMMIT_SLOT), lsn(1 + command), operation, mask, recorded, command));
    }

    private void nextBlock() {
        block += 8;
        command = 0;
    }

    private String lsn(int slot) {
        return "0x0000002A%08X%04X".formatted(block, slot);
    }

    private static long everyColumn(Table table) {
        return (1L << table.columns().size()) - 1;
    }

    static String literal(Object value) {
        if (value instanceof LocalDateTime time) {
            return "'" + TIME.format(time) + "'";
        }
        if (value instanceof String text) {
            return "N'" + text.replace("'", "''") + "'";
        }
        return value == null ? "NULL" : value.toString();
    }
}
