package dev.hindsight.warehouse.spark;

import dev.hindsight.cdc.SqlType;
import dev.hindsight.cdc.ValueText;
import dev.hindsight.warehouse.Scalars;
import dev.hindsight.warehouse.jdbc.SqlDialect;
import java.util.HexFormat;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.jooq.Condition;
import org.jooq.DSLContext;
import org.jooq.Field;
import org.jooq.QueryPart;
import org.jooq.SQLDialect;
import org.jooq.Table;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/** Spark SQL. */
final class SparkDialect extends SqlDialect {
    static final SparkDialect SQL = new SparkDialect();

    private static final HexFormat HEX = HexFormat.of();

    private SparkDialect() {}

    @Override
    public String typeName(SqlType type) {
        return typeName(Layout.type(type));
    }

    static String typeName(Type type) {
        return switch (type.typeId()) {
            case LONG -> "bigint";
            case TIMESTAMP -> type.equals(Types.TimestampType.withZone()) ? "timestamp_ltz" : "timestamp_ntz";
            default -> type.toString();
        };
    }

    @Override
    public String literalSql(@Nullable Object value, SqlType type) {
        Object stored = Values.toStored(value, type, Layout.type(type));
        if (stored instanceof byte[] bytes) {
            return "X'" + HEX.formatHex(bytes) + "'";
        } else if (stored instanceof String text) {
            return text(text);
        }
        return "cast(" + (stored == null ? "null" : text(ValueText.format(stored))) + " as " + typeName(type) + ")";
    }

    /** Escapes all that Spark's parser, or a reader of the statement, might take for something else. */
    private static String text(String text) {
        StringBuilder quoted = new StringBuilder("'");
        for (int i = 0; i < text.length(); i++) {
            char unit = text.charAt(i);
            if (unit >= ' ' && unit <= '~' && "'\\`$".indexOf(unit) < 0) {
                quoted.append(unit);
            } else {
                quoted.append('\\').append('u').append(HEX.toHexDigits(unit));
            }
        }
        return quoted.append('\'').toString();
    }

    @Override
    public Field<Object> convert(Field<?> value, SqlType from, SqlType to) {
        if (to.family() == SqlType.Family.TEXT) {
            return DSL.field(textTemplate(from), value);
        }
        return DSL.field(typeName(from).equals(typeName(to)) ? "{0}" : "cast({0} as " + typeName(to) + ")", value);
    }

    /** Follows {@link ValueText#format}. Sessions are in UTC. */
    private static String textTemplate(SqlType from) {
        String text = "cast({0} as string)";
        return switch (from.family()) {
            case TEXT, GUID -> "{0}";
            case BINARY -> "concat('0x', hex({0}))";
            case TIME -> "regexp_replace(rtrim('0', {0}), '[.]$', '')";
            case TIMESTAMP -> "replace(" + text + ", ' ', 'T')";
            case OFFSET_TIMESTAMP -> "concat(replace(" + text + ", ' ', 'T'), 'Z')";
            default -> text;
        };
    }

    @Override
    public Field<Object> resized(Field<?> value, SqlType to, boolean fill) {
        int added = fill ? to.size() : 0;
        String template = to.family() == SqlType.Family.TEXT
                ? "left(concat({0}, repeat(' ', " + added + ")), greatest(" + to.size() + ", length(rtrim({0}))))"
                : "unhex(left(concat(hex({0}), repeat('00', " + added + ")), greatest(" + 2 * to.size()
                        + ", length(regexp_replace(hex({0}), '(00)+$', '')))))";
        return DSL.field(template, value);
    }

    @Override
    public Field<Object> wholeNumber(Field<?> text) {
        return DSL.field(
                "regexp_replace(regexp_replace(rtrim({0}), '^ *[+-]?0*$', '0'),"
                        + " '^ *(?:[+]|(-))?0*([1-9][0-9]*)$', '$1$2')",
                text);
    }

    @Override
    public Field<?> folded(Field<?> text) {
        return new SparkScalars(this).folded(text);
    }

    @Override
    public Scalars scalars() {
        return new SparkScalars(this);
    }

    @Override
    public Condition same(Field<?> left, Field<?> right) {
        return DSL.condition("({0}) <=> ({1})", left, right);
    }

    /** As one identifier, dot and all, since our views are temporary ones, which have no namespace. {@link Lake} splits it. */
    @Override
    public Table<?> table(String name) {
        return DSL.table(DSL.name(name));
    }

    @Override
    public String quote(String name) {
        return '`' + name.replace("`", "``") + '`';
    }

    @Override
    public String render(QueryPart part) {
        return Renderer.CONTEXT.renderInlined(part);
    }

    /** Apart, so that a command with no query does not start jOOQ. */
    private static final class Renderer {
        /** The nearest to Spark's that jOOQ's open edition has. */
        static final DSLContext CONTEXT = DSL.using(SQLDialect.MYSQL);
    }
}
