package dev.hindsight.standin.sql;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A piece of T-SQL. Quotes are gone from its text, and parentheses make one token of many. */
public record Token(Kind kind, String text, List<Token> inner) {
    public enum Kind {
        WORD,
        QUOTED,
        STRING,
        BINARY,
        NUMBER,
        VARIABLE,
        SYMBOL,
        GROUP
    }

    private static final Pattern NEXT = Pattern.compile(
            """
          (?<blank>\\s+|--[^\\n]*|/\\*.*?\\*/)
          | \\[(?<bracketed>(?:[^\\]]++|\\]\\])*+)\\]
          | "(?<quoted>(?:[^"]++|"")*+)"
          | N?'(?<string>(?:[^']++|'')*+)'
          | 0x(?<binary>\\p{XDigit}*)
          | (?<number>\\d+(?:\\.\\d+)?)
          | (?<variable>@@?\\w+)
          | (?<word>[\\p{L}_][\\p{L}\\d_$]*)
          | (?<symbol><>|<=|>=|!=|[-+*/%=<>.,;()&])
          """,
            Pattern.COMMENTS | Pattern.DOTALL);

    public static List<Token> parse(String sql) {
        Deque<List<Token>> open = new ArrayDeque<>();
        open.push(new ArrayList<>());
        Matcher next = NEXT.matcher(sql);
        for (int at = 0; at < sql.length(); at = next.end()) {
            if (!next.region(at, sql.length()).lookingAt()) {
                throw syntaxError(sql.substring(at));
            }
            if (next.group().equals("(")) {
                open.push(new ArrayList<>());
            } else if (next.group().equals(")") && open.size() > 1) {
                Token group = new Token(Kind.GROUP, "", open.pop());
                open.element().add(group);
            } else if (next.group("blank") == null) {
                open.element().add(leaf(next));
            }
        }
        if (open.size() > 1) {
            throw syntaxError("(");
        }
        return open.pop();
    }

    private static Token leaf(Matcher match) {
        if (match.group("bracketed") != null) {
            return new Token(Kind.QUOTED, match.group("bracketed").replace("]]", "]"), List.of());
        }
        for (Kind kind : Kind.values()) {
            String text = match.group(kind.name().toLowerCase(Locale.ROOT));
            if (text != null) {
                String quote = kind == Kind.STRING ? "'" : "\"";
                return new Token(kind, text.replace(quote + quote, quote), List.of());
            }
        }
        throw syntaxError(match.group());
    }

    /** The runs of tokens between the separators; empty runs are left out. */
    public static List<List<Token>> split(List<Token> tokens, String separator) {
        List<List<Token>> parts = new ArrayList<>();
        int start = 0;
        for (int i = 0; i <= tokens.size(); i++) {
            if (i == tokens.size() || tokens.get(i).is(separator)) {
                if (i > start) {
                    parts.add(tokens.subList(start, i));
                }
                start = i + 1;
            }
        }
        return parts;
    }

    static ServerError syntaxError(String near) {
        return new ServerError(102, "Incorrect syntax near '" + near + "'.");
    }

    /** Whether this is the given keyword or symbol. */
    public boolean is(String keyword) {
        return (kind == Kind.WORD || kind == Kind.SYMBOL) && text.equalsIgnoreCase(keyword);
    }

    boolean isName() {
        return kind == Kind.WORD || kind == Kind.QUOTED;
    }
}
