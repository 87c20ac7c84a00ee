package dev.hindsight.warehouse.postgres;

import dev.hindsight.warehouse.Scalars;
import dev.hindsight.warehouse.jdbc.StandardDialect;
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

    @Override
    public Scalars scalars() {
        return new PostgresScalars(this);
    }
}
