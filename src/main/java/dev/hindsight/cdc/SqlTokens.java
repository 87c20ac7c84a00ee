package dev.hindsight.cdc;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** Splits T-SQL into tokens, leaving out comments. Unfinished text ends the last token and is no error. */
final class SqlTokens {
    enum Kind {
        WORD,
        QUOTED_NAME,
        STRING,
        SYMBOL
    }

    record Token(Kind kind, String text) {
        /** Whether this is that keyword or symbol, and not a name or string that is spelled like it. */
        boolean is(String keyword) {
            return (kind == Kind.WORD || kind == Kind.SYMBOL) && text.equalsIgnoreCase(keyword);
        }

        boolean isAnyOf(Set<String> keywords) {
            return kind == Kind.WORD && keywords.contains(text.toUpperCase(Locale.ROOT));
        }

        boolean isName() {
            return kind == Kind.WORD || kind == Kind.QUOTED_NAME;
        }
    }

    private final String sql;
    private int at;

    private SqlTokens(String sql) {
        this.sql = sql;
    }

    static List<Token> of(String sql) {
        return new SqlTokens(sql).all();
    }

    private List<Token> all() {
        List<Token> tokens = new ArrayList<>();
        while (at < sql.length()) {
            char first = sql.charAt(at);
            if (first <= ' ' || Character.isSpaceChar(first)) {
                at++;
            } else if (sql.startsWith("--", at)) {
                skipLine();
            } else if (sql.startsWith("/*", at)) {
                skipNestedComment();
            } else if (first == '\'') {
                tokens.add(new Token(Kind.STRING, quoted('\'')));
            } else if (first == '[' || first == '"') {
                tokens.add(new Token(Kind.QUOTED_NAME, quoted(first == '[' ? ']' : '"')));
            } else if (isInWord(first)) {
                tokens.add(new Token(Kind.WORD, word()));
            } else {
                tokens.add(new Token(Kind.SYMBOL, String.valueOf(first)));
                at++;
            }
        }
        return tokens;
    }

    private static boolean isInWord(char unit) {
        return Character.isUnicodeIdentifierPart(unit) || unit == '@' || unit == '#' || unit == '$';
    }

    private String word() {
        int start = at;
        while (at < sql.length() && isInWord(sql.charAt(at))) {
            at++;
        }
        return sql.substring(start, at);
    }

    private void skipLine() {
        while (at < sql.length() && sql.charAt(at) != '\n' && sql.charAt(at) != '\r') {
            at++;
        }
    }

    private void skipNestedComment() {
        int depth = 0;
        do {
            int step = sql.startsWith("/*", at) ? 1 : sql.startsWith("*/", at) ? -1 : 0;
            depth += step;
            at += step == 0 ? 1 : 2;
        } while (depth > 0 && at < sql.length());
    }

    private String quoted(char closer) {
        StringBuilder text = new StringBuilder();
        at++;
        while (at < sql.length()) {
            char unit = sql.charAt(at++);
            if (unit == closer) {
                if (at == sql.length() || sql.charAt(at) != closer) {
                    break;
                }
                at++;
            }
            text.append(unit);
        }
        return text.toString();
    }
}
