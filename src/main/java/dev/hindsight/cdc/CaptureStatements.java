package dev.hindsight.cdc;

/** The T-SQL that a DBA runs to add or drop a capture instance. Hindsight only prints it. */
public final class CaptureStatements {
    private CaptureStatements() {}

    /** Hindsight reads no net changes, whose index would slow capture. */
    public static String enable(TableName table, String instance) {
        return "EXEC sys.sp_cdc_enable_table " + arguments(table, instance)
                + ", @role_name = NULL, @supports_net_changes = 0;";
    }

    public static String disable(TableName table, String instance) {
        return "EXEC sys.sp_cdc_disable_table " + arguments(table, instance) + ";";
    }

    public static String literal(String text) {
        return "N'" + text.replace("'", "''") + "'";
    }

    private static String arguments(TableName table, String instance) {
        return "@source_schema = " + literal(table.schema()) + ", @source_name = " + literal(table.table())
                + ", @capture_instance = " + literal(instance);
    }
}
