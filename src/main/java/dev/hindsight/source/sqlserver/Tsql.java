package dev.hindsight.source.sqlserver;

import dev.hindsight.cdc.TableName;
import java.util.Collections;

/** Pieces of T-SQL. Names are always quoted and values always bound, so neither can become a statement. */
final class Tsql {
    private Tsql() {}

    static String quote(String name) {
        return "[" + name.replace("]", "]]") + "]";
    }

    static String quote(TableName table) {
        return quote(table.schema()) + "." + quote(table.table());
    }

    /** One batch that runs a statement a number of times, for one round trip. */
    static String repeated(String statement, int times) {
        return String.join(";\n", Collections.nCopies(times, statement));
    }
}
