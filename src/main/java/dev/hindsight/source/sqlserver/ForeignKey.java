package dev.hindsight.source.sqlserver;

import dev.hindsight.cdc.TableName;
import java.util.List;

/** A foreign key of a source table. Its columns are in the constraint's order. */
public record ForeignKey(TableName referenced, List<Pair> pairs) {
    public ForeignKey {
        pairs = List.copyOf(pairs);
    }

    /** One of the table's own columns, and the one that it refers to. */
    public record Pair(String own, String referenced) {}
}
