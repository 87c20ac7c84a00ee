package dev.hindsight.source.sqlserver;

import dev.hindsight.cdc.CaptureInstance;

/** The ways to select an instance's changes, best first. Each has the alias {@code c}, and binds a first and a last LSN. */
enum AccessPath {
    TABLE,
    /** A change table from before {@code __$command_id}. */
    OLD_TABLE,
    /** Needs no grant in the {@code cdc} schema, but hides the command id and has to be sorted. */
    FUNCTION;

    static final String LSN = "c.[__$start_lsn]";

    String commandId() {
        return this == TABLE ? "c.[__$command_id]" : "CAST(NULL AS int)";
    }

    String from(CaptureInstance instance, String join) {
        return this == FUNCTION
                ? " FROM cdc." + Tsql.quote("fn_cdc_get_all_changes_" + instance.name()) + "(?, ?, N'all update old') c"
                        + join
                : " FROM cdc." + Tsql.quote(instance.name() + "_CT") + " c" + join + " WHERE " + LSN + " >= ? AND "
                        + LSN + " <= ?";
    }

    String logOrder() {
        return " ORDER BY " + LSN + (this == TABLE ? ", c.[__$command_id]" : "") + ", c.[__$seqval], c.[__$operation]";
    }
}
