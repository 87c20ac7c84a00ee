package dev.hindsight.warehouse.sqlserver;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The spelling of T-SQL. jOOQ's open edition cannot write it, so its PostgreSQL is respelt token by token. */
final class TsqlText {
    /** Quoted tokens come first, so that no word inside one is ever matched. */
    private static final Pattern TOKEN = Pattern.compile(
            """
            (?<text>N?(?:'[^']*+')++)
            | (?<name>(?:"[^"]*+")++)
            | \\b(?<word>true|false|count(?=\\())\\b
            | \\b(?<offset>offset\\ \\d+\\ rows\\ )?(?<fetch>fetch\\ next\\ \\d+\\ rows\\ only)""",
            Pattern.COMMENTS);

    private static final Pattern CONTINUATION = Pattern.compile("\\\\(?=[\\r\\n])");

    private TsqlText() {}

    static String name(String name) {
        return "[" + name.replace("]", "]]") + "]";
    }

    static String text(String text) {
        String quoted = "N'" + text.replace("'", "''") + "'";
        // Even inside quotes, T-SQL drops a backslash together with the line break that follows it.
        Matcher continuation = CONTINUATION.matcher(quoted);
        return continuation.find()
                ? "(cast(N'' as nvarchar(max)) + " + continuation.replaceAll("$0' + N'") + ")"
                : quoted;
    }

    static String fromPostgres(String sql) {
        return TOKEN.matcher(sql).replaceAll(token -> Matcher.quoteReplacement(respelt(token.group())));
    }

    private static String respelt(String token) {
        return switch (token) {
            case "true" -> "1 = 1";
            case "false" -> "1 = 0";
            case "count" -> "count_big";
            default ->
                switch (token.charAt(0)) {
                    case '\'' -> "N" + token;
                    case '"' -> name(token.substring(1, token.length() - 1).replace("\"\"", "\""));
                    case 'f' -> "offset 0 rows " + token;
                    default -> token;
                };
        };
    }
}
