package dev.hindsight.expression;

import dev.hindsight.cdc.SqlType;
import dev.hindsight.expression.Expression.Call.Function;
import java.math.BigDecimal;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Splits a text by T-SQL's rules, and respells it for the parser in the few words that are allowed.
 *
 * <p>Each column, constant, function and type becomes a name that holds its place in this list: {@code LEFT(key, 2)}
 * becomes {@code t0 ( t2 , t4 )}. So the parser cannot take a column for a keyword of some other SQL, nor accept a
 * modifier that would then be ignored.
 */
final class Tokens {
    static final int MOST_TOKENS = 2000;
    static final int DEEPEST_NESTING = 16;
    private static final int LONGEST_TOKEN = 4000;
    private static final int MOST_DIGITS = 38;
    private static final int WIDTH = 9;

    private static final String WORD = "[\\p{L}_][\\p{L}\\p{M}\\p{N}_@#$]*+";
    private static final String NAME = WORD + "|(?:\\[[^]]*+])(?:][^]]*+])*+|(?:\"[^\"]*+\")++";
    private static final Pattern PLAIN_NAME = Pattern.compile(WORD);
    private static final Pattern SPACE =
            Pattern.compile("(?:[\\s\\h]++|--[^\\r\\n]*+|/\\*(?:(?!/\\*|\\*/)(?s:.))*+\\*/)*+");
    private static final Pattern TEXT = Pattern.compile("[Nn]?((?:'[^']*+')++)");
    private static final Pattern NUMBER =
            Pattern.compile("(?:\\d++\\.?+\\d*+|\\.\\d++)([Ee][+-]?\\d{1,3})?+(?![\\w.])");
    private static final Pattern COLUMN = Pattern.compile("(" + NAME + ")(?:\\s*+\\.\\s*+(" + NAME + "))?");
    private static final Pattern TYPE = Pattern.compile("(\\[\\w++]|\\w++)(\\s*+\\([\\w\\s,]*+\\))?");
    private static final Pattern SYMBOL = Pattern.compile("<>|!=|<=|>=|(?!/\\*)[-+*/%=<>(),]");
    private static final Pattern OTHER = Pattern.compile("[@#$\\w.]++|[|&^~:!]++|/\\*|(?s:.)");

    private static final Set<String> KEYWORDS =
            words("AND OR NOT IS NULL IN BETWEEN LIKE ESCAPE CASE WHEN THEN ELSE END AS");
    /** They look like columns, and are not. */
    private static final Set<String> NO_COLUMNS = words("SELECT EXISTS DISTINCT TRUE FALSE USER CURRENT_USER"
            + " SESSION_USER SYSTEM_USER CURRENT_TIMESTAMP CURRENT_DATE CURRENT_TIME");

    /** @param meaning an {@link Expression}, {@link Function} or {@link SqlType}; null for a keyword or symbol */
    private record Token(String typed, @Nullable Object meaning) {}

    private final String sql;
    private final List<Token> tokens = new ArrayList<>();
    private int at;

    Tokens(String sql) {
        this.sql = sql;
        for (take(SPACE); at < sql.length(); take(SPACE)) {
            tokens.add(next());
            if (tokens.size() > MOST_TOKENS) {
                throw new IllegalArgumentException("the expression has more than " + MOST_TOKENS
                        + " names, constants and symbols: shorten it, or join a table that holds the list");
            }
        }
        if (tokens.isEmpty()) {
            throw new IllegalArgumentException("the expression is empty: write one, or leave the setting out");
        }
    }

    private static Set<String> words(String words) {
        return Set.of(words.split(" "));
    }

    static boolean isPlainName(String name) {
        String upper = name.toUpperCase(Locale.ROOT);
        return PLAIN_NAME.matcher(name).matches() && !KEYWORDS.contains(upper) && !NO_COLUMNS.contains(upper);
    }

    /** All tokens have one width, so that a place in this text leads back to its token. */
    String respelt() {
        StringBuilder text = new StringBuilder();
        Deque<String> open = new ArrayDeque<>();
        for (int i = 0; i < tokens.size(); i++) {
            String word = tokens.get(i).meaning() == null ? keyword(i, open) : "t" + i;
            if (tokens.get(i).meaning() != null && typed(i - 1).equals("ESCAPE")) {
                // The parser would take a name here to start an expression that goes on past the next AND.
                word = "'" + word + "'";
            }
            text.append(word).append(" ".repeat(WIDTH - word.length()));
        }
        return text.toString();
    }

    /**
     * Puts a CASE's subject in parentheses, or the parser would take the CASE in {@code CASE -a} for a column.
     *
     * @param open the word that must close each parenthesis, CASE or subject that is open
     */
    private String keyword(int index, Deque<String> open) {
        String word = typed(index).toUpperCase(Locale.ROOT);
        if (word.equals("(") || word.equals("CASE")) {
            if (open.size() == DEEPEST_NESTING) {
                throw new IllegalArgumentException("parentheses and CASE are nested more than " + DEEPEST_NESTING
                        + " deep: simplify the expression");
            }
            boolean subject = word.equals("CASE") && !typed(index + 1).equals("WHEN");
            open.push(subject ? "WHEN" : word.equals("CASE") ? "END" : ")");
            return subject ? "CASE (" : word;
        } else if (word.equals("WHEN") && word.equals(open.peek())) {
            open.pop();
            open.push("END");
            return ") WHEN";
        } else if ((word.equals(")") || word.equals("END")) && !word.equals(open.poll())) {
            throw misplaced(word);
        }
        return word;
    }

    private String typed(int index) {
        return index >= 0 && index < tokens.size() ? tokens.get(index).typed() : "";
    }

    /** What a name in the respelt text stands for. */
    <T> T meaning(String name, Class<T> kind) {
        if (!name.matches("t\\d+")) {
            throw misplaced(name);
        }
        Token token = tokens.get(Integer.parseInt(name.substring(1)));
        if (!kind.isInstance(token.meaning())) {
            throw misplaced(token.typed());
        }
        return kind.cast(token.meaning());
    }

    /** A part of the respelt text in the user's words. */
    String asTyped(String respelt) {
        return Pattern.compile("\\bt(\\d+)")
                .matcher(respelt)
                .replaceAll(name -> Matcher.quoteReplacement(
                        tokens.get(Integer.parseInt(name.group(1))).typed()));
    }

    /** @param column a place in the respelt text, from 1 */
    IllegalArgumentException misplacedAt(int column) {
        return misplaced(tokens.get(Math.min(column / WIDTH, tokens.size() - 1)).typed());
    }

    private static IllegalArgumentException misplaced(String typed) {
        return new IllegalArgumentException("cannot read the expression at " + typed
                + ": check its commas, parentheses and operators against docs/expressions.md");
    }

    private Token next() {
        int start = at;
        Matcher found;
        Object meaning = null;
        if (typed(tokens.size() - 1).equals("AS") && (found = take(TYPE)) != null) {
            meaning = type(found);
        } else if ((found = take(TEXT)) != null) {
            meaning = new Expression.Text(unquoted(found.group(1)));
        } else if ((found = take(NUMBER)) != null) {
            meaning = numeral(found);
        } else if ((found = take(COLUMN)) != null) {
            return named(found);
        } else if (take(SYMBOL) == null) {
            throw unknown();
        }
        return new Token(sql.substring(start, at), meaning);
    }

    private @Nullable Matcher take(Pattern pattern) {
        Matcher matcher = pattern.matcher(sql).region(at, sql.length());
        if (!matcher.lookingAt()) {
            return null;
        }
        at = matcher.end();
        return matcher;
    }

    private Token named(Matcher found) {
        String typed = found.group();
        String upper = typed.toUpperCase(Locale.ROOT);
        if (KEYWORDS.contains(upper)) {
            return new Token(upper, null);
        }
        if (NO_COLUMNS.contains(upper)) {
            throw new IllegalArgumentException(
                    switch (upper) {
                        case "SELECT", "EXISTS" -> "a subquery (" + upper + ") is not allowed: join the table instead";
                        case "TRUE", "FALSE" -> "the word " + upper + " is not T-SQL: a bit is 1 or 0";
                        default -> "the word " + upper + " is not allowed: if it is a column, put it in brackets";
                    });
        }
        take(SPACE);
        if (sql.startsWith("(", at)) {
            return new Token(typed, upper.equals("CAST") ? null : function(upper));
        }
        if (sql.startsWith(".", at) && found.group(2) != null) {
            throw new IllegalArgumentException(
                    "the name that starts " + typed + " has too many parts: write COLUMN or JOIN.COLUMN");
        }
        ColumnName name = found.group(2) == null
                ? new ColumnName(null, name(found.group(1)))
                : new ColumnName(name(found.group(1)), name(found.group(2)));
        return new Token(typed, new Expression.Column(name));
    }

    private static Function function(String name) {
        return Arrays.stream(Function.values())
                .filter(function -> function.name().equals(name))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("the function " + name + " is not allowed: use CAST, "
                        + Arrays.stream(Function.values()).map(Function::name).collect(Collectors.joining(", "))));
    }

    private static String name(String typed) {
        String name = typed.startsWith("[") || typed.startsWith("\"") ? unquoted(typed) : typed;
        if (name.isEmpty()) {
            throw new IllegalArgumentException("the name " + typed + " is empty: text goes in single quotes");
        }
        return name;
    }

    private static String unquoted(String typed) {
        String closer = typed.substring(typed.length() - 1);
        String inside = typed.substring(1, typed.length() - 1).replace(closer + closer, closer);
        if (inside.length() > LONGEST_TOKEN) {
            throw new IllegalArgumentException("a text or name is longer than " + LONGEST_TOKEN + ": shorten it");
        }
        return inside;
    }

    /** In a CAST, text with no length has 30 characters. */
    private static SqlType type(Matcher found) {
        try {
            SqlType type = SqlType.parse(found.group());
            if (type.equals(SqlType.UNTYPED)) {
                throw new IllegalArgumentException("name a SQL Server type");
            }
            boolean lengthLeftOut = found.group(2) == null && found.group().matches("(?i).*(char|binary)]?");
            return lengthLeftOut ? SqlType.of(type.kind().name(), 30, 0) : type;
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException("cannot cast to " + found.group() + ": " + e.getMessage(), e);
        }
    }

    private static Expression.Numeral numeral(Matcher found) {
        String typed = found.group();
        if (typed.length() <= LONGEST_TOKEN) {
            BigDecimal number = new BigDecimal(typed);
            int digits = Math.max(number.precision(), number.scale());
            if (found.group(1) != null) {
                if (number.precision() <= MOST_DIGITS && Math.abs(number.precision() - number.scale()) < 309) {
                    return new Expression.Numeral(number.stripTrailingZeros(), SqlType.parse("float"));
                }
            } else if (!typed.contains(".") && number.unscaledValue().bitLength() < Integer.SIZE) {
                return new Expression.Numeral(number, SqlType.INT);
            } else if (digits <= MOST_DIGITS) {
                return new Expression.Numeral(number, SqlType.of("decimal", digits, number.scale()));
            }
        }
        throw new IllegalArgumentException("a number is out of range: write at most 38 digits, from 1E-308 to 9E307");
    }

    private IllegalArgumentException unknown() {
        Matcher other = take(OTHER);
        String typed = other == null ? "" : other.group();
        return new IllegalArgumentException(
                switch (typed) {
                    case "'", "\"", "[", "/*" -> "a " + typed + " is not closed: close it";
                    case ";" -> "a ; is not allowed: write one expression";
                    case "||" -> "the operator || is not allowed: use + or CONCAT";
                    default ->
                        typed.startsWith("@")
                                ? "the variable " + typed + " is not allowed: write its value"
                                : "the SQL " + typed + " is not allowed: see docs/expressions.md for what is";
                });
    }
}
