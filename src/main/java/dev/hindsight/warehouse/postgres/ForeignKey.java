package dev.hindsight.warehouse.postgres;

import dev.hindsight.report.Failure;
import dev.hindsight.warehouse.jdbc.Session;
import java.util.List;

/**
 * A user's foreign key to one of our tables, with all that is needed to drop it and make it again. Names are SQL.
 *
 * @param acts whether it has an ON DELETE action
 * @param comment as a literal
 */
record ForeignKey(
        String name, String table, boolean acts, String definition, String comment, String owner, boolean ours) {

    /** Whether the key {@code k} guards the table that it points at. DISABLE TRIGGER ends that. */
    static final String ENFORCED = "exists (select 1 from pg_trigger where tgconstraint = k.oid"
            + " and tgrelid = confrelid and tgenabled <> 'D')";

    /** @param oid an expression for the table's */
    static List<ForeignKey> to(Session session, String oid) {
        return session
                .rows("select quote_ident(conname), conrelid::regclass, confdeltype not in ('a', 'r') and " + ENFORCED
                        + ","
                        + " pg_get_constraintdef(k.oid), quote_nullable(obj_description(k.oid, 'pg_constraint')),"
                        + " relowner::regrole, pg_has_role(relowner, 'usage')"
                        + " from pg_constraint k join pg_class c on c.oid = conrelid"
                        + " where conparentid = 0 and confrelid = " + oid + " order by k.oid")
                .stream()
                .map(key -> new ForeignKey(
                        key.get(0),
                        key.get(1),
                        key.get(2).equals("t"),
                        key.get(3),
                        key.get(4),
                        key.get(5),
                        key.get(6).equals("t")))
                .toList();
    }

    void drop(Session session) {
        if (!ours) {
            throw Failure.badInput(notOurs(session) + " Nothing was changed.");
        }
        session.execute("alter table " + table + " drop constraint " + name);
    }

    /** Why this user cannot drop it. */
    String notOurs(Session session) {
        return session.place() + " has the foreign key " + name + " of " + table
                + ", which must be dropped and made again when a column changes its type. Make"
                + " this user a member of the role " + owner + ", or drop the key for one run.";
    }

    void create(Session session) {
        session.execute("alter table " + table + " add constraint " + name + " " + definition);
        session.execute("comment on constraint " + name + " on " + table + " is " + comment);
    }
}
