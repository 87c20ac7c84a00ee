package dev.hindsight.warehouse.postgres;

import dev.hindsight.cdc.SqlType;
import dev.hindsight.warehouse.Scalars;
import dev.hindsight.warehouse.jdbc.StandardDialect;
import java.util.Locale;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.WindowSpecification;
import org.jooq.impl.DSL;

final class PostgresDialect extends StandardDialect {
    @Override
    protected String unhex(String digits) {
        return "decode(" + digits + ", 'hex')";
    }

    @Override
    protected String hexTemplate() {
        return "upper(encode({0}, 'hex'))";
    }

    /** Functions share a pass over the rows only if their windows are the same, frame and all. */
    @Override
    public WindowSpecification offsetWindow(WindowSpecification ordered, WindowSpecification beside) {
        return beside;
    }

    /** The planner expects one row in two hundred from an equality, and then picks nested loops. From a CASE, half. */
    @Override
    public Condition likely(Condition condition) {
        return DSL.condition("case when {0} then true else false end", condition);
    }

    /** An expression for the id of a table or view, which is NULL if there is none. */
    String oid(String relation) {
        return "to_regclass(" + text(quoteTable(relation)) + ")";
    }

    /** A value's hash, for any type and for NULL. It is also what lookups are indexed by, as it fits any index entry. */
    static String hash(String value) {
        return "hash_array(array[" + value + "])";
    }

    /**
     * PostgreSQL can neither hash nor index IS NOT DISTINCT FROM, so equal hashes find the pairs and that checks them.
     *
     * <p>The planner folds each CASE WHEN FALSE to its ELSE, which by then has the type that the two sides share. The
     * check is a CASE so that the planner does not count the same equality twice and expect too few rows.
     */
    @Override
    public Condition sameInJoin(Field<?> left, Field<?> right) {
        return DSL.condition(
                hash("case when false then {1} else {0} end") + " = " + hash("case when false then {0} else {1} end")
                        + " and case when ({0}) is distinct from ({1}) then false else true end",
                left,
                right);
    }

    @Override
    public Field<?> folded(Field<?> text) {
        return new PostgresScalars(this).folded(text);
    }

    /** Folding by ICU takes eight times as long as folding ASCII, so it is kept for the values that need it. */
    @Override
    public Condition contains(Field<?> text, String part) {
        String plain = part.replace('İ', 'i');
        Condition folded = super.contains(text, part);
        if (!plain.matches("\\p{ASCII}*")) {
            return DSL.condition("case when octet_length({0}) > length({0}) then {1} else false end", text, folded);
        }
        String lower = plain.toLowerCase(Locale.ROOT);
        Condition ascii = DSL.condition(
                lower.matches("[^a-z]*") ? "strpos({0}, {1}) > 0" : "strpos(lower(({0}) collate \"C\"), {1}) > 0",
                text,
                literal(lower, SqlType.TEXT));
        return lower.contains("i")
                ? ascii.or(DSL.condition(
                        "case when strpos({0}, {1}) > 0 then {2} else false end",
                        text, literal("İ", SqlType.TEXT), folded))
                : ascii;
    }

    @Override
    public Scalars scalars() {
        return new PostgresScalars(this);
    }
}
