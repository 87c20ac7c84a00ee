package dev.hindsight.cdc;

/**
 * A captured column.
 *
 * @param columnId the source table's {@code column_id}, or 0 where the source cannot say
 * @param ordinal its bit in the update mask, from 1; excluded columns count
 */
public record SourceColumn(String name, int columnId, int ordinal, SqlType type, boolean computed) {}
