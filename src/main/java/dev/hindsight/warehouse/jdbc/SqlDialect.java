package dev.hindsight.warehouse.jdbc;

import dev.hindsight.cdc.SqlType;
import dev.hindsight.warehouse.Column;
import dev.hindsight.warehouse.Dialect;
import dev.hindsight.warehouse.QualifiedName;
import dev.hindsight.warehouse.TableDefinition;
import java.util.List;
import java.util.stream.Collectors;
import org.jooq.DSLContext;
import org.jooq.Field;
import org.jooq.QueryPart;
import org.jooq.SQLDialect;
import org.jooq.Table;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/** A dialect that also writes the SQL text of types, values and queries. */
public abstract class SqlDialect implements Dialect {
    private final @Nullable String schema;

    protected SqlDialect() {
        this(null);
    }

    /** @param schema is written before each table that names none; null leaves that to the session */
    protected SqlDialect(@Nullable String schema) {
        this.schema = schema;
    }

    /** The engine's type for a column. Two source types that share storage have the same text. */
    public abstract String typeName(SqlType type);

    /** As {@link #literal}, as text. */
    public abstract String literalSql(@Nullable Object value, SqlType type);

    /** A part of a query, with its values inline. */
    public String render(QueryPart part) {
        return Renderer.CONTEXT.renderInlined(part);
    }

    /** As {@link #render(QueryPart)}, with this schema before each table that has none. */
    public String render(QueryPart part, String defaultSchema) {
        return DSL.using(Renderer.CONTEXT.configuration().derive(new DefaultSchemaNamer(defaultSchema)))
                .renderInlined(part);
    }

    public String quote(String name) {
        return '"' + name.replace("\"", "\"\"") + '"';
    }

    /** A {@link QualifiedName}, as opposed to a name in which a dot is only a character. */
    public final String quoteTable(String name) {
        return partsOf(name).stream().map(this::quote).collect(Collectors.joining("."));
    }

    /** For a table that may be a stage, which is in no schema. */
    public final String quoteTable(TableDefinition table) {
        return table.role() == TableDefinition.Role.STAGE ? quote(table.name()) : quoteTable(table.name());
    }

    @Override
    public Table<?> table(String name) {
        return DSL.table(DSL.name(partsOf(name)));
    }

    final boolean namesSchema() {
        return schema != null;
    }

    private List<String> partsOf(String name) {
        QualifiedName given = QualifiedName.of(name);
        return (schema == null ? given : given.in(schema)).parts();
    }

    public final String quoted(List<String> names) {
        return names.stream().map(this::quote).collect(Collectors.joining(", "));
    }

    public final String columnList(List<Column> columns) {
        return quoted(columns.stream().map(Column::name).toList());
    }

    public final String declaration(Column column) {
        return quote(column.name()) + " " + typeName(column.type());
    }

    public final String declarations(List<Column> columns) {
        return columns.stream().map(this::declaration).collect(Collectors.joining(", ", "(", ")"));
    }

    /** The condition that two values, neither NULL, are exactly equal. */
    public String equalSql(String left, String right, SqlType type) {
        return left + " = " + right;
    }

    /** The condition that two relations agree in these columns, which hold no NULL. */
    public final String matching(String left, String right, List<String> columns) {
        return columns.stream()
                .map(this::quote)
                .map(column -> left + "." + column + " = " + right + "." + column)
                .collect(Collectors.joining(" and "));
    }

    @Override
    public Field<Object> literal(@Nullable Object value, SqlType type) {
        // Raw, so that jOOQ reads no template or parameter into the text.
        return DSL.field("{0}", DSL.raw(literalSql(value, type)));
    }

    /** A class of its own, so that a command with no query does not spend the time to start jOOQ. */
    private static final class Renderer {
        /** jOOQ's PostgreSQL is also DuckDB's SQL, and is better kept than its DuckDB. */
        static final DSLContext CONTEXT = DSL.using(SQLDialect.POSTGRES);
    }
}
