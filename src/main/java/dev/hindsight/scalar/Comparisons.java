package dev.hindsight.scalar;

import dev.hindsight.cdc.SqlType;
import dev.hindsight.cdc.SqlType.Family;
import dev.hindsight.cdc.SqlType.Kind;
import dev.hindsight.warehouse.Dialect;
import java.util.List;
import org.jooq.Field;

/** Brings values to forms that plain {@code =} and {@code <} compare alike on every engine. */
final class Comparisons {
    private final Dialect dialect;
    private final Casts casts;

    Comparisons(Dialect dialect, Casts casts) {
        this.dialect = dialect;
        this.casts = casts;
    }

    /** @param ordered whether more than equality is asked */
    List<Field<?>> comparable(List<Term> terms, boolean ordered) {
        SqlType common = Types.common(terms);
        if (ordered && common.family() == Family.GUID) {
            throw new IllegalArgumentException("the engines sort " + terms.get(0)
                    + " in different orders: use another column, or CAST it to char(36)");
        }
        return terms.stream().<Field<?>>map(term -> comparable(term, common)).toList();
    }

    private Field<?> comparable(Term term, SqlType common) {
        return switch (common.family()) {
            case TEXT -> dialect.scalars().inBinaryOrder(casts.text(term).field());
            case BINARY -> dialect.scalars().inBinaryOrder(hex(term));
            // T-SQL's MAX takes no bit, and PostgreSQL's no boolean.
            case BOOLEAN -> casts.cast(casts.cast(term, common), SqlType.INT).field();
            default -> inCommon(term, common);
        };
    }

    Evaluator.Sides sides(Term left, Term right, boolean loose) {
        SqlType common = Types.common(List.of(left, right));
        if (common.family() == Family.BINARY && left.family() != right.family()) {
            return new Evaluator.Sides(List.of(comparable(left, common)), List.of(comparable(right, common)));
        }
        return new Evaluator.Sides(side(left, common, loose), side(right, common, loose));
    }

    private List<Field<?>> side(Term term, SqlType common, boolean loose) {
        if (common.family() != Family.TEXT) {
            return dialect.exact(inCommon(term, common), common);
        }
        Field<?> text = casts.text(term).field();
        return loose ? List.of(dialect.folded(text)) : dialect.exact(text, common);
    }

    /** Within a family an engine widens by itself, and an index on the column still serves. */
    private Field<?> inCommon(Term term, SqlType common) {
        SqlType own = term.type();
        boolean widens = own.family() == common.family()
                && !term.isNull()
                && own.wholeDigits() <= common.wholeDigits()
                && own.scale() <= common.scale()
                && (own.kind() != Kind.DATETIME || own.equals(common));
        return widens ? term.field() : casts.cast(term, common).field();
    }

    /** SQL Server would ignore trailing zero bytes. Text that stands for binary has 0x and hex digits. */
    private Field<?> hex(Term term) {
        Field<?> text = term.family() == Family.BINARY
                ? dialect.convert(term.field(), term.type(), SqlType.TEXT)
                : casts.text(term).field();
        return dialect.scalars().lower(text);
    }
}
