package dev.hindsight.source.sqlserver;

import dev.hindsight.cdc.TableName;
import dev.hindsight.source.Wording;

/** What messages say of a live server. */
record LiveWording() implements Wording {
    @Override
    public String subject() {
        return "The source";
    }

    @Override
    public String remedyForMissingInstance(TableName table) {
        return "Run doctor for the statements that enable CDC on it and let the login see it.";
    }

    @Override
    public String remedyForMissingSnapshot(TableName table) {
        return Wording.exportWithSnapshot(table, "this export");
    }

    @Override
    public String remedyForDifferences(TableName table) {
        return "Run load --repair " + table + ". It appends the differences, marked as a repair.";
    }
}
