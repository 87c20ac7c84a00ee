package dev.hindsight.warehouse.sqlserver;

import dev.hindsight.cdc.SqlType;
import dev.hindsight.warehouse.Dialect;
import dev.hindsight.warehouse.Scalars;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.List;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.impl.CustomCondition;
import org.jooq.impl.CustomField;
import org.jooq.impl.SQLDataType;

/** Expressions that read as one engine's SQL or as T-SQL, whichever is being written at the moment. */
final class MirrorDialect implements Dialect {
    private final Dialect real;
    private final Dialect tsql = new SqlServerDialect();
    private boolean inTsql;

    MirrorDialect(Dialect real) {
        this.real = real;
    }

    void asTsql(Runnable work) {
        inTsql = true;
        try {
            work.run();
        } finally {
            inTsql = false;
        }
    }

    @Override
    public Field<Object> literal(Object value, SqlType type) {
        return either(real.literal(value, type), tsql.literal(value, type));
    }

    @Override
    public Field<Object> convert(Field<?> value, SqlType from, SqlType to) {
        return either(real.convert(value, from, to), tsql.convert(value, from, to));
    }

    @Override
    public Field<Object> resized(Field<?> value, SqlType to, boolean fill) {
        return either(real.resized(value, to, fill), tsql.resized(value, to, fill));
    }

    @Override
    public Field<Object> wholeNumber(Field<?> text) {
        return either(real.wholeNumber(text), tsql.wholeNumber(text));
    }

    /** As many expressions as T-SQL needs. The real engine compares exactly, and gets the value for each. */
    @Override
    public List<Field<?>> exact(Field<?> value, SqlType type) {
        return tsql.exact(value, type).stream()
                .<Field<?>>map(part -> either(value, part))
                .toList();
    }

    @Override
    public Condition same(Field<?> left, Field<?> right) {
        return either(real.same(left, right), tsql.same(left, right));
    }

    @Override
    public Condition sameInJoin(Field<?> left, Field<?> right) {
        return either(real.sameInJoin(left, right), tsql.sameInJoin(left, right));
    }

    @Override
    public Condition finds(Field<?> stored, Field<?> sought) {
        return either(real.finds(stored, sought), tsql.finds(stored, sought));
    }

    @Override
    public Condition findsRow(Field<?> stored, Field<?> sought) {
        return either(real.findsRow(stored, sought), tsql.findsRow(stored, sought));
    }

    @Override
    public Field<?> toMicroseconds(Field<?> value, SqlType type) {
        return either(real.toMicroseconds(value, type), tsql.toMicroseconds(value, type));
    }

    @Override
    public Field<?> folded(Field<?> text) {
        return either(real.folded(text), tsql.folded(text));
    }

    @Override
    public Condition contains(Field<?> text, String part) {
        return either(real.contains(text, part), tsql.contains(text, part));
    }

    @Override
    public Scalars scalars() {
        InvocationHandler both = (proxy, method, arguments) -> {
            Object forReal = method.invoke(real.scalars(), arguments);
            Object forTsql = method.invoke(tsql.scalars(), arguments);
            return method.getReturnType() == Condition.class
                    ? either((Condition) forReal, (Condition) forTsql)
                    : either((Field<?>) forReal, (Field<?>) forTsql);
        };
        return (Scalars) Proxy.newProxyInstance(getClass().getClassLoader(), new Class<?>[] {Scalars.class}, both);
    }

    private Field<Object> either(Field<?> forReal, Field<?> forTsql) {
        return CustomField.of("either", SQLDataType.OTHER, context -> {
            context.visit(inTsql ? forTsql : forReal);
        });
    }

    private Condition either(Condition forReal, Condition forTsql) {
        return CustomCondition.of(context -> context.visit(inTsql ? forTsql : forReal));
    }
}
