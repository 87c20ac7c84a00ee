package dev.hindsight.source;

import dev.hindsight.cdc.TableName;

/** The parts of a message that depend on where the changes come from. Each remedy is one or more whole sentences. */
public interface Wording {
    /** The feed as the subject of a sentence: "The source", or "The export night-3". */
    String subject();

    /** What to do about a mapped table that has no capture instance. */
    String remedyForMissingInstance(TableName table);

    /** What to do when a repair finds no snapshot that it can use. */
    String remedyForMissingSnapshot(TableName table);

    /** What to do when a table's snapshot differs from the archive. */
    String remedyForDifferences(TableName table);

    /** Asks for an export with a snapshot, to take the place of one that has none. */
    static String exportWithSnapshot(TableName table, String inPlaceOf) {
        return "Make an export that has " + table + ".csv, with the table's rows saved five minutes"
                + " before its other files. If CDC has been cleaned up again since, move " + inPlaceOf + " away.";
    }
}
