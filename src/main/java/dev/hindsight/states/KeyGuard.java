package dev.hindsight.states;

import dev.hindsight.archive.catalog.Registration;
import dev.hindsight.archive.layout.ArchiveLayout;
import dev.hindsight.archive.layout.ArchivedTable;
import dev.hindsight.archive.layout.Key;
import dev.hindsight.archive.layout.KeyText;
import dev.hindsight.cdc.Lsn;
import dev.hindsight.report.Failure;
import dev.hindsight.warehouse.Sql;
import dev.hindsight.warehouse.Stages;
import org.jooq.Select;
import org.jooq.TableLike;
import org.jooq.impl.DSL;

/**
 * Stops a derivation, before anything is written, if a key does not tell a table's records apart.
 *
 * @param derived the name of what is being derived
 * @param joined whether the table is joined, so that the key is its own and no business key
 */
public record KeyGuard(Stages stages, ArchivedTable table, Key key, String derived, boolean joined) {
    /** Whether the server itself keeps the key unique. */
    public boolean isEnforced() {
        Registration own = table.registration();
        return own.keyIsIndex()
                && own.key().stream()
                        .allMatch(name -> key.sourceNames().stream().anyMatch(name::equalsIgnoreCase));
    }

    /** Fails if records cannot be followed through a change of the key's type. */
    public void refuseObstacle() {
        KeyObstacle.find(stages, table, key).ifPresent(obstacle -> {
            throw Failure.badInput(derived + " is left as it is. " + obstacle.description()
                    + " The changes are archived: "
                    + (joined
                            ? "take that join"
                            : "give a dimension of another name a key of other columns, or take dimension")
                    + " out of this mapping and also load the table into a new warehouse.");
        });
    }

    /** Those of some rows up to a mark. Fails if CDC records no key, or one transaction left two rows under a key. */
    public Transitions transitions(TableLike<?> rows, long mark) {
        Transitions transitions = Transitions.stage(stages, table, rows, key);
        if (transitions.hasNullKeys() && mark == table.position().lastRow()) {
            BlankKey.find(stages.warehouse(), table, key)
                    .filter(BlankKey::certain)
                    .ifPresent(blank -> {
                        throw Failure.badInput(
                                derived + " is left as it is. " + blank.describe(table) + " The changes are archived.");
                    });
        }
        transitions.firstRowWithDuplicateKey(stages.warehouse(), isEnforced()).ifPresent(this::refuse);
        return transitions;
    }

    /** Fails if a query gives the number of an archive row, which is one that was inserted under a key in use. */
    public void refuseFirstOf(Select<?> duplicates) {
        long row = Sql.numbers(stages.warehouse(), duplicates)[0];
        if (row > 0) {
            refuse(row);
        }
    }

    private void refuse(long archiveRow) {
        table.layout()
                .forEach(
                        stages.warehouse(), row -> row.number(ArchiveLayout.ROW).eq(DSL.inline(archiveRow)), row -> {
                            Lsn lsn = row.stamp().lsn();
                            throw Failure.badInput(derived + ": " + table.name() + " has more than one row with "
                                    + KeyText.describe(row.image(), key.sourceNames())
                                    + (lsn == null ? " in its snapshot" : " after the transaction at " + lsn)
                                    + (joined
                                            ? ". A joined table's key must be unique after each commit. The changes are archived:"
                                                    + " give the table's own mapping a key that is unique."
                                            : ". A business key must be unique after each commit. The changes are archived:"
                                                    + " give a dimension of another name a key that is unique."));
                        });
    }
}
