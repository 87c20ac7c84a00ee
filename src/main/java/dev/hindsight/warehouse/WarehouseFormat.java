package dev.hindsight.warehouse;

import java.util.List;

/**
 * One version of what a warehouse stores, which is one change set of a Liquibase changelog.
 *
 * @param changelog the changelog's place on the class path
 * @param addedTables the fixed tables that came with this format. It also has those of every earlier one, unchanged.
 */
public record WarehouseFormat(int number, String changelog, List<TableDefinition> addedTables) {
    public WarehouseFormat {
        addedTables = List.copyOf(addedTables);
    }

    public String changeSetId() {
        return "format-" + number;
    }
}
