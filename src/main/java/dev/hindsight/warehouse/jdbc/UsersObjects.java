package dev.hindsight.warehouse.jdbc;

import dev.hindsight.warehouse.ForeignTable.Reading;
import dev.hindsight.warehouse.QualifiedName;
import dev.hindsight.warehouse.Reference;
import dev.hindsight.warehouse.TableDefinition;
import dev.hindsight.warehouse.Warehouse;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.stream.Collectors;

/** What an engine's catalog says of users' own tables and foreign keys. It only reads. */
public interface UsersObjects {
    /** The schema and name of every table and view. */
    List<List<String>> tables();

    List<Reading> readings(String table);

    /** As {@link Warehouse#referencesTo}. */
    List<Reference> referencesTo(String table);

    /** As {@link Warehouse#obstaclesToReplacing}. */
    List<String> obstaclesToReplacing(TableDefinition table);

    /**
     * @param pairs a row for each column of each key, in the key's order: the key's name, its table's schema and name, 1 if
     *     it acts, the column, and the column that it points at
     */
    static List<Reference> references(List<List<String>> pairs, String ownSchema) {
        return pairs.stream()
                .collect(Collectors.groupingBy(pair -> pair.subList(0, 3), LinkedHashMap::new, Collectors.toList()))
                .values()
                .stream()
                .map(key -> new Reference(
                        key.get(0).get(0),
                        new QualifiedName(key.get(0).get(1), key.get(0).get(2))
                                .within(ownSchema)
                                .toString(),
                        key.stream().map(pair -> pair.get(4)).toList(),
                        key.stream().map(pair -> pair.get(5)).toList(),
                        key.get(0).get(3).equals("1")))
                .toList();
    }

    /** The sentence on a key that needs a column as it is. */
    static String needsColumn(Reference key, String table, String column, boolean goes) {
        return "The foreign key " + key.name() + " of " + key.table() + " needs " + table + "." + column
                + ", which would " + (goes ? "go" : "change its type") + ". Drop the key first.";
    }
}
