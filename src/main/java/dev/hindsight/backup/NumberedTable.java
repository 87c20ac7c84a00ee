package dev.hindsight.backup;

import dev.hindsight.archive.Archive;
import dev.hindsight.archive.KeyMap;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.warehouse.Alias;
import dev.hindsight.warehouse.TableDefinition;
import org.jooq.Field;

/**
 * An archive table or a key map: rows numbered from 1, which only an erasure ever changes.
 *
 * @param length the number of its last row
 */
record NumberedTable(TableDefinition definition, long length) {
    static NumberedTable archiveOf(ArchivedTable table) {
        return new NumberedTable(table.layout().definition(), table.position().lastRow());
    }

    static NumberedTable keyMapOf(ArchivedTable table, Archive archive) {
        KeyMap map = new KeyMap(archive, table.id());
        return new NumberedTable(map.definition(), map.length());
    }

    String name() {
        return definition.name();
    }

    Field<Long> number(Alias row) {
        return row.number(definition.key().get(0));
    }
}
