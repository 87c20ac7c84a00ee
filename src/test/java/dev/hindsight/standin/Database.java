package dev.hindsight.standin;

import dev.hindsight.standin.sql.DataType;
import dev.hindsight.standin.sql.Name;
import dev.hindsight.standin.sql.Token;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** Everything that a backup holds. */
final class Database {
    final Map<Name, SourceTable> tables = new LinkedHashMap<>();
    final Map<String, CaptureInstance> instances = new LinkedHashMap<>();
    final Log log;
    UUID family = UUID.randomUUID();
    UUID recoveryFork = family;

    private final Map<String, Name> parsedNames = new HashMap<>();
    private int lastObjectId = 581577110;

    Database(Log log) {
        this.log = log;
    }

    SourceTable table(String name) {
        Name parsed = parsedNames.computeIfAbsent(name, Name::parse);
        return Objects.requireNonNull(tables.get(parsed), () -> "No table " + name);
    }

    SourceTable sourceOf(CaptureInstance instance) {
        return tables.values().stream()
                .filter(t -> t.objectId == instance.sourceId)
                .findAny()
                .orElseThrow();
    }

    CaptureInstance instance(String name) {
        return Objects.requireNonNull(instances.get(name), () -> "No capture instance " + name);
    }

    List<CaptureInstance> instancesOf(SourceTable table) {
        return instances.values().stream()
                .filter(one -> one.sourceId == table.objectId)
                .toList();
    }

    void createTable(Name name, String definition) {
        SourceTable table = new SourceTable(++lastObjectId, name);
        Token.split(Token.parse(definition), ",").forEach(table::define);
        if (tables.putIfAbsent(name, table) != null) {
            throw new IllegalArgumentException("There is already a table " + name);
        }
    }

    void addForeignKey(SourceTable table, String columns, SourceTable referenced, String referencedColumns) {
        table.foreignKeys.add(new SourceTable.ForeignKey(
                ++lastObjectId, ids(table, columns), referenced.objectId, ids(referenced, referencedColumns)));
    }

    private static List<Integer> ids(SourceTable table, String columns) {
        return Token.split(Token.parse(columns), ",").stream()
                .map(name -> table.column(name.get(0).text()).id())
                .toList();
    }

    CaptureInstance enable(SourceTable table, String name, List<String> columns) {
        if (instances.containsKey(name) || instancesOf(table).size() == 2) {
            throw new IllegalArgumentException(name + " exists, or its table has two instances");
        }
        List<SourceColumn> captured = table.columns.stream()
                .filter(c -> columns.isEmpty() || columns.contains(c.name()))
                .toList();
        Log.Commit start = log.marker();
        CaptureInstance instance =
                new CaptureInstance(name, ++lastObjectId, table.objectId, start.ended(), start.lsn(), captured);
        instances.put(name, instance);
        log.append(start, () -> {});
        return instance;
    }

    /** Raises the watermarks first and deletes afterwards, as the cleanup job does. */
    void cleanup(List<CaptureInstance> cleaned, byte[] lsn) {
        for (CaptureInstance instance : cleaned) {
            if (Arrays.compareUnsigned(instance.lowWatermark, lsn) < 0) {
                instance.lowWatermark = lsn;
            }
        }
        cleaned.forEach(instance -> instance.changes.headMap(lsn).clear());
        instances.values().stream()
                .map(instance -> instance.lowWatermark)
                .min(Arrays::compareUnsigned)
                .ifPresent(lowest -> log.mapping.headMap(lowest).clear());
    }

    byte[] addColumn(SourceTable table, String definition) {
        table.define(Token.parse(definition));
        return alter(table, "ADD " + definition, instance -> false, instance -> {});
    }

    byte[] dropColumn(SourceTable table, String column) {
        table.drop(table.column(column));
        return alter(table, "DROP COLUMN " + Name.quote(column), instance -> false, instance -> {});
    }

    byte[] alterColumn(SourceTable table, String definition) {
        List<Token> tokens = Token.parse(definition);
        SourceColumn old = table.column(tokens.get(0).text());
        DataType type = DataType.parse(tokens.subList(1, tokens.size()));
        table.retype(old, type);
        table.declare(old, tokens);
        return alter(
                table,
                "ALTER COLUMN " + definition,
                instance -> instance.captures(old) && !type.equals(old.type()),
                instance -> instance.retype(old, type));
    }

    private byte[] alter(
            SourceTable table,
            String clause,
            Predicate<CaptureInstance> needsUpdate,
            Consumer<CaptureInstance> update) {
        String command = "ALTER TABLE " + table.name.quoted() + " " + clause;
        Log.Commit commit = log.commit(log.nextLsn(), log.nextSecond());
        List<CaptureInstance> tracking = instancesOf(table);
        if (!tracking.isEmpty()) {
            log.append(commit, () -> {
                for (CaptureInstance instance : tracking) {
                    boolean columnUpdate = needsUpdate.test(instance);
                    if (columnUpdate) {
                        update.accept(instance);
                    }
                    instance.ddl.add(new CaptureInstance.Ddl(command, columnUpdate, commit));
                }
            });
        }
        return commit.lsn();
    }

    void renameTable(SourceTable table, String newName) {
        tables.remove(table.name);
        table.name = new Name(table.name.schema(), newName);
        tables.put(table.name, table);
    }

    void dropTable(SourceTable table) {
        instances.values().removeAll(instancesOf(table));
        tables.remove(table.name);
    }

    Database copy() {
        Database copy = new Database(log.copy());
        tables.forEach((name, table) -> copy.tables.put(name, table.copy()));
        instances.forEach((name, instance) -> copy.instances.put(name, instance.copy()));
        copy.family = family;
        copy.recoveryFork = recoveryFork;
        copy.lastObjectId = lastObjectId;
        return copy;
    }
}
