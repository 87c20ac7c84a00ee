package dev.hindsight.warehouse;

import org.jspecify.annotations.Nullable;

/**
 * A pattern of T-SQL's LIKE.
 *
 * @param regex the same with no anchors, in the syntax that RE2, PostgreSQL and Java share
 */
public record LikePattern(String text, @Nullable Character escape, String regex) {
    /** @throws IllegalArgumentException for a malformed pattern, with which SQL Server would silently match nothing */
    public static LikePattern of(String text, @Nullable Character escape) {
        StringBuilder regex = new StringBuilder();
        int[] points = text.codePoints().toArray();
        for (int at = 0; at < points.length; at++) {
            if (escape != null && points[at] == escape) {
                require(++at < points.length, text, "ends with its ESCAPE character: double it");
                regex.append(plain(points[at]));
            } else if (points[at] == '[') {
                at = appendClass(regex, points, at + 1, escape, text);
            } else {
                regex.append(points[at] == '%' ? ".*" : points[at] == '_' ? "." : plain(points[at]));
            }
        }
        return new LikePattern(text, escape, regex.toString());
    }

    /** Returns the place of the closing bracket. */
    private static int appendClass(
            StringBuilder regex, int[] points, int start, @Nullable Character escape, String text) {
        boolean negated = start < points.length && points[start] == '^';
        int first = negated ? start + 1 : start;
        int at = first;
        regex.append(negated ? "[^" : "[");
        for (; at < points.length && points[at] != ']'; at++) {
            if (escape != null && points[at] == escape && at + 1 < points.length) {
                at++;
            }
            regex.append(plain(points[at]));
            if (at + 2 < points.length && points[at + 1] == '-' && points[at + 2] != ']') {
                require(points[at] <= points[at + 2], text, "has a range that runs backwards: turn it round");
                at += 2;
                regex.append('-').append(plain(points[at]));
            }
        }
        require(at < points.length && at > first, text, "has a [ with no characters and ] after it: write [[] for a [");
        regex.append(']');
        return at;
    }

    private static String plain(int point) {
        boolean punctuation = point > ' ' && point <= '~' && !Character.isLetterOrDigit(point);
        return (punctuation ? "\\" : "") + Character.toString(point);
    }

    private static void require(boolean holds, String text, String fault) {
        if (!holds) {
            throw new IllegalArgumentException("the pattern '" + text + "' " + fault);
        }
    }
}
