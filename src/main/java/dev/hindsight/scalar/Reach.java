package dev.hindsight.scalar;

import java.math.BigInteger;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How far from zero a result of ints can be. It is held as a bigint, but beside a decimal it counts only the digits
 * that it can have, since each one more may cost a place after the point. Null stands for a value that is no int on SQL
 * Server.
 */
final class Reach {
    private static final BigInteger OF_INT = BigInteger.TWO.pow(Integer.SIZE - 1);
    private static final BigInteger OF_BIGINT = BigInteger.TWO.pow(Long.SIZE - 1);

    private Reach() {}

    static @Nullable BigInteger of(Term term) {
        if (term.reach() != null) {
            return term.reach();
        }
        return switch (term.type().kind()) {
            case BIT -> BigInteger.ONE;
            case TINYINT -> BigInteger.valueOf(255);
            case SMALLINT -> BigInteger.TWO.pow(Short.SIZE - 1);
            case INT -> OF_INT;
            default -> null;
        };
    }

    static @Nullable BigInteger of(char operator, Term left, Term right) {
        BigInteger one = of(left);
        BigInteger other = of(right);
        if (one == null || other == null) {
            return null;
        }
        return switch (operator) {
            case '*' -> one.multiply(other).min(OF_BIGINT);
            case '/' -> one;
            case '%' -> one.min(other);
            default -> one.add(other).min(OF_BIGINT);
        };
    }

    static @Nullable BigInteger ofAny(List<Term> terms) {
        BigInteger furthest = BigInteger.ZERO;
        for (Term term : terms) {
            BigInteger own = of(term);
            if (own == null) {
                return null;
            }
            furthest = furthest.max(own);
        }
        return furthest;
    }

    /** Rounding at most doubles a number, as it does 5 to 10. */
    static @Nullable BigInteger ofRounded(Term term) {
        return of('+', term, term);
    }

    static boolean cannotOverflow(@Nullable BigInteger reach) {
        return reach != null && reach.compareTo(OF_BIGINT) < 0;
    }
}
